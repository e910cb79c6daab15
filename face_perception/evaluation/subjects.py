"""A folder of people, with the face in each photo located once."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from face_perception.detection.detector import FaceDetector, most_central
from face_perception.enrollment.collection import choose_subject, take_sample
from face_perception.errors import EnrollmentError, ImageError
from face_perception.gallery import Sample
from face_perception.imaging.arrays import Array
from face_perception.imaging.warping import Frame
from face_perception.media.photos import read_photo
from face_perception.recognition.quality import measure_quality
from face_perception.runtime.batch import each
from face_perception.training.datasets import person_of, photos_in

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")


class Photo(NamedTuple):
    path: Path
    person: str
    points: Array | None = None  # of the most central face
    usable: bool = False
    sample: Sample | None = None  # None if enrolment refuses it


@dataclass(frozen=True)
class Subjects:
    name: str
    photos: Sequence[Photo]

    @classmethod
    def locate(cls, name: str, folder: Path, detector: FaceDetector) -> "Subjects":
        """Files that are no photos are left out, with a warning."""
        photos = each(name, lambda path: _located(path, folder, detector), photos_in(folder))
        return cls(name, [photo for photo in photos if photo])

    @property
    def labels(self) -> Array:
        return np.unique([photo.person for photo in self.photos], return_inverse=True)[1]

    def from_each_face(self, make: Callable[[Frame, Array], _Result]) -> list[_Result | None]:
        def made(photo: Photo) -> _Result | None:
            return (
                None if photo.points is None else make(Frame(read_photo(photo.path)), photo.points)
            )

        return each(self.name, made, self.photos)

    def sample_counts(self) -> list[int]:
        """Of 1, 2 and 3, those that leave at least two people a photo to be tried with."""
        photos = np.bincount(self.labels)
        return [count for count in (1, 2, 3) if np.sum(photos > count) >= 2]


def draw_samples(labels: Array, people: Array, count: int, rng: np.random.Generator) -> list[Array]:
    """For each of these people, the indices of the photos that they are enrolled from."""
    return [rng.permutation(np.flatnonzero(labels == person))[:count] for person in people]


def _located(path: Path, folder: Path, detector: FaceDetector) -> Photo | None:
    try:
        frame = Frame(read_photo(path))
        faces = detector.search(frame.gray)
    except ImageError as error:
        _log.warning("Skipped %s: %s", path, error)
        return None
    photo = Photo(path, person_of(path, folder))
    if faces:
        face = most_central(faces, frame.shape)
        flaw = measure_quality(frame.gray, face).flaw
        photo = photo._replace(points=face.points, usable=flaw is None)
    with suppress(EnrollmentError):
        subject = choose_subject(faces, frame.shape, force=False, is_photo=True)
        photo = photo._replace(sample=take_sample(frame, subject, force=False))
    return photo
