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
from face_perception.settings import Settings

_PROTOCOLS = ("pipeline", "eye-pair", "roll", "multi-hog", "hog-bow", "recognizers", "additions")


@click.command()
@data_option
@click.option("--output", type=FOLDER, default="evaluation", show_default=True, help="For files.")
@click.option("--only", type=click.Choice(_PROTOCOLS), multiple=True, help="Run these parts alone.")
@click.option(
    "--eye-pair-cascade", type=FILE, help="The published Viola-Jones baseline's XML file."
)
@json_option
@seed_option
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
