"""The `gallery` commands."""

import json
from pathlib import Path

import click

from face_perception.cli.options import EXISTING_FOLDER, FILE, json_option, with_settings
from face_perception.errors import GalleryError
from face_perception.settings import Settings

_with_gallery = with_settings("gallery", "method")


@click.group()
def gallery() -> None:
    """See and change who is enrolled."""


@gallery.command("list")
@json_option
@_with_gallery
def list_people(as_json: bool, settings: Settings) -> None:
    """List everyone, with their number of samples."""
    from face_perception.gallery import Gallery

    people = Gallery(settings.gallery_path).people()
    if not people:
        click.echo(f"Nobody is enrolled in {settings.gallery_path}", err=True)
    for person in people:
        row = {"name": person.name, "samples": person.samples, "person_id": person.person_id}
        click.echo(json.dumps(row) if as_json else f"{person.name}\t{person.samples}")


@gallery.command()
@click.argument("old")
@click.argument("new")
@_with_gallery
def rename(old: str, new: str, settings: Settings) -> None:
    """Change a name. The person keeps their id."""
    from face_perception.gallery import Gallery

    Gallery(settings.gallery_path).rename(old, new)
    click.echo(f"Renamed {old} to {new}", err=True)


@gallery.command()
@click.argument("name")
@_with_gallery
def forget(name: str, settings: Settings) -> None:
    """Erase a person's name and pictures."""
    from face_perception.gallery import Gallery

    Gallery(settings.gallery_path).forget(name)
    click.echo(f"Forgot {name}", err=True)


@gallery.command()
@click.option("--strangers", type=EXISTING_FOLDER, help="Photos of people who are not enrolled.")
@json_option
@with_settings("gallery", "method", "photos")
def check(strangers: Path | None, as_json: bool, settings: Settings) -> None:
    """Say who is confusable, who needs better samples, and what rates to expect."""
    from face_perception.cli.check import check_gallery

    check_gallery(settings, strangers, as_json)


@gallery.command()
@click.argument("file", type=FILE)
@_with_gallery
def export(file: Path, settings: Settings) -> None:
    """Write everyone to a new FILE, for a backup or another robot."""
    from face_perception.gallery import Gallery

    source = Gallery(settings.gallery_path)
    if not (count := len(source.people())):
        raise GalleryError(f"nobody is enrolled in {source.path}")
    source.export(file)
    click.echo(f"Exported {count} {'person' if count == 1 else 'people'} to {file}", err=True)


@gallery.command("import")
@click.argument("file", type=FILE)
@_with_gallery
def import_people(file: Path, settings: Settings) -> None:
    """Merge an exported FILE in. Nobody is removed, and no sample is doubled."""
    from face_perception.cli.results import table
    from face_perception.cli.startup import open_pipeline

    pipeline = open_pipeline(settings)
    new, joined, added = pipeline.gallery.merge(file)
    pipeline.index.snapshot()  # describes the new samples now, and not at the robot's next start
    rows = [(name, "new") for name in new]
    rows += [(name, f"joined with {own}") for name, own in joined.items()]
    click.echo(table(("imported", "as"), rows))
    click.echo(f"New samples: {added}", err=True)
