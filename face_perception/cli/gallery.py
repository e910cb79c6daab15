"""Opens the gallery for a command, and prints its people, samples and log."""

import json
import logging
import math
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from face_perception.cli.outcome import BatchOutcome
from face_perception.cli.results import printable, table
from face_perception.errors import GalleryError
from face_perception.gallery import Gallery, Person
from face_perception.gallery.details import as_time
from face_perception.media.saving import write_image, write_output
from face_perception.settings import Settings

_log = logging.getLogger(__name__)


def open_gallery(settings: Settings, origin: str = "command line") -> Gallery:
    """A mirror is brought up to date first. If that fails, the command goes on from the file."""
    gallery = Gallery.from_settings(settings, origin)
    if (mirror := gallery.mirror) and mirror.problem:
        _log.warning("Warning: %s", printable(mirror.problem))
        if not mirror.has_unsent_people:
            age = f"is {mirror.age_s:.0f} s old" if mirror.age_s < math.inf else "was never synced"
            _log.warning("Going on with the mirror %s, which %s.", gallery.path, age)
    return gallery


def list_people(gallery: Gallery, as_json: bool) -> None:
    if not (people := gallery.people()):
        click.echo(f"Nobody is enrolled in {gallery.path}", err=True)
    for person in people:
        cells = [printable(person.name), str(person.samples), *_details(person)]
        click.echo(json.dumps(_as_json(person)) if as_json else "\t".join(cells))


def show_person(gallery: Gallery, name: str, output: Path | None, as_json: bool) -> None:
    from face_perception.display.contact_sheet import contact_sheet

    person, tiles, samples = gallery.person(name), [], []
    for row in gallery.stored_samples(person):
        picture, added, source = None, as_time(row.added_s), None
        with suppress(GalleryError):
            picture, source = row.decoded().picture, row.source
        samples.append({"id": row.sample_id, "time": _iso(added), "source": source})
        tiles.append((picture, [str(row.sample_id), _shown(added), printable(source or "-")]))
    title = ", ".join([printable(person.name), *_details(person)])
    sheet = contact_sheet(title, [(image, [f"sample {c[0]}", *c[1:]]) for image, c in tiles])
    if output is None:
        output = write_output(Path(f"samples_{person.person_id}.png"), sheet, person.person_id)
    elif output.exists() and output.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise GalleryError(f"{output} exists and is not a picture, so it is not replaced")
    else:
        write_image(output, sheet)
    if as_json:
        click.echo(json.dumps(_as_json(person) | {"samples": samples, "sheet": str(output)}))
    else:
        rows = table(("sample", "time", "source"), (caption for _, caption in tiles))
        click.echo(f"{title}\n\n{rows}\n\nContact sheet: {printable(output)}")


def show_log(gallery: Gallery, as_json: bool) -> None:
    changes = gallery.log()
    if as_json:
        for change in changes:
            click.echo(json.dumps(change._asdict() | {"time": _iso(change.time)}, default=repr))
        return
    rows = (
        (_shown(c.time), c.action, c.person_id or "", c.name or "", c.origin, c.detail or "")
        for c in changes
    )
    click.echo(table(("time", "change", "person", "name", "origin", "detail"), rows))


def import_people(gallery: Gallery, file: Path, force: bool, settings: Settings) -> int:
    imported, outcome = gallery.merge(file, force, settings), BatchOutcome()
    rows = [(name, "new") for name in imported.new]
    rows += [(name, f"joined with {own}") for name, own in imported.joined.items()]
    rows += [
        (name, f"{own}: someone else has this name here")
        for name, own in imported.kept_apart.items()
    ]
    click.echo(table(("imported", "as"), rows))
    for name, reason in imported.refused.items():
        outcome.skip(name, reason)
    for name in imported.forgotten:
        click.echo(f"Left out {printable(name)}, who has been forgotten here", err=True)
    click.echo(f"New samples: {imported.added}", err=True)
    outcome.done = len(rows) or not imported.refused
    return outcome.exit_code


def _details(person: Person) -> list[str]:
    details = [f"id {printable(person.external_id)}"] if person.external_id else []
    return details + ([f"expires {_shown(person.expires)}"] if person.expires else [])


def _as_json(person: Person) -> dict[str, Any]:
    return {
        "name": person.name,
        "samples": person.samples,
        "person_id": person.person_id,
        "external_id": person.external_id,
        "expires": _iso(person.expires),
    }


def _iso(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None


def _shown(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S}" if time else "-"
