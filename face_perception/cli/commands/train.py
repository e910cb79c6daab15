"""The `train` command: arguments and help."""

from pathlib import Path

import click

from face_perception.cli.options import FILE, FOLDER, data_option, seed_option
from face_perception.errors import FacePerceptionError
from face_perception.training import PARTS


@click.command()
@data_option
@click.option(
    "--labels",
    type=FILE,
    default="teacher_labels.csv",
    show_default=True,
    help="The file that tools/label_faces.py wrote.",
)
@click.option("--output", type=FOLDER, default="models", show_default=True, help="For the models.")
@seed_option
@click.option("--only", type=click.Choice(PARTS), multiple=True, help="Keep the other parts.")
@click.option("--model", default="", help="SFace's file. Empty means to download it once.")
@click.option(
    "--effort",
    type=click.FloatRange(0, min_open=True),
    default=1.0,
    show_default=True,
    help="Scales how long the networks are trained.",
)
def train(
    data: Path,
    labels: Path,
    output: Path,
    seed: int,
    only: tuple[str, ...],
    model: str,
    effort: float,
) -> None:
    """Rebuild the models from DATA/train."""
    from face_perception.training.sets import TrainingSets

    sets = TrainingSets(data / "train" if (data / "train").is_dir() else data, labels)
    try:
        from face_perception.training.recipe import train_models
    except ModuleNotFoundError as error:
        message = f"train needs {error.name}: in the clone, run pip install '.[train]'"
        raise FacePerceptionError(message) from error
    train_models(sets, output, only or PARTS, model, seed, effort)
    click.echo(f"Wrote the models. Use them with --models-dir {output}", err=True)
