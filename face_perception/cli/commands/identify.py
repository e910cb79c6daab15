"""The `identify` command: arguments and help."""

import sys
from pathlib import Path

import click

from face_perception.cli.options import FOLDER, PATH, crops_option, json_option, with_settings
from face_perception.settings import Settings


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH)
@json_option
@crops_option
@click.option("--annotate", type=FOLDER, help="Save the photos, with their names, in this folder.")
@with_settings("gallery", "method", "photos", "crops")
def identify(
    paths: tuple[Path, ...],
    as_json: bool,
    crops: Path | None,
    annotate: Path | None,
    settings: Settings,
) -> None:
    """Name the faces in photos, or in folders of them."""
    from face_perception.cli.identify import identify_photos

    sys.exit(identify_photos(paths, settings, as_json, crops, annotate))
