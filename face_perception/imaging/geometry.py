"""Points, boxes and similarity transforms, in zero-based pixels with y downwards.

A pixel's centre is at whole coordinates. A face's five points are its left and right eye, its
nose and its left and right mouth corner, where left is the viewer's left in the upright face.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from face_perception.imaging.arrays import Array
from face_perception.runtime.kernels import kernel

Box = tuple[int, int, int, int]

# The average face, in eye distances from the point between the eyes.
MEAN_FACE = np.array([[-0.5, 0.0], [0.5, 0.0], [0.0, 0.62], [-0.43, 1.08], [0.43, 1.08]])
MIRRORED_ORDER = [1, 0, 2, 4, 3]
EYE_PAIR_WIDTH = 1.7  # in eye distances
EYE_PAIR_ASPECT = 9 / 24
FACE_WIDTH = 2.65  # the cascade's box, in eye distances
_FACE_CENTRE = np.array([[0.0, 0.33]])
_EYES_AND_MOUTH = np.array([0, 1, 3, 4])
_MEAN_EYES_AND_MOUTH = MEAN_FACE[_EYES_AND_MOUTH]


@kernel
def _fitted(source: Array, target: Array) -> tuple[complex, complex]:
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
def moved(points: Array, factor: complex, shift: complex) -> Array:
    """`Similarity.__call__`, in the form that other kernels can call."""
    result = np.empty((len(points), 2))
    for i in range(len(points)):
        point = complex(points[i, 0], points[i, 1]) * factor + shift
        result[i, 0], result[i, 1] = point.real, point.imag
    return result


def _floats(points: Array) -> Array:
    """One type of array, so that a kernel is compiled once."""
    return np.ascontiguousarray(points, np.float64)


class Similarity(NamedTuple):
    """Turns, scales and shifts: the point x + iy goes to `factor` * (x + iy) + `shift`."""

    factor: complex
    shift: complex = 0j

    @classmethod
    def fit(cls, source: Array, target: Array) -> "Similarity":
        """The transform that takes `source` nearest to `target`, by least squares."""
        return cls(*_fitted(_floats(source), _floats(target)))

    def __call__(self, points: Array) -> Array:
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


def face_transform(points: Array, yaw_deg: float = 0.0, pitch_deg: float = 0.0) -> Similarity:
    """From the mean face to the image. It leaves out the nose, which swings as the head turns."""
    return Similarity.fit(_MEAN_EYES_AND_MOUTH, points.take(_EYES_AND_MOUTH, 0))


def eye_transform(eyes: Array) -> Similarity:
    """From the mean face to the image, by the eyes alone."""
    return Similarity.fit(MEAN_FACE[:2], eyes[:2])


def roll_deg(eyes: Array) -> float:
    dx, dy = eyes[1] - eyes[0]
    return math.degrees(math.atan2(dy, dx))


def eye_distance(eyes: Array) -> float:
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


def face_box(points: Array, yaw_deg: float = 0.0, pitch_deg: float = 0.0) -> Array:
    """The square that the cascade would give this face if it were upright."""
    pose = face_transform(points)
    return centred_box(pose(_FACE_CENTRE)[0], FACE_WIDTH * pose.scale, FACE_WIDTH * pose.scale)


def box_transform(box: Array) -> Similarity:
    """From the mean face to the image, for the upright face that fills a cascade's box."""
    scale = box[2] / FACE_WIDTH
    return Similarity(scale, complex(*(box_centre(box) - scale * _FACE_CENTRE[0])))


def box_framing() -> Similarity:
    """From face widths off the centre of the face's box, to the mean face."""
    return Similarity(FACE_WIDTH, complex(*_FACE_CENTRE[0]))


def box_view(points: Array, side_px: int, face_widths: float = 1.0) -> Similarity:
    """From the pixels of an unturned square around a face, to the image."""
    box = face_box(points)
    pixel = face_widths * float(box[2]) / side_px
    return Similarity(pixel, complex(*box_centre(box)) - pixel * (side_px - 1) / 2 * (1 + 1j))


def eye_pair_box(eyes: Array) -> Array:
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
