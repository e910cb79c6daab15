"""Between image messages and BGR arrays."""

import array
import io

import cv2
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from face_perception.errors import ImageError
from face_perception.imaging import arrays
from face_perception.media.photos import read_photo
from face_perception.media.raw_frames import decode_frame

_JPEG_QUALITY = 90


def pixels_of(image: Image | CompressedImage) -> arrays.Image:
    if isinstance(image, CompressedImage):
        return _decompressed(image)
    size, big_endian = (image.width, image.height), bool(image.is_bigendian)
    return decode_frame(memoryview(image.data), image.encoding, size, image.step, big_endian)


def _decompressed(image: CompressedImage) -> arrays.Image:
    """image_transport gives the format as '<camera's encoding>; <codec> compressed <encoding>'."""
    original, _, stored = image.format.partition(";")
    if "compressedDepth" in image.format or original in ("16UC1", "32FC1"):
        raise ImageError(f"the format is {image.format!r}: this looks like a depth topic")
    try:
        bgr = read_photo(io.BytesIO(image.data))
    except ImageError as error:
        raise ImageError(f"a {image.format!r} frame of {len(image.data)} bytes: {error}") from error
    if original.startswith("bayer_") and "bgr" not in stored:
        height, width, _ = bgr.shape
        pattern = original.replace("16", "8")
        return decode_frame(bgr[..., 0].tobytes(), pattern, (width, height), width, False)
    return cv2.cvtColor(bgr, cv2.COLOR_RGB2BGR) if "compressed rgb" in stored else bgr


def image_message(header: Header, bgr: arrays.Image) -> Image:
    height, width, channels = bgr.shape
    image = Image(header=header, height=height, width=width, encoding="bgr8", step=width * channels)
    image.data = array.array("B", bgr.tobytes())  # bytes would be checked one by one
    return image


def jpeg_message(header: Header, bgr: arrays.Image) -> CompressedImage:
    jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
    data = array.array("B", jpeg.tobytes())
    return CompressedImage(header=header, format="bgr8; jpeg compressed bgr8", data=data)
