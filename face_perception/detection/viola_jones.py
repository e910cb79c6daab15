"""Our Viola-Jones cascade (Viola and Jones, 2004): boosted Haar features, with views by yaw.

It looks at one level window for each proposal. The frontal view takes the window as it is, and
each turned view takes it both ways round. A stage that rejects the window ends that view's work.
"""

from dataclasses import dataclass

import numpy as np
from numpy import float32

from face_perception.imaging.arrays import Array, GrayImage
from face_perception.imaging.geometry import Similarity, square_view
from face_perception.imaging.warping import Pyramid
from face_perception.runtime.kernels import kernel

WINDOW_PX = 24
TO_WINDOW = square_view(WINDOW_PX, face_widths=1.15)
_NOISE_VARIANCE = 2.0  # in grey levels: keeps the noise of a flat window from being scaled up


def cascade_window(frame: Pyramid, window: Similarity) -> GrayImage:
    return frame.view(window @ TO_WINDOW, (WINDOW_PX, WINDOW_PX))


@kernel
def integral_image(gray: GrayImage) -> Array:
    """The summed-area table of a window with zero mean and unit variance."""
    total = squares = float32(0)
    for value in gray.flat:
        total += float32(value)
        squares += float32(value) ** 2
    mean = total / gray.size
    deviation = np.sqrt(squares / gray.size - mean * mean + _NOISE_VARIANCE)
    table = np.zeros((gray.shape[0] + 1, gray.shape[1] + 1), np.float32)
    for y in range(gray.shape[0]):
        row = 0.0
        for x in range(gray.shape[1]):
            row += (gray[y, x] - mean) / deviation
            table[y + 1, x + 1] = table[y, x + 1] + row
    return table


@kernel
def haar_value(table: Array, feature: Array, mirrored: bool) -> float:
    """The mean in one rectangle less the mean in another. Each is left, top, right, bottom."""
    value = 0.0
    for k in range(2):
        left, top, right, bottom = feature[k, 0], feature[k, 1], feature[k, 2], feature[k, 3]
        if mirrored:
            left, right = WINDOW_PX - right, WINDOW_PX - left
        total = table[bottom, right] - table[bottom, left] - table[top, right] + table[top, left]
        value += (1 - 2 * k) * total / ((right - left) * (bottom - top))
    return value


@dataclass(frozen=True)
class Cascade:
    """The first view is the frontal one. The others have the nose towards the right."""

    features: Array  # views x stumps x 2 rectangles x 4
    stumps: Array  # views x stumps x (threshold, vote below it, vote otherwise)
    floors: Array  # views x stumps: the least sum of votes that goes on; -inf inside a stage

    def log_odds(self, window: GrayImage) -> float:
        """What the view that fits best adds to a proposal's log odds."""
        return _best_view(integral_image(window), self.features, self.stumps, self.floors)


@kernel
def _best_view(table: Array, features: Array, stumps: Array, floors: Array) -> float:
    best = -np.inf
    for case in range(1, 2 * len(features)):
        view, mirrored, votes = case // 2, case % 2 == 0, 0.0
        for k in range(features.shape[1]):
            below = haar_value(table, features[view, k], mirrored) < stumps[view, k, 0]
            votes += stumps[view, k, 1 if below else 2]
            if votes < floors[view, k]:
                break
        best = max(best, votes)
    return best
