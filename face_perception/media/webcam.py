"""Reads a camera that is plugged into this computer, with OpenCV."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from face_perception.errors import ImageError
from face_perception.imaging.arrays import ColorImage


class Webcam:
    """A camera by its number or device file. It is read in the same way as a `VideoDecoder`."""

    def __init__(self, address: int | str) -> None:
        is_possible = isinstance(address, str) or address < 2**31
        self._capture = cv2.VideoCapture(address) if is_possible else cv2.VideoCapture()
        if not self._capture.isOpened():
            raise ImageError(f"it is missing or busy. Cameras found: {cameras_found()}")
        self.fps = self._capture.get(cv2.CAP_PROP_FPS)

    def pictures(self) -> Iterator[tuple[None, ColorImage]]:
        while True:
            was_read, bgr = self._capture.read()
            if not was_read:
                return
            yield None, bgr

    def close(self) -> None:
        self._capture.release()


def cameras_found(devices: Path = Path("/sys/class/video4linux")) -> str:
    """Linux's cameras, by number and name."""
    cameras = [
        f"{file.parent.name.removeprefix('video')} ({file.read_text(errors='replace').strip()})"
        for file in sorted(devices.glob("video*/name"))
    ]
    return ", ".join(cameras) or "none"
