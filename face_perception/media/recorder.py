"""Writes frames to a video file."""

from pathlib import Path

import cv2

from face_perception.errors import ImageError
from face_perception.imaging.arrays import Image


class Recorder:
    """Plays back at the source's pace: where frames were dropped, one is repeated."""

    def __init__(self, path: Path, fps: float) -> None:
        self._path, self._fps = path, fps
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)
        self._first_s = 0.0
        self._written = 0

    def write(self, bgr: Image, stamp_s: float) -> None:
        if self._writer is None:
            self._size, self._first_s = (bgr.shape[1], bgr.shape[0]), stamp_s
            codec = cv2.VideoWriter.fourcc(*"mp4v")
            path = str(self._path.absolute())
            self._writer = cv2.VideoWriter(path, cv2.CAP_FFMPEG, codec, self._fps, self._size)
            if not self._writer.isOpened():
                raise ImageError(
                    f"cannot record to {self._path}: its folder must exist and be writable, "
                    "and its name end in .mp4, .avi, .mkv or .mov"
                )
        sized = cv2.resize(bgr, self._size)
        while self._written <= round((stamp_s - self._first_s) * self._fps):
            self._writer.write(sized)
            self._written += 1

    def close(self) -> None:
        if self._writer is not None:
            self._writer.release()
