"""Photo files, in and out."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps

from face_perception.errors import ImageError
from face_perception.imaging.arrays import Image

with suppress(ImportError):  # rosdep has no key for it, and a robot seldom needs it
    import pillow_heif

    pillow_heif.register_heif_opener()

MAX_PIXELS = 150_000_000
_HIDDEN_ON_WINDOWS = ("thumbs.db", "desktop.ini")

# Pillow warns from a size below our limit, and of flaws in tags that do no harm.
warnings.filterwarnings("ignore", module=r"PIL\.")


class NotAPhotoError(ImageError):
    """The file is in no photo format, though it may be a video."""


def files_under(path: Path) -> list[Path]:
    """The files in and below a folder, in order, without hidden ones; or else the path itself."""
    return list(_walk(path, ()))


def _walk(path: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    try:
        entries = sorted(path.iterdir())
    except OSError:  # a file; or else reading it will say what is wrong
        if not above or not (path.is_fifo() or path.is_char_device()):
            yield path
        return
    if (real := path.resolve()) not in above:  # a link may lead back up
        for entry in entries:
            if not entry.name.startswith(".") and entry.name.lower() not in _HIDDEN_ON_WINDOWS:
                yield from _walk(entry, (*above, real))


def read_photo(file: Path | BinaryIO) -> Image:
    """The photo as BGR, turned the way its EXIF tag says."""
    limit = f"the limit is {MAX_PIXELS:,} pixels"
    try:
        with PIL.Image.open(file) as photo:
            if photo.width * photo.height > MAX_PIXELS:
                raise ImageError(f"too large at {photo.width}x{photo.height}: {limit}")
            return _bgr_pixels(PIL.ImageOps.exif_transpose(photo))
    except PIL.Image.DecompressionBombError as error:
        raise ImageError(f"too large: {limit}") from error
    except PIL.UnidentifiedImageError as error:
        raise NotAPhotoError("not a photo in a known format") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        raise ImageError(getattr(error, "strerror", None) or str(error)) from error


def _bgr_pixels(photo: PIL.Image.Image) -> Image:
    if photo.mode.startswith(("I", "F")):  # Pillow would clip these deep greys to white
        deep = np.maximum(np.nan_to_num(np.asarray(photo, np.float32)), 0)
        photo = PIL.Image.fromarray(cv2.convertScaleAbs(deep, alpha=255 / (deep.max() or 1)))
    rgb = photo if photo.mode == "RGB" else photo.convert("RGB")
    return cv2.cvtColor(np.asarray(rgb), cv2.COLOR_RGB2BGR)


def write_new_png(folder: Path, stem: str, bgr: Image) -> Path:
    """Never over another file: a number is added instead."""
    folder.mkdir(parents=True, exist_ok=True)
    copy = 1
    while True:
        path = folder / f"{stem}{f'-{copy}' * (copy > 1)}.png"
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(cv2.imencode(".png", bgr)[1].tobytes())
            return path
        copy += 1
