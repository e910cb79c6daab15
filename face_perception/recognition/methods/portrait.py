"""The dissertation's 80x88 face: levelled by the eyes, with its brightness and contrast fixed."""

import cv2
import numpy as np

from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import eye_transform
from face_perception.imaging.warping import Pyramid, framing

SIZE = (80, 88)
TO_MEAN_FACE = framing(eye_distance_px=42, width=SIZE[0], eye_row=24)
_MEAN, _DEVIATION = 128, 45


def portrait(frame: Pyramid, points: Array) -> Image:
    return illumination_corrected(frame.view(eye_transform(points) @ TO_MEAN_FACE, SIZE))


def illumination_corrected(gray: Image) -> Image:
    corrected = (gray - gray.mean()) * (_DEVIATION / max(gray.std(), 1)) + _MEAN
    return np.clip(np.rint(corrected), 0, 255).astype(np.uint8)


def with_mirror(gray: Image) -> tuple[Image, Image]:
    return gray, cv2.flip(gray, 1)
