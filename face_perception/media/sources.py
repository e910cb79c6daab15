"""Video files, which give every frame, and cameras and streams, which give their newest."""

import itertools
import logging
import re
import threading
import time
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2

from face_perception.errors import ImageError
from face_perception.imaging.arrays import Image
from face_perception.runtime.newest import Newest

_log = logging.getLogger(__name__)
_USUAL_FPS = 30.0
_POLL_S = 0.1
_STALL_S = 3.0
_REOPEN_PAUSE_S = 1.0


class TimedFrame(NamedTuple):
    number: int
    stamp_s: float
    bgr: Image


class Source(Protocol):
    name: str  # safe to print
    fps: float
    live: bool
    is_webcam: bool

    def frames(self) -> Generator[TimedFrame | None, None, None]:
        """None comes while a live source has nothing, so that the caller can still be stopped."""


def open_source(source: str) -> Source:
    """A camera's number or device, a stream's URL, or a video file."""
    if source.isdecimal():
        return LiveSource(int(source))
    if "://" in source or Path(source).is_char_device():
        return LiveSource(source)
    return VideoFile(Path(source))


def without_secrets(url: str) -> str:
    """Cameras take passwords before the host, in the query, and as name=value in the path."""
    if re.search(r"[?=].*@", url):  # no telling where the host is
        return url.partition("://")[0] + "://"
    return re.sub(r"\?.*|[^/?]*=.*", "", re.sub(r"(?<=://).*@", "", url))


def cameras_found(devices: Path = Path("/sys/class/video4linux")) -> str:
    """Linux's cameras, by number and name."""
    cameras = [
        f"{file.parent.name.removeprefix('video')} ({file.read_text(errors='replace').strip()})"
        for file in sorted(devices.glob("video*/name"))
    ]
    return ", ".join(cameras) or "none"


class VideoFile:
    live = is_webcam = False

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        if not path.is_file():
            raise ImageError(f"{path}: no such file")
        # Absolute, or FFmpeg would read a colon in the name as the end of a protocol.
        self._capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # phones store portrait video sideways
        # FFmpeg would play a text file as a film of its text.
        is_text = int(self._capture.get(cv2.CAP_PROP_FOURCC)) == int.from_bytes(b"ansi", "little")
        if is_text or not self._capture.grab():
            raise ImageError(f"{path}: not a video in a known format")
        self.fps = _frame_rate(self._capture)

    def frames(self) -> Generator[TimedFrame, None, None]:
        try:
            for number in itertools.count():
                yield TimedFrame(number, number / self.fps, self._capture.retrieve()[1])
                if not self._capture.grab():
                    return
        finally:
            self._capture.release()


class LiveSource:
    """Read on a thread of its own, and opened again when it fails or falls silent."""

    live = True

    def __init__(self, address: int | str) -> None:
        self._address, self.is_webcam = address, "://" not in str(address)
        self.name = f"camera {address}" if isinstance(address, int) else without_secrets(address)
        self._capture = cv2.VideoCapture(address)
        if not self._capture.isOpened():
            found = f". Cameras found: {cameras_found()}" if self.is_webcam else ""
            raise ImageError(f"cannot open {self.name}: it is missing or busy{found}")
        self.fps = _frame_rate(self._capture)
        self._newest: Newest[TimedFrame] = Newest()
        self._numbers = itertools.count()
        self._start_s = time.monotonic()

    def frames(self) -> Generator[TimedFrame | None, None, None]:
        reader, retired = self._start_reader(self._capture)
        heard_s = time.monotonic()
        try:
            while True:
                frame = self._newest.take(_POLL_S)
                silent_s = time.monotonic() - heard_s
                if frame is not None:
                    heard_s = time.monotonic()
                elif silent_s > (_STALL_S if reader.is_alive() else _REOPEN_PAUSE_S):
                    _log.warning("no frames from %s: opening it again", self.name)
                    # A read that blocks cannot be broken off, so its thread is left to end itself.
                    retired.set()
                    reader, retired = self._start_reader(None)
                    heard_s = time.monotonic()
                yield frame
        finally:
            retired.set()
            reader.join(_REOPEN_PAUSE_S)
            if self._newest.dropped:
                _log.info("%d frames came too fast and were dropped", self._newest.dropped)

    def _start_reader(
        self, capture: cv2.VideoCapture | None
    ) -> tuple[threading.Thread, threading.Event]:
        retired = threading.Event()
        reader = threading.Thread(target=self._read, args=(capture, retired), daemon=True)
        reader.start()
        return reader, retired

    def _read(self, capture: cv2.VideoCapture | None, retired: threading.Event) -> None:
        capture = capture or cv2.VideoCapture(self._address)
        try:
            while True:
                read, bgr = capture.read()
                if not read or retired.is_set():
                    return
                stamp_s = time.monotonic() - self._start_s
                self._newest.put(TimedFrame(next(self._numbers), stamp_s, bgr))
        finally:
            capture.release()


def _frame_rate(capture: cv2.VideoCapture) -> float:
    fps = capture.get(cv2.CAP_PROP_FPS)
    return fps if 0 < fps < 1000 else _USUAL_FPS
