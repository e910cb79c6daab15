"""What `hog-bow` is to learn: SFace's embedding of each face, moved towards that of its person."""

from collections.abc import Sequence

import numpy as np

from face_perception.imaging.arrays import Array
from face_perception.imaging.warping import Frame
from face_perception.learning.codebook import unit_rows
from face_perception.media.photos import read_photo
from face_perception.recognition.methods.sface import SFace
from face_perception.runtime.batch import each
from face_perception.training.labels import TrainingFace

_MAX_CLEAR_YAW_DEG = 45

Lesson = tuple[TrainingFace, Array]  # a face, and the unit vector that it should give


def lessons(
    teacher: SFace, named: Sequence[TrainingFace], unnamed: Sequence[TrainingFace]
) -> list[Lesson]:
    def embedded(face: TrainingFace) -> Array:
        return teacher.aligned_features(Frame(read_photo(face.photo)), face.points)

    faces = [*named, *unnamed]
    vectors, clear = (
        np.array(each("teacher", embedded, faces)),
        np.array(list(map(_is_clear, faces))),
    )
    vectors = unit_rows(vectors - vectors[clear].mean(axis=0))
    vectors[: len(named)] = _towards_the_person(vectors[: len(named)], named, clear[: len(named)])
    return list(zip(faces, vectors, strict=True))


def _is_clear(face: TrainingFace) -> bool:
    return face.exact and abs(face.yaw_deg) < _MAX_CLEAR_YAW_DEG and face.occlusion[0] == 0


def _towards_the_person(vectors: Array, faces: Sequence[TrainingFace], clear: Array) -> Array:
    """The identity labels: the mean of a person's clear photos is better than the teacher's one.

    A masked face or a profile is taught almost only that mean.
    """
    people = np.unique([face.person for face in faces], return_inverse=True)[1]
    sums = np.zeros_like(vectors)
    np.add.at(sums, people[clear], vectors[clear])
    return unit_rows(unit_rows(sums)[people] + np.where(clear, 0.7, 0.3)[:, None] * vectors)
