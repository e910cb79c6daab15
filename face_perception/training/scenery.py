"""Changes of viewpoint and surroundings, which say nothing about who someone is."""

from collections.abc import Callable

import cv2
import numpy as np

from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import face_transform
from face_perception.training.augmentation import LabelledFace


def head_turned(gray: Image, points: Array, rng: np.random.Generator) -> LabelledFace:
    """As an ellipsoid with a nose would look, a little turned and nodded, its jaw moved."""
    nose = complex(*face_transform(points).inverse(points)[2])
    turn, jaw = complex(rng.normal(0, 0.3), rng.normal(0, 0.2)), 1j * rng.normal(0, 0.06)

    def shift(at: Array) -> Array:
        skull = np.sqrt(np.maximum(1.5 - at.real**2 - ((at.imag - 0.4) / 1.9) ** 2, 0.05))
        depth = skull - 1.05 + 0.35 * _bump(at - nose + 0.08j, 0.22, 0.32)
        shifts: Array = turn * depth + jaw * _bump(at - 1.3j, 0.8, 0.4)
        return shifts

    return _warped(gray, points, shift)


def through_another_lens(gray: Image, points: Array, rng: np.random.Generator) -> LabelledFace:
    """With pixels that are not square, and the bulge of a camera that is close."""
    stretch, bulge = rng.normal(0, 0.06), rng.uniform(-0.02, 0.07)

    def shift(at: Array) -> Array:
        outward = at - 0.5j
        shifts: Array = stretch * at.real + bulge * outward * (1 - np.minimum(abs(outward) ** 2, 3))
        return shifts

    return _warped(gray, points, shift)


def before_a_wall(gray: Image, points: Array, rng: np.random.Generator) -> LabelledFace:
    at, nose_x = _pixels_on_face(gray, points), face_transform(points).inverse(points)[2, 0]
    across = np.abs(at.real + 0.7 * float(nose_x)) / rng.uniform(1.05, 1.3)
    down = np.maximum(at.imag - 0.3, 0) / rng.uniform(1.5, 1.9)
    wall = np.clip(8 * (across**2.5 + down**2.5 - 1), 0, 1)
    return (gray * (1 - wall) + rng.uniform(0, 255) * wall).astype(np.uint8), points


def _bump(at: Array, width: float, height: float) -> Array:
    bump: Array = np.exp(-((at.real / width) ** 2) - (at.imag / height) ** 2)
    return bump


def _pixels_on_face(gray: Image, points: Array) -> Array:
    """Each pixel's place on the mean face, as x + iy."""
    factor, shift = face_transform(points).inverse
    x, y = (np.arange(side) * factor for side in gray.shape[::-1])
    places: Array = (x + shift).astype(np.complex64) + (1j * y[:, None]).astype(np.complex64)
    return places


def _warped(gray: Image, points: Array, shift: Callable[[Array], Array]) -> LabelledFace:
    pose, at = face_transform(points), _pixels_on_face(gray, points)
    source = ((at - shift(at)) * pose.factor + pose.shift).astype(np.complex64)
    warped = cv2.remap(
        gray, source.real.copy(), source.imag.copy(), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    moves = shift(pose.inverse(points) @ [1, 1j]) * pose.factor
    return warped, points + np.column_stack([moves.real, moves.imag])
