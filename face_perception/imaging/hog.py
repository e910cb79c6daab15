"""Histograms of oriented gradients (Dalal and Triggs, 2005) of any patch of an image.

The general loops are inlined into their callers, so that for the default pipeline's 4x4 cells of
8 bins they are compiled with those numbers fixed.
"""

import cv2
import numpy as np
from numpy import float32, uint64

from face_perception.imaging.arrays import Array, GrayImage
from face_perception.runtime.kernels import inlined, kernel, subkernel

BINS = 8  # signed: they cover the full circle
CELLS = 4  # along each side of a patch
DESCRIPTOR_SIZE = CELLS * CELLS * BINS
_NOISE_PER_PIXEL = 0.5  # keeps the noise of a flat patch from being scaled up
_NEIGHBOURHOOD = (7, 7)  # in cells: a cell's contrast is measured against these


def cell_hogs(gray: GrayImage) -> Array:
    """A square-rooted HOG for each 2x2 pixels, as rows x columns x bins."""
    cells, totals = _cell_histograms(gray)
    return _normalised(cells, cv2.blur(totals, _NEIGHBOURHOOD))


@kernel
def _cell_histograms(gray: GrayImage) -> tuple[Array, Array]:
    height, width = gray.shape
    cells = np.zeros((height // 2, width // 2, BINS), np.float32)
    totals = np.zeros((height // 2, width // 2), np.float32)
    magnitudes, directions = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for y in range(height):
        _row_gradients(gray, y, BINS, magnitudes, directions)
        row, total = cells[y // 2], totals[y // 2]
        for x in range(uint64(width)):
            lower, cell = uint64(directions[x]), x // uint64(2)
            share = magnitudes[x] * (directions[x] - float32(lower))
            row[cell, lower % uint64(BINS)] += magnitudes[x] - share
            row[cell, (lower + uint64(1)) % uint64(BINS)] += share
            total[cell] += magnitudes[x]
    return cells, totals


@kernel
def _normalised(cells: Array, totals: Array) -> Array:
    for y in range(cells.shape[0]):
        for x in range(cells.shape[1]):
            gain = float32(1) / (totals[y, x] + float32(4 * _NOISE_PER_PIXEL))
            for k in range(uint64(BINS)):
                cells[y, x, k] *= gain
    flat = cells.reshape(-1)
    for k in range(uint64(len(flat))):
        flat[k] = np.sqrt(flat[k])
    return cells


@kernel
def gradient_integral(gray: GrayImage) -> Array:
    """Summed-area table of gradient magnitude, shared between the two nearest direction bins."""
    return _integral(gray, BINS, True)


@kernel
def binned_integral(gray: GrayImage, bins: int) -> Array:
    """The same with each gradient in one bin, as in the dissertation's equations 5 to 9."""
    return _integral(gray, bins, False)


@inlined
def _integral(gray: GrayImage, bins: int, shared: bool) -> Array:
    height, width = gray.shape
    table = np.zeros((height + 1, width + 1, bins), np.float32)
    magnitudes, directions = np.zeros(width, np.float32), np.zeros(width, np.float32)
    flat, row_size = table.reshape(-1), uint64((width + 1) * bins)
    for y in range(height):
        _row_gradients(gray, y, bins, magnitudes, directions)
        start = uint64(y + 1) * row_size
        for x in range(uint64(width)):
            lower = np.int64(directions[x])
            share = magnitudes[x] * (directions[x] - float32(lower)) if shared else float32(0)
            cell = start + (x + uint64(1)) * uint64(bins)
            flat[cell + uint64(lower % bins)] = magnitudes[x] - share
            flat[cell + uint64((lower + 1) % bins)] = share
    for y in range(height):
        start = uint64(y + 1) * row_size
        running = np.zeros(bins, np.float32)
        for x in range(uint64(width + 1)):
            cell = start + x * uint64(bins)
            for k in range(uint64(bins)):
                running[k] += flat[cell + k]
                flat[cell + k] = running[k] + flat[cell + k - row_size]
    return table


@inlined
def _row_gradients(
    gray: GrayImage, y: int, bins: int, magnitudes: Array, directions: Array
) -> None:
    """Fills the two arrays, except at their ends. A direction is from 0 to `bins`."""
    height, width = gray.shape
    above, row, below = gray[max(y - 1, 0)], gray[y], gray[min(y + 1, height - 1)]
    for x in range(uint64(width - 2)):
        middle = x + uint64(1)
        dx = float32(row[x + uint64(2)]) - float32(row[x])
        dy = float32(below[middle]) - float32(above[middle])
        magnitudes[middle] = np.sqrt(dx * dx + dy * dy)
        directions[middle] = _eighths_of_a_turn(dx, dy) * float32(bins / 8)


@subkernel
def _eighths_of_a_turn(dx: float32, dy: float32) -> float32:
    """The direction from 0 to 8. A polynomial within 0.25 degrees, as atan2 does not vectorise."""
    ratio = min(abs(dx), abs(dy)) / max(abs(dx), abs(dy), float32(1e-6))
    angle = ratio * (float32(1) + float32(0.3476) * (float32(1) - ratio))
    angle = float32(2) - angle if abs(dy) > abs(dx) else angle
    angle = float32(4) - angle if dx < 0 else angle
    return float32(8) - angle if dy < 0 else angle


@inlined
def _histograms(
    table: Array, corners: Array, width: int, height: int, columns: int, rows: int, bins: int
) -> Array:
    table_rows, table_columns, _ = table.shape
    flat = table.reshape(-1)
    histograms = np.empty((len(corners), rows * columns * bins), np.float32)
    xs, ys = np.empty(columns + 1, np.uint64), np.empty(rows + 1, np.uint64)
    for patch in range(len(corners)):
        for i in range(columns + 1):
            x = corners[patch, 0] + (i * width + columns // 2) // columns
            xs[i] = min(max(x, 0), table_columns - 1) * bins
        for j in range(rows + 1):
            y = corners[patch, 1] + (j * height + rows // 2) // rows
            ys[j] = min(max(y, 0), table_rows - 1) * table_columns * bins
        for j in range(rows):
            for i in range(columns):
                a, b = ys[j] + xs[i], ys[j] + xs[i + 1]
                c, d = ys[j + 1] + xs[i], ys[j + 1] + xs[i + 1]
                cell = uint64((j * columns + i) * bins)
                for k in range(uint64(bins)):
                    value = (flat[a + k] - flat[b + k]) - (flat[c + k] - flat[d + k])
                    histograms[patch, cell + k] = max(value, float32(0))
    return histograms


@kernel
def grid_histograms(
    table: Array, corners: Array, size: tuple[int, int], grid: tuple[int, int]
) -> Array:
    """For patches of one width and height, the plain sums in a grid of columns and rows."""
    return _histograms(table, corners, size[0], size[1], grid[0], grid[1], table.shape[2])


@kernel
def patch_descriptors(table: Array, corners: Array, cell_px: int) -> Array:
    """A square-rooted, unit-sum HOG for each patch, given by the x, y of its first pixel.

    What lies outside the image counts as flat.
    """
    side = CELLS * cell_px
    descriptors = _histograms(table, corners, side, side, CELLS, CELLS, BINS)
    for patch in range(len(corners)):
        total = float32(_NOISE_PER_PIXEL * side * side)
        for k in range(uint64(DESCRIPTOR_SIZE)):
            total += descriptors[patch, k]
        for k in range(uint64(DESCRIPTOR_SIZE)):
            descriptors[patch, k] = np.sqrt(descriptors[patch, k] / total)
    return descriptors


def patch_corners(image_size: tuple[int, int], size: tuple[int, int], stride: int) -> Array:
    """The x, y of each place of a sliding window, row by row."""
    xs, ys = (np.arange(0, image_size[axis] - size[axis] + 1, stride) for axis in (0, 1))
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
