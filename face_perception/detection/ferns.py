"""Boosted ferns of three pixel comparisons, scored for many windows at once.

A window is a disc of points. Turning the disc only changes the points' offsets in memory, so one
model serves every tilt with no image being turned. All values are bytes, which lets one vector
instruction serve 16 to 64 windows.
"""

from functools import cache

import numpy as np
from numpy import int16, uint64

from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import Similarity, rotation
from face_perception.runtime.kernels import kernel, subkernel

RADIUS_PX = 10
COMPARISONS = 3
PAD_PX = 6  # so that a window's centre comes within 4 px of the image's edge
STEP_PX = 2
_VECTOR_WINDOWS = 128  # runs are rounded up to this, or their scalar tail costs as much as the rest
_CHUNK_WINDOWS = 2048  # few enough to stay in the cache through every fern

_SQUARE = np.indices((2 * RADIUS_PX + 1,) * 2).reshape(2, -1).T[:, ::-1] - RADIUS_PX
DISC = _SQUARE[np.hypot(*_SQUARE.T) <= RADIUS_PX]


@cache
def turned_disc(degrees: float) -> Array:
    """The x, y of each point, from the corner of the square around the disc."""
    turned: Array = np.rint(Similarity(rotation(degrees))(DISC)).astype(np.int64) + RADIUS_PX
    return turned


@kernel
def add_votes(pixels: Array, offsets: Array, points: Array, leaves: Array, scores: Array) -> None:
    """Window i has its point p at `pixels[offsets[p] + i]`."""
    for fern in range(len(points)):
        a, b, c = offsets[points[fern, 0]], offsets[points[fern, 1]], offsets[points[fern, 2]]
        d, e, f = offsets[points[fern, 3]], offsets[points[fern, 4]], offsets[points[fern, 5]]
        v0, v1, v2, v3 = leaves[fern, 0], leaves[fern, 1], leaves[fern, 2], leaves[fern, 3]
        v4, v5, v6, v7 = leaves[fern, 4], leaves[fern, 5], leaves[fern, 6], leaves[fern, 7]
        for i in range(uint64(len(scores))):
            first, second = pixels[a + i] > pixels[b + i], pixels[c + i] > pixels[d + i]
            third = pixels[e + i] > pixels[f + i]
            # Choices, since a table lookup would not vectorise.
            w0, w1 = v1 if third else v0, v3 if third else v2
            w2, w3 = v5 if third else v4, v7 if third else v6
            low, high = w1 if second else w0, w3 if second else w2
            scores[i] = int16(scores[i] + (high if first else low))


def plane_shape(height: int, width: int) -> tuple[int, int]:
    return (height + 2 * PAD_PX + 1) // STEP_PX, (width + 2 * PAD_PX + 1) // STEP_PX


def buffer_size(planes_size: int) -> int:
    """With room for the windows that a rounded-up run reads past the end."""
    return planes_size + _CHUNK_WINDOWS


@kernel
def split_planes(gray: Image, planes: Array) -> None:
    """Pad the image, and put its even and odd rows and columns in 4 x rows x columns."""
    height, width = gray.shape
    _, rows, columns = planes.shape
    padded = np.empty(2 * columns, np.uint8)
    for y in range(2 * rows):
        row = gray[min(max(y - PAD_PX, 0), height - 1)]
        padded[:PAD_PX], padded[PAD_PX + width :] = row[0], row[width - 1]
        for x in range(uint64(width)):
            padded[x + uint64(PAD_PX)] = row[x]
        even, odd = planes[y % 2 * 2, y // 2], planes[y % 2 * 2 + 1, y // 2]
        for x in range(uint64(columns)):
            even[x], odd[x] = padded[uint64(2) * x], padded[uint64(2) * x + uint64(1)]


@subkernel
def _plane_offsets(disc: Array, rows: int, columns: int) -> Array:
    offsets = np.empty(len(disc), np.uint64)
    for point in range(len(disc)):
        x, y = disc[point, 0], disc[point, 1]
        offsets[point] = ((y % 2 * 2 + x % 2) * rows + y // 2) * columns + x // 2
    return offsets


@kernel
def passing_windows(
    buffer: Array, levels: Array, disc: Array, points: Array, leaves: Array, threshold: int
) -> Array:
    """The level, row and column of each window that scores at least the threshold.

    A level is the start of its planes in the buffer, and their rows and columns.
    """
    found, count = np.empty((len(buffer) // 4, 3), np.int32), 0
    scores = np.empty(_CHUNK_WINDOWS, np.int16)
    for level in range(len(levels)):
        start, rows, columns = levels[level, 0], levels[level, 1], levels[level, 2]
        offsets = _plane_offsets(disc, rows, columns)
        windows = (rows - RADIUS_PX) * columns
        for first in range(0, windows, _CHUNK_WINDOWS):
            size = min(_CHUNK_WINDOWS, windows - first)
            run = scores[: size + -size % _VECTOR_WINDOWS]
            run[:] = 0
            add_votes(buffer[start + first :], offsets, points, leaves, run)
            for i in range(size):
                if scores[uint64(i)] >= threshold:
                    row, column = divmod(first + i, columns)
                    found[count, 0], found[count, 1], found[count, 2] = level, row, column
                    count += column < columns - RADIUS_PX
    return found[:count]


@kernel
def gather_windows(buffer: Array, levels: Array, disc: Array, windows: Array) -> Array:
    """Scattered windows side by side, as points x windows, rounded up to a full run."""
    # An odd number of cache lines a row, or all the rows would compete for the same few.
    pixels = np.zeros((len(disc), len(windows) + -len(windows) % _VECTOR_WINDOWS + 64), np.uint8)
    starts = np.empty(len(windows), np.uint64)
    first = 0
    for level in range(len(levels)):
        start, rows, columns = levels[level, 0], levels[level, 1], levels[level, 2]
        stop = first
        while stop < len(windows) and windows[stop, 0] == level:
            starts[stop] = start + windows[stop, 1] * columns + windows[stop, 2]
            stop += 1
        offsets = _plane_offsets(disc, rows, columns)
        for point in range(len(disc)):
            source, target = buffer[offsets[point] :], pixels[point]
            for i in range(uint64(first), uint64(stop)):
                target[i] = source[starts[i]]
        first = stop
    return pixels


def gathered_scores(pixels: Array, points: Array, leaves: Array) -> Array:
    """For windows that lie as points x windows."""
    scores = np.zeros(pixels.shape[1], np.int16)
    offsets = np.arange(len(pixels), dtype=np.uint64) * np.uint64(pixels.shape[1])
    add_votes(pixels.reshape(-1), offsets, points, leaves, scores)
    return scores
