"""The frames of sensor_msgs/CompressedImage, decoded without ROS."""

import io
from array import array

from face_perception.errors import ImageError, NotAPhotoError
from face_perception.imaging.arrays import Image
from face_perception.media.raw_frames import MAX_FRAME_PIXELS

_FORMATS = ("JPEG", "PNG")  # anyone on the network can send a frame, so no other decoder sees it


def decode_compressed(
    data: "bytes | memoryview | array[int]", gray: bool = False, upright: bool = False
) -> Image:
    """BGR or grey pixels. They are as the camera's calibration has them, unless `upright`."""
    from face_perception.media.photo_decoder import decode_photo

    try:
        return decode_photo(io.BytesIO(data), MAX_FRAME_PIXELS, _FORMATS, upright, gray)
    except NotAPhotoError as error:
        raise ImageError("not a JPEG or a PNG") from error
