"""The `gallery check` command."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from face_perception.cli.identify import identified
from face_perception.cli.outcome import BatchOutcome
from face_perception.cli.results import table
from face_perception.cli.startup import open_pipeline
from face_perception.enrollment.audit import Audit, audit_gallery
from face_perception.settings import Settings


def check_gallery(settings: Settings, strangers: Path | None, as_json: bool) -> None:
    pipeline = open_pipeline(settings)
    pipeline.gallery.verify()
    report = audit_gallery(pipeline.index, settings.max_stranger_rate)
    photos = identified(pipeline, [strangers], BatchOutcome()) if strangers else ()
    visitors = [(str(file), face.name) for file, faces in photos for face in faces]
    named = [(file, name) for file, name in visitors if name]
    if as_json:
        click.echo(
            json.dumps(asdict(report) | {"folder_faces": len(visitors), "folder_named": named})
        )
        return
    parts = [f"{pipeline.gallery.path}: {report.people} enrolled, with {report.samples} samples."]
    if report.people:
        parts += _findings(report)
    if strangers:
        parts.append(f"Faces in {strangers} given a name: {_share(len(named), len(visitors))}")
    if named:
        parts.append(table(("stranger", "named as"), named))
    click.echo("\n\n".join(parts))


def _findings(report: Audit) -> Iterator[str]:
    confusable = table(("confusable", "with"), report.confusable)
    yield confusable if report.confusable else "Nobody is confusable."
    advice = table(("needs better samples", "why"), report.advice)
    yield advice if report.advice else "Nobody needs better samples."
    yield (
        "Rates to expect, from trying each sample as a new photo:\n"
        f"  enrolled people named: {_share(report.own_named, report.own_tried)}\n"
        f"  strangers named: {_share(report.strangers_named, report.strangers_tried)}\n"
        "Samples from one video or sitting resemble each other, so another day names fewer."
    )


def _share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.1%})" if total else "nothing to try it on"
