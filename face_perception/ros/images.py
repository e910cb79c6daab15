"""Between image messages and arrays."""

import array

import cv2
import numpy as np
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from face_perception.errors import ImageError
from face_perception.imaging import arrays
from face_perception.media.compressed_frames import decode_compressed
from face_perception.media.raw_frames import decode_frame

_JPEG_QUALITY = 90
_DEPTH_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}  # millimetres, or metres (REP-118)


def pixels_of(image: Image | CompressedImage, gray: bool = False) -> arrays.Image:
    if isinstance(image, CompressedImage):
        return _decompressed(image, gray)
    size, big_endian = (image.width, image.height), bool(image.is_bigendian)
    return decode_frame(memoryview(image.data), image.encoding, size, image.step, big_endian, gray)


def _decompressed(image: CompressedImage, gray: bool) -> arrays.Image:
    """image_transport gives the format as '<camera's encoding>; <codec> compressed <encoding>'."""
    original, _, stored = image.format.partition(";")
    if "compressedDepth" in image.format or original in ("16UC1", "32FC1"):
        raise ImageError(f"the format is {image.format!r}: this looks like a depth topic")
    is_mosaic = original.startswith("bayer_") and "bgr" not in stored
    is_swapped = "compressed rgb" in stored
    try:
        pixels = decode_compressed(image.data, gray=is_mosaic or (gray and not is_swapped))
    except ImageError as error:
        raise ImageError(f"a {image.format!r} frame of {len(image.data)} bytes: {error}") from error
    if not (is_mosaic or is_swapped):
        return pixels
    encoding, size = original.replace("16", "8") if is_mosaic else "rgb8", pixels.shape[1::-1]
    return decode_frame(pixels.tobytes(), encoding, size, pixels[0].size, False, gray)


def depth_of(image: Image) -> arrays.Array:
    """Whole millimetres, or metres as floats. In the usual byte order, nothing is copied."""
    what = f"a {image.width}x{image.height} {image.encoding} depth image"
    if image.encoding not in _DEPTH_TYPES:
        raise ImageError(f"{what}: the encoding must be 16UC1 or 32FC1")
    kind = np.dtype(_DEPTH_TYPES[image.encoding])
    if not 0 < image.width * kind.itemsize <= image.step <= len(image.data) / (image.height or 1):
        raise ImageError(f"{what} does not fit a step of {image.step} and {len(image.data)} bytes")
    if not image.height:
        raise ImageError(f"{what} is empty")
    stored = kind.newbyteorder(">" if image.is_bigendian else "<")
    shape, strides = (image.height, image.width), (image.step, kind.itemsize)
    return np.ndarray(shape, stored, image.data, strides=strides).astype(kind, copy=False)


def image_message(header: Header, bgr: arrays.ColorImage) -> Image:
    height, width, channels = bgr.shape
    image = Image(header=header, height=height, width=width, encoding="bgr8", step=width * channels)
    image.data = array.array("B", bgr.tobytes())  # bytes would be checked one by one
    return image


def jpeg_message(header: Header, bgr: arrays.ColorImage) -> CompressedImage:
    jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
    data = array.array("B", jpeg.tobytes())
    return CompressedImage(header=header, format="bgr8; jpeg compressed bgr8", data=data)
