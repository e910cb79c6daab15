"""Multi-HOG (the dissertation's chapter 4): the nearest sample, by the distances of 474 cells."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy import float32, uint64

from face_perception.imaging.arrays import Array, GrayImage, Points
from face_perception.imaging.hog import binned_integral, grid_histograms
from face_perception.imaging.warping import Frame
from face_perception.learning.codebook import unit_rows
from face_perception.learning.perceptron import Perceptron
from face_perception.models import load_model
from face_perception.recognition.methods.method import Similarities
from face_perception.recognition.methods.portrait import SIZE, portrait, with_mirror
from face_perception.runtime.kernels import kernel

GRIDS = (  # columns, rows, bins
    *((8, 8, 24), (6, 6, 24), (2, 8, 24), (1, 11, 21), (2, 11, 21), (8, 7, 24)),
    *((8, 6, 24), (7, 8, 24), (5, 8, 24), (6, 8, 24), (7, 11, 21)),
)
_CELL_BINS = np.repeat([bins for *_, bins in GRIDS], [across * down for across, down, _ in GRIDS])
_CELL_EDGES = np.cumsum([0, *_CELL_BINS]).astype(np.uint64)
HOG_SIZE = int(_CELL_EDGES[-1])
WHOLE = (np.zeros((1, 2), np.int64), SIZE)

Regions = tuple[Array, tuple[int, int]]  # the corners of regions of one width and height


def multi_hog(gray: GrayImage, regions: Sequence[Regions] = (WHOLE,)) -> Array:
    """A row for each region: the cells of every grid, each scaled to length 1."""
    tables = {bins: binned_integral(gray, bins) for bins in {bins for *_, bins in GRIDS}}
    grids = []
    for across, down, bins in GRIDS:
        sums = np.vstack([grid_histograms(tables[bins], *r, (across, down)) for r in regions])
        grids.append(unit_rows(sums.reshape(len(sums), -1, bins)).reshape(sums.shape))
    return np.hstack(grids)


@kernel
def cell_distances(firsts: Array, first_rows: Array, seconds: Array, second_rows: Array) -> Array:
    """Equation 14, for some pairs of rows: pairs x cells."""
    distances = np.empty((len(first_rows), len(_CELL_BINS)), np.float32)
    for pair in range(len(first_rows)):
        first, second = firsts[first_rows[pair]], seconds[second_rows[pair]]
        for cell in range(len(_CELL_BINS)):
            squares = float32(0)
            for k in range(uint64(_CELL_EDGES[cell]), uint64(_CELL_EDGES[cell + 1])):
                squares += (first[k] - second[k]) * (first[k] - second[k])
            distances[pair, cell] = np.sqrt(squares)
    return distances


def mean_of_minimum_distances(distances: Array) -> Array:
    """Equations 15 to 17, over the smaller half."""
    half = distances.shape[-1] // 2
    means: Array = np.partition(distances, half, axis=-1)[..., :half].mean(axis=-1)
    return means


class MultiHog:
    key = "multi-hog/1"  # its features need no model
    size = 2 * HOG_SIZE

    def __init__(self, distance: Callable[[Array], Array]) -> None:
        self.distance = distance  # from the cells' distances

    @classmethod
    def with_mmd(cls) -> "MultiHog":
        return cls(mean_of_minimum_distances)

    @classmethod
    def with_mlpd(cls, folder: Path) -> "MultiHog":
        return cls(load_model(Perceptron, folder, "mlpd").log_odds)

    def features(self, frame: Frame, points: Points) -> Array:
        """The face, and then its mirror image."""
        return np.ravel([multi_hog(gray) for gray in with_mirror(portrait(frame.gray, points))])

    def template(self, features: Array, weights: Array) -> Array:
        return features.reshape(-1, HOG_SIZE)

    def matcher(self, templates: Sequence[Array]) -> Similarities:
        samples, starts = np.vstack(templates), np.cumsum([0, *map(len, templates[:-1])])
        each, unmirrored = np.arange(len(samples)), np.zeros(len(samples), np.int64)

        def match(face: Array) -> Array:
            cells = cell_distances(face.reshape(-1, HOG_SIZE), unmirrored, samples, each)
            return np.asarray(-np.minimum.reduceat(self.distance(cells), starts))

        return match
