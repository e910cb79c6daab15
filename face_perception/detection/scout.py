"""The coarse search over place, size and tilt, which tells the cascade where to look."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from face_perception.detection import ferns
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import Similarity, rotation
from face_perception.imaging.warping import Pyramid
from face_perception.imaging.windows import sliding_windows
from face_perception.learning.perceptron import Perceptron
from face_perception.models import load_model
from face_perception.runtime.kernels import kernel

TILT_STEP_DEG = 30
SCALE_STEP = 2 ** (1 / 3)
FACE_PX = 2 * ferns.RADIUS_PX
DENSE_FERNS = 64  # every window meets these, and the few that pass meet the rest
VOTE_UNIT = 128  # a leaf's value for log odds of 1
_MIN_LEVEL_PX = 12
_SAME_PLACE, _SAME_SIZE = 0.3, 1.7  # in face widths, and as a ratio
_AVERAGED_WITHIN = 4.0  # of the best score: weaker windows count for less


class Levels:
    """A grey frame at each scale, laid out for the ferns."""

    def __init__(self, frame: Pyramid, min_face_px: float) -> None:
        height, width = frame.image.shape
        scales = (min_face_px / FACE_PX * SCALE_STEP ** (k + 0.5) for k in itertools.count())
        fitting = itertools.takewhile(lambda s: min(height, width) / s >= _MIN_LEVEL_PX, scales)
        sizes = [(round(height / scale), round(width / scale)) for scale in fitting]
        shapes = [ferns.plane_shape(*size) for size in sizes]
        starts = [0, *itertools.accumulate(4 * rows * columns for rows, columns in shapes)]
        self.buffer = np.zeros(ferns.buffer_size(starts[-1]), np.uint8)
        for size, shape, start, stop in zip(sizes, shapes, starts, starts[1:], strict=False):
            planes = self.buffer[start:stop].reshape(4, *shape)
            ferns.split_planes(frame.resized(size[::-1]), planes)
        rows = [(start, *shape) for start, shape in zip(starts, shapes, strict=False)]
        self.table = np.array(rows, np.int64).reshape(-1, 3)
        self._pixel_sizes = (width, height) / np.reshape(sizes, (-1, 2))[:, ::-1]

    def places(self, windows: Array) -> Array:
        """The windows' centres and widths in the frame, as rows of x, y, width."""
        pixel = self._pixel_sizes[windows[:, 0]]
        centres = windows[:, :0:-1] * ferns.STEP_PX + (ferns.RADIUS_PX - ferns.PAD_PX)
        return np.column_stack([(centres + 0.5) * pixel - 0.5, FACE_PX * pixel[:, 0]])


class Hint(NamedTuple):
    """Where a face may be."""

    to_image: Similarity  # from the level face, in face widths from its centre
    score: float


class Hits(NamedTuple):
    windows: Array  # rows of level, row, column
    scores: Array
    pixels: Array  # windows x points


@dataclass(frozen=True)
class Ferns:
    points: Array  # ferns x 6 indices into the disc
    leaves: Array  # ferns x 8, int8
    thresholds: Array  # after the dense ferns, and after all

    def hits(self, levels: Levels, degrees: float) -> Hits:
        """The windows at one tilt that pass every fern."""
        where = levels.buffer, levels.table, ferns.turned_disc(degrees)
        dense = self.points[:DENSE_FERNS], self.leaves[:DENSE_FERNS]
        windows = ferns.passing_windows(*where, *dense, self.thresholds[0])
        pixels = ferns.gather_windows(*where, windows)
        scores = ferns.gathered_scores(pixels, self.points, self.leaves)[: len(windows)]
        kept = np.flatnonzero(scores >= self.thresholds[1])
        return Hits(windows[kept], scores[kept] / VOTE_UNIT, pixels.T[kept])


def standardised(windows: Array) -> Array:
    """Rows of pixels, with zero mean and unit variance."""
    rows = sliding_windows(windows[:, None], windows.shape[1], 1, 1).reshape(windows.shape)
    return rows * np.float32(math.sqrt(windows.shape[1]))


@dataclass(frozen=True)
class Scout:
    ferns: Ferns
    judge: Perceptron  # a second opinion on the few windows that pass the ferns

    @classmethod
    def load(cls, folder: Path) -> "Scout":
        return cls(load_model(Ferns, folder, "ferns"), load_model(Perceptron, folder, "judge"))

    def hints(self, levels: Levels, priors: Mapping[int, float], min_score: float) -> list[Hint]:
        """One for each cluster of hits, best first. `priors` adds to the scores at each tilt."""
        found = [self.ferns.hits(levels, degrees) for degrees in priors]
        windows, scores, pixels = map(np.concatenate, zip(*found, strict=True))
        tilts, prior = np.repeat(list(priors.items()), [len(hits.scores) for hits in found], 0).T
        scores += prior + self.judge.log_odds(standardised(pixels))
        kept = np.flatnonzero(scores >= min_score)
        hits = np.column_stack([levels.places(windows[kept]), tilts[kept], scores[kept]])
        clusters = _clusters(hits[np.argsort(-hits[:, 4])]).tolist()
        return [
            Hint(Similarity(rotation(degrees, width), complex(x, y)), score)
            for x, y, width, degrees, score in clusters
        ]


@kernel
def _clusters(hits: Array) -> Array:
    """From rows of x, y, width, tilt and score, best first: the mean of those near each best."""
    clusters, count, taken = np.zeros_like(hits), 0, np.zeros(len(hits), np.bool_)
    for best in range(len(hits)):
        if taken[best]:
            continue
        top, cluster, weights = hits[best], clusters[count], 0.0
        for i in range(best, len(hits)):
            hit = hits[i]
            near = (hit[0] - top[0]) ** 2 + (hit[1] - top[1]) ** 2 < (_SAME_PLACE * top[2]) ** 2
            alike = 1 / _SAME_SIZE < hit[2] / top[2] < _SAME_SIZE
            turned = (hit[3] - top[3] + 180) % 360 - 180
            if near and alike and abs(turned) <= TILT_STEP_DEG and not taken[i]:
                hit[3] = top[3] + turned
                taken[i], weight = True, math.exp((hit[4] - top[4]) / _AVERAGED_WITHIN)
                weights += weight
                for k in range(4):
                    cluster[k] += weight / weights * (hit[k] - cluster[k])
        cluster[4], count = top[4], count + 1
    return clusters[:count]
