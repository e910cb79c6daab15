"""The training sets, each read when it is first needed, and the part of them that is held out."""

import csv
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from face_perception.errors import FacePerceptionError
from face_perception.imaging.arrays import Array, GrayImage
from face_perception.runtime.batch import each
from face_perception.training.datasets import labelled_points, photos_in, read_gray
from face_perception.training.labels import (
    TrainingFace,
    labelled_faces,
    read_teacher_labels,
    teacher_boxes,
)

ROOMS = ("orl", "studio_pairs", "office")  # no model learns from them
_PEOPLE = ("identities", "profiles", "masks")
_FACE_SETS = ("landmarks", "wild_faces", "studio_singles", "head_poses", "scenes", *_PEOPLE, *ROOMS)
_HELD_OUT_ONE_IN = 8
_HELD_OUT_PEOPLE, _HELD_OUT_PHOTOS = 100, range(4, 8)


class TrainingSets:
    def __init__(self, data: Path, labels: Path) -> None:
        self._photos = {name: photos_in(data / name) for name in (*_FACE_SETS, "no_faces")}
        self._data, self._labels = data, read_teacher_labels(labels)
        self._faces: dict[str, list[TrainingFace]] = {}

    def faces(self, *names: str) -> list[TrainingFace]:
        """To learn from."""
        return [f for name in names for f in self._read(name) if not self._is_held_out(f.photo)]

    def held_out(self, *names: str) -> list[TrainingFace]:
        """To fit thresholds on."""
        return [f for name in names for f in self._read(name) if self._is_held_out(f.photo)]

    def backgrounds(self, held_out: bool = False) -> list[GrayImage]:
        """Scenes with no face, and news photos in which a piece of one covers each face."""
        empty, news = (
            [photo for photo in self._photos[name] if self._is_held_out(photo) == held_out]
            for name in ("no_faces", "scenes")
        )
        scenes = each("no_faces", read_gray, empty or self._photos["no_faces"])
        for number, photo in enumerate(news):
            gray, cover = read_gray(photo), scenes[number % max(1, len(empty))]
            cover = np.pad(cover, [(0, side) for side in gray.shape], "symmetric")
            for x, y, width, height in self._boxes(photo).astype(int):
                place = np.s_[max(y, 0) : y + height, max(x, 0) : x + width]
                gray[place] = cover[: gray.shape[0], : gray.shape[1]][place]
            scenes.append(gray)
        return scenes

    @cached_property
    def groups(self) -> dict[Path, tuple[str, ...]]:
        """The age, sex and race of each photo in wild_faces."""
        rows = self._table("wild_faces/groups.csv", "file", "age", "sex", "race")
        return {self._data / "wild_faces" / name: tuple(rest) for name, *rest in rows}

    def _read(self, name: str) -> list[TrainingFace]:
        def faces_in(photo: Path) -> Sequence[TrainingFace]:
            if (rows := self._labels.get(photo.relative_to(self._data).as_posix())) is None:
                return ()
            return labelled_faces(photo, read_gray(photo), rows, every=name == "scenes")

        if name not in self._faces:
            faces = [face for own in each(name, faces_in, self._photos[name]) for face in own]
            if not faces:
                raise FacePerceptionError(f"the teachers' labels have no face in {name}")
            if name == "landmarks":
                given = labelled_points(self._data / name)
                faces = [_with_points(face, given.get(face.photo, face.points)) for face in faces]
            self._faces[name] = faces
        return self._faces[name]

    def _is_held_out(self, photo: Path) -> bool:
        name, owner = photo.relative_to(self._data).parts[:2]  # a person, or else the photo
        if name == "identities":
            return owner in self._held_out_identities
        by_chance = zlib.crc32(owner.encode()) % _HELD_OUT_ONE_IN == 0
        return name in ROOMS or (by_chance and name not in ("head_poses", "landmarks"))

    @cached_property
    def _held_out_identities(self) -> set[str]:
        counts = Counter(photo.parent.name for photo in self._photos["identities"])
        fitting = sorted(name for name, count in counts.items() if count in _HELD_OUT_PHOTOS)
        if len(fitting) < 3:
            raise FacePerceptionError("identities needs three people with four to seven photos")
        return set(fitting[::2][:_HELD_OUT_PEOPLE])

    def _boxes(self, photo: Path) -> Array:
        found = teacher_boxes(self._labels.get(photo.relative_to(self._data).as_posix()))
        return np.vstack([found, *self._heads.get(photo.name, ())])

    @cached_property
    def _heads(self) -> dict[str, list[Array]]:
        heads: dict[str, list[Array]] = {}
        for name, *box in self._table("scenes/boxes.csv", "file", "x", "y", "width", "height"):
            heads.setdefault(name, []).append(np.array(box, float))
        return heads

    def _table(self, name: str, *columns: str) -> list[list[str]]:
        with (self._data / name).open(encoding="utf-8-sig", newline="") as file:
            try:
                return [[row[column] for column in columns] for row in csv.DictReader(file)]
            except KeyError as error:
                raise FacePerceptionError(f"{file.name} has no column {error}") from error


def _with_points(face: TrainingFace, points: Array) -> TrainingFace:
    """The data set's own points, if they are whole and of the face that the teachers took."""
    same = np.abs(points - face.points).max() < face.transform.scale / 2
    return face._replace(points=points) if same else face
