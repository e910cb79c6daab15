"""What a photo would look like from further away, in less light, or from a moving camera."""

import cv2
import numpy as np

from face_perception.imaging.arrays import ColorImage, Points
from face_perception.imaging.geometry import eye_distance

DIM_LIGHT = 0.1
SENSOR_NOISE = 3.5  # the standard deviation in each colour, in grey levels


def reduced(bgr: ColorImage, points: Points, eye_distance_px: float) -> ColorImage:
    factor = eye_distance_px / eye_distance(points)
    return cv2.resize(bgr, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)


def with_noise(bgr: ColorImage, rng: np.random.Generator, light: float = 1.0) -> ColorImage:
    noise = rng.standard_normal(bgr.shape, np.float32)
    return cv2.addWeighted(bgr, light, noise, SENSOR_NOISE, 0, dtype=cv2.CV_8U)


def darkened(bgr: ColorImage, rng: np.random.Generator) -> ColorImage:
    return with_noise(bgr, rng, DIM_LIGHT)


def motion_blurred(bgr: ColorImage, length_px: int, degrees: float = 0.0) -> ColorImage:
    """Along a line at this angle. At 0 it is sideways, as when a robot turns."""
    line, middle = np.zeros((length_px, length_px), np.float32), (length_px - 1) / 2
    line[length_px // 2] = 1
    kernel = cv2.warpAffine(line, cv2.getRotationMatrix2D((middle, middle), degrees, 1), line.shape)
    return cv2.filter2D(bgr, -1, kernel / kernel.sum())
