"""What `hog-bow` is to learn: SFace's embedding of each face, and two maps from inside SFace."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import TEMPLATE_SIZE, template_transform
from face_perception.learning.codebook import unit_rows
from face_perception.recognition.methods.sface import open_session
from face_perception.runtime.batch import each, each_seeded
from face_perception.training.augmentation import flipped, seen_through
from face_perception.training.blending import Blender
from face_perception.training.labels import TrainingFace

# The maps' names, the part of each that our crop covers, and how many principal components we keep.
HINTS = (("conv_12_relu", np.s_[2:, 1:-1], 48), ("bn1", np.s_[1:, 1:], 128))
_FACES_FOR_COMPONENTS = 600
_MAX_CLEAR_YAW_DEG = 55


class Lessons(NamedTuple):
    """Aligned grey faces, and what the network should give for each."""

    faces: list[TrainingFace]
    embeddings: Array  # unit vectors
    hints: list[list[Array]]  # for each face, a float16 map for each of HINTS


class Teacher:
    """It sees the same grey face as the student, so that it asks for nothing that is not there."""

    def __init__(self, model_path: str) -> None:
        self._session = open_session(model_path, 1, [name for name, _, _ in HINTS])

    def __call__(self, face: TrainingFace) -> list[Array]:
        """The embedding, and then the maps as rows x columns x channels."""
        planes = np.tile(face.gray.astype(np.float32), (1, 3, 1, 1))
        embedding, *maps = (output[0] for output in self._session.run(None, {"data": planes}))
        parts = (part for _, part, _ in HINTS)
        return [embedding, *(m.transpose(1, 2, 0)[p] for m, p in zip(maps, parts, strict=True))]


def make_lessons(
    teacher: Teacher,
    named: Sequence[TrainingFace],
    unnamed: Sequence[TrainingFace],
    blends: int,
    rng: np.random.Generator,
) -> Lessons:
    """The real faces come first, and then the blended ones."""
    real = each("crops", aligned, [*named, *unnamed])
    blender = Blender([one for face in real if _is_clear(face) for one in (face, flipped(face))])
    faces = real + each_seeded("blends", lambda _, rng: blender.face(rng), range(blends), rng)
    some = [real[k] for k in rng.permutation(len(real))[:_FACES_FOR_COMPONENTS]]
    _, *examples = zip(*each("components", teacher, some), strict=True)
    bases = [principal_basis(np.array(m), h[2]) for m, h in zip(examples, HINTS, strict=True)]

    def lesson(face: TrainingFace) -> tuple[Array, list[Array]]:
        embedding, *maps = teacher(face)
        reduced = ((m - mean) @ basis for m, (mean, basis) in zip(maps, bases, strict=True))
        return embedding, [hint.astype(np.float16) for hint in reduced]

    embeddings, hints = zip(*each("teacher", lesson, faces), strict=True)
    return Lessons(faces, targets(np.array(embeddings), real, len(named)), list(hints))


def aligned(face: TrainingFace) -> TrainingFace:
    return seen_through(face, template_transform(face.points), TEMPLATE_SIZE)


def principal_basis(maps: Array, size: int) -> tuple[Array, Array]:
    """The mean map, and the directions that leave a mean variance of 1."""
    mean = maps.mean(axis=0)
    rows = (maps - mean).reshape(-1, maps.shape[-1])
    variances, directions = np.linalg.eigh(rows.T @ rows / len(rows))
    return mean, directions[:, -size:] / np.sqrt(variances[-size:].mean())


def targets(embeddings: Array, real: Sequence[TrainingFace], named: int) -> Array:
    """Centred unit vectors. The first `named` faces are of known people."""
    vectors, clear = unit_rows(embeddings), np.array(list(map(_is_clear, real)))
    own = vectors[: len(real)]
    vectors -= own[clear].mean(axis=0)
    own[:named] = _towards_the_person(unit_rows(own[:named]), real[:named], clear[:named])
    return unit_rows(vectors)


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
