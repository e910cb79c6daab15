"""Things that two strangers can share, and that must not make them look alike.

In the training photos a person keeps their glasses, so a recognizer would take glasses for part
of who someone is. Painting them on at random teaches it otherwise.
"""

import cv2
import numpy as np

from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import face_transform, rotation

_SUBPIXEL_BITS = 4
_CIRCLE = np.linspace(0, 2 * np.pi, 32, endpoint=False)


def hindered(gray: Image, points: Array, rng: np.random.Generator) -> Image:
    """With one of: glasses, a mask, something held before the face, or heavy blur."""
    hindrances = (_with_glasses, _with_mask, _with_patch, _smeared)
    return hindrances[rng.choice(4, p=(0.5, 0.17, 0.13, 0.2))](gray, points, rng)


def _with_glasses(gray: Image, points: Array, rng: np.random.Generator) -> Image:
    half_size = rng.uniform((0.33, 0.18), (0.45, 0.36))
    lens = _rounded(half_size, rng.uniform(0.4, 1)) + np.array([0.52, rng.uniform(-0.03, 0.1)])
    lenses = [lens, lens * [-1, 1]]
    if rng.random() < 0.25:
        gray = _painted(gray, points, lenses, rng.uniform(5, 60), rng.uniform(0.5, 1))
    inner, outer, top = 0.52 - half_size[0], 0.52 + half_size[0], rng.uniform(-0.12, 0)
    bars = [
        [[-inner, top], [inner, top]],
        [[outer, top], [1.15, top]],
        [[-outer, top], [-1.15, top]],
    ]
    shade = rng.uniform(0, 70) if rng.random() < 0.8 else rng.uniform(170, 255)
    outlines = lenses + [np.array(bar) for bar in bars]
    return _painted(gray, points, outlines, shade, rng.uniform(0.5, 1), rng.uniform(0.02, 0.1))


def _with_mask(gray: Image, points: Array, rng: np.random.Generator) -> Image:
    half = np.array([[0.1, 0.22], [1.0, 0.42], [0.9, 1.3], [0.3, 1.8]]) + rng.normal(
        0, 0.08, (4, 2)
    )
    outline = np.concatenate([half, half[::-1] * [-1, 1]]) + np.array([0, rng.uniform(-0.05, 0.2)])
    return _painted(gray, points, [outline], rng.uniform(20, 250), 1)


def _with_patch(gray: Image, points: Array, rng: np.random.Generator) -> Image:
    outline = _rounded(rng.uniform(0.35, 1, 2), rng.uniform(0.2, 1))
    centre = rng.uniform((-0.9, -0.8), (0.9, 1.4))
    return _painted(gray, points, [outline + centre], rng.uniform(30, 220), 1)


def _smeared(gray: Image, points: Array, rng: np.random.Generator) -> Image:
    eye_distance = face_transform(points).scale
    if rng.random() < 0.4:
        return cv2.GaussianBlur(gray, (0, 0), rng.uniform(0.04, 0.11) * eye_distance)
    reach = rotation(rng.normal(0, 35), rng.uniform(0.07, 0.22) * eye_distance)
    middle, dx, dy = round(abs(reach)), round(reach.real), round(reach.imag)
    streak = np.zeros((2 * middle + 1,) * 2, np.float32)
    cv2.line(streak, (middle - dx, middle - dy), (middle + dx, middle + dy), 1)
    return cv2.filter2D(gray, -1, streak / streak.sum())


def _rounded(half_size: Array, roundness: float) -> Array:
    """An ellipse at a roundness of 1, and more of a rectangle below that."""
    circle = np.stack([np.cos(_CIRCLE), np.sin(_CIRCLE)], axis=1)
    outline: Array = np.sign(circle) * np.abs(circle) ** roundness * half_size
    return outline


def _painted(
    gray: Image,
    points: Array,
    shapes: list[Array],
    shade: float,
    opacity: float,
    line_width: float | None = None,
) -> Image:
    """Shapes and line width are in the mean face's units. Without a width, shapes are filled."""
    pose, canvas = face_transform(points), gray.copy()
    polygons = [np.rint(pose(shape) * 2**_SUBPIXEL_BITS).astype(np.int32) for shape in shapes]
    if line_width is None:
        cv2.fillPoly(canvas, polygons, shade, cv2.LINE_AA, _SUBPIXEL_BITS)
    else:
        thickness = max(1, round(line_width * pose.scale))
        cv2.polylines(canvas, polygons, True, shade, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
    return cv2.addWeighted(canvas, opacity, gray, 1 - opacity, 0)
