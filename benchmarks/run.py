"""Times us beside the peers, and then through each interface. It prints Markdown tables.

`make benchmark` runs it. See docs/speed.md.
"""

import platform
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("test", "test/gallery")]
import click
import commands
import cv2
import features
import large_gallery
import side_by_side
from scenes import people_in, write_people, write_scenes
from tables import print_table

from face_perception import Gallery, Pipeline
from face_perception.runtime.batch import core_count
from face_perception.threads import use_one_core

PARTS = ("peers", "features", "commands", "gallery", "node")


def print_machine() -> None:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    about = {
        key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)
    }
    wide = " with AVX-512" if side_by_side.has_avx512() else " without AVX-512"
    processor = f"{about.get('model name', platform.machine())}{wide}, {core_count()} cores"
    versions = [platform.python_version(), cv2.__version__, version("numba")]
    print_table("The machine", ["processor", "Python", "OpenCV", "Numba"], [[processor, *versions]])


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--peer-python", default=sys.executable, help="Has benchmarks/requirements.txt.")
@click.option("--peer-models", type=Path, default=".", help="Holds OpenCV Zoo's YuNet and SFace.")
@click.option("--only", type=click.Choice(PARTS), multiple=True, help="Run these parts alone.")
@click.option(
    "--without",
    type=click.Choice(side_by_side.OPTIONAL),
    multiple=True,
    help="Leave these contestants out.",
)
def main(
    data: Path, peer_python: str, peer_models: Path, only: tuple[str, ...], without: tuple[str, ...]
) -> None:
    use_one_core()
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        scenes, test, ten = Path(folder), data / "test", Path(folder, "ten.db")
        write_people(test, scenes)
        with Gallery(ten) as gallery:
            pipeline = Pipeline(gallery)
            for name, photos in people_in(scenes).items():
                pipeline.enroll(name, photos)

        def peers() -> None:
            write_scenes(test, scenes)
            side_by_side.measure(scenes, peer_python, peer_models, without)

        node = [sys.executable, Path(__file__).with_name("node.py"), scenes]
        parts = {
            "peers": peers,
            "features": lambda: features.measure(test, scenes, ten),
            "commands": lambda: commands.measure(test, scenes, ten),
            "gallery": lambda: large_gallery.measure(test, scenes),
            "node": lambda: subprocess.run(node, check=True),
        }
        for part in only or PARTS:
            began_s = time.monotonic()
            parts[part]()
            click.echo(f"{part} took {time.monotonic() - began_s:.0f} s", err=True)


if __name__ == "__main__":
    main()
