"""Turns a clean training photo into what a robot's camera might have made of it."""

import cv2
import numpy as np

from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import (
    MIRRORED_ORDER,
    Similarity,
    face_transform,
    roll_deg,
    rotation,
)
from face_perception.imaging.warping import Pyramid

LabelledFace = tuple[Image, Array]  # a grey photo and its five points


def mirrored(gray: Image, points: Array) -> LabelledFace:
    return cv2.flip(gray, 1), points[MIRRORED_ORDER] * [-1, 1] + [gray.shape[1] - 1, 0]


def rolled_to(gray: Image, points: Array, degrees: float) -> LabelledFace:
    factor, centre = rotation(degrees - roll_deg(points)), complex(*np.nanmean(points, axis=0))
    transform = Similarity(factor, centre - factor * centre)
    return Pyramid(gray).view(transform.inverse, (gray.shape[1], gray.shape[0])), transform(points)


def degraded(gray: Image, points: Array, rng: np.random.Generator) -> Image:
    """With some of: side light, another tone curve, low resolution, and a dim, noisy exposure."""
    eye_distance = face_transform(points).scale
    height, width = gray.shape
    pixels: Array = gray.astype(np.float32) / 255
    if rng.random() < 0.5:
        direction = rotation(rng.normal(0, 35) + 180 * rng.integers(2), 1 / eye_distance)
        x, y = (np.arange(side, dtype=np.float32) for side in (width, height))
        along = (x - points[2, 0]) * direction.real + (y[:, None] - points[2, 1]) * direction.imag
        shadow = (1 + np.tanh(along * rng.uniform(0.7, 5))) / 2
        pixels = (pixels * (1 - rng.uniform(0.2, 0.75) * shadow)).astype(np.float32)
    pixels = pixels ** float(np.exp(rng.normal(0, 0.25)))
    if rng.random() < 0.4:
        pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.012, 0.04) * eye_distance)
    if rng.random() < 0.4:
        noise = rng.standard_normal(gray.shape, np.float32) * rng.uniform(0.002, 0.015)
        pixels = pixels * rng.uniform(0.35, 1) + noise
    return np.clip(np.rint(pixels * 255), 0, 255).astype(np.uint8)


def varied(gray: Image, points: Array, rng: np.random.Generator) -> LabelledFace:
    """Mirrored half of the time, and degraded half of the time."""
    if rng.random() < 0.5:
        gray, points = mirrored(gray, points)
    return (degraded(gray, points, rng) if rng.random() < 0.5 else gray), points
