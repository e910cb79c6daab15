"""The commands, their arguments and their exit codes."""

import io
import logging
import signal
import sys
from pathlib import Path
from typing import Any

import click

from face_perception.cli.gallery import gallery
from face_perception.cli.options import (
    EXISTING_FOLDER,
    FILE,
    FOLDER,
    crops_option,
    json_option,
    playback_options,
    with_settings,
)
from face_perception.errors import FacePerceptionError
from face_perception.process import exit_promptly, silence_video_libraries
from face_perception.settings import Settings

_PATHS = click.Path(path_type=Path, readable=False)
_PARTS = ("alignment", "scout", "hog-bow", "published", "sface")
_PROTOCOLS = ("pipeline", "eye-pair", "roll", "multi-hog", "hog-bow", "recognizers", "additions")
_data_option = click.option(
    "--data",
    type=EXISTING_FOLDER,
    envvar="FACE_PERCEPTION_DATA",
    show_envvar=True,
    required=True,
    help="The folder that holds train/ and test/.",
)
_seed_option = click.option("--seed", type=click.IntRange(0), default=0, show_default=True)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="face_perception")
def commands() -> None:
    """Find, level and name faces in photos, videos and cameras.

    Exit codes: 0 success, 1 failure, 2 wrong usage, 3 some inputs were skipped.
    """


commands.add_command(gallery)


@commands.command()
@playback_options
@with_settings("method", "photos", "crops", "video")
def demo(settings: Settings, **outputs: Any) -> None:
    """Show the pipeline on two animated portraits. Needs no camera or gallery."""
    from face_perception.cli.playback import Outputs, play_demo

    play_demo(settings, Outputs(**outputs))


@commands.command()
@click.argument("source", default="0")
@playback_options
@with_settings("gallery", "method", "photos", "crops", "video")
def run(source: str, settings: Settings, **outputs: Any) -> None:
    """Name the faces in SOURCE: a camera's number (default 0), a video file or a stream URL."""
    from face_perception.cli.playback import Outputs, play_source

    play_source(source, settings, Outputs(**outputs))


@commands.command()
@click.argument("paths", nargs=-1, required=True, type=_PATHS)
@json_option
@crops_option
@with_settings("gallery", "method", "photos", "crops")
def identify(
    paths: tuple[Path, ...], as_json: bool, crops: Path | None, settings: Settings
) -> None:
    """Name the faces in photos, or in folders of them."""
    from face_perception.cli.identify import identify_photos

    sys.exit(identify_photos(paths, settings, as_json, crops))


@commands.command()
@click.argument("name", required=False)
@click.argument("paths", nargs=-1, type=_PATHS)
@click.option("--camera", metavar="N", help="Learn NAME from this camera, or from a stream's URL.")
@click.option("--folder", type=EXISTING_FOLDER, help="Enrol everyone in DIR/<person>/<photo>.")
@click.option("--force", is_flag=True, help="Skip the quality and duplicate checks.")
@with_settings("gallery", "method", "photos")
def enroll(
    name: str | None,
    paths: tuple[Path, ...],
    camera: str | None,
    folder: Path | None,
    force: bool,
    settings: Settings,
) -> None:
    """Learn NAME from photos, videos or folders of them, or from a camera."""
    if sum((bool(paths), camera is not None, bool(folder))) != 1 or (name is None) != bool(folder):
        raise click.UsageError("give NAME PATH..., or NAME --camera N, or --folder DIR")
    from face_perception.cli.enroll import enroll_camera, enroll_files, enroll_folder

    if folder:
        sys.exit(enroll_folder(folder, settings, force))
    if camera is None:
        sys.exit(enroll_files(str(name), paths, settings, force))
    enroll_camera(str(name), camera, settings, force)


@commands.command()
@_data_option
@click.option("--output", type=FOLDER, default="models", show_default=True, help="For the models.")
@_seed_option
@click.option("--only", type=click.Choice(_PARTS), multiple=True, help="Keep the other parts.")
@click.option("--model", default="", help="SFace's file, to measure its threshold again.")
def train(data: Path, output: Path, seed: int, only: tuple[str, ...], model: str) -> None:
    """Rebuild the models from DATA/train."""
    from face_perception.training.recipe import train_models

    parts = only or [part for part in _PARTS if part != "sface" or model]
    train_models(data / "train" if (data / "train").is_dir() else data, output, seed, parts, model)
    click.echo(f"Wrote the models. Use them with --models-dir {output}", err=True)


@commands.command()
@_data_option
@click.option("--output", type=FOLDER, default="evaluation", show_default=True, help="For files.")
@click.option("--only", type=click.Choice(_PROTOCOLS), multiple=True, help="Run these parts alone.")
@click.option(
    "--eye-pair-cascade", type=FILE, help="The published Viola-Jones baseline's XML file."
)
@json_option
@_seed_option
@with_settings("method", "photos")
def evaluate(
    data: Path,
    output: Path,
    only: tuple[str, ...],
    eye_pair_cascade: Path | None,
    as_json: bool,
    seed: int,
    settings: Settings,
) -> None:
    """Measure the pipeline and the dissertation's methods, and write tables and plots.

    DATA holds the test sets, or your own <person>/<photo>.
    """
    from face_perception.evaluation.files import write_report
    from face_perception.evaluation.protocols import Evaluation
    from face_perception.threads import use_one_core

    use_one_core()  # for each of the threads that share the work
    output.mkdir(parents=True, exist_ok=True)
    report = Evaluation(data, settings, eye_pair_cascade).run(only or _PROTOCOLS, seed)
    click.echo(report.as_json() if as_json else report.as_markdown())
    write_report(report, output)
    click.echo(f"Wrote the tables and plots to {output}", err=True)


def main() -> None:
    # KeyboardInterrupt would break noisily into imports and compiles. The gallery survives a kill,
    # and a command that has a recording to finish sets a handler of its own.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    silence_video_libraries()
    exit_promptly()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the terminal lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("face_perception").setLevel(logging.INFO)
    try:
        commands(prog_name="face-perception")
    except (FacePerceptionError, OSError, UnicodeError) as error:
        sys.exit(f"Error: {error}")
