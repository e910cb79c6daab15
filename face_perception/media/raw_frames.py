"""The pixel layouts of sensor_msgs/Image, decoded without cv_bridge."""

from typing import NamedTuple

import cv2
import numpy as np

from face_perception.errors import ImageError
from face_perception.imaging.arrays import Image


class _Layout(NamedTuple):
    bytes_a_pixel: int
    to_bgr: int | None = None
    multiple: tuple[int, int] = (1, 1)  # of which the width and the height must be


_LAYOUTS = {
    "bgr8": _Layout(3),
    "8UC3": _Layout(3),
    "rgb8": _Layout(3, cv2.COLOR_RGB2BGR),
    "bgra8": _Layout(4, cv2.COLOR_BGRA2BGR),
    "rgba8": _Layout(4, cv2.COLOR_RGBA2BGR),
    "mono8": _Layout(1, cv2.COLOR_GRAY2BGR),
    "8UC1": _Layout(1, cv2.COLOR_GRAY2BGR),
    "mono16": _Layout(2, cv2.COLOR_GRAY2BGR),
    "yuv422": _Layout(2, cv2.COLOR_YUV2BGR_UYVY, (2, 1)),
    "uyvy": _Layout(2, cv2.COLOR_YUV2BGR_UYVY, (2, 1)),
    "yuv422_yuy2": _Layout(2, cv2.COLOR_YUV2BGR_YUY2, (2, 1)),
    "yuyv": _Layout(2, cv2.COLOR_YUV2BGR_YUY2, (2, 1)),
    "nv21": _Layout(1, cv2.COLOR_YUV2BGR_NV21, (2, 2)),
    # ROS names a Bayer pattern by its first row and column, OpenCV by its second.
    "bayer_rggb8": _Layout(1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr8": _Layout(1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg8": _Layout(1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg8": _Layout(1, cv2.COLOR_BayerGB2BGR),
}
_DEPTH_ENCODINGS = ("32FC1", "16UC1")


def decode_frame(
    data: bytes | memoryview, encoding: str, size: tuple[int, int], step: int, big_endian: bool
) -> Image:
    """BGR pixels, from a width and height and rows of `step` bytes."""
    if encoding in _DEPTH_ENCODINGS:
        raise ImageError(f"the encoding is {encoding}: this looks like a depth topic")
    if (layout := _LAYOUTS.get(encoding)) is None:
        raise ImageError(f"unknown encoding {encoding!r}. Supported: {', '.join(_LAYOUTS)}")
    width, height = size
    what = f"a {width}x{height} {encoding} frame"
    if min(size) == 0 or width % layout.multiple[0] or height % layout.multiple[1]:
        raise ImageError(f"{what} cannot have that size")
    row_bytes = width * layout.bytes_a_pixel
    rows = height * 3 // 2 if encoding == "nv21" else height
    if step < row_bytes:
        raise ImageError(f"{what} needs a step of {row_bytes} or more, got {step}")
    if len(data) < rows * step:
        raise ImageError(f"{what} with a step of {step} needs {rows * step} bytes, got {len(data)}")

    padded = np.frombuffer(data, np.uint8, rows * step).reshape(rows, step)
    pixels: Image = np.ascontiguousarray(padded[:, :row_bytes]).reshape(rows, width, -1)
    if encoding == "mono16":  # cameras fill 10, 12 or 16 of the bits
        deep = pixels.view(">u2" if big_endian else "<u2").astype(np.uint16)
        pixels = cv2.convertScaleAbs(deep, alpha=255 / max(255, int(deep.max())))
    return pixels if layout.to_bgr is None else cv2.cvtColor(pixels, layout.to_bgr)
