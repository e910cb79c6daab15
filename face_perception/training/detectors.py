"""Trains the eye-pair and eye detectors, with the dissertation's loop of mined negatives."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from face_perception.alignment import eye_pair, eyes
from face_perception.alignment.window_classifier import WindowClassifier
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import (
    box_centre,
    centred_box,
    eye_distance,
    eye_pair_box,
    face_box,
)
from face_perception.imaging.warping import Pyramid
from face_perception.training.augmentation import LabelledFace, rolled_to, varied
from face_perception.training.rbm import train_linear_rbm
from face_perception.training.svm import train_rbf_svm

_ROLLS_DEG = (-20, -15, -10, -5, 0, 5, 10, 15, 20)
_PASSES = 5
_GAMMA = 1.5
_FALSE_FACES_A_PASS = 6000


class _Search(NamedTuple):
    """The windows of one search, and how far each is from the right one, in eye distances."""

    windows: Array
    errors: Array


def train_eye_pair_detector(
    faces: Sequence[LabelledFace],
    false_faces: Sequence[tuple[Pyramid, Array]],
    rng: np.random.Generator,
) -> WindowClassifier:
    def searches() -> Iterator[_Search]:
        for frame, points in _rolled_faces(faces, rng):
            box = _jittered(face_box(points), 0.025, 0.08, rng)
            windows, central_boxes = eye_pair.eye_pair_windows(frame, box)
            boxes = eye_pair.window_box(
                central_boxes, *np.indices(windows.shape[:3]).reshape(3, -1)
            )
            truth = eye_pair_box(points)
            shifts = box_centre(boxes) - box_centre(truth)
            errors = np.hypot(np.hypot(*shifts.T), (boxes[:, 2] - truth[2]) / 2.5)
            yield _Search(windows.reshape(len(boxes), -1), errors / eye_distance(points))
        for index in rng.permutation(len(false_faces))[:_FALSE_FACES_A_PASS]:
            windows, _ = eye_pair.eye_pair_windows(*false_faces[index])
            windows = windows.reshape(-1, windows.shape[-1])
            yield _Search(windows, np.full(len(windows), np.inf))

    return _train("eye-pair", searches, 60, 128, (0.07, 0.17), rng)


def train_eye_detector(faces: Sequence[LabelledFace], rng: np.random.Generator) -> WindowClassifier:
    def searches() -> Iterator[_Search]:
        for frame, points in _rolled_faces(faces, rng):
            pair = _jittered(eye_pair_box(points), 0.025, 0.06, rng)
            for windows, centres, eye in zip(*eyes.eye_windows(frame, pair), points, strict=False):
                yield _Search(windows, np.hypot(*(centres - eye).T) / eye_distance(points))

    return _train("eyes", searches, 50, 96, (0.035, 0.09), rng)


def _train(
    title: str,
    searches: Callable[[], Iterator[_Search]],
    hidden_units: int,
    support_vectors: int,
    error_limits: tuple[float, float],
    rng: np.random.Generator,
) -> WindowClassifier:
    """A window is right below the first error limit, wrong above the second, and else unused."""
    positives: list[Array] = []
    negatives: list[Array] = []
    classifier = None
    for _ in tqdm(range(_PASSES), title):
        for windows, errors in searches():
            if errors.min() < error_limits[0]:
                positives.append(windows[errors.argmin()].copy())
            wrong = windows[errors > error_limits[1]]
            if classifier is None:
                negatives.extend(wrong[rng.integers(len(wrong), size=2)])
            elif (scores := classifier.scores(wrong)).max() > -1:
                negatives.append(wrong[scores.argmax()].copy())
        samples = np.array(positives + negatives)
        labels = np.repeat(np.array([1, -1], np.float32), [len(positives), len(negatives)])
        if classifier is None:
            weights, bias = train_linear_rbm(samples, hidden_units, rng)
        svm = train_rbf_svm(samples @ weights + bias, labels, support_vectors, _GAMMA, rng)
        classifier = WindowClassifier(weights, bias, *svm, np.array(_GAMMA))
    assert classifier is not None
    return classifier


def _rolled_faces(
    faces: Sequence[LabelledFace], rng: np.random.Generator
) -> Iterator[tuple[Pyramid, Array]]:
    for face in faces:
        gray, points = varied(*face, rng)
        if rng.random() < 0.5:
            gray, points = rolled_to(gray, points, rng.choice(_ROLLS_DEG))
        yield Pyramid(gray), points


def _jittered(box: Array, shift: float, zoom: float, rng: np.random.Generator) -> Array:
    """As the detector before this one might have placed it."""
    size = box[2:] * np.exp(rng.normal(0, zoom))
    return centred_box(box_centre(box) + rng.normal(0, shift * box[2], 2), *size)
