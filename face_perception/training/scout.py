"""Boosts the scout's ferns, on the false windows that the ferns so far let through."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy import uint16, uint64
from scipy.special import expit
from tqdm import tqdm

from face_perception.detection import ferns
from face_perception.detection.scout import (
    DENSE_FERNS,
    FACE_PX,
    SCALE_STEP,
    TILT_STEP_DEG,
    VOTE_UNIT,
    Ferns,
    Levels,
    Scout,
    standardised,
)
from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import (
    Similarity,
    box_centre,
    box_framing,
    face_box,
    face_transform,
    rotation,
)
from face_perception.imaging.warping import Pyramid
from face_perception.runtime.batch import each_seeded
from face_perception.runtime.kernels import kernel
from face_perception.training.augmentation import LabelledFace, varied
from face_perception.training.occlusions import hindered
from face_perception.training.perceptron import train_perceptron

_FERNS_AFTER_ROUNDS = (8, 24, DENSE_FERNS, 128, 256, 384, 512, 768)
_TILTS_DEG = range(0, 360, TILT_STEP_DEG)
_LOOKS_A_FACE, _WINDOWS_A_LOOK = 6, 8
_HELD_OUT = 0.1
# Shares of true windows, by the dense ferns and by all. A face has several windows.
_MISSED, _MISSED_WHEN_MINING = (0.02, 0.02), (0.01, 0.01)
_HIDDEN_UNITS, _EPOCHS = 256, 14
_FALSE_WINDOWS_A_FACE = 15
_SCANS_A_SCENE = 40
_DRAWN, _CANDIDATES = 8000, 6000  # windows of each kind, and comparisons, tried for one choice
_LEARNING_RATE = 0.6


def train_scout(
    faces: Sequence[LabelledFace], scenes: Sequence[Image], rng: np.random.Generator
) -> Scout:
    windows = np.concatenate(each_seeded("scout: faces", _face_windows, faces, rng))
    held_out, true = np.split(windows, [round(_HELD_OUT * len(windows))])
    points, leaves = np.empty((0, 6), np.uint16), np.empty((0, 8), np.int8)
    false = true[:0]
    for count in tqdm(_FERNS_AFTER_ROUNDS, "scout: ferns"):
        lenient = _with_thresholds(points, leaves, held_out, *_MISSED_WHEN_MINING)
        kept = rng.permutation(false)[: _FALSE_WINDOWS_A_FACE * len(faces)]
        false = np.concatenate([kept, _false_windows(lenient, faces, scenes, rng)])
        points, leaves = _boosted(points, leaves, true, false, count, rng)
    finished = _with_thresholds(points, leaves, held_out, *_MISSED)
    false = np.concatenate([_false_windows(finished, faces, scenes, rng) for _ in range(3)])
    judge = train_perceptron(standardised(true), standardised(false), _HIDDEN_UNITS, _EPOCHS, rng)
    return Scout(finished, judge)


def _face_windows(face: LabelledFace, rng: np.random.Generator) -> Array:
    """As far off in place, size and tilt as the nearest window of a search can be."""
    windows = []
    for _ in range(_LOOKS_A_FACE):
        gray, points = varied(*face, rng)
        frame = Pyramid(hindered(gray, points, rng) if rng.random() < 0.15 else gray)
        for degrees in rng.choice(_TILTS_DEG, _WINDOWS_A_LOOK):
            tilt, zoom, *shift = rng.uniform(-0.55, 0.55, 4)
            factor = rotation(tilt * TILT_STEP_DEG - degrees, SCALE_STEP**zoom / FACE_PX)
            centre = complex(*np.multiply(shift, ferns.STEP_PX) + ferns.RADIUS_PX)
            to_image = face_transform(points) @ box_framing() @ Similarity(factor, -factor * centre)
            x, y = ferns.turned_disc(degrees).T
            windows.append(frame.view(to_image, (FACE_PX + 1,) * 2)[y, x])
    return np.array(windows)


def _false_windows(
    so_far: Ferns, faces: Sequence[LabelledFace], scenes: Sequence[Image], rng: np.random.Generator
) -> Array:
    """From scenes, and from the parts of portraits that are not the face."""
    found, wanted = [], _FALSE_WINDOWS_A_FACE * len(faces)
    share = wanted // len(scenes) + 1  # so that no one texture takes over
    for _ in range(_SCANS_A_SCENE):
        for scene in scenes:
            gray = cv2.bitwise_not(scene) if rng.random() < 0.3 else scene
            levels = Levels(Pyramid(cv2.flip(gray, int(rng.integers(2)))), rng.uniform(24, 48))
            pixels = so_far.hits(levels, rng.choice(_TILTS_DEG)).pixels
            found.append(rng.permutation(pixels)[: share // 2])
            for index in rng.integers(len(faces), size=3):
                gray, points = varied(*faces[int(index)], rng)
                box = face_box(points)
                levels = Levels(Pyramid(gray), box[2] * rng.uniform(0.25, 0.35))
                windows, _, pixels = so_far.hits(levels, rng.choice(_TILTS_DEG))
                places = levels.places(windows)
                apart = np.hypot(*(places[:, :2] - box_centre(box)).T) > 0.3 * box[2]
                wrong = pixels[apart | (places[:, 2] < 0.55 * box[2])]
                found.append(rng.permutation(wrong)[: share // 20 + 1])
        if sum(map(len, found)) >= wanted:
            break
    return np.concatenate(found)


def _boosted(
    points: Array, leaves: Array, true: Array, false: Array, count: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Real AdaBoost with logistic weights, which wrong labels cannot run away with."""
    kinds = (true, false)
    pixels = [np.ascontiguousarray(windows.T) for windows in kinds]
    scores = [ferns.gathered_scores(columns, points, leaves) / VOTE_UNIT for columns in pixels]
    while len(points) < count:
        middle = (np.quantile(scores[0][::16], 0.1) + np.quantile(scores[1], 0.9)) / 2
        weights = [expit(middle - scores[0]), expit(scores[1] - middle)]
        weights = [weight / weight.sum() for weight in weights]
        drawn = [_drawn(*pair, rng) for pair in zip(kinds, weights, strict=True)]
        fern = _best_fern(np.ascontiguousarray(np.concatenate(drawn).T), rng)
        reached = [_leaves_reached(columns, fern) for columns in pixels]
        yes, no = (np.bincount(*pair, 8) + 1e-3 for pair in zip(reached, weights, strict=True))
        votes = np.clip(np.rint(_LEARNING_RATE * VOTE_UNIT * np.log(yes / no)), -127, 127)
        scores = [s + votes[leaf] / VOTE_UNIT for s, leaf in zip(scores, reached, strict=True)]
        points = np.vstack([points, fern]).astype(np.uint16)
        leaves = np.vstack([leaves, votes]).astype(np.int8)
    return points, leaves


def _drawn(windows: Array, weights: Array, rng: np.random.Generator) -> Array:
    steps = (np.arange(_DRAWN) + rng.random()) / _DRAWN
    drawn: Array = windows[np.searchsorted(np.cumsum(weights)[:-1], steps)]
    return drawn


def _leaves_reached(pixels: Array, fern: Sequence[int]) -> Array:
    leaves = np.zeros(pixels.shape[1], np.uint8)
    for first, second in zip(fern[::2], fern[1::2], strict=True):
        leaves = 2 * leaves + (pixels[first] > pixels[second])
    return leaves


def _best_fern(pixels: Array, rng: np.random.Generator) -> list[int]:
    """One comparison at a time. The first half of the windows are true, and the rest false."""
    fern: list[int] = []
    for depth in range(ferns.COMPARISONS):
        groups = 2 * _leaves_reached(pixels, fern) + np.repeat([0, 1], _DRAWN)
        sizes = np.bincount(groups, minlength=2 ** (depth + 1))
        grouped = np.take(pixels, np.argsort(groups, kind="stable"), axis=1)
        pairs = rng.integers(len(pixels), size=(_CANDIDATES, 2))
        brighter = _count_brighter(grouped, pairs, np.cumsum([0, *sizes]))
        counts = np.concatenate([brighter, sizes - brighter], axis=1)
        fern += pairs[np.sqrt(counts[:, ::2] * counts[:, 1::2]).sum(axis=1).argmin()].tolist()
    return fern


@kernel
def _count_brighter(pixels: Array, pairs: Array, edges: Array) -> Array:
    counts = np.empty((len(pairs), len(edges) - 1), np.int64)
    for pair in range(len(pairs)):
        first, second = pixels[pairs[pair, 0]], pixels[pairs[pair, 1]]
        for group in range(len(edges) - 1):
            count = uint16(0)
            for i in range(uint64(edges[group]), uint64(edges[group + 1])):
                count = uint16(count + (first[i] > second[i]))
            counts[pair, group] = count
    return counts


def _with_thresholds(
    points: Array, leaves: Array, windows: Array, missed_dense: float, missed_in_all: float
) -> Ferns:
    pixels = np.ascontiguousarray(windows.T)
    dense = ferns.gathered_scores(pixels, points[:DENSE_FERNS], leaves[:DENSE_FERNS])
    full = ferns.gathered_scores(pixels, points, leaves)
    thresholds = np.quantile(dense, missed_dense), np.quantile(full, missed_in_all)
    return Ferns(points, leaves, np.array(thresholds, np.int64))
