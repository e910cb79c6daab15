"""Video files, which give every frame, and cameras and streams, which give their newest."""

import itertools
import logging
import re
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from face_perception.errors import ImageError, NotAVideoError
from face_perception.imaging.arrays import ColorImage
from face_perception.media.timing import FileClock
from face_perception.media.webcam import Webcam
from face_perception.runtime.newest import Newest

if TYPE_CHECKING:
    from face_perception.media.video_decoder import VideoDecoder

_log = logging.getLogger(__name__)
NO_PYAV = "this needs PyAV: run 'pip install av' or 'apt install python3-av'"
_USUAL_FPS = 30.0  # for a source that states none
_POLL_S = 0.1
_START_S = 20.0  # until the first frame: a network camera may wake up, then wait for a key frame
_STALL_S = 3.0  # between two frames
_REOPEN_PAUSE_S = 1.0


class TimedFrame(NamedTuple):
    """One frame of a source. Its stamp counts from the source's start, and always rises."""

    number: int
    stamp_s: float
    bgr: ColorImage


class Source(Protocol):
    """Where frames come from."""

    name: str  # safe to print
    fps: float
    live: bool
    is_webcam: bool

    @property
    def damage(self) -> str | None:
        """What was wrong with the part of a file that has been read."""

    def frames(self) -> Generator[TimedFrame | None, None, None]:
        """None comes while a live source has nothing, so that the caller can still be stopped."""


class _Reader(Protocol):
    fps: float

    def pictures(self) -> Iterator[tuple[float | None, ColorImage]]: ...

    def close(self) -> None: ...


def open_source(source: str) -> Source:
    """A camera's number or device, a stream's URL, or a video file."""
    if source.isdecimal():
        return LiveSource(int(source))
    if "://" in source or Path(source).is_char_device():
        return LiveSource(source)
    return VideoFile(Path(source))


def without_secrets(url: str) -> str:
    """Cameras take passwords before the host, in the query, and as name=value in the path."""
    if re.search(r"[?=].*@", url):  # the host cannot be told from the password
        return url.partition("://")[0] + "://"
    return re.sub(r"\?.*|[^/?]*=.*", "", re.sub(r"(?<=://).*@", "", url))


class VideoFile:
    """Gives every frame that can be decoded, with the file's own time stamps."""

    live = is_webcam = False

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        if not path.is_file():
            raise ImageError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        try:
            # With its protocol, or FFmpeg would take a colon in the name for the end of one.
            self._decoder = _decoder_class()(f"file:{path}")
            pictures = self._decoder.pictures()
            if (first := next(pictures, None)) is None:
                self._decoder.close()
                raise NotAVideoError("not a video in a known format")
        except ImageError as error:
            raise type(error)(f"{path}: {error}") from error
        self._pictures = itertools.chain([first], pictures)
        self.fps = _plausible(self._decoder.fps)
        self._whole_until_s = 0.0

    @property
    def damage(self) -> str | None:
        if not self._decoder.errors:
            return None
        return f"the video is damaged after {self._whole_until_s:.1f} s, and frames may be missing"

    def frames(self) -> Generator[TimedFrame, None, None]:
        clock = FileClock(self.fps)
        with closing(self._decoder):
            for number, (time_s, bgr) in enumerate(self._pictures):
                stamp_s = clock.stamp_s(time_s)
                if not self._decoder.errors:
                    self._whole_until_s = stamp_s
                yield TimedFrame(number, stamp_s, bgr)


class LiveSource:
    """A camera or stream. A thread reads it, and it is opened again if it fails or falls silent."""

    live = True
    damage = None

    def __init__(self, address: int | str) -> None:
        self._address, self.is_webcam = address, "://" not in str(address)
        self.name = f"camera {address}" if isinstance(address, int) else without_secrets(address)
        try:
            self._first_reader = self._open()
        except ImageError as error:
            raise ImageError(f"cannot open {self.name}: {error}") from error
        self.fps = _plausible(self._first_reader.fps)
        self._newest: Newest[TimedFrame] = Newest()
        self._numbers = itertools.count()
        self._start_s = time.monotonic()

    def frames(self) -> Generator[TimedFrame | None, None, None]:
        thread, abandoned = self._start_thread(self._first_reader)
        heard_s, patience_s, warned = time.monotonic(), _START_S, False
        try:
            while True:
                frame = self._newest.take(_POLL_S)
                silent_s = time.monotonic() - heard_s
                if frame is not None:
                    heard_s, patience_s, warned = time.monotonic(), _STALL_S, False
                elif silent_s > (patience_s if thread.is_alive() else _REOPEN_PAUSE_S):
                    if not warned:
                        _log.warning("no frames from %s: opening it again", self.name)
                    # A read that blocks cannot be broken off, so its thread is left to end itself.
                    abandoned.set()
                    thread, abandoned = self._start_thread(None)
                    heard_s, patience_s, warned = time.monotonic(), _START_S, True
                yield frame
        finally:
            abandoned.set()
            thread.join(_REOPEN_PAUSE_S)
            if self._newest.dropped:
                _log.info("%d frames came too fast and were dropped", self._newest.dropped)

    def _open(self) -> _Reader:
        if self.is_webcam:
            return Webcam(self._address)
        return _decoder_class()(str(self._address), _START_S)

    def _start_thread(self, reader: _Reader | None) -> tuple[threading.Thread, threading.Event]:
        abandoned = threading.Event()
        thread = threading.Thread(target=self._read, args=(reader, abandoned), daemon=True)
        thread.start()
        return thread, abandoned

    def _read(self, reader: _Reader | None, abandoned: threading.Event) -> None:
        with suppress(ImageError), closing(reader or self._open()) as opened:
            for _, bgr in opened.pictures():
                if abandoned.is_set():
                    return
                # The time of arrival: many cameras send no stamps, and FFmpeg then invents some.
                stamp_s = time.monotonic() - self._start_s
                self._newest.put(TimedFrame(next(self._numbers), stamp_s, bgr))


def _decoder_class() -> "type[VideoDecoder]":
    try:
        from face_perception.media.video_decoder import VideoDecoder
    except ImportError as error:
        raise ImageError(NO_PYAV) from error
    return VideoDecoder


def _plausible(fps: float) -> float:
    return fps if 0 < fps < 1000 else _USUAL_FPS
