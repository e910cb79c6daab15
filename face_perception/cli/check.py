"""The `gallery check` command."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from face_perception.cli.identify import identified
from face_perception.cli.outcome import BatchOutcome
from face_perception.cli.results import printable, table
from face_perception.cli.startup import open_pipeline
from face_perception.enrollment.audit import Audit, audit_gallery
from face_perception.settings import Settings


def check_gallery(settings: Settings, strangers: Path | None, as_json: bool) -> None:
    pipeline = open_pipeline(settings)
    pipeline.gallery.verify()
    report = audit_gallery(pipeline.index, settings.max_stranger_rate)
    flags = _gallery_flags(settings)
    report.findings = [
        finding._replace(repair=f"face-perception {finding.repair}{flags}")
        for finding in report.findings
    ]
    photos = identified(pipeline, [strangers], BatchOutcome()) if strangers else ()
    visitors = [(str(file), face.name) for file, faces in photos for face in faces]
    named = [(file, name) for file, name in visitors if name]
    if as_json:
        findings = [finding._asdict() for finding in report.findings]
        more = {"findings": findings, "folder_faces": len(visitors), "folder_named": named}
        click.echo(json.dumps(asdict(report) | more))
        return
    parts = [f"{pipeline.gallery.path}: {report.people} enrolled, with {report.samples} samples."]
    if report.people:
        parts += _paragraphs(report)
    if strangers:
        parts.append(f"Faces in {strangers} given a name: {_share(len(named), len(visitors))}")
    if named:
        parts.append(table(("stranger", "named as"), named))
    click.echo("\n\n".join(parts))


def _gallery_flags(settings: Settings) -> str:
    """So that a repair reaches the gallery that was checked. They never hold a password."""
    if config := click.get_current_context().params.get("config"):
        flags = ["--config", str(config)]
    else:
        flags = ["--gallery-server", "URL"] if settings.gallery_server else []
    flags += ["--gallery", settings.gallery] if settings.gallery else []
    return "".join(f" {shlex.quote(flag)}" for flag in flags)


def _paragraphs(report: Audit) -> Iterator[str]:
    confusable = table(("confusable", "with"), report.confusable)
    yield confusable if report.confusable else "Nobody is confusable."
    for finding in report.findings:
        yield printable(f"{finding.name}: {finding.problem}") + f"\n  {printable(finding.repair)}"
    if not report.advice:
        yield "Nobody needs better samples."
    yield (
        "Rates to expect, from trying each sample as a new photo:\n"
        f"  enrolled people named: {_share(report.own_named, report.own_tried)}\n"
        f"  strangers named: {_share(report.strangers_named, report.strangers_tried)}\n"
        "Samples from one video or sitting resemble each other, so another day names fewer."
    )


def _share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.1%})" if total else "nothing to try it on"
