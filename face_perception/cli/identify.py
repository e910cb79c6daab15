"""The `identify` command."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from face_perception.cli.outcome import BatchOutcome
from face_perception.cli.results import print_json, printable, save_crops, summary
from face_perception.cli.startup import open_pipeline, say_if_empty
from face_perception.errors import ImageError
from face_perception.face import Face
from face_perception.media.photos import read_photo
from face_perception.pipeline import Pipeline
from face_perception.runtime.batch import in_parallel
from face_perception.settings import Settings


def identify_photos(
    paths: Sequence[Path], settings: Settings, as_json: bool, crops: Path | None
) -> int:
    pipeline, outcome = open_pipeline(settings), BatchOutcome()
    say_if_empty(pipeline)
    for file, faces in identified(pipeline, paths, outcome):
        if as_json:
            print_json(str(file), 0, 0.0, faces)
        else:
            click.echo(f"{printable(file)}: {summary(faces)}")
        if crops:
            save_crops(crops, file.stem, faces)
    return outcome.exit_code


def identified(
    pipeline: Pipeline, paths: Sequence[Path], outcome: BatchOutcome
) -> Iterator[tuple[Path, list[Face]]]:
    """Each readable photo's faces, in order, from every core."""

    def identify(file: Path) -> list[Face] | ImageError:
        try:
            return pipeline.identify(read_photo(file))
        except ImageError as error:
            return error

    files = list(outcome.files_in(paths))
    for file, faces in zip(files, in_parallel(identify, files), strict=True):
        if isinstance(faces, ImageError):
            outcome.skip(file, faces)
        else:
            outcome.done += 1
            yield file, faces
