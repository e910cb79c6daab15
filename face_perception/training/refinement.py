"""Trains the rounds of supervised descent, each on the errors that the last one leaves."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge
from tqdm import tqdm

from face_perception.alignment.refinement import ROUNDS, Refiner, look_at
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import (
    MEAN_FACE,
    Similarity,
    eye_transform,
    face_transform,
    rotation,
)
from face_perception.imaging.warping import Pyramid
from face_perception.training.augmentation import LabelledFace, varied

_COPIES = 14
_RIDGE_PER_SAMPLE = 3e-4


def train_refiner(faces: Sequence[LabelledFace], rng: np.random.Generator) -> Refiner:
    samples = [varied(*face, rng) for face in faces for _ in range(_COPIES)]
    estimates = [_starting_points(truth, rng) for _, truth in samples]
    weights, biases = [], []
    for step in tqdm(ROUNDS, "refinement"):
        looks = [
            look_at(Pyramid(gray), points, step)
            for (gray, _), points in zip(samples, estimates, strict=True)
        ]
        features = np.array([look.features for look in looks])
        moves = np.array(
            [
                (look.to_image.inverse(truth) - look.anchors).ravel()
                for look, (_, truth) in zip(looks, samples, strict=True)
            ],
            np.float32,
        )
        ridge = _robust_ridge(features, moves)
        estimates = [
            look.to_image(look.anchors + move.reshape(5, 2))
            for look, move in zip(looks, ridge.predict(features), strict=True)
        ]
        weights.append(ridge.coef_.T)
        biases.append(ridge.intercept_)
    return Refiner(np.array(weights, np.float32), np.array(biases, np.float32))


def _robust_ridge(features: Array, moves: Array) -> Ridge:
    """Fitted twice, so that lost faces and wrong labels count for less the second time."""
    ridge = Ridge(_RIDGE_PER_SAMPLE * len(features)).fit(features, moves)
    misses = np.linalg.norm(ridge.predict(features) - moves, axis=1)
    typical = np.median(misses)
    return ridge.fit(features, moves, sample_weight=typical / np.maximum(misses, typical))


def _starting_points(truth: Array, rng: np.random.Generator) -> Array:
    """The mean face, as the eye detector would place it, or as a box or a moving head would."""
    if rng.random() < 0.5:
        spread = face_transform(truth).scale * (0.04 if rng.random() < 0.75 else 0.11)
        return eye_transform(truth[:2] + rng.normal(0, spread, (2, 2)))(MEAN_FACE)
    factor = rotation(rng.normal(0, 9), np.exp(rng.normal(0, 0.08)))
    motion = Similarity(factor, complex(*rng.normal(0, 0.16, 2)))
    return (face_transform(truth) @ motion)(MEAN_FACE)
