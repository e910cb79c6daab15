"""Decodes photos with Pillow. Other modules import this one only when they meet a photo."""

import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image

from face_perception.errors import ImageError, NotAPhotoError
from face_perception.imaging.arrays import Array, Image
from face_perception.media.orientation import Orientation

_ORIENTATION_TAG, _SUBFILE_TYPE_TAG, _DNG_VERSION_TAG = 0x0112, 254, 50706
_NOT_PHOTOS = ("EPS", "MPEG")  # Pillow knows their headers, but one is a program and one a video
_JPEG_START, _JPEG_END, _EXIF_START = b"\xff\xd8\xff", b"\xff\xd9", b"Exif\0\0"
_STRIP_PIXELS = 1_000_000  # converted at a time, so that a large photo is never copied whole


def decode_photo(
    file: BinaryIO,
    max_pixels: int,
    formats: tuple[str, ...] | None = None,
    upright: bool = True,
    gray: bool = False,
    before_decoding: Callable[[int], object] | None = None,
) -> Image:
    """`before_decoding` is called with the number of pixels, once the header has given it."""

    def decode(photo: PIL.Image.Image) -> Image:
        if gray:
            photo.draft("L", None)  # a JPEG's colour is then not decoded at all
        return pixels_of(photo, upright, gray)

    with as_image_errors(max_pixels):
        photo = _open(file, formats)
        check_header(photo, max_pixels)
        if before_decoding:
            before_decoding(photo.width * photo.height)
        try:
            return decode(photo)
        except OSError as error:
            if photo.format not in ("JPEG", "MPO"):
                raise
            problem = str(error)
        file.seek(0)
        data = file.read().removesuffix(_JPEG_END[:1])
        del photo
        # If only the end marker is missing, no pixel depends on what we put before it.
        endings = [filler * 64 + _JPEG_END for filler in (b"\x00", b"\xaa")]
        checksum = zlib.crc32(decode(_open(io.BytesIO(data + endings[0]), formats)).data)
        pixels = decode(_open(io.BytesIO(data + endings[1]), formats))
        if zlib.crc32(pixels.data) != checksum:
            raise ImageError(problem)
        return pixels


@contextmanager
def as_image_errors(max_pixels: int) -> Iterator[None]:
    """Pillow's plug-ins raise almost any exception for a damaged file."""
    try:
        yield
    except ImageError:
        raise
    except PIL.Image.DecompressionBombError as error:
        raise ImageError(f"too large: the limit is {max_pixels:,} pixels") from error
    except PIL.UnidentifiedImageError as error:
        raise NotAPhotoError("not a photo in a known format") from error
    except MemoryError as error:
        raise ImageError("there is not enough memory to decode it") from error
    except OSError as error:
        raise ImageError(error.strerror or str(error)) from error
    except Exception as error:
        raise ImageError(f"a damaged photo ({error})") from error


def pixels_of(photo: PIL.Image.Image, upright: bool = True, gray: bool = False) -> Image:
    """As BGR or grey, from any of Pillow's modes."""
    photo.load()
    orientation = _orientation(photo) if upright else Orientation()
    width, height = photo.size
    shape = (width, height) if orientation.transpose else (height, width)
    result = np.empty(shape if gray else (*shape, 3), np.uint8)
    # Pillow would clip the deep grey modes to white, so they are scaled by their brightest pixel.
    is_deep = photo.mode.startswith(("I", "F"))
    white = max(_deep_gray(strip).max() for _, strip in _strips(photo)) if is_deep else 0
    mode = "L" if gray else "RGB"
    for top, strip in _strips(photo):
        if is_deep:
            scaled = cv2.convertScaleAbs(_deep_gray(strip), alpha=255 / float(white or 1))
            strip = PIL.Image.fromarray(scaled)
        pixels = np.asarray(strip if strip.mode == mode else strip.convert(mode))
        pixels = orientation.apply(pixels)
        from_the_end = orientation.flip_x if orientation.transpose else orientation.flip_y
        start = height - top - strip.height if from_the_end else top
        span = slice(start, start + strip.height)
        target = result[:, span] if orientation.transpose else result[span]
        target[:] = pixels if gray else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return result


def _open(file: BinaryIO, formats: tuple[str, ...] | None) -> PIL.Image.Image:
    start = file.read(8)
    if start[4:] == b"ftyp" and formats is None:
        _register_heif()
    try:
        return PIL.Image.open(file, formats=formats)
    except PIL.UnidentifiedImageError:
        if not start.startswith(_JPEG_START):
            raise
    # Pillow rejects a whole JPEG for some damage to its EXIF, so that is hidden until it is open.
    file.seek(0)
    data = file.read()
    hidden = re.sub(rb"(?s)(\xff\xe1..)Exif", rb"\1None", data)
    photo = PIL.Image.open(io.BytesIO(hidden), formats=["JPEG"])
    photo.info["exif"] = data[data.find(_EXIF_START) :][: 2**16]  # the most that a segment holds
    return photo


@cache
def _register_heif() -> None:
    with suppress(ImportError):  # rosdep has no key for it, and a robot seldom needs it
        import pillow_heif

        pillow_heif.register_heif_opener()


def check_header(photo: PIL.Image.Image, max_pixels: int) -> None:
    if photo.format in _NOT_PHOTOS:
        raise NotAPhotoError("not a photo in a known format")
    if photo.width * photo.height > max_pixels:
        size = f"{photo.width}x{photo.height}"
        raise ImageError(f"too large at {size}: the limit is {max_pixels:,} pixels")
    tags = getattr(photo, "tag_v2", {})
    if _DNG_VERSION_TAG in tags or tags.get(_SUBFILE_TYPE_TAG) == 1:  # 1 marks a thumbnail
        raise ImageError("a raw camera file, such as a DNG, cannot be read: export it as a JPEG")


def _orientation(photo: PIL.Image.Image) -> Orientation:
    if photo.format != "TIFF":  # which Pillow turns as it loads
        with suppress(Exception):  # damaged EXIF does not spoil the picture
            return Orientation.from_exif(photo.getexif().get(_ORIENTATION_TAG))
    return Orientation()


def _strips(photo: PIL.Image.Image) -> Iterator[tuple[int, PIL.Image.Image]]:
    """Bands of whole rows, each with the number of its first row."""
    width, height = photo.size
    rows = max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        yield top, photo if rows >= height else photo.crop((0, top, width, min(top + rows, height)))


def _deep_gray(strip: PIL.Image.Image) -> Array:
    return np.maximum(np.nan_to_num(np.asarray(strip, np.float32), posinf=0), 0)
