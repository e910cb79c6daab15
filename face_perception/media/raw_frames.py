"""The pixel layouts of sensor_msgs/Image, decoded without cv_bridge."""

from typing import NamedTuple

import cv2
import numpy as np

from face_perception.errors import ImageError
from face_perception.imaging.arrays import Array, ColorImage, Image

MAX_FRAME_PIXELS = 40_000_000  # an 8K frame has 33 million


class _Layout(NamedTuple):
    channels: int
    to_bgr: int | None  # OpenCV's conversions, where one is needed
    to_gray: int | None
    sample_bytes: int = 1
    multiple: tuple[int, int] = (1, 1)  # of which the width and the height must be
    color_rows: float = 0  # that follow the brightness, for each of its rows


_EIGHT_BIT_LAYOUTS = {
    "bgr8": _Layout(3, None, cv2.COLOR_BGR2GRAY),
    "rgb8": _Layout(3, cv2.COLOR_RGB2BGR, cv2.COLOR_RGB2GRAY),
    "bgra8": _Layout(4, cv2.COLOR_BGRA2BGR, cv2.COLOR_BGRA2GRAY),
    "rgba8": _Layout(4, cv2.COLOR_RGBA2BGR, cv2.COLOR_RGBA2GRAY),
    "mono8": _Layout(1, cv2.COLOR_GRAY2BGR, None),
    # ROS names a Bayer pattern by its first row and column, OpenCV by its second.
    "bayer_rggb8": _Layout(1, cv2.COLOR_BayerBG2BGR, cv2.COLOR_BayerBG2GRAY),
    "bayer_bggr8": _Layout(1, cv2.COLOR_BayerRG2BGR, cv2.COLOR_BayerRG2GRAY),
    "bayer_gbrg8": _Layout(1, cv2.COLOR_BayerGR2BGR, cv2.COLOR_BayerGR2GRAY),
    "bayer_grbg8": _Layout(1, cv2.COLOR_BayerGB2BGR, cv2.COLOR_BayerGB2GRAY),
}
_UYVY = _Layout(2, cv2.COLOR_YUV2BGR_UYVY, cv2.COLOR_YUV2GRAY_UYVY, multiple=(2, 1))
_YUYV = _Layout(2, cv2.COLOR_YUV2BGR_YUY2, cv2.COLOR_YUV2GRAY_YUY2, multiple=(2, 1))
_YUV_LAYOUTS = {
    "yuv422": _UYVY,
    "uyvy": _UYVY,
    "yuv422_yuy2": _YUYV,
    "yuyv": _YUYV,
    "nv12": _Layout(1, cv2.COLOR_YUV2BGR_NV12, None, multiple=(2, 2), color_rows=0.5),
    "nv21": _Layout(1, cv2.COLOR_YUV2BGR_NV21, None, multiple=(2, 2), color_rows=0.5),
    "nv24": _Layout(1, None, None, color_rows=2),
}
_LAYOUTS = {
    **_EIGHT_BIT_LAYOUTS,
    **{
        name.replace("8", "16"): layout._replace(sample_bytes=2)
        for name, layout in _EIGHT_BIT_LAYOUTS.items()
    },
    **_YUV_LAYOUTS,
    "8UC1": _EIGHT_BIT_LAYOUTS["mono8"],
    "8UC3": _EIGHT_BIT_LAYOUTS["bgr8"],
    "8UC4": _EIGHT_BIT_LAYOUTS["bgra8"],
}
ENCODINGS = tuple(_LAYOUTS)
_DEPTH_ENCODINGS = ("32FC1", "16UC1")

# ITU-R BT.601, as in OpenCV's other YUV conversions: brightness runs from 16 to 235.
_LUMA_GAIN, _LUMA_BLACK = 255 / 219, 16
_YUV_GAINS = np.array(
    [[_LUMA_GAIN, 2.018, 0], [_LUMA_GAIN, -0.391, -0.813], [_LUMA_GAIN, 0, 1.596]]
)
_YUV_TO_BGR = np.column_stack([_YUV_GAINS, -_YUV_GAINS @ [_LUMA_BLACK, 128, 128]])


def decode_frame(
    data: bytes | memoryview,
    encoding: str,
    size: tuple[int, int],
    step: int,
    big_endian: bool,
    gray: bool = False,
) -> Image:
    """BGR or grey pixels, from a width and height and rows of `step` bytes."""
    layout = _layout(encoding)
    samples = _samples(data, encoding, size, step)
    if layout.sample_bytes == 2:
        samples = _eight_bits(samples, big_endian, layout.channels)
    width, height = size
    pixels = samples if layout.channels == 1 else samples.reshape(height, width, layout.channels)
    if encoding == "nv24" and not gray:
        return _bgr_of_nv24(pixels, size, step)
    if gray and layout.color_rows:
        pixels = pixels[:height, :width]
    conversion = layout.to_gray if gray else layout.to_bgr
    pixels = (
        np.ascontiguousarray(pixels) if conversion is None else cv2.cvtColor(pixels, conversion)
    )
    if gray and encoding in _YUV_LAYOUTS:
        return cv2.addWeighted(pixels, _LUMA_GAIN, pixels, 0, -_LUMA_BLACK * _LUMA_GAIN)
    return pixels


def _layout(encoding: str) -> _Layout:
    if encoding in _DEPTH_ENCODINGS:
        raise ImageError(f"the encoding is {encoding}: this looks like a depth topic")
    if encoding not in _LAYOUTS:
        raise ImageError(f"unknown encoding {encoding!r}. Supported: {', '.join(ENCODINGS)}")
    return _LAYOUTS[encoding]


def _samples(data: bytes | memoryview, encoding: str, size: tuple[int, int], step: int) -> Array:
    """The frame's bytes as rows, once its header is found to fit them."""
    layout, (width, height) = _LAYOUTS[encoding], size
    what = f"a {width}x{height} {encoding} frame"
    if min(size) <= 0 or width % layout.multiple[0] or height % layout.multiple[1]:
        raise ImageError(f"{what} cannot have that size")
    if width * height > MAX_FRAME_PIXELS:
        raise ImageError(f"{what} is too large: the limit is {MAX_FRAME_PIXELS:,} pixels")
    row_bytes = width * layout.channels * layout.sample_bytes
    rows = height + round(height * layout.color_rows)
    if step < row_bytes:
        raise ImageError(f"{what} needs a step of {row_bytes} or more, got {step}")
    if len(data) < rows * step:
        raise ImageError(f"{what} with a step of {step} needs {rows * step} bytes, got {len(data)}")
    padded = np.frombuffer(data, np.uint8, rows * step).reshape(rows, step)
    # A row of NV24's colour is two steps long, so its padding lies elsewhere.
    return padded if encoding == "nv24" else np.ascontiguousarray(padded[:, :row_bytes])


def _eight_bits(samples: Array, big_endian: bool, channels: int) -> Array:
    """Cameras fill 10, 12 or 16 of the bits, so the brightest sample becomes white."""
    deep = samples.view(">u2" if big_endian else "<u2").astype(np.uint16)
    without_alpha = deep.reshape(-1, channels)[:, :3]
    return cv2.convertScaleAbs(deep, alpha=255 / max(255, int(without_alpha.max())))


def _bgr_of_nv24(rows: Array, size: tuple[int, int], step: int) -> ColorImage:
    """OpenCV has no conversion for it: a plane of Y, and then a pair of U and V for each pixel."""
    width, height = size
    color = rows[height:].reshape(height, step, 2)[:, :width]
    return cv2.transform(np.dstack([rows[:height, :width], color]), _YUV_TO_BGR)
