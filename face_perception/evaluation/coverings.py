"""Paints a mask, a cap, sunglasses or a scarf on a face. Everyone gets the same make.

Training must never use this painter: it stands for coverings that the models have not seen.
Shapes are given in eye distances from the point between the eyes, as `MEAN_FACE` is.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

import cv2
import numpy as np

from face_perception.imaging.arrays import Array, ColorImage, Points
from face_perception.imaging.geometry import MEAN_FACE, eye_distance

_CORNER, _EXTENT = np.array([-1.8, -2.2]), np.array([3.6, 5.2])  # of the drawing
_UNIT_PX = 80  # an eye distance in the drawing
_Y, _X = (
    np.indices(np.rint(_EXTENT[::-1] * _UNIT_PX).astype(int)) / _UNIT_PX + _CORNER[::-1, None, None]
)

_Layer = tuple[Array, Sequence[float], Array | float]  # where, the colour as BGR, and the shading


def _oval(x: float, y: float, half_width: float, half_height: float, power: float = 2) -> Array:
    """A higher power makes it more like a rectangle."""
    inside: Array = abs((_X - x) / half_width) ** power + abs((_Y - y) / half_height) ** power < 1
    return inside


def _rounded() -> Array:
    """The shading of cloth that bends around a head."""
    shading: Array = 1 - 0.22 * _X**2
    return shading


def _mask() -> list[_Layer]:
    """A blue surgical mask with four pleats, a white hem and ear loops."""
    top = 0.2 + 0.26 * np.tanh(1.8 * abs(_X))
    cloth = _oval(0, 0.55, 1.13, 1.5, 2.4) & (top < _Y)
    pleat = (_Y - 0.62 + 0.1 * _X**2) / 0.28
    folds = np.where((pleat > 0) & (pleat < 4), 0.7 + 0.3 * np.sqrt(pleat % 1), 1)
    loops = (abs(_Y - 0.5 + 1.7 * (abs(_X) - 1.05)) < 0.05) & (abs(abs(_X) - 1.15) < 0.12)
    return [
        (loops, (215, 215, 215), 1),
        (cloth, (225, 195, 140), folds * _rounded()),
        (cloth & (top + 0.08 > _Y), (230, 228, 222), _rounded()),
    ]


def _cap() -> list[_Layer]:
    """A ribbed, knitted cap, with its cuff on the eyebrows."""
    edge = -0.36 + 0.14 * _X**2
    dome = _oval(0, -0.45, 1.36, 1.65, 2.3) & (edge > _Y)
    meridian = np.arcsin(np.clip(_X / (1.4 + 0.16 * np.minimum(_Y + 0.5, 0)), -1, 1))
    ribs = (0.76 + 0.24 * np.sin(42 * meridian)) * _rounded()
    return [
        (dome, (60, 55, 165), ribs),
        (dome & (abs(edge - 0.5 - _Y) < 0.03), (25, 22, 70), 1),
    ]


def _sunglasses() -> list[_Layer]:
    """Thick frames and dark lenses, each with a window's reflection."""
    rims, lenses = (
        _oval(-0.53, 0.05, 0.38 + rim, 0.29 + rim, 3) | _oval(0.53, 0.05, 0.38 + rim, 0.29 + rim, 3)
        for rim in (0.07, 0)
    )
    bar = (abs(_Y + 0.12) < 0.055) & (abs(_X) < 1.2)
    reflection = np.exp(-((((_X % 1.06) - 0.42 + 0.6 * _Y) / 0.07) ** 2))
    return [(rims | bar, (14, 14, 16), 1), (lenses, (34, 36, 30), 1 + 0.9 * _Y + 1.6 * reflection)]


def _scarf() -> list[_Layer]:
    """A dark scarf over the hair, the ears and the neck. The face stays open."""
    cloth = _oval(0, 0, 1.5, 2.05, 2.3) | _oval(0, 2.3, 1.7, 0.68, 3) | _oval(0, 1.4, 1.3, 1, 3)
    rings = np.hypot(_X / 0.98, (_Y - 0.48) / 1.25)
    folds = 1 + 0.3 * np.sin(24 * rings + 2.5 * _X)
    return [(cloth & (rings > 1), (52, 38, 36), folds)]


@cache
def _drawing(layers: Callable[[], list[_Layer]]) -> Array:
    """BGRA, with the colours multiplied by the opacity."""
    drawing = np.zeros((*_X.shape, 4), np.uint8)
    for where, color, shading in layers():
        drawing[where, :3] = np.outer(np.broadcast_to(shading, _X.shape)[where], color)
        drawing[where, 3] = 255
    return cv2.GaussianBlur(drawing, (0, 0), 0.8)


def _anchors(points: Points) -> Array:
    """The eyes and the middle of the mouth. Some labelled sets have no nose."""
    return np.array([points[0], points[1], (points[3] + points[4]) / 2], np.float32)


def _painted(layers: Callable[[], list[_Layer]], bgr: ColorImage, points: Points) -> ColorImage:
    drawing = _drawing(layers)
    if (shrink := _UNIT_PX / eye_distance(points)) > 1.5:  # or the pleats and ribs would alias
        drawing = cv2.GaussianBlur(drawing, (0, 0), 0.4 * shrink)
    matrix = cv2.getAffineTransform(_anchors((MEAN_FACE - _CORNER) * _UNIT_PX), _anchors(points))
    placed = cv2.warpAffine(drawing, matrix, (bgr.shape[1], bgr.shape[0]))
    through = cv2.cvtColor(255 - cv2.extractChannel(placed, 3), cv2.COLOR_GRAY2BGR)
    behind = cv2.multiply(bgr, through, scale=1 / 255)
    return cv2.add(behind, cv2.cvtColor(placed, cv2.COLOR_BGRA2BGR))


# Each takes a photo and the five points of its face, and returns a new photo.
COVERINGS: dict[str, Callable[[ColorImage, Points], ColorImage]] = {
    "mask": partial(_painted, _mask),
    "cap": partial(_painted, _cap),
    "sunglasses": partial(_painted, _sunglasses),
    "scarf": partial(_painted, _scarf),
}
