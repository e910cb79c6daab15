"""The `enroll` command: arguments and help."""

import os
import sys
from pathlib import Path

import click

from face_perception.cli.options import EXISTING_FOLDER, PATH, json_option, with_settings
from face_perception.settings import Settings

id_option = click.option(
    "--id", "external_id", metavar="TEXT", help="An outside id, such as a patient number."
)
expires_option = click.option(
    "--expires",
    metavar="WHEN",
    help="Forget the person after 8s, 12h or 14d, at the start of 2027-03-01, or never.",
)


@click.command()
@click.argument("name", required=False)
@click.argument("paths", nargs=-1, type=PATH)
@click.option("--camera", metavar="N", help="Learn NAME from this camera, or from a stream's URL.")
@click.option("--folder", type=EXISTING_FOLDER, help="Enrol everyone in DIR/<person>/<photo>.")
@id_option
@expires_option
@click.option("--force", is_flag=True, help="Skip the checks of quality and identity.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and store nothing.")
@json_option
@with_settings("gallery", "method", "photos")
def enroll(
    name: str | None,
    paths: tuple[Path, ...],
    camera: str | None,
    folder: Path | None,
    external_id: str | None,
    expires: str | None,
    force: bool,
    dry_run: bool,
    as_json: bool,
    settings: Settings,
) -> None:
    """Learn NAME from photos, videos or folders of them, or from a camera."""
    if sum((bool(paths), camera is not None, bool(folder))) != 1 or (name is None) != bool(folder):
        raise click.UsageError("give NAME PATH..., or NAME --camera N, or --folder DIR")
    if folder and external_id:
        raise click.UsageError("an id belongs to one person, so --id cannot go with --folder")
    if name and ("." in name or os.sep in name) and os.path.isfile(name):  # noqa: PTH113
        raise click.UsageError(f"{name!r} is a file: give the person's name first")
    from face_perception.cli.enroll import Options, enroll_camera, enroll_files, enroll_folder

    options = Options(force, dry_run, as_json, external_id, expires)
    if folder:
        sys.exit(enroll_folder(folder, settings, options))
    if camera is None:
        sys.exit(enroll_files(str(name), paths, settings, options))
    enroll_camera(str(name), camera, settings, options)
