"""Trains the verifier on where the refinement ends up: on faces, beside them and in false ones."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from face_perception.alignment.refinement import Refiner
from face_perception.alignment.verifier import Verifier, face_evidence
from face_perception.alignment.window_classifier import WindowClassifier
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import (
    MEAN_FACE,
    Similarity,
    box_transform,
    face_transform,
    rotation,
)
from face_perception.imaging.warping import Pyramid
from face_perception.training.augmentation import LabelledFace, varied

_COPIES = 4
_ALIGNED_BELOW, _LOST_ABOVE = 0.12, 0.3  # mean error of the points, in eye distances


def train_verifier(
    faces: Sequence[LabelledFace],
    false_faces: Sequence[tuple[Pyramid, Array]],
    eye_pair: WindowClassifier,
    refiner: Refiner,
    rng: np.random.Generator,
) -> Verifier:
    def settled(frame: Pyramid, pose: Similarity, spread: float) -> Array:
        factor = rotation(rng.normal(0, 40 * spread), np.exp(rng.normal(0, spread / 2)))
        nudge = Similarity(factor, complex(*rng.normal(0, spread, 2)))
        return refiner.refine(frame, (pose @ nudge)(MEAN_FACE))

    evidence, labels = [], []
    for face in tqdm([*faces] * _COPIES, "verifier: faces"):
        gray, truth = varied(*face, rng)
        frame, pose = Pyramid(gray), face_transform(truth)
        for spread in (0.1, 0.6):
            points = settled(frame, pose, spread)
            error = np.hypot(*(points - truth).T).mean() / pose.scale
            if not _ALIGNED_BELOW < error < _LOST_ABOVE:
                evidence.append(face_evidence(eye_pair, frame, points))
                labels.append(error < _LOST_ABOVE)
    for frame, box in tqdm([*false_faces] * _COPIES, "verifier: false faces"):
        evidence.append(face_evidence(eye_pair, frame, settled(frame, box_transform(box), 0.1)))
        labels.append(False)
    fitted = LogisticRegression(C=3, max_iter=1000).fit(np.array(evidence), labels)
    return Verifier(fitted.coef_[0].astype(np.float32), fitted.intercept_[0])
