"""The `run` and `demo` commands: a source's frames through the pipeline, and out."""

import logging
import threading
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from face_perception.cli.results import print_json, printable, save_crops, summary
from face_perception.cli.startup import open_pipeline, say_if_empty
from face_perception.display.window import NoWindowError, Window
from face_perception.errors import ImageError
from face_perception.gallery import Gallery
from face_perception.media.recorder import Recorder
from face_perception.media.sources import Source, open_source
from face_perception.pipeline import Pipeline
from face_perception.runtime.process import stop_request
from face_perception.settings import Settings

if TYPE_CHECKING:  # drawing loads fonts, which a run without pictures need not wait for
    from face_perception.cli.viewer import Viewer

_log = logging.getLogger(__name__)
_POLL_S = 0.02


@dataclass(frozen=True)
class Outputs:
    no_window: bool
    as_json: bool
    record: Path | None
    crops: Path | None
    mirror: bool | None


def play_source(address: str, settings: Settings, outputs: Outputs) -> None:
    pipeline = open_pipeline(settings, settings.threads)
    pipeline.warm_up()
    source = open_source(address)
    record = outputs.record
    if record and record.exists() and not source.live and record.samefile(address):
        raise ImageError(f"cannot record to {record}: it is the video being read")
    say_if_empty(pipeline)
    _play(pipeline, source, outputs, printable(source.name if source.live else Path(address).name))


def play_demo(settings: Settings, outputs: Outputs) -> None:
    from face_perception.media import portraits

    _log.info(
        "Demo: two still, public-domain portraits, animated and sent through the real pipeline.\n"
        "%s is enrolled from her portrait, in memory only. Grace Hopper is left a stranger.",
        portraits.ASTRONAUT,
    )
    pipeline = open_pipeline(replace(settings, rotate=0), settings.threads, Gallery())
    pipeline.enroll(portraits.ASTRONAUT, [portraits.astronaut()])
    caption = "Demo: animated still portraits, real pipeline. One is enrolled."
    _play(pipeline, portraits.MovingPortraits(), outputs, caption)


def _play(pipeline: Pipeline, source: Source, outputs: Outputs, caption: str) -> None:
    stop = stop_request()
    with ExitStack() as stack:
        mirror = source.is_webcam if outputs.mirror is None else outputs.mirror
        viewer = None if outputs.no_window else _open_viewer(stack, pipeline, caption, mirror)
        recorder = None
        if outputs.record:
            from face_perception.display.drawing import annotated

            recorder = stack.enter_context(closing(Recorder(outputs.record, source.fps)))
        due_s, last_summary = time.monotonic(), None
        for frame in stack.enter_context(closing(source.frames())):
            if frame is not None:
                faces = pipeline.track(frame.bgr, frame.stamp_s)
                if outputs.as_json:
                    print_json(source.name, frame.number, frame.stamp_s, faces)
                elif (now := summary(sorted(faces, key=lambda face: face.label))) != last_summary:
                    click.echo(f"{frame.stamp_s:7.2f} s  {now}")
                    last_summary = now
                if outputs.crops:
                    save_crops(outputs.crops, f"{frame.number:06d}", faces)
                if recorder:
                    picture = annotated(frame.bgr, faces, caption, pipeline.settings.rotate)
                    recorder.write(picture, frame.stamp_s)
                if viewer:
                    viewer.show(frame.bgr, faces)
            if viewer:
                due_s = 0 if source.live else max(due_s + 1 / source.fps, time.monotonic())
                _attend(viewer, due_s, stop)
            if stop.is_set():
                break


def _open_viewer(
    stack: ExitStack, pipeline: Pipeline, caption: str, mirror: bool
) -> "Viewer | None":
    try:
        window = stack.enter_context(closing(Window()))
    except NoWindowError as error:
        _log.warning("Running without a window, since %s.", error)
        return None
    from face_perception.cli.viewer import Viewer

    return Viewer(window, pipeline, caption, mirror)


def _attend(viewer: "Viewer", due_s: float, stop: threading.Event) -> None:
    """Handle the keys until the next frame is due, and for as long as the user pauses."""
    while not stop.is_set():
        viewer.handle_keys()
        if viewer.controls.quit:
            stop.set()
        left_s = _POLL_S if viewer.controls.paused else due_s - time.monotonic()
        if left_s <= 0:
            return
        time.sleep(min(left_s, _POLL_S))
