"""Finds photo files and reads them."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Union, cast

from face_perception.errors import ImageError, NotAPhotoError
from face_perception.imaging.arrays import ColorImage, Image
from face_perception.runtime.budget import Budget

if TYPE_CHECKING:
    import PIL.Image

__all__ = [
    "MAX_PIXELS",
    "ImageInput",
    "NotAPhotoError",
    "as_bgr",
    "files_under",
    "is_system_entry",
    "photo_in_memory",
    "read_photo",
]

ImageInput = Union[Image, str, "os.PathLike[str]", "PIL.Image.Image"]

MAX_PIXELS = 150_000_000
_SYSTEM_NAMES = {
    *("$recycle.bin", "desktop.ini", "ehthumbs.db", "recycler", "thumbs.db"),  # Windows
    *("found.000", "system volume information"),
    *("__macosx", "icon\r", "network trash folder", "temporary items"),  # macOS
    *("lost+found", "lost.dir"),  # Linux and Android
    *("#recycle", "#snapshot", "@eadir", "@sharebin", "@tmp"),  # Synology
    *("@__thumb", "@recently-snapshot", "@recycle", "@transcode", "~snapshot"),  # QNAP, NetApp
}


def is_system_entry(name: str) -> bool:
    """Whether a file or folder is hidden, or was put there by an operating system or a server."""
    name = name.lower()
    return name.startswith((".", "~$")) or name.endswith("zone.identifier") or name in _SYSTEM_NAMES


def files_under(path: Path) -> list[Path]:
    """The user's files in and below a folder, in order; or else the path itself."""
    return list(_walk(path, ()))


def _walk(path: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    try:
        entries = sorted(path.iterdir())
    except OSError:  # it is a file, or else reading it will say what is wrong
        if not above or not _is_endless(path):
            yield path
        return
    if (real := path.resolve()) not in above:  # a link may lead back up
        for entry in entries:
            if not is_system_entry(entry.name):
                yield from _walk(entry, (*above, real))


def _is_endless(path: Path) -> bool:
    """Whether reading it could wait for ever."""
    try:
        return path.is_fifo() or path.is_char_device()
    except OSError:  # its folder can be listed but not entered
        return False


def read_photo(file: Path | BinaryIO) -> ColorImage:
    """The photo as BGR, turned the way its EXIF tag says."""
    return _read(file, None)


@contextmanager
def photo_in_memory(path: Path, budget: Budget) -> Iterator[ColorImage]:
    """`read_photo` for parallel work. It waits while others hold too many of the pixels."""
    with ExitStack() as held:
        yield _read(path, lambda pixels: held.enter_context(budget.reserve(pixels)))


def as_bgr(image: ImageInput) -> Image:
    """Reads a path or a Pillow image as upright BGR. An array is returned as it is."""
    if isinstance(image, str | os.PathLike):
        try:
            return read_photo(Path(image))
        except ImageError as error:
            raise type(error)(f"{os.fspath(image)}: {error}") from error
    pillow = sys.modules.get("PIL.Image")  # whoever has a Pillow image has imported it
    if pillow and isinstance(image, pillow.Image):
        from face_perception.media import photo_decoder

        with photo_decoder.as_image_errors(MAX_PIXELS):
            photo_decoder.check_header(image, MAX_PIXELS)
            return photo_decoder.pixels_of(image)
    return cast(Image, image)


def _read(file: Path | BinaryIO, before_decoding: Callable[[int], object] | None) -> ColorImage:
    from face_perception.media.photo_decoder import as_image_errors, decode_photo

    with as_image_errors(MAX_PIXELS), ExitStack() as stack:
        opened = (
            stack.enter_context(Path(file).open("rb")) if isinstance(file, str | Path) else file
        )
        seekable = opened if opened.seekable() else io.BytesIO(opened.read())
        return decode_photo(seekable, MAX_PIXELS, before_decoding=before_decoding)
