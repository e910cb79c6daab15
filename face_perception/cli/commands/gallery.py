"""The `gallery` commands: arguments and help."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from face_perception.cli.commands.enroll import expires_option, id_option
from face_perception.cli.options import EXISTING_FOLDER, FILE, json_option, with_settings
from face_perception.errors import EnrollmentError, GalleryError
from face_perception.settings import Settings

if TYPE_CHECKING:
    from face_perception.gallery import Gallery

_with_gallery = with_settings("gallery", "method")
_force_option = click.option("--force", is_flag=True, help="Do not compare the faces.")


@click.group()
def gallery() -> None:
    """See and change who is enrolled."""


@gallery.command("list")
@json_option
@_with_gallery
def list_command(as_json: bool, settings: Settings) -> None:
    """List everyone, with their number of samples."""
    from face_perception.cli.gallery import list_people

    list_people(_open(settings), as_json)


@gallery.command()
@click.argument("name")
@click.option("-o", "--output", type=FILE, help="The picture.  [default: a new file here]")
@json_option
@_with_gallery
def show(name: str, output: Path | None, as_json: bool, settings: Settings) -> None:
    """List a person's samples, and write a picture of them."""
    from face_perception.cli.gallery import show_person

    show_person(_open(settings), name, output, as_json)


@gallery.command()
@click.argument("name")
@click.argument("samples", metavar="SAMPLE...", nargs=-1, required=True, type=int)
@_with_gallery
def drop(name: str, samples: tuple[int, ...], settings: Settings) -> None:
    """Erase samples, by the numbers that 'show' and 'check' give."""
    person = _open(settings).drop(name, samples)
    _say(f"Dropped {len(set(samples))} of {person.name}'s samples, which leaves {person.samples}")


@gallery.command()
@click.argument("old")
@click.argument("new")
@_with_gallery
def rename(old: str, new: str, settings: Settings) -> None:
    """Change a name. The person keeps their id."""
    _say(f"Renamed {old} to {_open(settings).rename(old, new).name}")


@gallery.command("set")
@click.argument("name")
@id_option
@expires_option
@_with_gallery
def set_details(
    name: str, external_id: str | None, expires: str | None, settings: Settings
) -> None:
    """Change a person's outside id or expiry. An empty id removes it."""
    if external_id is None and not expires:
        raise click.UsageError("give --id or --expires")
    _say(f"Changed {_open(settings).set_details(name, external_id, expires).name}")


@gallery.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="INTO")
@_force_option
@_with_gallery
def merge(source: str, target: str, force: bool, settings: Settings) -> None:
    """Join two names of one person. INTO gets the samples, and FROM is removed."""
    from face_perception.cli.startup import open_pipeline
    from face_perception.enrollment.screening import one_person

    opened = _open(settings)
    people = opened.person(source), opened.person(target)
    if not force and people[0] != people[1]:
        index = open_pipeline(settings, gallery=opened).index
        if not one_person(index.recognizer, *index.embeddings(people).values()):
            raise EnrollmentError(
                f"{people[0].name!r} does not look like {people[1].name!r}: "
                "see 'gallery show', and use --force if they are one person"
            )
    person = opened.join(source, target)
    _say(f"Merged {people[0].name} into {person.name}, who has {person.samples} samples now")


@gallery.command()
@click.argument("name")
@_with_gallery
def forget(name: str, settings: Settings) -> None:
    """Erase a person's name and pictures."""
    _say(f"Forgot {_open(settings).forget(name).name}")


@gallery.command()
@click.option("--strangers", type=EXISTING_FOLDER, help="Photos of people who are not enrolled.")
@json_option
@with_settings("gallery", "method", "photos")
def check(strangers: Path | None, as_json: bool, settings: Settings) -> None:
    """Find misfiled and poor samples and confusable people, and say how to repair them."""
    from face_perception.cli.check import check_gallery

    check_gallery(settings, strangers, as_json)


@gallery.command()
@json_option
@_with_gallery
def log(as_json: bool, settings: Settings) -> None:
    """List every change, with its time and origin."""
    from face_perception.cli.gallery import show_log

    show_log(_open(settings), as_json)


@gallery.command()
@click.argument("file", type=FILE)
@_with_gallery
def export(file: Path, settings: Settings) -> None:
    """Write everyone to a new FILE, for a backup or another robot."""
    source = _open(settings)
    if not (count := len(source.people())):
        raise GalleryError(f"nobody is enrolled in {source.path}")
    source.export(file)
    _say(f"Exported {_people(count)} to {file}")


@gallery.command("import")
@click.argument("file", type=FILE)
@_force_option
@_with_gallery
def import_command(file: Path, force: bool, settings: Settings) -> None:
    """Take in the people of an exported FILE. Nobody is removed, and no sample is doubled."""
    from face_perception.cli.gallery import import_people
    from face_perception.gallery import Gallery

    # Not `_open`, whose warning about unsent people is what this command cures.
    opened = Gallery.from_settings(settings, "command line", wait=False)
    sys.exit(import_people(opened, file, force, settings))


@gallery.command()
@click.argument("file", type=FILE)
@_with_gallery
def restore(file: Path, settings: Settings) -> None:
    """Replace the gallery, even a damaged one, with the backup in FILE."""
    from face_perception.gallery.backups import Backup
    from face_perception.gallery.database import Database

    backup = Backup(file)
    if Database(settings.gallery_path.absolute()).erase_if_damaged():
        _say(f"Erased {settings.gallery_path}, which was damaged")
    people, forgotten = _open(settings).restore(backup)
    _say(f"Restored {_people(people)} from {file}")
    if forgotten:
        _say(f"Left out {_people(forgotten)} who had been forgotten since")


@gallery.command()
@click.option("--yes", is_flag=True, help="Do not ask, even in a terminal.")
@_with_gallery
def erase(yes: bool, settings: Settings) -> None:
    """Delete the gallery file and its journal. A server keeps its people."""
    from face_perception.gallery.database import Database

    path = settings.gallery_path.absolute()
    if not yes and sys.stdin and sys.stdin.isatty():
        click.confirm(f"Erase everyone in {path} for good?", abort=True, err=True)
    Database(path).erase()
    _say(f"Erased {path}" + ". The server keeps its people." * bool(settings.gallery_server))


def _open(settings: Settings) -> "Gallery":
    from face_perception.cli.gallery import open_gallery

    return click.get_current_context().with_resource(open_gallery(settings))


def _say(text: str) -> None:
    from face_perception.cli.results import printable

    click.echo(printable(text), err=True)


def _people(count: int) -> str:
    return f"{count} {'person' if count == 1 else 'people'}"
