"""The `train` command: arguments and help."""

from pathlib import Path

import click

from face_perception.cli.options import (
    FOLDER,
    data_option,
    seed_option,
)

_PARTS = ("alignment", "scout", "hog-bow", "published", "sface")


@click.command()
@data_option
@click.option("--output", type=FOLDER, default="models", show_default=True, help="For the models.")
@seed_option
@click.option("--only", type=click.Choice(_PARTS), multiple=True, help="Keep the other parts.")
@click.option("--model", default="", help="SFace's file, to measure its threshold again.")
def train(data: Path, output: Path, seed: int, only: tuple[str, ...], model: str) -> None:
    """Rebuild the models from DATA/train."""
    from face_perception.training.recipe import train_models

    parts = only or [part for part in _PARTS if part != "sface" or model]
    train_models(data / "train" if (data / "train").is_dir() else data, output, seed, parts, model)
    click.echo(f"Wrote the models. Use them with --models-dir {output}", err=True)
