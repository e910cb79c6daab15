"""A face as a bag of HOG words.

The left half of the face and the mirrored right half go into one bag, which does the work of
the dissertation's mirrored samples at no extra cost.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import face_transform
from face_perception.imaging.hog import CELLS, gradient_integral, patch_descriptors
from face_perception.imaging.warping import Pyramid, framing
from face_perception.learning.codebook import unit_rows, word_residuals

CELL_SIZES_PX = (3, 5)
_WIDTH, _HEIGHT = 80, 88
_EYE_DISTANCE_PX, _EYE_ROW = 32, 28
_STRIDE_PX = 2
_POSITION_WEIGHT = 2 / _EYE_DISTANCE_PX  # ties each word to a part of the face
_TO_MEAN_FACE = framing(_EYE_DISTANCE_PX, _WIDTH, _EYE_ROW)


def _left_half_corners(cell_px: int) -> Array:
    patch = CELLS * cell_px
    xs = np.arange((_WIDTH - patch - _STRIDE_PX) // 2, -1, -_STRIDE_PX)
    ys = np.arange(0, _HEIGHT - patch + 1, _STRIDE_PX)
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)


_CORNERS = [_left_half_corners(cell) for cell in CELL_SIZES_PX]
_POSITIONS = [(np.tile(xy, (2, 1)) * _POSITION_WEIGHT).astype(np.float32) for xy in _CORNERS]


def face_patches(frame: Pyramid, points: Array) -> list[Array]:
    """The HOG of each patch of the aligned face, for each cell size."""
    crop = frame.view(face_transform(points) @ _TO_MEAN_FACE, (_WIDTH, _HEIGHT))
    reach = (_WIDTH + CELLS * max(CELL_SIZES_PX)) // 2 + 1
    halves = (crop[:, :reach].copy(), cv2.flip(crop[:, -reach:], 1))
    tables = [gradient_integral(half) for half in halves]
    return [
        np.concatenate([patch_descriptors(table, corners, cell) for table in tables])
        for cell, corners in zip(CELL_SIZES_PX, _CORNERS, strict=True)
    ]


def placed_patches(patches: list[Array], reductions: Array) -> list[Array]:
    """The patches in fewer dimensions, each with its position."""
    return [
        np.concatenate([hogs @ reduction, positions], axis=1)
        for hogs, reduction, positions in zip(patches, reductions, _POSITIONS, strict=True)
    ]


@dataclass(frozen=True)
class Vocabulary:
    reductions: Array  # cell sizes x HOG values x reduced values
    words: Array  # cell sizes x words x (reduced values + x, y)

    def bag(self, frame: Pyramid, points: Array) -> Array:
        placed = placed_patches(face_patches(frame, points), self.reductions)
        residuals = [word_residuals(*pair) for pair in zip(placed, self.words, strict=True)]
        return unit_rows(np.ravel(residuals))
