"""Decodes video files and streams with PyAV. It is imported only when one is opened."""

import itertools
import math
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import av
import av.filter
import av.logging
import numpy as np
from av.video.reformatter import VideoReformatter

from face_perception.errors import ImageError, NotAVideoError
from face_perception.imaging.arrays import ColorImage
from face_perception.media.orientation import Orientation
from face_perception.media.raw_frames import MAX_FRAME_PIXELS

_TEXT_CODECS = ("ansi", "bintext", "idf", "xbin")  # FFmpeg plays a text file as a film of its text
_MAX_PIXEL_ASPECT = 8  # a pixel shape beyond this is taken for damage
_STREAM_PROBE_US = 500_000  # FFmpeg would hold back the first 5 s of a stream to study it

# Some damage shows only in FFmpeg's log, which `av.logging.Capture` keeps from the terminal.
av.logging.set_level(av.logging.ERROR)
av.logging.set_skip_repeated(False)


class VideoDecoder:
    """Gives the pictures as a player shows them: deinterlaced, with square pixels, and upright."""

    def __init__(self, url: str, timeout_s: float | None = None) -> None:
        """A stream has a time-out, for opening it and for each read. No error holds the URL."""
        self.errors = 0  # packets and frames that were damaged, so far
        options = {"analyzeduration": str(_STREAM_PROBE_US)} if timeout_s else {}
        if url.startswith("rtsp://"):
            options["rtsp_flags"] = "prefer_tcp"  # UDP loses packets, and many networks block it
        try:
            self._container = _open(url, container_options=options, timeout=timeout_s)
        except av.ExitError:
            raise ImageError(f"no answer in {timeout_s:g} s") from None
        except av.FFmpegError as error:
            if timeout_s or isinstance(error, PermissionError):
                raise ImageError(error.strerror) from None
            raise NotAVideoError("not a video in a known format") from None
        videos = [
            stream
            for stream in self._container.streams.video
            if stream.codec_context and stream.codec_context.name not in _TEXT_CODECS
        ]
        if not videos:
            self.close()
            raise NotAVideoError("not a video in a known format")
        self._stream = videos[0]
        self._stream.codec_context.thread_count = 1
        self._stream.codec_context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        self.fps = float(self._stream.guessed_rate or self._stream.average_rate or 0)

    def pictures(self) -> Iterator[tuple[float | None, ColorImage]]:
        """Each with the time that the file gives it, in seconds. Damage is passed over."""
        frames = self._decoded()
        if (first := next(frames, None)) is None:
            return
        pixel_aspect, orientation = self._display(first)
        reformatter, time_base = VideoReformatter(), self._stream.time_base
        try:
            for frame in _deinterlaced(itertools.chain([first], frames), time_base):
                width = max(1, round(frame.width * pixel_aspect))
                bgr = reformatter.reformat(frame, width, frame.height, "bgr24").to_ndarray()
                time_s = None if frame.pts is None else float(frame.pts * time_base)
                yield time_s, np.ascontiguousarray(orientation.apply(bgr))
        except (av.FFmpegError, ValueError):  # a pixel format that FFmpeg cannot convert
            self.errors += 1

    def close(self) -> None:
        with av.logging.Capture():
            self._container.close()

    def _decoded(self) -> Iterator[Any]:
        is_avi = self._container.format.name == "avi"
        for packet in itertools.chain(self._packets(), [None]):  # None empties the decoder
            try:
                with av.logging.Capture():
                    frames = self._stream.codec_context.decode(packet)
            except av.FFmpegError:
                self.errors += 1
                continue
            for frame in frames:
                self.errors += frame.is_corrupt
                if is_avi:  # it has no presentation times, and FFmpeg guesses them out of order
                    frame.pts = frame.dts
                yield frame

    def _packets(self) -> Iterator[Any]:
        packets = self._container.demux(self._stream)
        while True:
            try:
                with av.logging.Capture() as complaints:
                    packet = next(packets, None)
            except (av.FFmpegError, IndexError):  # PyAV's answer to a stream that appears midway
                self.errors += 1
                return
            self.errors += any(level <= av.logging.ERROR for level, *_ in complaints)
            if packet is None:
                return
            if packet.size:
                self.errors += packet.is_corrupt
                yield packet

    def _display(self, frame: Any) -> tuple[float, Orientation]:
        """The width of a pixel over its height, and how to make the picture upright."""
        aspect, matrix = self._stream.sample_aspect_ratio, (1.0, 0.0, 0.0, 1.0)
        if not hasattr(frame, "rotation"):
            aspect, matrix = self._display_in_summary()
        elif (side_data := frame.side_data.get("DISPLAYMATRIX")) is not None:
            matrix = np.frombuffer(bytes(side_data), np.int32)[[0, 1, 3, 4]].tolist()
        is_plausible = aspect and 1 / _MAX_PIXEL_ASPECT <= float(aspect) <= _MAX_PIXEL_ASPECT
        return float(aspect) if is_plausible else 1.0, Orientation.from_matrix(*matrix)

    def _display_in_summary(self) -> tuple[Fraction | None, tuple[float, float, float, float]]:
        """Before PyAV 14, what the container says of these is only in FFmpeg's summary."""
        av.logging.set_level(av.logging.INFO)
        summary = self._container.dumps_format()
        av.logging.set_level(av.logging.ERROR)
        summary = summary.partition(f"Stream #0:{self._stream.index}")[2].partition("Stream #")[0]
        aspects = re.findall(r"SAR (\d+):([1-9]\d*)", summary)  # the codec's, then the container's
        rotation = re.search(r"rotation of (-?[\d.]+) degrees", summary)
        angle = math.radians(float(rotation[1])) if rotation else 0.0
        cos, sin = math.cos(angle), math.sin(angle)
        return Fraction(*map(int, aspects[-1])) if aspects else None, (cos, -sin, sin, cos)


def _open(url: str, **arguments: Any) -> Any:
    with av.logging.Capture():
        try:
            return av.open(url, **arguments)
        except UnicodeDecodeError:  # older versions of PyAV insist that a title is UTF-8
            return av.open(url, metadata_errors="replace", **arguments)


def _deinterlaced(frames: Iterator[Any], time_base: Fraction) -> Iterator[Any]:
    """One frame out for each frame in. Progressive video does not go through the filter."""
    for (width, height, pixel_format), alike in itertools.groupby(
        frames, lambda frame: (frame.width, frame.height, frame.format.name)
    ):
        graph = None
        for frame in alike:
            if graph is None and frame.interlaced_frame and min(width, height) >= 16:
                graph = _yadif(f"{width}x{height}", pixel_format, time_base)
            yield from _filtered(graph, frame) if graph else [frame]
        if graph:
            yield from _filtered(graph, None)


def _yadif(size: str, pixel_format: str, time_base: Fraction) -> Any:
    graph, unit = av.filter.Graph(), f"{time_base.numerator}/{time_base.denominator}"
    source = f"video_size={size}:pix_fmt={pixel_format}:time_base={unit}:pixel_aspect=1/1"
    chain = [
        graph.add("buffer", source),
        graph.add("yadif", "deint=interlaced"),
        graph.add("settb", unit),  # yadif halves the time base
        graph.add("buffersink"),
    ]
    for before, after in itertools.pairwise(chain):
        before.link_to(after)
    graph.configure()
    return graph


def _filtered(graph: Any, frame: Any) -> Iterator[Any]:
    graph.push(frame)
    while True:
        try:
            yield graph.pull()
        except (BlockingIOError, EOFError):
            return
