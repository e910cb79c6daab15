"""Trains `hog-bow` end to end: the patch encoder, the words, their pooling and the projection."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from torch import Tensor
from torch.nn import functional

from face_perception.imaging.arrays import Array, GrayImage, Points
from face_perception.imaging.hog import BINS
from face_perception.imaging.warping import Frame, Pyramid
from face_perception.learning.codebook import unit_rows
from face_perception.learning.network import Layer, Network
from face_perception.recognition.methods.hog_bow import HogBow, face_hogs, word_embedding
from face_perception.training.augmentation import degraded, dressed, flipped
from face_perception.training.labels import TrainingFace
from face_perception.training.networks import BATCH, pooling, residual, strided, train_network
from face_perception.training.teacher import HINTS, Lessons

BLENDS = 12_000
_WORDS = 512
_FINE = [strided(BINS, 32, 4), strided(32, 64, 3), *residual(64, 2) * 3]
_COARSE = [strided(64, 128, 3), *residual(128, 2) * 4]
LAYERS = [
    *_FINE,
    *_COARSE,
    Layer(128, _WORDS),
    pooling(_WORDS, 6),
    Layer(_WORDS, HogBow.size, rectified=False),
]
_EYE_DISTANCE_PX = 35
_SHARPENED_SHARE = 0.4
_YAWS_DEG = (15, 30, 55, 75)
_POINT_ERROR = 0.03  # of each point, in eye distances
_WHITENING, _FACES_TO_WHITEN = 0.3, 4000  # 1 would give every direction the same variance


class Course(NamedTuple):
    """One run of training, at the end of which the rates have fallen to zero."""

    samples: int
    covered_share: float
    poor_share: float
    flipped_share: float
    hint_weight: float
    shares_by_yaw: tuple[float, ...]  # how often a face is drawn, at each of _YAWS_DEG
    real_mask_repeats: int


# The first teaches every kind of view. The second has more of those that can be named.
COURSES = (
    Course(720_000, 0.33, 0.35, 0.25, 0.5, (1, 1, 1, 1), 2),
    Course(416_000, 0.22, 0.22, 0.45, 0.25, (1, 1.2, 1.2, 0.25), 1),
)


def train_word_network(
    lessons: Lessons, effort: float, checkpoints: Path, rng: np.random.Generator
) -> Network:
    """The first course's checkpoint stays until the second has ended, so neither is repeated."""
    first, second = (course._replace(samples=round(effort * course.samples)) for course in COURSES)
    checkpoint = checkpoints / "word_network"
    network = _taught(None, first, lessons, checkpoint, rng)
    network = _taught(network, second, lessons, checkpoint, rng)
    for path in checkpoints.glob(f"{checkpoint.name}_*.pt"):
        path.unlink()
    return network


def _taught(
    start: Network | None,
    course: Course,
    lessons: Lessons,
    checkpoint: Path,
    rng: np.random.Generator,
) -> Network:
    shares = np.interp([abs(f.yaw_deg) for f in lessons.faces], _YAWS_DEG, course.shares_by_yaw)
    shares *= [course.real_mask_repeats if face.occlusion[0] else 1 for face in lessons.faces]
    shares /= shares.sum()

    def make_batch(rng: np.random.Generator) -> list[Array]:
        chosen = rng.choice(len(shares), BATCH, p=shares)
        as_taught = rng.random(BATCH) > course.flipped_share
        faces = (lessons.faces[k] for k in chosen)
        faces = (f if same else flipped(f) for f, same in zip(faces, as_taught, strict=True))
        copies = (altered(face, rng, course) for face in faces)
        hogs = np.array([face_hogs(Pyramid(gray), points) for gray, points in copies])
        hints = map(np.array, zip(*(lessons.hints[k] for k in chosen), strict=True))
        return [hogs, lessons.embeddings[chosen], *hints, as_taught]

    hints = [(len(_FINE), HINTS[0][2]), (len(_FINE + _COARSE), HINTS[1][2])]
    loss = partial(_loss, course.hint_weight)
    return train_network(
        LAYERS,
        make_batch,
        loss,
        course.samples,
        checkpoint,
        rng,
        hints,
        start,
        keep_checkpoint=True,
    )


def whitened(network: Network, faces: Sequence[TrainingFace], rng: np.random.Generator) -> Network:
    """The student shrinks the directions that it is unsure of. This gives some of them back."""
    copies = (altered(faces[k], rng) for k in rng.choice(len(faces), _FACES_TO_WHITEN))
    rows = unit_rows(np.array([word_embedding(network, Frame(g), p) for g, p in copies]))
    variances, directions = np.linalg.eigh(rows.T @ rows)
    scales = (variances / variances.mean()) ** (-_WHITENING / 2)
    parameters = network.parameters.copy()
    last = parameters[-(_WORDS + 1) * HogBow.size :].reshape(-1, HogBow.size)  # with its bias
    last[:] = last @ (directions * scales)
    return Network(network.layers, parameters)


def altered(
    face: TrainingFace, rng: np.random.Generator, course: Course = COURSES[0]
) -> tuple[GrayImage, Points]:
    """A copy of an aligned face that may be covered or poorly seen, with slightly wrong points."""
    if face.occlusion[0] == 0:
        face = dressed(face, course.covered_share, rng)
    gray = face.gray
    if rng.random() < _SHARPENED_SHARE:  # a lesson has been warped once more than a live face
        gain = rng.uniform(0.3, 1.5)
        gray = cv2.addWeighted(gray, 1 + gain, cv2.GaussianBlur(gray, (3, 3), 0), -gain, 0)
    gray = degraded(gray, _EYE_DISTANCE_PX, rng, course.poor_share)
    error = rng.normal(0, _POINT_ERROR * _EYE_DISTANCE_PX * rng.uniform(0.3, 1.7), (5, 2))
    return gray, face.points + error


def _loss(
    hint_weight: float,
    outputs: Tensor,
    fine: Tensor,
    coarse: Tensor,
    wanted: Tensor,
    wanted_fine: Tensor,
    wanted_coarse: Tensor,
    as_taught: Tensor,
) -> Tensor:
    """The teacher's maps do not mirror as a face does, so a flipped face has no hints."""
    miss = 1 - functional.cosine_similarity(outputs[:, 0, 0], wanted)
    hints = (fine - wanted_fine, coarse - wanted_coarse)
    return (miss + hint_weight * as_taught * sum(h.square().mean((1, 2, 3)) for h in hints)).mean()
