"""The `identify` command."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import click

from face_perception.cli.outcome import BatchOutcome, reason_of
from face_perception.cli.photo_batch import Reader, on_every_core
from face_perception.cli.results import crop_path, json_line, printable, save_crops, summary
from face_perception.cli.startup import open_pipeline, say_if_empty
from face_perception.errors import GalleryError
from face_perception.face import Face
from face_perception.imaging.arrays import ColorImage
from face_perception.media.saving import is_output, make_private_folder, write_output
from face_perception.pipeline import Pipeline
from face_perception.settings import Settings

_Result = TypeVar("_Result")
_MAX_STEM_BYTES = 200  # a file's name may have 255, and we add to it


def identify_photos(
    paths: Sequence[Path],
    settings: Settings,
    as_json: bool,
    crops: Path | None,
    annotate: Path | None,
) -> int:
    """Returns the exit code."""
    pipeline, outcome = open_pipeline(settings), BatchOutcome()
    say_if_empty(pipeline)
    files, root = list(outcome.files_in(paths)), _common_folder(paths)
    for folder in filter(None, (crops, annotate)):
        make_private_folder(folder)
        # It may lie among the inputs, with an earlier run's results in it.
        inside = folder.resolve()
        files = [f for f in files if not (_origin(f).is_relative_to(inside) and is_output(f))]

    def report(file: Path, bgr: ColorImage) -> tuple[str, str | None]:
        """The line to print, and what went wrong with the saving."""
        faces, crop_paths, picture, problem = pipeline.identify(bgr), [], None, None
        try:
            if crops:
                crop_paths = _save_crops(_output_stem(crops, root, file), file, faces)
            if annotate:
                stem = _output_stem(annotate, root, file)
                picture = _save_annotated(stem, file, bgr, faces, settings.rotate)
        except Exception as error:
            problem = reason_of(error)
        if as_json:
            return json_line(str(file), 0, 0.0, faces, crop_paths, picture), problem
        return f"{printable(file)}: {summary(faces)}", problem

    for file, (line, problem) in _each_photo(report, files, pipeline, outcome):
        click.echo(line)
        if problem:
            outcome.skip(f"the pictures of {file}", problem)
    return outcome.exit_code


def identified(
    pipeline: Pipeline, paths: Sequence[Path], outcome: BatchOutcome
) -> Iterator[tuple[Path, list[Face]]]:
    """Each readable photo's faces, in order."""
    files = list(outcome.files_in(paths))
    return _each_photo(lambda _, bgr: pipeline.identify(bgr), files, pipeline, outcome)


def _each_photo(
    work: Callable[[Path, ColorImage], _Result],
    files: Sequence[Path],
    pipeline: Pipeline,
    outcome: BatchOutcome,
) -> Iterator[tuple[Path, _Result]]:
    """The results in order, from every core. No error in one photo ends the others."""

    def attempt(read: Reader, file: Path) -> tuple[_Result] | str:
        try:
            with read(file) as bgr:
                return (work(file, bgr),)
        except GalleryError:
            raise
        except Exception as error:
            return reason_of(error)  # as text: the error would keep the photo in memory

    for file, result in zip(files, on_every_core(attempt, files, pipeline), strict=True):
        if isinstance(result, str):
            outcome.skip(file, result)
        else:
            outcome.done += 1
            yield file, result[0]


def _common_folder(paths: Sequence[Path]) -> Path:
    is_folder = os.path.isdir  # Path.is_dir raises for a path that may not be read
    return Path(os.path.commonpath([_absolute(p if is_folder(p) else p.parent) for p in paths]))


def _absolute(path: Path) -> Path:
    """Without '..', and with its links kept, since a linked folder keeps its place in the tree."""
    return Path(os.path.normpath(path.absolute()))


def _origin(file: Path) -> Path:
    return Path(os.path.realpath(file))


def _output_stem(folder: Path, root: Path, file: Path) -> Path:
    """The file's place below the inputs' folder, moved to another folder."""
    stem = os.fsencode(file.stem)[:_MAX_STEM_BYTES].decode(errors="ignore") or "photo"
    return folder / _absolute(file.parent).relative_to(root) / stem


def _save_crops(stem: Path, file: Path, faces: Sequence[Face]) -> list[Path]:
    origin = str(_origin(file))
    for place in itertools.count(len(faces) + 1):  # an earlier run may have found more faces
        if not is_output(crop_path(stem, place), origin):
            break
        crop_path(stem, place).unlink()
    return save_crops(stem, faces, origin)


def _save_annotated(
    stem: Path, file: Path, bgr: ColorImage, faces: Sequence[Face], rotate: int
) -> Path:
    from face_perception.display.drawing import draw_faces  # its fonts load slowly

    suffix = file.suffix if file.suffix.lower() in (".jpg", ".jpeg", ".png") else ".jpg"
    picture = draw_faces(bgr, faces, rotate)
    return write_output(stem.with_name(stem.name + suffix), picture, f"{_origin(file)} annotated")
