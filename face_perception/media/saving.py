"""Writes pictures of people. Like the gallery, only their owner may read them."""

import itertools
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import cv2

from face_perception.imaging.arrays import Image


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


def write_image(path: Path, bgr: Image, replace: bool = True) -> None:
    """As a JPEG if the name says so, or else as a PNG. A failure leaves no partial file."""
    kind = ".jpg" if path.suffix.lower() in (".jpg", ".jpeg") else ".png"
    data = cv2.imencode(kind, bgr)[1]
    make_private_folder(path.parent)
    file = open_private(path, replace)
    try:
        with file:
            file.write(data.data)
    except OSError as error:
        if path.is_file():
            path.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_new_png(folder: Path, stem: str, bgr: Image) -> Path:
    """Never over another file: a number is added instead."""
    make_private_folder(folder)
    for copy in itertools.count(1):
        path = folder / f"{stem}{f'-{copy}' * (copy > 1)}.png"
        with suppress(FileExistsError):
            write_image(path, bgr, replace=False)
            break
    return path
