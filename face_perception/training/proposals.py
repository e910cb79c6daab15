"""Trains the proposal network on small pictures that hold one face, or none."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from torch import Tensor
from torch.nn import functional

from face_perception.detection.proposals import (
    FACE_PX,
    OUTPUTS,
    STRIDE_PX,
    cell_centres,
    contrast_normalised,
)
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import FACE_WIDTH, Similarity, rotation
from face_perception.learning.network import Layer, Network
from face_perception.training.augmentation import degraded, dressed, for_detection
from face_perception.training.backgrounds import Backgrounds
from face_perception.training.labels import TrainingFace
from face_perception.training.networks import BATCH, residual, strided, train_network

SAMPLES = 1_700_000
LAYERS = [
    *(Layer(1, 32, 6, 6, stride=4, padding=1), *residual(32)),
    *(strided(32, 64, 2), *residual(64), *residual(64, 2), Layer(64, 64)),
    Layer(64, OUTPUTS, rectified=False),
]
_SIDE_PX = 56
_WIDTHS_PX = (0.85 * FACE_PX, 2.25 * FACE_PX)  # a little more than one level's share
_PART_WIDTHS_PX = (3.5 * FACE_PX, 10 * FACE_PX)  # a part of so large a face is not a face
_MAX_ROLL_DEG = 105
_HIT, _MISS = 0.14, 0.33  # in face widths from the centre. The cells between count for nothing.
_CELLS = cell_centres(np.arange(_SIDE_PX // STRIDE_PX))
_CELLS = _CELLS + 1j * _CELLS[:, None]


def train_proposal_network(
    faces: Sequence[TrainingFace],
    backgrounds: Backgrounds,
    effort: float,
    checkpoints: Path,
    rng: np.random.Generator,
) -> Network:
    def make_batch(rng: np.random.Generator) -> list[Array]:
        samples = [_sample(faces, backgrounds, rng) for _ in range(BATCH)]
        return [np.array(column, np.float32) for column in zip(*samples, strict=True)]

    samples = round(effort * SAMPLES)
    return train_network(LAYERS, make_batch, _loss, samples, checkpoints / "proposals", rng)


def _sample(
    faces: Sequence[TrainingFace], backgrounds: Backgrounds, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The input, and for each cell the wanted outputs. The first is 1, 0, or -1 for neither."""
    wanted, kind = np.zeros((*_CELLS.shape, OUTPUTS), np.float32), rng.random()
    if kind < 0.22:
        gray = backgrounds.view(_SIDE_PX, rng)
        if kind < 0.07:  # a pasted piece, so that pasting is no sign of a face
            pose = (
                rng.uniform(12, _SIDE_PX - 12, 2).tolist(),
                rng.uniform(16, 40, 2).tolist(),
                rng.uniform(0, 180),
            )
            cv2.copyTo(
                backgrounds.view(_SIDE_PX, rng), cv2.ellipse(np.zeros_like(gray), pose, 1, -1), gray
            )
        gray = degraded(gray, FACE_PX / 2, rng, 0.3)
        return contrast_normalised(gray), wanted
    face, is_whole = for_detection(faces, rng), kind > 0.3
    width = math.exp(rng.uniform(*np.log(_WIDTHS_PX if is_whole else _PART_WIDTHS_PX)))
    degrees = rng.normal(0, 12) if rng.random() < 0.35 else rng.uniform(-1, 1) * _MAX_ROLL_DEG
    window = Similarity(rotation(degrees, width), complex(*rng.uniform(10, _SIDE_PX - 10, 2)))
    to_photo = face.window @ window.inverse
    seen = dressed(backgrounds.behind(face, to_photo, _SIDE_PX, rng), 0.25, rng)
    for x, y, across, down in face.others.tolist():
        centre = (complex(x + across / 2, y + down / 2) - to_photo.shift) / to_photo.factor
        wanted[abs(_CELLS - centre) < down / 2 / to_photo.scale, 0] = -1
    if is_whole:
        offsets = (window.shift - _CELLS) / STRIDE_PX
        distances = STRIDE_PX * abs(offsets)
        wanted[distances < max(_MISS * width, 1.1 * STRIDE_PX), 0] = -1
        wanted[distances < max(_HIT * width, 0.72 * STRIDE_PX), 0] = 1
        wanted[..., 1], wanted[..., 2] = offsets.real, offsets.imag
        roll = window.factor / width
        wanted[..., 3:] = math.log(width / FACE_PX), roll.real, roll.imag
    return contrast_normalised(degraded(seen.gray, width / FACE_WIDTH, rng, 0.35)), wanted


def _loss(outputs: Tensor, wanted: Tensor) -> Tensor:
    """The focal loss (Lin et al., 2017) for face or not, and the absolute error of the rest."""
    is_face, counts = (wanted[..., 0] == 1).float(), wanted[..., 0] >= 0
    log_odds = outputs[..., 0]
    errors = functional.binary_cross_entropy_with_logits(log_odds, is_face, reduction="none")
    errors = errors * (log_odds.sigmoid() - is_face).abs() * counts
    misses = (outputs - wanted).abs()
    misses = 0.5 * misses[..., 1:3].sum(-1) + misses[..., 3] + 1.2 * misses[..., 4:].sum(-1)
    return (errors.sum() + (misses * is_face).sum()) / is_face.sum().clamp(min=1)
