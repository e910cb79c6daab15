"""Boosts the Viola-Jones cascade, one view at a time, on the proposal network's false windows."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from face_perception.detection.viola_jones import (
    TO_WINDOW,
    WINDOW_PX,
    Cascade,
    cascade_window,
    haar_value,
    integral_image,
)
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import FACE_WIDTH
from face_perception.runtime.batch import each_seeded
from face_perception.runtime.kernels import kernel
from face_perception.training.augmentation import degraded
from face_perception.training.backgrounds import Backgrounds
from face_perception.training.labels import TrainingFace
from face_perception.training.windows import FalseWindow, true_view

_VIEW_YAWS_DEG = ((0, 28), (22, 58), (52, 91))
_STAGE_ENDS = (20, 60, 150, 400)
_MISSED_A_STAGE = 0.002
_WINDOWS_A_KIND, _FEATURES, _TRIED_A_STUMP = 7000, 3000, 300
_LEVELS = 32  # to which a feature's values are rounded, so that a histogram finds its best split
_LEARNING_RATE = 0.5
# Of the votes beside the proposal's log odds. It found the most held-out faces, of 0, 0.3 and 1.
_WEIGHT = 0.3


def train_cascade(
    faces: Sequence[TrainingFace],
    backgrounds: Backgrounds,
    false: Sequence[FalseWindow],
    effort: float,
    rng: np.random.Generator,
) -> Cascade:
    count = max(500, round(effort * _WINDOWS_A_KIND))

    def train_view(yaws_deg: tuple[int, int], rng: np.random.Generator) -> tuple[Array, ...]:
        own = [face for face in faces if yaws_deg[0] <= abs(face.yaw_deg) < yaws_deg[1]] or faces
        windows = []
        for _ in range(count):
            face = true_view(own, backgrounds, TO_WINDOW, WINDOW_PX, 1.0, rng)
            windows.append(face.gray[:, ::-1].copy() if face.yaw_deg < 0 else face.gray)
        for index in rng.integers(len(false), size=count):
            window = cascade_window(false[index][0], false[index][1].window)
            windows.append(degraded(window, 1 / (FACE_WIDTH * TO_WINDOW.scale), rng, 0.45))
        tables = np.array([integral_image(window) for window in windows])
        return _boosted(tables, np.repeat([1.0, 0.0], count), rng)

    views = each_seeded("cascade", train_view, _VIEW_YAWS_DEG, rng)
    return Cascade(*map(np.array, zip(*views, strict=True)))


def _boosted(tables: Array, is_face: Array, rng: np.random.Generator) -> tuple[Array, ...]:
    """LogitBoost (Friedman, Hastie and Tibshirani, 2000), whose summed votes are log odds."""
    features = np.array([_haar_feature(rng) for _ in range(_FEATURES)], np.int16)
    levels, edges = np.empty((_FEATURES, len(tables)), np.uint8), np.empty((_FEATURES, _LEVELS - 1))
    by_corner = np.ascontiguousarray(tables.transpose(1, 2, 0)).transpose(2, 0, 1)  # for the cache
    for k, feature in enumerate(features):
        values = _haar_values(by_corner, feature)
        edges[k] = np.sort(values[::8])[np.arange(1, _LEVELS) * (len(values) // 8) // _LEVELS]
        levels[k] = np.searchsorted(edges[k], values, "right")
    chosen, stumps, floors, sums = [], [], [], np.zeros(len(tables))
    for number in range(1, _STAGE_ENDS[-1] + 1):
        tried, chance = rng.integers(_FEATURES, size=_TRIED_A_STUMP), expit(sums)
        below = _histograms(levels, tried, is_face - chance, chance * (1 - chance)).cumsum(axis=1)
        sides = np.stack([below[:, :-1], below[:, -1:] - below[:, :-1]], axis=-1)
        steps = sides[:, :, 0] / (sides[:, :, 1] + 1)
        best, level = divmod(int((steps * sides[:, :, 0]).sum(axis=-1).argmax()), _LEVELS - 1)
        votes = _LEARNING_RATE * steps[best, level]
        sums += np.where(levels[tried[best]] <= level, *votes)
        chosen.append(features[tried[best]])
        stumps.append([edges[tried[best], level], *(_WEIGHT * votes)])
        ends = number in _STAGE_ENDS
        floors.append(
            _WEIGHT * np.quantile(sums[is_face == 1], _MISSED_A_STAGE) if ends else -np.inf
        )
    return np.array(chosen), np.array(stumps, np.float32), np.array(floors, np.float32)


def _haar_feature(rng: np.random.Generator) -> Array:
    """Two neighbouring rectangles; or a line, or a spot, and the rectangle around it."""
    while True:
        (x, y), (width, height) = rng.integers(WINDOW_PX, size=2), rng.integers(1, 11, 2)
        first = np.array([x, y, x + width, y + height])
        across, down = np.array([width, 0, width, 0]), np.array([0, height, 0, height])
        outwards = np.array([-1, -1, 1, 1])
        changes = across, down, across * outwards, down * outwards, (across + down) * outwards
        feature = np.array([first, first + changes[rng.integers(len(changes))]])
        if feature.min() >= 0 and feature.max() <= WINDOW_PX:
            return feature


@kernel
def _haar_values(tables: Array, feature: Array) -> Array:
    values = np.empty(len(tables))
    for k in range(len(tables)):
        values[k] = haar_value(tables[k], feature, False)
    return values


@kernel
def _histograms(levels: Array, tried: Array, slopes: Array, curvatures: Array) -> Array:
    sums = np.zeros((len(tried), _LEVELS, 2))
    for k in range(len(tried)):
        for window, level in enumerate(levels[tried[k]]):
            sums[k, level, 0] += slopes[window]
            sums[k, level, 1] += curvatures[window]
    return sums
