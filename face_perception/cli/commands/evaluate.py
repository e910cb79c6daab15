"""The `evaluate` command: arguments and help."""

from pathlib import Path

import click

from face_perception.cli.options import (
    FILE,
    FOLDER,
    data_option,
    json_option,
    seed_option,
    with_settings,
)
from face_perception.evaluation.parts import NAMES
from face_perception.settings import Settings


@click.command()
@data_option
@click.option("--output", type=FOLDER, default="evaluation", show_default=True, help="For files.")
@click.option("--only", type=click.Choice(NAMES), multiple=True, help="Run these parts alone.")
@click.option(
    "--eye-pair-cascade", type=FILE, help="The published Viola-Jones baseline's XML file."
)
@click.option(
    "--teacher-labels", type=FILE, help="Head poses that tools/label_faces.py gave test/wild_faces."
)
@json_option
@seed_option
@with_settings("method", "photos")
def evaluate(
    data: Path,
    output: Path,
    only: tuple[str, ...],
    eye_pair_cascade: Path | None,
    teacher_labels: Path | None,
    as_json: bool,
    seed: int,
    settings: Settings,
) -> None:
    """Measure the pipeline and the dissertation's methods, and write tables and plots.

    DATA holds the test sets, or your own <person>/<photo>. Results that are already in the
    output folder stay there, unless this run measures them again.
    """
    from face_perception.evaluation.files import read_report, write_report
    from face_perception.evaluation.protocols import Evaluation
    from face_perception.threads import use_one_core

    use_one_core()  # for each of the threads that share the work
    output.mkdir(parents=True, exist_ok=True)
    kept = read_report(output, settings.recognizer)
    report = Evaluation(data, settings, eye_pair_cascade, teacher_labels).run(only or NAMES, seed)
    click.echo(report.as_json() if as_json else report.as_markdown())
    kept.update(report)
    write_report(kept, output)
    click.echo(f"Wrote the tables and plots to {output}", err=True)
