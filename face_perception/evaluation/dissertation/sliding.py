"""The dissertation's sliding-window detector: Algorithm 1, and the training loop of Figure 3."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.svm import SVC

from face_perception.alignment.window_classifier import WindowClassifier
from face_perception.evaluation.dissertation.window_features import Feature
from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import box_centre
from face_perception.imaging.hog import patch_corners
from face_perception.imaging.warping import Pyramid

GAMMA, COST = 1.0, 6.0
_ROUNDS = 5
_FILTER_MARGIN_PX = 6
_NEGATIVES_A_POSITIVE = 1.3  # at first; mining adds about twice as many again


class Search(NamedTuple):
    """A part of a photo, and the widths in it that a window is to have."""

    frame: Pyramid
    region: Array  # x, y, width, height
    widths: Array


class Example(NamedTuple):
    search: Search
    targets: Array  # boxes


def scan(feature: Feature, search: Search) -> tuple[Array, Array]:
    """Each window's vector, and its box in the photo."""
    vectors, boxes = [], []
    for width in search.widths:
        pixel = width / feature.window[0]
        across, down = np.maximum(np.rint(search.region[2:] / pixel), feature.window).astype(int)
        centre = box_centre(search.region)
        vectors.append(feature.vectors(_view(feature, search.frame, centre, pixel, (across, down))))
        corners = patch_corners((across, down), feature.window, feature.stride)
        origins = centre + pixel * (corners - np.array([across, down]) / 2) + 0.5
        boxes.append(
            np.hstack([origins, np.tile(np.multiply(feature.window, pixel), (len(corners), 1))])
        )
    return np.vstack(vectors), np.vstack(boxes)


def _view(
    feature: Feature, frame: Pyramid, centre: Array, pixel: float, size: Sequence[int]
) -> Image:
    margin = _FILTER_MARGIN_PX
    view = frame.view_around(centre, pixel, (size[0] + 2 * margin, size[1] + 2 * margin))
    return feature.filtered(view)[margin:-margin, margin:-margin].copy()


@dataclass(frozen=True)
class Detector:
    feature: Feature
    classifier: WindowClassifier

    def ranked_boxes(self, search: Search) -> Array:
        vectors, boxes = scan(self.feature, search)
        return boxes[np.argsort(-self.classifier.scores(vectors))]


def best_two(ranked_boxes: Array) -> Array:
    """The best box and the best that is clear of it, from left to right.

    Each frame reaches to its border along the line between the centres. The text's formula for
    that, half the width times the sine, would let level eyes coincide.
    """
    steps = box_centre(ranked_boxes) - box_centre(ranked_boxes[0])
    clear = np.any(np.abs(steps) > (ranked_boxes[:, 2:] + ranked_boxes[0, 2:]) / 2, axis=1)
    two = ranked_boxes[[0, int(clear.argmax()) or -1]]
    return two[np.argsort(two[:, 0])]


def train_detector(
    feature: Feature, examples: Sequence[Example], wrong_beyond: float, rng: np.random.Generator
) -> Detector:
    """A window is wrong if it is further than `wrong_beyond` widths from every target."""
    positives = np.vstack([_positives(feature, example) for example in examples])
    share = -(-round(_NEGATIVES_A_POSITIVE * len(positives)) // len(examples))
    negatives = [rng.choice(_wrong(feature, one, wrong_beyond), share) for one in examples]
    for round_ in range(_ROUNDS + 1):
        samples = np.vstack([positives, *negatives])
        weights, bias = feature.reduction(samples, rng)
        svm = SVC(C=COST, gamma=GAMMA)
        svm.fit(samples @ weights + bias, np.arange(len(samples)) < len(positives))
        arrays = weights, bias, svm.support_vectors_, svm.dual_coef_[0], svm.intercept_[0], GAMMA
        classifier = WindowClassifier(*(np.asarray(array, np.float32) for array in arrays))
        for example in examples[round_ % 2 :: 2] if round_ < _ROUNDS else ():
            wrong = _wrong(feature, example, wrong_beyond)
            scores = classifier.scores(wrong)
            worst = np.argsort(-scores)[: share // 2 + 1]
            negatives.append(wrong[worst[scores[worst] > -1]])
    return Detector(feature, classifier)


def _positives(feature: Feature, example: Example) -> Array:
    """Each target, and a pixel to either side of it."""
    vectors = []
    for box in example.targets:
        pixel = box[2] / feature.window[0]
        for shift in (-1, 0, 1) if len(example.targets) == 1 else (0,):
            centre = box_centre(box) + np.array([shift * pixel, 0])
            view = _view(feature, example.search.frame, centre, pixel, feature.window)
            vectors.append(feature.vectors(view))
    return np.vstack(vectors)


def _wrong(feature: Feature, example: Example, beyond: float) -> Array:
    vectors, boxes = scan(feature, example.search)
    targets = example.targets[:, None]
    steps = np.linalg.norm(box_centre(boxes) - box_centre(targets), axis=2)
    misses = np.hypot(steps, (boxes[:, 2] - targets[..., 2]) / 2) / targets[..., 2]
    wrong: Array = vectors[misses.min(axis=0) > beyond]
    return wrong
