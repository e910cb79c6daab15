"""Sliding windows of pixels, freed of brightness and contrast."""

import numpy as np
from numpy import float32, uint64

from face_perception.imaging.arrays import Array, Image
from face_perception.runtime.kernels import kernel

_NOISE_VARIANCE = 4.0  # keeps the noise of a flat window from being scaled up


@kernel
def sliding_windows(images: Image, width: int, height: int, stride: int) -> Array:
    """For a stack of images: images x rows x columns x pixels, with zero mean and unit length."""
    count, image_height, image_width = images.shape
    rows, columns = (image_height - height) // stride + 1, (image_width - width) // stride + 1
    size = uint64(width * height)
    windows = np.empty((count * rows * columns, width * height), np.float32)
    pixels = images.reshape(-1).astype(np.float32)
    for window in range(len(windows)):
        image, row, column = window // (rows * columns), window // columns % rows, window % columns
        for y in range(height):
            source = uint64(
                (image * image_height + row * stride + y) * image_width + column * stride
            )
            for x in range(uint64(width)):
                windows[window, uint64(y * width) + x] = pixels[source + x]
        mean, squares = float32(0), float32(_NOISE_VARIANCE * size)
        for k in range(size):
            mean += windows[window, k]
        mean /= float32(size)
        for k in range(size):
            windows[window, k] -= mean
            squares += windows[window, k] * windows[window, k]
        for k in range(size):
            windows[window, k] /= np.sqrt(squares)
    return windows.reshape(count, rows, columns, width * height)
