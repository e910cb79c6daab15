"""Which part of a video's frame has changed since it was last searched."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from face_perception.imaging.arrays import Array, GrayImage
from face_perception.imaging.geometry import Box, clip_box

_CELL_PX = 8  # the mean of a cell has an eighth of the sensor's noise
# A cell has changed if it differs by so many times the median cell, which is 4.7 sigma of noise.
_NOISE_FACTOR = 7.0
# In grey levels. The first lets a face show in a dark room. The second is less than any moving
# camera gives, which would otherwise pass for noise.
_MIN_CHANGE, _MAX_CHANGE = 1.5, 8.0
_MIN_CELLS = 2  # within a block of 3 x 3 cells: noise changes single cells
# A face may have changed only in part, and the region must hold all of it.
_MARGIN, _MIN_MARGIN_PX = 0.6, 32  # the first is a share of the longer side of the changes
_HEAD_MARGIN = 0.25  # hair and chin, in face widths around a followed face
_FULL_SEARCH_S = 3.0  # for a still face that the searches so far have missed


class Changes(NamedTuple):
    """Where to search."""

    region: Box
    cells: Array | None = None  # nonzero where the frame has changed; None for a full search

    def touch(self, box: Array) -> bool:
        """If not, a search of this box would find what it found before."""
        return self.cells is None or bool(self.cells[_cells_of(box)].any())


class ChangeDetector:
    """Compares a small copy of the frame with the copy that was last searched."""

    def __init__(self) -> None:
        self._searched: Array | None = None
        self._full_search_s = -math.inf

    def changes(
        self, gray: GrayImage, now_s: float, followed: Sequence[Array], lost: Sequence[Array]
    ) -> Changes | None:
        """What to search now, if anything. `lost` boxes count as changed, `followed` ones not."""
        height, width = gray.shape
        if min(height, width) < _CELL_PX:
            return Changes((0, 0, width, height))
        cells = _cell_means(gray)
        if self._searched is None or now_s - self._full_search_s >= _FULL_SEARCH_S:
            self._searched, self._full_search_s = cells, now_s
            return Changes((0, 0, width, height))

        change = cv2.absdiff(cells, self._searched)
        noise = float(np.median(change[::3, ::3]))
        changed = (change > np.clip(_NOISE_FACTOR * noise, _MIN_CHANGE, _MAX_CHANGE)).view(np.uint8)
        changed &= cv2.boxFilter(changed, -1, (3, 3), normalize=False) >= _MIN_CELLS
        for box in followed:
            changed[_cells_of(box + _HEAD_MARGIN * box[2] * np.array([-1, -1, 2, 2]))] = 0
        for box in lost:
            changed[_cells_of(box)] = 1
        x, y, across, down = cv2.boundingRect(changed)
        if not across:
            return None
        cv2.copyTo(cells, changed, self._searched)
        margin = _MIN_MARGIN_PX + round(_MARGIN * max(across, down) * _CELL_PX)
        sides = np.array([x, y, across, down]) * _CELL_PX + margin * np.array([-1, -1, 2, 2])
        return Changes(clip_box(sides, gray.shape), changed)


def _cell_means(gray: GrayImage) -> Array:
    """Two halvings in bytes are quick, and the last in floats keeps the fractions of a level."""
    rows, columns = (side // _CELL_PX for side in gray.shape)
    small = gray[: rows * _CELL_PX, : columns * _CELL_PX]
    for size in (4, 2):
        small = cv2.resize(small, (size * columns, size * rows), interpolation=cv2.INTER_AREA)
    return cv2.resize(small.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)


def _cells_of(box: Array) -> tuple[slice, slice]:
    x, y, width, height = (box / _CELL_PX).tolist()
    left, top, right, bottom = (max(round(edge), 0) for edge in (x, y, x + width, y + height))
    return slice(top, bottom), slice(left, right)
