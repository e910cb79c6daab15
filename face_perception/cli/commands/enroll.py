"""The `enroll` command: arguments and help."""

import sys
from pathlib import Path

import click

from face_perception.cli.options import (
    EXISTING_FOLDER,
    PATH,
    with_settings,
)
from face_perception.settings import Settings


@click.command()
@click.argument("name", required=False)
@click.argument("paths", nargs=-1, type=PATH)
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
