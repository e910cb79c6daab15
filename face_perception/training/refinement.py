"""Trains the rounds of supervised descent, each on the errors that the last one leaves."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge
from tqdm import tqdm

from face_perception.alignment.refinement import ROUNDS, Refiner, point_features
from face_perception.imaging.arrays import Array
from face_perception.imaging.warping import Pyramid
from face_perception.runtime.batch import each_seeded
from face_perception.training.augmentation import jitter, varied
from face_perception.training.labels import TrainingFace

_COPIES, _STARTS = 3, 3
_RIDGE_PER_SAMPLE = 3e-4


def train_refiner(faces: Sequence[TrainingFace], rng: np.random.Generator) -> Refiner:
    copies = each_seeded("faces", varied, [*faces] * _COPIES, rng) * _STARTS
    samples = [(face.gray, face.points) for face in copies]
    estimates = [_starting_points(face, rng) for face in copies]
    weights, biases = [], []
    for step in tqdm(ROUNDS, "refinement"):
        seen = [
            point_features(Pyramid(gray), points, step)
            for (gray, _), points in zip(samples, estimates, strict=True)
        ]
        features = np.array([one.features for one in seen])
        moves = np.array(
            [
                (one.to_image.inverse(truth) - one.anchors).ravel()
                for one, (_, truth) in zip(seen, samples, strict=True)
            ],
            np.float32,
        )
        ridge = _robust_ridge(features, moves)
        estimates = [
            one.to_image(one.anchors + move.reshape(5, 2))
            for one, move in zip(seen, ridge.predict(features), strict=True)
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


def _starting_points(face: TrainingFace, rng: np.random.Generator) -> Array:
    """As the face network would place them, on a good view or a poor one."""
    spread, transform = rng.choice((0.7, 1.0, 1.6)), face.transform
    level = transform.inverse(face.points) + rng.normal(0, 0.04 * spread, (5, 2))
    return (transform @ jitter(rng, 0.03 * spread, 0.03 * spread, 2 * spread))(level)
