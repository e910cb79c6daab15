"""Writes frames to a video file, with PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import cv2

from face_perception.errors import ImageError
from face_perception.imaging.arrays import ColorImage
from face_perception.media.saving import open_private
from face_perception.media.sources import NO_PYAV


class _Kind(NamedTuple):
    container: str
    codec: str
    container_options: dict[str, str]


# In fragments, so that the file plays even if a power cut or a full disk ends the recording.
_FRAGMENTED = {"movflags": "frag_keyframe+empty_moov+default_base_moof"}
_KINDS = {
    ".mp4": _Kind("mp4", "libx264", _FRAGMENTED),
    ".m4v": _Kind("mp4", "libx264", _FRAGMENTED),
    ".webm": _Kind("webm", "libvpx", {}),
    ".mov": _Kind("mov", "libx264", _FRAGMENTED),
    ".mkv": _Kind("matroska", "libx264", {}),
    ".avi": _Kind("avi", "libx264", {}),
}
_CODEC_OPTIONS = {  # fast settings, since the pipeline shares the processor
    "libx264": {"preset": "superfast", "tune": "zerolatency", "crf": "20"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8", "crf": "10", "b": "8M"},
}
_TICK_S = Fraction(1, 90_000)  # MPEG's clock
_KEY_FRAME_INTERVAL_S = 2


def check_recording_path(path: Path, replace: bool) -> None:
    """Raises `ImageError` for what is wrong with the name, before any work has been done."""
    if path.suffix.lower() not in _KINDS:
        raise ImageError(f"cannot record to {path}: the name must end in {', '.join(_KINDS)}")
    if path.exists() and not replace:
        raise ImageError(f"cannot record to {path}: it exists. Add --overwrite to replace it")


class Recorder:
    """Keeps each frame's time, so the file plays at the source's pace. Only its owner may read it.

    Every failure is an `ImageError` that gives the cause.
    """

    def __init__(self, path: Path, fps: float, replace: bool = False) -> None:
        check_recording_path(path, replace)
        try:
            import av.logging
        except ImportError as error:
            raise ImageError(f"cannot record to {path}: {NO_PYAV}") from error
        self._av, self._path, self._kind = av, path, _KINDS[path.suffix.lower()]
        if self._kind.codec not in av.codecs_available:
            raise ImageError(f"cannot record to {path}: this PyAV has no {self._kind.codec}")
        self._rate = Fraction(fps).limit_denominator(1001)
        self._tick_s = (
            1 / self._rate if self._kind.container == "avi" else _TICK_S
        )  # AVI's is fixed
        self._container: Any = None
        self._stream: Any = None
        self._first_s, self._last_tick = 0.0, -1
        with self._as_image_errors():
            open_private(path, replace).close()

    def write(self, bgr: ColorImage, stamp_s: float) -> None:
        """A frame of another size than the first is scaled to that size."""
        with self._as_image_errors():
            if self._container is None:
                self._start(bgr, stamp_s)
            tick = round((stamp_s - self._first_s) / self._tick_s)
            if tick <= self._last_tick:
                return
            size = self._stream.codec_context.width, self._stream.codec_context.height
            sized = bgr if bgr.shape[1::-1] == size else cv2.resize(bgr, size)
            planes = cv2.cvtColor(sized, cv2.COLOR_BGR2YUV_I420)
            frame = self._av.VideoFrame.from_ndarray(planes, format="yuv420p")
            frame.pts, frame.time_base, self._last_tick = tick, self._tick_s, tick
            self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        """Finishes the file. One without any frame is removed."""
        with self._as_image_errors():
            if self._container is not None:
                self._container.mux(self._stream.encode(None))
                self._container.close()
            elif self._last_tick < 0 and self._path.is_file():
                self._path.unlink()
        self._container = None

    def _start(self, bgr: ColorImage, stamp_s: float) -> None:
        kind, self._first_s = self._kind, stamp_s
        self._container = self._av.open(
            f"file:{self._path}", "w", kind.container, container_options=kind.container_options
        )
        options = _CODEC_OPTIONS[kind.codec] | {"colorspace": "smpte170m"}  # OpenCV's YUV
        self._stream = self._container.add_stream(kind.codec, self._rate, options=options)
        codec = self._stream.codec_context
        # Browsers play only 4:2:0 colour, which needs even sides.
        codec.width, codec.height = (side + side % 2 for side in bgr.shape[1::-1])
        codec.pix_fmt, codec.time_base, codec.thread_count = "yuv420p", self._tick_s, 1
        codec.gop_size = max(1, round(_KEY_FRAME_INTERVAL_S * self._rate))

    @contextmanager
    def _as_image_errors(self) -> Iterator[None]:
        with self._av.logging.Capture():
            try:
                yield
            except (OSError, self._av.FFmpegError) as error:
                container, self._container = self._container, None
                if container is not None:
                    with suppress(OSError, self._av.FFmpegError):
                        container.close()
                raise ImageError(f"cannot record to {self._path}: {error.strerror}") from error
