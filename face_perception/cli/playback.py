"""The `run` and `demo` commands: a source's frames through the pipeline, and out."""

import logging
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from face_perception.cli.gallery import open_gallery
from face_perception.cli.outcome import PARTIAL, SUCCESS, reason_of
from face_perception.cli.results import json_line, printable, save_crops, summary
from face_perception.cli.startup import open_pipeline, say_if_empty
from face_perception.display.window import NoWindowError, Window
from face_perception.errors import GalleryError, ImageError
from face_perception.face import Face
from face_perception.gallery import Gallery
from face_perception.media.recorder import Recorder, check_recording_path
from face_perception.media.saving import make_private_folder
from face_perception.media.sources import Source, TimedFrame, open_source
from face_perception.media.timing import Pace
from face_perception.pipeline import Pipeline
from face_perception.runtime.process import stopped_by_signals
from face_perception.settings import Settings

if TYPE_CHECKING:  # drawing loads fonts, which a run without pictures need not wait for
    from face_perception.cli.viewer import Viewer

_log = logging.getLogger(__name__)
_POLL_S = 0.02  # between two checks of the keys


@dataclass(frozen=True)
class Outputs:
    """The options that `run` and `demo` share."""

    no_window: bool
    fullscreen: bool
    mirror: bool | None
    as_json: bool
    record: Path | None
    overwrite: bool
    crops: Path | None


def play_source(address: str, settings: Settings, outputs: Outputs, temporary: bool) -> int:
    """Returns the exit code."""
    if record := outputs.record:
        if record.exists() and "://" not in address and _is_same_file(record, address):
            raise ImageError(f"cannot record to {record}: it is the video being read")
        check_recording_path(record, outputs.overwrite)
    gallery = open_gallery(settings, "window")
    if temporary:
        with gallery as lasting:
            gallery = lasting.temporary_copy()
    pipeline = open_pipeline(settings, settings.threads, gallery)
    pipeline.warm_up()
    source = open_source(address)
    say_if_empty(pipeline)
    caption = printable(source.name if source.live else Path(address).name)
    with _window(outputs) as window:
        caption += "  (temporary: nobody is kept)" * temporary
        return _Playback(pipeline, source, outputs, caption, window).play()


def play_demo(settings: Settings, outputs: Outputs) -> int:
    """It goes on until it is closed if a person is watching, and ends by itself in a script."""
    from face_perception.media import portraits

    _log.info(
        "Demo: two still, public-domain portraits, animated and sent through the real pipeline.\n"
        "%s is enrolled from her portrait, in memory only. Grace Hopper is left a stranger.",
        portraits.ASTRONAUT,
    )
    pipeline = open_pipeline(replace(settings, rotate=0), settings.threads, Gallery())
    pipeline.enroll(portraits.ASTRONAUT, [portraits.astronaut()])
    caption = "Demo: animated still portraits, real pipeline. One is enrolled."
    with _window(outputs) as window:
        source = portraits.MovingPortraits(endless=window is not None and sys.stdout.isatty())
        return _Playback(pipeline, source, outputs, caption, window).play()


def _is_same_file(path: Path, other: str) -> bool:
    return Path(other).exists() and path.samefile(other)


@contextmanager
def _window(outputs: Outputs) -> Iterator[Window | None]:
    with ExitStack() as stack:
        window = None
        try:
            if not outputs.no_window:
                window = stack.enter_context(closing(Window(outputs.fullscreen)))
        except NoWindowError as error:
            _log.warning("Running without a window, since %s.", error)
        yield window


class _Playback:
    """One source, played to its end or until the user stops it."""

    def __init__(
        self,
        pipeline: Pipeline,
        source: Source,
        outputs: Outputs,
        caption: str,
        window: Window | None,
    ) -> None:
        self._pipeline, self._source = pipeline, source
        self._outputs, self._caption = outputs, caption
        self._viewer: Viewer | None = None
        if window:
            from face_perception.cli import viewer

            mirror = source.is_webcam if outputs.mirror is None else outputs.mirror
            self._viewer = viewer.Viewer(window, pipeline, caption, mirror)
        # A file gives the same crops again, so they replace the old ones. A camera does not.
        self._origin = None if source.live else str(Path(source.name).resolve())
        self._last_summary: str | None = None
        self._failed_steps: set[str] = set()

    def play(self) -> int:
        """Returns the exit code."""
        source, outputs, pace = self._source, self._outputs, Pace()
        if outputs.crops:
            make_private_folder(outputs.crops)
        with ExitStack() as stack:
            stop, recorder = stack.enter_context(stopped_by_signals()), None
            if outputs.record:
                recorder = Recorder(outputs.record, source.fps, outputs.overwrite)
                stack.enter_context(closing(recorder))
            for frame in stack.enter_context(closing(source.frames())):
                if self._viewer:
                    due_s = pace.due_s(frame.stamp_s) if frame and not source.live else 0
                    self._wait_until(due_s, self._viewer, stop)
                if stop.is_set():
                    break
                if frame:
                    self._process(frame, recorder)
                elif self._viewer:
                    with self._survived("draw the window"):
                        self._viewer.show_no_frame()
        if source.damage:
            _log.warning("Warning: %s: %s", printable(source.name), source.damage)
        return PARTIAL if source.damage or self._failed_steps else SUCCESS

    def _process(self, frame: TimedFrame, recorder: Recorder | None) -> None:
        faces = None
        with self._survived("process a frame"):
            faces = self._pipeline.track(frame.bgr, frame.stamp_s)
        if faces is None:
            return
        self._report(frame, faces)
        if recorder:
            from face_perception.display.drawing import annotated

            picture = frame.bgr
            with self._survived("draw on the recording"):
                picture = annotated(frame.bgr, faces, self._caption, self._pipeline.settings.rotate)
            recorder.write(picture, frame.stamp_s)
        if self._viewer:
            with self._survived("draw the window"):
                self._viewer.show(frame.bgr, faces)

    def _report(self, frame: TimedFrame, faces: Sequence[Face]) -> None:
        crops = []
        if folder := self._outputs.crops:
            with self._survived("save a crop"):
                crops = save_crops(folder / f"{frame.number:06d}", faces, self._origin)
        if self._outputs.as_json:
            click.echo(json_line(self._source.name, frame.number, frame.stamp_s, faces, crops))
        elif (now := summary(sorted(faces, key=lambda face: face.label))) != self._last_summary:
            click.echo(f"{frame.stamp_s:7.2f} s  {now}")
            self._last_summary = now

    def _wait_until(self, due_s: float, viewer: "Viewer", stop: threading.Event) -> None:
        """Handles the keys until the next frame is due, and for as long as the user pauses."""
        while not stop.is_set():
            with self._survived("draw the window"):
                viewer.handle_events()
            if viewer.controls.quit:
                stop.set()
            left_s = _POLL_S if viewer.controls.paused else due_s - time.monotonic()
            if left_s <= 0:
                return
            time.sleep(min(left_s, _POLL_S))

    @contextmanager
    def _survived(self, step: str) -> Iterator[None]:
        """An error in one frame does not end the run. Each step's first one is reported."""
        try:
            yield
        except GalleryError:
            raise
        except Exception as error:
            if step not in self._failed_steps:
                self._failed_steps.add(step)
                _log.warning("Warning: could not %s: %s", step, reason_of(error))
