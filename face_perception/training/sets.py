"""The training sets, each read when it is first needed."""

from functools import cached_property
from pathlib import Path

import numpy as np

from face_perception.detection.detector import FaceDetector, most_central
from face_perception.errors import FacePerceptionError
from face_perception.imaging.arrays import Image
from face_perception.imaging.warping import Pyramid
from face_perception.runtime.batch import each
from face_perception.settings import Settings
from face_perception.training.augmentation import LabelledFace
from face_perception.training.calibration import People
from face_perception.training.datasets import (
    labelled_points,
    person_of,
    photos_in,
    read_gray,
    read_labelled,
)

_ROOMS = ("orl", "studio_pairs")
_SETS = ("landmarks", "no_faces", "identities", "studio_singles", *_ROOMS)
_HELD_OUT_PEOPLE, _HELD_OUT_PHOTOS = 100, range(4, 8)


class TrainingSets:
    """Unlabelled faces are located by the models that are in `models` at that time."""

    def __init__(self, data: Path, models: Path) -> None:
        for name in _SETS:
            photos_in(data / name)
        self._data, self._models = data, models

    @cached_property
    def labelled(self) -> list[LabelledFace]:
        labels = labelled_points(self._data / "landmarks")
        if lacking := [path.name for path, points in labels.items() if np.isnan(points).any()]:
            raise FacePerceptionError(
                f"training needs all five points, and {lacking[0]} lacks some"
            )
        return read_labelled(labels)

    @cached_property
    def scenes(self) -> list[Image]:
        return each("no_faces", read_gray, photos_in(self._data / "no_faces"))

    @cached_property
    def identities(self) -> People:
        return self._located("identities")

    @cached_property
    def singles(self) -> People:
        return self._located("studio_singles")

    @cached_property
    def rooms(self) -> list[People]:
        return [self._located(room) for room in _ROOMS]

    @cached_property
    def split(self) -> tuple[People, People]:
        """`identities` as people to learn from, and people to calibrate on."""
        names, counts = np.unique(self.identities.names, return_counts=True)
        fitting = names[np.isin(counts, _HELD_OUT_PHOTOS)][::2][:_HELD_OUT_PEOPLE]
        if len(fitting) < 2:
            raise FacePerceptionError("identities needs three people with four to seven photos")
        held_out = set(fitting)
        return self.identities.among(set(names) - held_out), self.identities.among(held_out)

    def _located(self, name: str) -> People:
        detector, folder = FaceDetector.load(self._models, Settings()), self._data / name

        def locate(path: Path) -> LabelledFace | None:
            gray = read_gray(path)
            found = detector.search(Pyramid(gray))
            return (gray, most_central(found, gray.shape).points) if found else None

        paths = photos_in(folder)
        found = {path: f for path, f in zip(paths, each(name, locate, paths), strict=True) if f}
        names = [person_of(path, folder) for path in found]
        if len(set(names)) < 2:
            raise FacePerceptionError(f"{folder} must show at least two people")
        return People(list(found.values()), names)
