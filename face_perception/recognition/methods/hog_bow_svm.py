"""HOG-BOW as published (the dissertation's chapter 5): soft word counts, and an L2-SVM."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from face_perception.errors import GalleryError
from face_perception.imaging.arrays import Array, GrayImage, Points
from face_perception.imaging.hog import CELLS, gradient_integral, patch_corners, patch_descriptors
from face_perception.imaging.warping import Frame
from face_perception.learning.codebook import soft_activities, unit_rows
from face_perception.learning.l2_svm import one_against_all
from face_perception.models import fingerprint, load_model
from face_perception.recognition.methods.method import Similarities
from face_perception.recognition.methods.portrait import SIZE, portrait, with_mirror

_COST = 20.0  # high, so that a score means the same however many samples a person has
MAX_SAMPLES = 2000
_PATCH_PX = 20
_CORNERS = patch_corners(SIZE, (_PATCH_PX, _PATCH_PX), stride=1)
_QUARTERS = (np.divide(SIZE, 2) < _CORNERS + _PATCH_PX / 2) @ [1, 2]
_BLOCKS = (np.arange(4)[:, None] == _QUARTERS).astype(np.float32)


def patch_hogs(gray: GrayImage) -> Array:
    return patch_descriptors(gradient_integral(gray), _CORNERS, _PATCH_PX // CELLS)


def whitened(hogs: Array, whitening: Array) -> Array:
    """As Coates et al. (2011) do before the same soft assignment. The last row is the offset."""
    return unit_rows(hogs @ whitening[:-1] + whitening[-1])


def block_activities(gray: GrayImage, whitening: Array, words: Array) -> Array:
    """Equation 21: each word's activity, summed over each quarter of the face."""
    return np.ravel(_BLOCKS @ soft_activities(whitened(patch_hogs(gray), whitening), words))


@dataclass(frozen=True)
class Codebook:
    whitening: Array
    words: Array
    mean: Array  # of the block activities of other people
    deviation: Array

    def bag(self, gray: GrayImage) -> Array:
        activities = block_activities(gray, self.whitening, self.words)
        return unit_rows((activities - self.mean) / self.deviation)


@dataclass(frozen=True)
class Background:
    """What the published method lacks to turn strangers away. Both matrices are int8."""

    conditions: Array  # the directions in which light and blur move a bag
    conditions_scales: Array
    others: Array  # averages over several people, so that one person is enough for an SVM
    others_scales: Array


def without(directions: Array, bags: Array) -> Array:
    return unit_rows(bags - bags @ directions.T @ directions)


class HogBowSvm:
    def __init__(self, codebook: Codebook, background: Background) -> None:
        self._codebook = codebook
        self._conditions = background.conditions * background.conditions_scales[:, None]
        self._others = background.others * background.others_scales[:, None]
        self._others_gram = self._others @ self._others.T
        self.size = 2 * len(codebook.mean)
        self.key = f"hog-bow-svm/{fingerprint(codebook, background)}"

    @classmethod
    def load(cls, folder: Path) -> "HogBowSvm":
        codebook = load_model(Codebook, folder, "codebook")
        return cls(codebook, load_model(Background, folder, "background"))

    def features(self, frame: Frame, points: Points) -> Array:
        """The face, and then its mirror image."""
        bags = [self._codebook.bag(gray) for gray in with_mirror(portrait(frame.gray, points))]
        return np.ravel(without(self._conditions, np.array(bags)))

    def template(self, features: Array, weights: Array) -> Array:
        return features.reshape(2 * len(features), -1)

    def matcher(self, templates: Sequence[Array]) -> Similarities:
        if (count := sum(map(len, templates)) // 2) > MAX_SAMPLES:
            raise GalleryError(f"hog-bow-svm takes {MAX_SAMPLES} samples at most, got {count}")
        own, groups = np.vstack(templates), [*templates, self._others]
        labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        across = own @ self._others.T
        gram = np.block([[own @ own.T, across], [across.T, self._others_gram]])
        coefficients = one_against_all(gram, labels, len(templates), _COST)
        weights = coefficients[:, : len(own)] @ own + coefficients[:, len(own) :] @ self._others
        # A score is the distance beyond the others' margin, which varies less than the output.
        lengths = np.linalg.norm(weights, axis=1)
        weights, biases = weights / lengths[:, None], (coefficients.sum(axis=1) + 1) / lengths
        return lambda face: weights @ face[: weights.shape[1]] + biases
