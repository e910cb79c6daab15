"""Makes up new faces from the parts of real ones. A teacher can label any number of them."""

from collections.abc import Sequence

import cv2
import numpy as np

from face_perception.imaging.arrays import Array, GrayImage
from face_perception.training.labels import TrainingFace

_MIDDLE = np.s_[36:100, 28:84]  # of an aligned face: the part whose brightness is matched
_NEIGHBOURS = 0.02  # the share of the faces, to either side in yaw, that a face is blended with
_BEND_PX = 1.4


class Blender:
    """For faces that are aligned to one template."""

    def __init__(self, faces: Sequence[TrainingFace]) -> None:
        self._faces = sorted(faces, key=lambda face: face.yaw_deg)

    def face(self, rng: np.random.Generator) -> TrainingFace:
        """Two or three faces of about the same yaw, joined and then bent a little."""
        count = len(self._faces)
        first, reach = int(rng.integers(count)), 1 + _NEIGHBOURS * count
        face = self._faces[first]
        pixels = face.gray.astype(np.float32)
        for _ in range(1 + (rng.random() < 0.35)):
            other = self._faces[min(max(round(first + rng.uniform(-reach, reach)), 0), count - 1)]
            # A low gain gives an even mixture. A high one takes whole parts from each face.
            share = 0.5 + 0.5 * np.tanh(rng.uniform(0.7, 5) * _field(pixels.shape, 1, rng))
            pixels += share * (_as_bright_as(other.gray, face.gray) - pixels)
        rows, columns = np.indices(pixels.shape, np.float32)
        x: Array = columns + _BEND_PX * _field(pixels.shape, -1, rng)
        y: Array = rows + _BEND_PX * _field(pixels.shape, 1, rng)
        bent = cv2.remap(pixels, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        return face._replace(gray=np.clip(bent, 0, 255).astype(np.uint8))


def _field(shape: tuple[int, ...], mirror_sign: int, rng: np.random.Generator) -> Array:
    """Smooth noise that is nearly the same, or the opposite, on the two sides of the face."""
    coarse = rng.standard_normal((rng.integers(3, 8), rng.integers(3, 8)), np.float32)
    coarse = 0.8 * coarse + 0.6 * mirror_sign * coarse[:, ::-1]
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def _as_bright_as(gray: GrayImage, model: GrayImage) -> Array:
    (mean, deviation), (wanted_mean, wanted_deviation) = (
        (value.item() for value in cv2.meanStdDev(one[_MIDDLE])) for one in (gray, model)
    )
    return (gray.astype(np.float32) - mean) * (wanted_deviation / (deviation + 1)) + wanted_mean
