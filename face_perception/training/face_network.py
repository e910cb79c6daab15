"""Trains the face network on true windows, false proposals and windows beside a face."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from face_perception.detection import face_network as face_net
from face_perception.detection.face_network import SIDE_PX, TO_WINDOW, standardised
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import FACE_WIDTH
from face_perception.imaging.warping import Pyramid
from face_perception.learning.network import Layer, Network
from face_perception.training.augmentation import any_of, degraded, jitter
from face_perception.training.backgrounds import Backgrounds
from face_perception.training.labels import TrainingFace
from face_perception.training.networks import BATCH, residual, strided, train_network
from face_perception.training.windows import FalseWindow, beside_a_face, true_view

SAMPLES = 880_000
LAYERS = [
    strided(1, 16, 4),
    *(strided(16, 40, 3), *residual(40, 2)),
    *(strided(40, 72, 3), *residual(72, 2) * 2),
    *(strided(72, 96, 3), Layer(96, 160, 3, 3), Layer(160, face_net.OUTPUTS, rectified=False)),
]
_EYE_DISTANCE_PX = 1 / (FACE_WIDTH * TO_WINDOW.scale)
_ROUGH_LABEL_WEIGHT = 0.3


def train_face_network(
    faces: Sequence[TrainingFace],
    backgrounds: Backgrounds,
    false: Sequence[FalseWindow],
    effort: float,
    checkpoints: Path,
    rng: np.random.Generator,
) -> Network:
    def sample(rng: np.random.Generator) -> tuple[Array, Array, float]:
        """The input; the wanted outputs, with NaN where any will do; and the points' weight."""
        wanted, kind = np.full(face_net.OUTPUTS, np.nan), rng.random()
        if kind < 0.62:
            spread = rng.choice((0.4, 1.0, 1.8))  # once settled, a proposal, a fast motion
            face = true_view(faces, backgrounds, TO_WINDOW, SIDE_PX, spread, rng)
            wanted[face_net.LOG_ODDS], wanted[face_net.OCCLUSION] = 1, face.occlusion
            wanted[face_net.POINTS] = TO_WINDOW(face.points).ravel() / face_net.POINT_UNIT
            wanted[face_net.ANGLES] = np.divide(face[2:4], face_net.ANGLE_UNIT_DEG)
            return standardised(face.gray), wanted, 1.0 if face.exact else _ROUGH_LABEL_WEIGHT
        face = any_of(faces, rng)
        if kind < 0.69 and (window := beside_a_face(face, rng)):
            view = Pyramid(face.gray).view(window @ TO_WINDOW, (SIDE_PX, SIDE_PX))
        elif kind < 0.73:
            view = backgrounds.view(SIDE_PX, rng)
        else:
            picture, (window, _) = any_of(false, rng)
            view = picture.view(
                window @ jitter(rng, 0.07, 0.12, 12) @ TO_WINDOW, (SIDE_PX, SIDE_PX)
            )
        wanted[face_net.LOG_ODDS] = 0
        view = np.ascontiguousarray(view[:, :: rng.choice((-1, 1))])
        return standardised(degraded(view, _EYE_DISTANCE_PX, rng, 0.45)), wanted, 0.0

    def make_batch(rng: np.random.Generator) -> list[Array]:
        samples = [sample(rng) for _ in range(BATCH)]
        return [np.array(column, np.float32) for column in zip(*samples, strict=True)]

    samples = round(effort * SAMPLES)
    return train_network(LAYERS, make_batch, _loss, samples, checkpoints / "face_network", rng)


def _loss(outputs: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    outputs, known, wanted = outputs[:, 0, 0], wanted.isfinite(), torch.nan_to_num(wanted)
    errors = known * functional.binary_cross_entropy_with_logits(outputs, wanted, reduction="none")
    misses = weights[:, None] * (outputs - wanted).abs()
    return (
        2 * errors[:, face_net.LOG_ODDS].mean()
        + 2 * errors[:, face_net.OCCLUSION].mean()
        + 3 * misses[:, face_net.POINTS].mean()
        + misses[:, face_net.ANGLES].mean()
    )
