"""Sub-pixel refinement of the five points by supervised descent (Xiong and De la Torre, 2013).

Each round levels the face by the last estimate, describes the patch around each point, and
moves the points by a learned linear function of those HOGs.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy import uint64

from face_perception.imaging.arrays import Array, GrayImage, Points
from face_perception.imaging.geometry import MEAN_FACE, Similarity, face_transform, moved
from face_perception.imaging.hog import (
    CELLS,
    DESCRIPTOR_SIZE,
    gradient_integral,
    patch_descriptors,
)
from face_perception.imaging.warping import Pyramid, framing
from face_perception.runtime.kernels import kernel


class Round(NamedTuple):
    """How large a round sees the face, and the cells of its two HOGs at each point."""

    eye_distance_px: int
    cell_sizes_px: tuple[int, int]


ROUNDS = (
    Round(24, (3, 6)),
    Round(38, (3, 6)),
    Round(38, (2, 5)),
)


class PointFeatures(NamedTuple):
    """What a round sees."""

    features: Array
    anchors: Array  # the patches' centres, in the view
    to_image: Similarity


def point_features(frame: Pyramid, points: Points, step: Round) -> PointFeatures:
    side, to_mean_face = _framing(step)
    to_image = face_transform(points) @ to_mean_face
    view = frame.view(to_image, (side, side))
    seen = _describe_points(view, to_image.inverse(points), step.cell_sizes_px, *to_mean_face)
    return PointFeatures(*seen, to_image)


@cache
def _framing(step: Round) -> tuple[int, Similarity]:
    margin = CELLS * max(step.cell_sizes_px) // 2
    side = round(1.1 * step.eye_distance_px) + 2 * margin
    factor, shift = framing(step.eye_distance_px, side, margin)
    return side, Similarity(complex(factor), shift)


@kernel
def _describe_points(
    view: GrayImage, points: Points, cell_sizes_px: tuple[int, int], factor: complex, shift: complex
) -> tuple[Array, Array]:
    """The HOGs at each cell size and then the shape; and the patches' centres."""
    table, size = gradient_integral(view), len(points) * DESCRIPTOR_SIZE
    features = np.empty(len(cell_sizes_px) * size + points.size, np.float32)
    anchors, corners = np.empty_like(points), np.empty(points.shape, np.int64)
    for part, cell in enumerate(cell_sizes_px):
        for point, axis in np.ndindex(points.shape):
            # A patch has an even side, so its centre lies between pixels. The mean face's points
            # fall on whole pixels: the nudge keeps rounding errors from choosing the side.
            after_centre = math.ceil(points[point, axis] + 1e-3)
            anchors[point, axis] = after_centre - 0.5
            corners[point, axis] = after_centre - CELLS * cell // 2
        hogs = patch_descriptors(table, corners, cell).reshape(-1)
        for k in range(uint64(size)):
            features[uint64(part * size) + k] = hogs[k]
    shape, start = moved(anchors, factor, shift), len(cell_sizes_px) * size
    for point, axis in np.ndindex(points.shape):
        features[start + 2 * point + axis] = shape[point, axis] - MEAN_FACE[point, axis]
    return features, anchors


@dataclass(frozen=True)
class Refiner:
    weights: Array  # rounds x features x 10
    biases: Array  # rounds x 10

    def refine(self, frame: Pyramid, points: Points, rounds: int = len(ROUNDS)) -> Array:
        """With only the last so many rounds, the points must be nearly right already."""
        for k in range(-rounds, 0):
            seen = point_features(frame, points, ROUNDS[k])
            moves = seen.features @ self.weights[k] + self.biases[k]
            points = seen.to_image(seen.anchors + moves.reshape(5, 2))
        return points
