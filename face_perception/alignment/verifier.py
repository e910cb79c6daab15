"""Tells a well-aligned face from a false or a lost one."""

from dataclasses import dataclass

import numpy as np

from face_perception.alignment.eye_pair import levelled_score
from face_perception.alignment.refinement import Round, look_at
from face_perception.alignment.window_classifier import WindowClassifier
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import MEAN_FACE
from face_perception.imaging.hog import DESCRIPTOR_SIZE
from face_perception.imaging.warping import Pyramid

_LOOK = Round(22, (3, 6))
_PATCHES = len(MEAN_FACE) * len(_LOOK.cell_sizes_px)
_HOG_SIZE = _PATCHES * DESCRIPTOR_SIZE
# Of a patch's HOG. No two people of a training room came within 0.38, in any light or at any size.
_MAX_CHANGE = 0.33


def face_evidence(eye_pair: WindowClassifier, frame: Pyramid, points: Array) -> Array:
    """The HOG around each point, and the eye-pair score of the levelled face."""
    features = look_at(frame, points, _LOOK).features
    return np.append(features, np.float32(levelled_score(eye_pair, frame, points)))


@dataclass(frozen=True)
class Verifier:
    weights: Array
    intercept: Array

    def log_odds(self, evidence: Array) -> float:
        return float(evidence @ self.weights + self.intercept)
