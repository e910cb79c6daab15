"""Writes pictures of people. Like the gallery, only their owner may read them."""

import hashlib
import itertools
import os
import stat
import struct
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import cv2

from face_perception.imaging.arrays import Image

_MARK = b"face_perception output "
_HEADER_BYTES = 128  # which hold the mark


def open_private(path: Path, replace: bool) -> BinaryIO:
    """An empty file to write. Raises `FileExistsError` for an old one, unless `replace`."""
    flags = os.O_WRONLY | os.O_CREAT | (os.O_TRUNC if replace else os.O_EXCL)
    descriptor = os.open(path, flags | getattr(os, "O_BINARY", 0), 0o600)
    mode = os.fstat(descriptor).st_mode
    if stat.S_ISREG(mode) and mode & 0o077:  # a replaced file keeps its old mode
        with suppress(PermissionError):  # some file systems, such as FAT, have no modes
            path.chmod(0o600)
    return os.fdopen(descriptor, "wb")


def make_private_folder(folder: Path) -> None:
    """With any missing parents. A folder that exists keeps its mode."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)


def write_image(path: Path, bgr: Image) -> None:
    """As a JPEG if the name says so, or else as a PNG. It replaces a file of that name."""
    make_private_folder(path.parent)
    _write(path, _encoded(path, bgr), replace=True)


def write_output(path: Path, bgr: Image, origin: str | None = None) -> Path:
    """`write_image` that replaces only a file that was written for the same `origin`.

    If any other file has the name, a number is added to it. Returns the path that was used.
    """
    make_private_folder(path.parent)
    data = _with_comment(_encoded(path, bgr), _mark(origin or os.urandom(16).hex()))
    for copy in itertools.count(1):
        numbered = path.with_stem(f"{path.stem}-{copy}") if copy > 1 else path
        with suppress(FileExistsError):
            _write(numbered, data, replace=origin is not None and is_output(numbered, origin))
            break
    return numbered


def is_output(path: Path, origin: str | None = None) -> bool:
    """Whether `write_output` wrote this file, for the given origin or else for any."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return (_MARK if origin is None else _mark(origin)) in file.read(_HEADER_BYTES)
    return False


def _mark(origin: str) -> bytes:
    """A hash, so that a picture that is passed on does not give away a path."""
    return _MARK + hashlib.sha256(os.fsencode(origin)).hexdigest()[:16].encode()


def _encoded(path: Path, bgr: Image) -> bytes:
    kind = ".jpg" if path.suffix.lower() in (".jpg", ".jpeg") else ".png"
    return cv2.imencode(kind, bgr)[1].tobytes()


def _with_comment(data: bytes, comment: bytes) -> bytes:
    """The comment goes after the first chunk of a PNG, or the first segment of a JPEG."""
    if data.startswith(b"\x89PNG"):
        at, chunk = 33, b"tEXtComment\0" + comment
        added = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    else:
        at = 4 + int.from_bytes(data[4:6], "big")
        added = b"\xff\xfe" + struct.pack(">H", len(comment) + 2) + comment
    return b"".join([data[:at], added, memoryview(data)[at:]])


def _write(path: Path, data: bytes, replace: bool) -> None:
    """A failure leaves no partial file."""
    file = open_private(path, replace)
    try:
        with file:
            file.write(data)
    except OSError as error:
        if path.is_file():
            path.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error
