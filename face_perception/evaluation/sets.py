"""The test sets, and the altered copies of `imm`. Each is searched when it is first needed."""

import csv
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from face_perception.errors import FacePerceptionError
from face_perception.evaluation.conditions import darkened, motion_blurred, reduced
from face_perception.evaluation.coverings import COVERINGS
from face_perception.evaluation.photo_set import PhotoSet
from face_perception.gallery import Gallery
from face_perception.imaging.arrays import Array, ColorImage, Points
from face_perception.media.photos import read_photo
from face_perception.pipeline import Pipeline
from face_perception.training.augmentation import LabelledFace
from face_perception.training.datasets import labelled_points, photos_in, read_labelled

_Change = Callable[[ColorImage, Points, np.random.Generator], ColorImage]

FAR = "with eyes 10 px apart"  # 3 m from a 640x480 camera that sees 69 degrees
_SMALL = "with eyes 30 px apart"
CONDITIONS: dict[str, _Change] = {
    FAR: lambda bgr, points, _: reduced(bgr, points, 10),
    "at a tenth of the light": lambda bgr, _, rng: darkened(bgr, rng),
    f"{_SMALL}, at a tenth of the light": lambda bgr, at, rng: darkened(reduced(bgr, at, 30), rng),
    f"{_SMALL} and 9 px of motion blur": lambda bgr, at, _: motion_blurred(reduced(bgr, at, 30), 9),
    f"{_SMALL} and 9 px of diagonal blur": lambda bgr, at, _: motion_blurred(
        reduced(bgr, at, 30), 9, 45
    ),
}
# What makes strangers look alike when they all share it.
SHARED: dict[str, _Change] = {
    "in a mask": lambda bgr, points, _: COVERINGS["mask"](bgr, points),
    "in a cap": lambda bgr, points, _: COVERINGS["cap"](bgr, points),
    "in sunglasses": lambda bgr, points, _: COVERINGS["sunglasses"](bgr, points),
    "in a scarf": lambda bgr, points, _: COVERINGS["scarf"](bgr, points),
    "with 13 px of motion blur": lambda bgr, *_: motion_blurred(bgr, 13),
}
_FAR_MIN_FACE_PX = 24
_OLD_AGES = ("60-69", "70+")


class Sets:
    """`root` holds train/ and test/."""

    def __init__(self, root: Path, pipeline: Pipeline) -> None:
        self.root, self._pipeline = root, pipeline
        self._searched: dict[str, PhotoSet] = {}

    def __getitem__(self, name: str) -> PhotoSet:
        """A folder of test/, or another by its path from the root."""
        if name not in self._searched:
            folder = self.root / (name if "/" in name else f"test/{name}")
            self._searched[name] = PhotoSet(folder.name, folder, photos_in(folder), self._pipeline)
        return self._searched[name]

    def imm(self, change: str) -> PhotoSet:
        """With one of `CONDITIONS` or `SHARED`. The photos are in the order of `imm`'s own."""
        name, folder, pipeline = f"imm {change}", self.root / "test/imm", self._pipeline
        if name not in self._searched:
            if change == FAR:
                pipeline = Pipeline(
                    Gallery(), replace(pipeline.settings, min_face_px=_FAR_MIN_FACE_PX)
                )
            points = self.points("imm")

            def read(path: Path) -> ColorImage:
                same_noise = np.random.default_rng(zlib.crc32(path.name.encode()))
                return (CONDITIONS | SHARED)[change](read_photo(path), points[path], same_noise)

            self._searched[name] = PhotoSet(name, folder, photos_in(folder), pipeline, read)
        return self._searched[name]

    def points(self, name: str) -> dict[Path, Points]:
        return labelled_points(self.root / "test" / name)

    def truths(self, name: str) -> list[Points]:
        """The labelled points of each photo."""
        points = self.points(name)
        return [points[photo.path] for photo in self[name].photos]

    def labelled(self, name: str) -> list[LabelledFace]:
        """The grey photos with their labels, in the order of the set's own photos."""
        points = self.points(name)
        return read_labelled({path: points[path] for path in photos_in(self.root / "test" / name)})

    def column(self, name: str, table: str, heading: str) -> Array:
        """For each photo of a set, its text in a table that has one row a photo."""
        photos = self[name]
        texts = {row["file"]: row[heading] for row in read_table(photos.folder / table, heading)}
        files = [photo.path.relative_to(photos.folder).as_posix() for photo in photos.photos]
        if missing := [file for file in files if file not in texts]:
            raise FacePerceptionError(f"{photos.folder / table} has no row for {missing[0]}")
        return np.array([texts[file] for file in files])

    @cached_property
    def groups(self) -> dict[str, Array]:
        """Which photos of `wild_faces` are in each group, by the labels of its makers."""
        race, sex, age = (
            self.column("wild_faces", "groups.csv", c) for c in ("race", "sex", "age")
        )
        groups = {str(name): texts == name for texts in (race, sex) for name in np.unique(texts)}
        old = np.isin(age, _OLD_AGES)
        return groups | {"under 60": ~old, "60 and over": old}

    @cached_property
    def poses(self) -> tuple[Array, Array]:
        """The yaw and pitch that were asked of each photo of `head_poses`."""
        pan, pitch = (self.column("head_poses", "poses.csv", c) for c in ("pan_deg", "tilt_deg"))
        return -pan.astype(float), pitch.astype(float)  # its pan is positive to the image's left

    @cached_property
    def is_masked(self) -> Array:
        """For each photo of `masks`."""
        return np.array([photo.path.stem != "bare" for photo in self["masks"].photos])


def read_table(path: Path, *headings: str) -> list[dict[str, str]]:
    """The rows of a CSV file that must have the column `file`, and these."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, restval="")
            if missing := [h for h in ("file", *headings) if h not in (rows.fieldnames or ())]:
                raise FacePerceptionError(f"{path} has no column {missing[0]!r}")
            return list(rows)
    except (OSError, ValueError, csv.Error) as error:
        raise FacePerceptionError(f"cannot read {path}: {error}") from error
