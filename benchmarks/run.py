"""Times us beside the peers, on the same frames and one core, and then through each interface.

`make benchmark` runs it. See docs/speed.md.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cascade
import click
import commands
import large_gallery
from peers import PEERS
from scenes import EMPTY, PHOTO, VIDEO, write_scenes
from tables import print_table

HERE = Path(__file__).parent
PARTS = ("peers", "cascade", "commands", "gallery", "node")
OURS = ("identify", "track", "track:sface")


def contest(python: str, name: str, scenes: Path, models: Path) -> dict:
    one_core = str(max(os.sched_getaffinity(0)))
    command = ["taskset", "-c", one_core, python, HERE / "contestant.py", name, scenes, models]
    return json.loads(subprocess.check_output(command))


def beside_the_peers(scenes: Path, pythons: dict[str, str], models: Path) -> None:
    peers = [contest(pythons[name], name, scenes, models) for name in PEERS]
    photos, video, *others = (contest(sys.executable, name, scenes, models) for name in OURS)
    everyone = [photos, video, *others, *peers]
    rows = []
    for scene, one in itertools.product((PHOTO, VIDEO, EMPTY), everyone):
        if times := one["scenes"].get(scene):
            figures = [times[key] for key in ("mean", "p50", "p99", "faces", "memory_mb")]
            stages = ", ".join(f"{stage} {ms:.2f}" for stage, ms in times["stages"].items())
            rows.append([scene, one["title"], *figures, stages])
    print_table(["640x480", "", "mean, ms", "p50", "p99", "faces", "peak MB", "stages, ms"], rows)

    rows = []
    for scene in photos["scenes"]:
        times = [one["scenes"].get(scene) for one in (photos, video, *peers)]
        cells = [f"{t['mean']:.3g} / {t['p99']:.3g} ({t['faces']:.2g})" if t else "" for t in times]
        fastest = min(peer["mean"] for peer in times[2:])
        rows.append([scene, *cells, *(fastest / t["mean"] if t else "" for t in times[:2])])
    titles = [one["title"] for one in (photos, video, *peers)]
    print_table(["mean / p99 ms (faces found)", *titles, "`identify` gain", "`track` gain"], rows)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--peer-python", default=sys.executable, help="Has benchmarks/requirements.txt.")
@click.option("--dlib-python", help="Has another build of dlib, such as one with BLAS.")
@click.option("--peer-models", type=Path, default=".", help="Holds OpenCV Zoo's YuNet and SFace.")
@click.option("--only", type=click.Choice(PARTS), multiple=True)
def main(
    data: Path, peer_python: str, dlib_python: str | None, peer_models: Path, only: tuple[str, ...]
) -> None:
    parts = only or PARTS
    with tempfile.TemporaryDirectory() as folder:
        scenes = Path(folder)
        write_scenes(data / "test", scenes)
        if "peers" in parts:
            pythons = dict.fromkeys(PEERS, peer_python) | {"dlib": dlib_python or peer_python}
            beside_the_peers(scenes, pythons, peer_models)
        if "commands" in parts:
            commands.measure(data / "test", scenes)
        if "gallery" in parts:
            large_gallery.measure(scenes)
        if "node" in parts:
            subprocess.run([sys.executable, HERE / "node.py", scenes], check=True)
    if "cascade" in parts:
        cascade.measure(data / "test")


if __name__ == "__main__":
    main()
