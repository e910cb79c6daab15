"""Reads the folders that `train` and `evaluate` work on. docs/training.md gives the layout."""

import csv
from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from face_perception.errors import FacePerceptionError
from face_perception.imaging.arrays import Array, Image
from face_perception.media.photos import files_under, read_photo
from face_perception.runtime.batch import each

_POINTS = ("left_eye", "right_eye", "nose", "mouth_left", "mouth_right")


def photos_in(folder: Path) -> list[Path]:
    photos = [path for path in files_under(folder) if path.suffix != ".csv"]
    if not folder.is_dir() or not photos:
        raise FacePerceptionError(f"no photos in {folder}: see docs/training.md for the layout")
    return photos


def person_of(photo: Path, folder: Path) -> str:
    """The name of the photo's sub-folder or, where the folder is flat, its own."""
    return photo.relative_to(folder).parts[0]


def labelled_points(folder: Path) -> dict[Path, Array]:
    """Each photo's five points from labels.csv, with NaN where one is not given."""
    labels = folder / "labels.csv"
    try:
        with labels.open(encoding="utf-8-sig", newline="") as file:
            return {
                folder / row["file"]: np.array(
                    [[float(row[f"{point}_{axis}"] or "nan") for axis in "xy"] for point in _POINTS]
                )
                for row in csv.DictReader(file)
            }
    except KeyError as error:
        raise FacePerceptionError(f"{labels} has no column {error}") from error
    except (OSError, ValueError) as error:
        raise FacePerceptionError(f"cannot read {labels}: {error}") from error


def read_gray(path: Path) -> Image:
    return cv2.cvtColor(read_photo(path), cv2.COLOR_BGR2GRAY)


def read_labelled(labels: Mapping[Path, Array]) -> list[tuple[Image, Array]]:
    return list(zip(each("labelled photos", read_gray, labels), labels.values(), strict=True))
