"""Trains the eye-pair and eye detectors, with the dissertation's loop of mined negatives."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from face_perception.alignment import eye_pair, eyes
from face_perception.alignment.window_classifier import WindowClassifier
from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.geometry import MEAN_FACE, box_centre, eye_pair_box, eye_transform
from face_perception.imaging.warping import Pyramid, Rotated
from face_perception.training.augmentation import jitter, varied
from face_perception.training.labels import TrainingFace
from face_perception.training.rbm import train_linear_rbm
from face_perception.training.svm import train_rbf_svm

_PASSES = 4
_GAMMA = 1.5
_LEVEL_PAIR = eye_pair_box(MEAN_FACE)


class _Search(NamedTuple):
    """The windows of one search, and how far each is from the right one, in eye distances."""

    windows: Array
    errors: Array


def train_eye_pair_detector(
    faces: Sequence[TrainingFace], rng: np.random.Generator
) -> WindowClassifier:
    def searches() -> Iterator[_Search]:
        for level, points in _roughly_level(faces, rng):
            windows, central_boxes = eye_pair.eye_pair_windows(level, _LEVEL_PAIR)
            places = np.indices(windows.shape[:3]).reshape(3, -1)
            boxes, truth = eye_pair.pair_window_box(central_boxes, *places), eye_pair_box(points)
            shifts = box_centre(boxes) - box_centre(truth)
            errors = np.hypot(np.hypot(*shifts.T), (boxes[:, 2] - truth[2]) / 2.5)
            yield _Search(windows.reshape(len(boxes), -1), errors)

    return _train("eye-pair", searches, 60, 96, (0.06, 0.12), rng)


def train_eye_detector(faces: Sequence[TrainingFace], rng: np.random.Generator) -> WindowClassifier:
    def searches() -> Iterator[_Search]:
        for level, points in _roughly_level(faces, rng):
            found = eyes.eye_windows(level, _LEVEL_PAIR)
            for windows, centres, eye in zip(*found, points, strict=False):
                yield _Search(windows, np.hypot(*(centres - eye).T))

    return _train("eyes", searches, 50, 96, (0.035, 0.08), rng)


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


def _roughly_level(
    faces: Sequence[TrainingFace], rng: np.random.Generator
) -> Iterator[tuple[Rotated, Points]]:
    """Each face as rough eyes would level it, and its true points there."""
    for face in faces:
        face = varied(face, rng)
        to_image = eye_transform(face.points) @ jitter(rng, 0.04, 0.05, 3)
        yield Rotated(Pyramid(face.gray), to_image), to_image.inverse(face.points)
