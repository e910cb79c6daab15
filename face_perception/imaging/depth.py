"""A depth image that is registered to the frame."""

import numpy as np

from face_perception.errors import ImageError
from face_perception.imaging.arrays import Array, Points


class DepthImage:
    """Millimetres as `uint16`, or metres as floats. It shows the frame's view, at any size."""

    def __init__(self, image: Array, frame_shape: tuple[int, ...]) -> None:
        if not isinstance(image, np.ndarray):
            raise ImageError(f"expected depth as a NumPy array, got {type(image).__name__}")
        in_millimetres = image.dtype.kind == "u" and image.itemsize == 2
        one_channel = image.ndim == 2 or image.shape[2:] == (1,)
        if not (one_channel and image.size and (in_millimetres or image.dtype.kind == "f")):
            raise ImageError(
                "expected depth as one channel of uint16 millimetres or float metres, "
                f"got {image.dtype} of shape {image.shape}"
            )
        self._image = image if image.ndim == 2 else image[..., 0]
        self._unit_m = 0.001 if in_millimetres else 1.0
        self._size = np.array(image.shape[1::-1])
        self._scale = self._size / frame_shape[1::-1]

    def at(self, pixels: Points) -> Array:
        """The depth in metres at these pixels of the frame, or NaN where there is no reading."""
        cells = np.floor((pixels + 0.5) * self._scale).astype(int)
        inside = np.clip(cells, 0, self._size - 1)
        metres = self._image[inside[:, 1], inside[:, 0]].astype(float) * self._unit_m
        valid = (cells == inside).all(axis=1) & (metres > 0) & np.isfinite(metres)
        return np.where(valid, metres, np.nan)
