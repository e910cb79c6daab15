"""Points, boxes and similarity transforms, in zero-based pixels with y downwards.

A pixel's centre is at whole coordinates. A face's five points are its left and right eye, its
nose and its left and right mouth corner, where left is the viewer's left in the upright face.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from face_perception.imaging.arrays import Array, Points
from face_perception.runtime.kernels import kernel

Box = tuple[int, int, int, int]

# The average face, in eye distances from the point between the eyes.
MEAN_FACE = np.array([[-0.5, 0.0], [0.5, 0.0], [0.0, 0.62], [-0.43, 1.08], [0.43, 1.08]])
MIRRORED_ORDER = [1, 0, 2, 4, 3]
EYE_PAIR_WIDTH = 1.7  # in eye distances
EYE_PAIR_ASPECT = 9 / 24
FACE_WIDTH = 2.65  # of a face's box, in eye distances
# The box's centre, about which the head turns: under the eyes, and a little way inside the head.
_CENTRE_Y, _CENTRE_DEPTH = 0.33, -0.35
_EYE_AND_MOUTH_DEPTHS = np.array([0.0, 0.0, 0.08, 0.08])
_MAX_POINTS_YAW_DEG = 65.0  # the teacher's points, and so ours, never turn further than this
_EYES_AND_MOUTH = np.array([0, 1, 3, 4])
_MEAN_EYES_AND_MOUTH = MEAN_FACE[_EYES_AND_MOUTH]
# ArcFace's crop (Deng et al., 2019), and where it has the five points.
TEMPLATE_SIZE = (112, 112)
_TEMPLATE = np.array(
    [[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]]
)


@kernel
def _fitted(source: Points, target: Points) -> tuple[complex, complex]:
    source_mean = target_mean = product = 0j
    squares = 0.0
    for i in range(len(source)):
        source_mean += complex(source[i, 0], source[i, 1]) / len(source)
        target_mean += complex(target[i, 0], target[i, 1]) / len(source)
    for i in range(len(source)):
        spread = complex(source[i, 0], source[i, 1]) - source_mean
        product += spread.conjugate() * complex(target[i, 0], target[i, 1])
        squares += spread.real**2 + spread.imag**2
    factor = product * (1 / squares)
    return factor, target_mean - factor * source_mean


@kernel
def moved(points: Points, factor: complex, shift: complex) -> Array:
    """`Similarity.__call__`, in the form that other kernels can call."""
    result = np.empty((len(points), 2))
    for i in range(len(points)):
        point = complex(points[i, 0], points[i, 1]) * factor + shift
        result[i, 0], result[i, 1] = point.real, point.imag
    return result


def _floats(points: Points) -> Array:
    """One type of array, so that a kernel is compiled once."""
    return np.ascontiguousarray(points, np.float64)


class Similarity(NamedTuple):
    """Turns, scales and shifts: the point x + iy goes to `factor` * (x + iy) + `shift`."""

    factor: complex
    shift: complex = 0j

    @classmethod
    def fit(cls, source: Points, target: Points) -> "Similarity":
        """The transform that takes `source` nearest to `target`, by least squares."""
        return cls(*_fitted(_floats(source), _floats(target)))

    def __call__(self, points: Points) -> Array:
        return moved(_floats(points), complex(self.factor), complex(self.shift))

    def __matmul__(self, first: "Similarity") -> "Similarity":
        return Similarity(self.factor * first.factor, self.factor * first.shift + self.shift)

    @property
    def inverse(self) -> "Similarity":
        return Similarity(1 / self.factor, -self.shift / self.factor)

    @property
    def scale(self) -> float:
        return abs(self.factor)

    @property
    def matrix(self) -> Array:
        a, b = self.factor.real, self.factor.imag
        return np.array([[a, -b, self.shift.real], [b, a, self.shift.imag]])


def rotation(degrees: float, scale: float = 1.0) -> complex:
    """The factor of a transform that turns clockwise on screen."""
    return cmath.rect(scale, math.radians(degrees))


def projected(points: Points, depths: Array, yaw_deg: float, pitch_deg: float) -> Points:
    """Points of the mean face, as a turned head shows them. Depths are towards the camera."""
    return _projected(_floats(points), _floats(depths), float(yaw_deg), float(pitch_deg))


@kernel
def _projected(points: Points, depths: Array, yaw_deg: float, pitch_deg: float) -> Points:
    yaw = math.radians(_MAX_POINTS_YAW_DEG * math.tanh(yaw_deg / _MAX_POINTS_YAW_DEG))
    pitch, result = math.radians(pitch_deg), np.empty_like(points)
    for i in range(len(points)):
        y, z = points[i, 1] - _CENTRE_Y, depths[i] - _CENTRE_DEPTH
        y, z = y * math.cos(pitch) - z * math.sin(pitch), z * math.cos(pitch) + y * math.sin(pitch)
        result[i, 0], result[i, 1] = points[i, 0] * math.cos(yaw) + z * math.sin(yaw), y + _CENTRE_Y
    return result


def face_transform(points: Points, yaw_deg: float = 0.0, pitch_deg: float = 0.0) -> Similarity:
    """From the mean face to the image. Given the yaw and pitch, its scale does not depend on them.

    It leaves out the nose, whose length differs most between people.
    """
    given = _floats(points.take(_EYES_AND_MOUTH, 0)), float(yaw_deg), float(pitch_deg)
    return Similarity(*_fitted_turned(_MEAN_EYES_AND_MOUTH, _EYE_AND_MOUTH_DEPTHS, *given))


@kernel
def _fitted_turned(
    source: Points, depths: Array, target: Points, yaw_deg: float, pitch_deg: float
) -> tuple[complex, complex]:
    return _fitted(_projected(source, depths, yaw_deg, pitch_deg), target)


def template_transform(points: Points) -> Similarity:
    """From the pixels of the square crop that deep recognizers use, to the image."""
    return Similarity.fit(points, _TEMPLATE).inverse


def eye_transform(eyes: Points) -> Similarity:
    """From the mean face to the image, by the eyes alone."""
    return Similarity.fit(MEAN_FACE[:2], eyes[:2])


def roll_deg(eyes: Points) -> float:
    dx, dy = eyes[1] - eyes[0]
    return math.degrees(math.atan2(dy, dx))


def eye_distance(eyes: Points) -> float:
    return math.dist(eyes[0], eyes[1])


def position_m(left: complex, right: complex, apart_m: float) -> tuple[float, float, float]:
    """The point between eyes that face a pinhole camera, from where their rays are at depth 1."""
    depth = apart_m / abs(right - left)
    middle = depth * (left + right) / 2
    return middle.real, middle.imag, depth


def centred_box(centre: Array | tuple[float, float], width: float, height: float) -> Array:
    """As x, y, width, height, where x and y name the box's first pixel."""
    return np.array([centre[0] - (width - 1) / 2, centre[1] - (height - 1) / 2, width, height])


def box_centre(box: Array) -> Array:
    return box[..., :2] + (box[..., 2:] - 1) / 2


# From face widths off the centre of the face's box, to the mean face.
BOX_FRAMING = Similarity(FACE_WIDTH, complex(0, _CENTRE_Y))


def window_box(window: Similarity) -> Array:
    """The upright square of the same centre and size as a window that may be rolled."""
    return centred_box((window.shift.real, window.shift.imag), window.scale, window.scale)


def face_box(points: Points, yaw_deg: float = 0.0, pitch_deg: float = 0.0) -> Array:
    return window_box(face_transform(points, yaw_deg, pitch_deg) @ BOX_FRAMING)


def square_view(side_px: int, face_widths: float) -> Similarity:
    """From the pixels of a square view, to face widths off its centre."""
    pixel = face_widths / side_px
    return Similarity(pixel, -pixel * (side_px - 1) / 2 * (1 + 1j))


def box_view(points: Points, side_px: int, face_widths: float = 1.0) -> Similarity:
    """From the pixels of an unturned square around a face, to the image."""
    box = face_box(points)
    return Similarity(float(box[2]), complex(*box_centre(box))) @ square_view(side_px, face_widths)


def eye_pair_box(eyes: Points) -> Array:
    width = EYE_PAIR_WIDTH * eye_distance(eyes)
    return centred_box((eyes[0] + eyes[1]) / 2, width, width * EYE_PAIR_ASPECT)


def clip_box(box: Array, image_shape: tuple[int, ...]) -> Box:
    x, y, width, height = box.tolist()
    left, right = (min(max(round(edge), 0), image_shape[1]) for edge in (x, x + width))
    top, bottom = (min(max(round(edge), 0), image_shape[0]) for edge in (y, y + height))
    return left, top, right - left, bottom - top


def overlap(first: Array, second: Array) -> float:
    """The dissertation's overlapping windows ratio: shared area over the geometric mean area."""
    (x1, y1, width1, height1), (x2, y2, width2, height2) = first.tolist(), second.tolist()
    width = min(x1 + width1, x2 + width2) - max(x1, x2)
    height = min(y1 + height1, y2 + height2) - max(y1, y2)
    if width <= 0 or height <= 0:
        return 0.0
    return float(width * height / math.sqrt(width1 * height1 * width2 * height2))
