"""Runs the cascade over every window of one image.

The loops go over windows for one stump at a time, which is what lets them vectorise. A window is
an index into the flat integral image, and a stump's corners are offsets from it. Indices are
unsigned so that Numba adds no test for negative ones, and the integrals wrap in 32 bits, which
differences of four corners undo.

After the first, the early stages are taken roughly, in whole numbers that err towards passing, by
each group of neighbouring windows that still has a survivor. The few windows that pass all the
other stages then take those again exactly.
"""

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple
from numpy import float32, int16, int32, int64, uint64

from face_perception.detection.cascade import WINDOW_PX, Cascade
from face_perception.detection.lanes import LANES, add_rough_vote
from face_perception.imaging.arrays import Array, Image
from face_perception.runtime.kernels import inlined, kernel, subkernel

_ROUGH_STAGES = 10
_CHUNK_WINDOWS = 6144  # few enough to stay in the cache through every stage
_VECTOR_WINDOWS = 64  # runs are rounded up to this, or their scalar tail costs as much as the rest
# Contrast is measured one pixel inside the window.
_INNER_AREA = (WINDOW_PX - 2) ** 2
_INNER_XS = np.array([1, WINDOW_PX - 1, 1, WINDOW_PX - 1], np.int32)
_INNER_YS = np.sort(_INNER_XS)


@subkernel
def _offset(x: int, y: int, shift: int, stride: int, plane: int) -> uint64:
    """With a step of 2 (shift 1), even and odd rows and columns lie in four planes."""
    return uint64((2 * (y & shift) + (x & shift)) * plane + (y >> shift) * stride + (x >> shift))


@subkernel
def _offsets(xs: Array, ys: Array, shift: int, stride: int, plane: int) -> Array:
    offsets = np.empty(len(xs), np.uint32)
    for i in range(uint64(len(xs))):
        offsets[i] = _offset(xs[i], ys[i], shift, stride, plane)
    return offsets


@subkernel
def _integrals(gray: Image, shift: int, stride: int, plane: int) -> tuple[Array, Array]:
    height, width = gray.shape
    sums = np.zeros((plane << (2 * shift)) + _VECTOR_WINDOWS, np.int32)
    squares = np.zeros(len(sums), np.int32)
    for y in range(height):
        row_sum = row_squares = int64(0)
        for x in range(width):
            value = int64(gray[y, x])
            row_sum += value
            row_squares += value * value
            at = _offset(x + 1, y + 1, shift, stride, plane)
            sums[at], squares[at] = row_sum, row_squares
        for parity in range(shift + 1):
            here = _offset(parity, y + 1, shift, stride, plane)
            above = _offset(parity, y, shift, stride, plane)
            for column in range(uint64(stride)):
                sums[here + column] += sums[above + column]
                squares[here + column] += squares[above + column]
    return sums, squares


@subkernel
def _box_sum(table: Array, window: int | uint64, a: int, b: int, c: int, d: int) -> int32:
    return int32(table[window + a] - table[window + b] - table[window + c] + table[window + d])


@inlined
def _feature(
    sums: Array, window: int | uint64, corners: tuple[int, ...], weight: int, three: bool
) -> int32:
    a0, a1, a2, a3, b0, b1, b2, b3, c0, c1, c2, c3 = corners
    part = _box_sum(sums, window, b0, b1, b2, b3)
    if three:
        part += _box_sum(sums, window, c0, c1, c2, c3)
    return int32(weight * part - _box_sum(sums, window, a0, a1, a2, a3))


@subkernel
def _first_votes(sums: Array, offsets: Array, cascade: Cascade, norms: Array, votes: Array) -> None:
    """The first stage's votes for a run of neighbouring windows."""
    for i in range(uint64(len(votes))):
        votes[i] = 0
    for stump in range(cascade.stage_starts[1]):
        corners, weight = _twelve(offsets[stump]), cascade.weights[stump]
        threshold, below, above = cascade.stumps[stump]
        for i in range(uint64(len(votes))):
            value = float32(_feature(sums, i, corners, weight, corners[11] > 0))
            votes[i] += below if value < threshold * norms[i] else above


@subkernel
def _rough_votes(
    sums: Array,
    offsets: Array,
    cascade: Cascade,
    start: int,
    stop: int,
    groups: Array,
    halves: Array,
    votes: Array,
) -> None:
    """Add some stumps' rough votes for the groups that start at these windows."""
    weights, rough_stumps = cascade.weights, cascade.rough_stumps
    for stump in range(start, stop):
        corners, weight = _twelve(offsets[stump]), weights[stump]
        rough = to_fixed_tuple(rough_stumps[stump], 4)
        if corners[11]:
            for k in range(uint64(len(groups))):
                add_rough_vote(sums, corners, weight, rough, halves, votes, groups[k])
        else:
            for k in range(uint64(len(groups))):
                add_rough_vote(sums, corners[:8], weight, rough, halves, votes, groups[k])


@subkernel
def _live_groups(alive: Array, groups: Array) -> int:
    """List where each group with a survivor starts, and count them."""
    eights, count = alive.view(np.uint64), uint64(0)
    for group in range(uint64(len(alive) // LANES)):
        survivors = uint64(0)
        for k in range(uint64(LANES // 8)):
            survivors |= eights[group * uint64(LANES // 8) + k]
        groups[count] = group * uint64(LANES)
        count += uint64(survivors != 0)
    return int(int64(count))


@inlined
def _twelve(row: Array) -> tuple[int, ...]:
    """As a tuple, which stays in registers."""
    return to_fixed_tuple(row, 12)


@subkernel
def _listed_votes(
    sums: Array,
    offsets: Array,
    cascade: Cascade,
    stage: int,
    listed: Array,
    norms: Array,
    votes: Array,
) -> None:
    """One stage's votes for scattered windows."""
    values = np.zeros(len(listed) + -len(listed) % 8, np.int32)
    stumps, weights = cascade.stumps, cascade.weights
    for i in range(uint64(len(values))):
        votes[i] = 0
    for stump in range(cascade.stage_starts[stage], cascade.stage_starts[stage + 1]):
        corners, weight = _twelve(offsets[stump]), weights[stump]
        if corners[11]:
            for i in range(uint64(len(listed))):
                values[i] = _feature(sums, uint64(listed[i]), corners, weight, True)
        else:
            for i in range(uint64(len(listed))):
                values[i] = _feature(sums, uint64(listed[i]), corners, weight, False)
        threshold, below, above = stumps[stump, 0], stumps[stump, 1], stumps[stump, 2]
        for i in range(uint64(len(values))):
            votes[i] += below if float32(values[i]) < threshold * norms[i] else above


@subkernel
def _contrast_norms(sums: Array, squares: Array, inner: Array, first: int, norms: Array) -> None:
    """Each window's standard deviation times its area, which scales the stumps' thresholds."""
    a, b, c, d = inner
    for i in range(uint64(len(norms))):
        total = np.float64(_box_sum(sums, uint64(first) + i, a, b, c, d))
        square = np.float64(_box_sum(squares, uint64(first) + i, a, b, c, d))
        norms[i] = np.sqrt(float32(max(_INNER_AREA * square - total * total, 0.0)))


@subkernel
def _first_survivors(
    votes: Array, threshold: float, norms: Array, min_norm: float32, columns: int, alive: Array
) -> None:
    """Mark one row after the first stage. As in OpenCV, a rejection skips the next window."""
    skipped = False
    for x in range(uint64(columns)):
        tried = (not skipped) & (norms[x] > min_norm)
        passed = votes[x] >= threshold
        alive[x] = tried & passed
        skipped = tried & (not passed)
    alive[columns:] = False


@subkernel
def _survive(
    sums: Array,
    offsets: Array,
    cascade: Cascade,
    first_stage: int,
    stop_stage: int,
    listed: Array,
    norms: Array,
    votes: Array,
) -> int:
    """Move the windows that pass these stages to the front, with their norms, and count them."""
    count = len(listed)
    for stage in range(first_stage, stop_stage):
        if count > 0:
            _listed_votes(sums, offsets, cascade, stage, listed[:count], norms, votes)
            kept, threshold = uint64(0), cascade.stage_thresholds[stage]
            for i in range(uint64(count)):
                listed[kept], norms[kept] = listed[i], norms[i]
                kept += uint64(votes[i] >= threshold)
            count = int(int64(kept))
    return count


@kernel
def passing_windows(
    gray: Image, cascade: Cascade, stages: int, step: int, min_contrast: float
) -> Array:
    """The x, y of each window, on a grid of `step` (1 or 2), that passes the first `stages`."""
    height, width = gray.shape
    shift = step - 1
    columns, rows = (width - WINDOW_PX) // step + 1, (height - WINDOW_PX) // step + 1
    stride = width // step + 1
    plane = stride * (height // step + 2)  # a spare row, for windows that run off the right edge
    sums, squares = _integrals(gray, shift, stride, plane)
    short_sums = sums.astype(np.int16)  # enough for most features, and twice as many a vector

    corners = 12 * cascade.stage_starts[stages]
    xs, ys = cascade.corner_xs[:corners], cascade.corner_ys[:corners]
    offsets = _offsets(xs, ys, shift, stride, plane).reshape(-1, 12)
    inner = _offsets(_INNER_XS.copy(), _INNER_YS.copy(), shift, stride, plane)

    chunk_rows = max(1, _CHUNK_WINDOWS // stride)
    norms = np.empty(chunk_rows * stride + _VECTOR_WINDOWS, np.float32)
    votes = np.empty_like(norms)
    halves, rough = np.zeros(len(norms), np.int16), np.zeros(len(norms), np.int16)
    alive = np.zeros(len(norms), np.uint8)
    groups = np.empty(len(norms) // LANES + 1, np.uint32)
    found = np.empty(rows * columns + 1, np.uint32)
    found_norms = np.empty(len(found) + 8, np.float32)
    second = min(stages, 1)  # no literal, for which Numba would compile each callee again
    found_count, early = 0, min(stages, _ROUGH_STAGES)
    thresholds, min_norm = cascade.stage_thresholds, float32(min_contrast * _INNER_AREA)

    for top in range(0, rows, chunk_rows):
        first, size = top * stride, min(chunk_rows, rows - top) * stride
        run = size + -size % _VECTOR_WINDOWS
        _contrast_norms(sums, squares, inner, first, norms[:run])
        _first_votes(sums[first:], offsets, cascade, norms, votes[:run])
        for at in range(0, size, stride):
            row = alive[at : at + stride]
            _first_survivors(votes[at:], thresholds[0], norms[at:], min_norm, columns, row)
        alive[size:run] = False
        for i in range(uint64(run)):
            halves[i], rough[i] = int16(norms[i] * float32(0.5)), 0

        for stage in range(second, early):
            live = groups[: _live_groups(alive[:run], groups)]
            if len(live) == 0:
                break
            start, stop = cascade.stage_starts[stage : stage + 2]
            wide, threshold = cascade.wide_starts[stage], cascade.rough_thresholds[stage]
            _rough_votes(short_sums[first:], offsets, cascade, start, wide, live, halves, rough)
            _rough_votes(sums[first:], offsets, cascade, wide, stop, live, halves, rough)
            for i in range(uint64(run)):
                alive[i] &= rough[i] >= threshold
                rough[i] = 0

        for group in groups[: _live_groups(alive[:run], groups)]:
            for i in range(group, group + LANES):
                found[found_count], found_norms[found_count] = first + i, norms[i]
                found_count += alive[i]

    # Few windows are left by now, so those of all chunks go together.
    votes = np.empty(found_count + 8, np.float32)
    for start, stop in ((early, stages), (second, early)):
        pooled = found[:found_count]
        found_count = _survive(sums, offsets, cascade, start, stop, pooled, found_norms, votes)

    places = np.empty((found_count, 2), np.int64)
    for k in range(found_count):
        places[k, 0], places[k, 1] = found[k] % stride * step, found[k] // stride * step
    return places
