"""Finds colours in what the product has drawn."""

import numpy as np

from face_perception import Status
from face_perception.display.colors import COLORS

KNOWN, UNKNOWN = COLORS[Status.KNOWN], COLORS[Status.UNKNOWN]


def where(bgr, color):
    """The row and the column of each pixel of that colour."""
    return np.argwhere(np.all(bgr == color, axis=2))


def shows(bgr, color):
    return len(where(bgr, color)) > 200
