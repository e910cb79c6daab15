"""Shows the frames in a window, with the keys' prompts on top."""

import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from face_perception.cli.controls import Controls
from face_perception.display.canvas import Canvas
from face_perception.display.drawing import draw_overlay, draw_progress_ring
from face_perception.display.stages import draw_stages
from face_perception.display.window import Window
from face_perception.face import Face
from face_perception.imaging.arrays import Image
from face_perception.media.saving import write_new_png
from face_perception.pipeline import Pipeline


class Viewer:
    def __init__(self, window: Window, pipeline: Pipeline, caption: str, mirror: bool) -> None:
        self._window, self._caption, self._mirror = window, caption, mirror
        self._rotate = pipeline.settings.rotate
        self.controls = Controls(pipeline)
        self._bgr: Image | None = None
        self._faces: Sequence[Face] = ()
        self._shown_s: deque[float] = deque(maxlen=30)

    def show(self, bgr: Image, faces: Sequence[Face]) -> None:
        self.controls.after_frame()
        self._bgr, self._faces = bgr, faces
        self._shown_s.append(time.monotonic())
        self._draw()

    def handle_keys(self) -> None:
        keys = self._window.pressed()
        for key in keys:
            self.controls.press(key, self._faces)
        if keys or self.controls.paused:
            self._draw()

    def _draw(self) -> None:
        if self._bgr is None:
            return
        controls, faces = self.controls, self._faces
        size = self._bgr.shape[:2] if self._rotate % 180 else self._bgr.shape[1::-1]
        canvas = Canvas(self._bgr, self._rotate, self._mirror, self._window.size_for(*size))
        keys = canvas.small_text(controls.keys)
        for face in faces:
            if controls.enrolling and face.track_id == controls.enrolling.track_id:
                draw_progress_ring(canvas, face, controls.enrolling.progress)
        draw_overlay(canvas, faces, self._caption, footer_px=len(keys))
        if controls.stages and faces:
            draw_stages(canvas, faces[0], self._rotate, footer_px=len(keys))
        if controls.snapshot_wanted:
            controls.snapshot_wanted = False
            controls.say(_save_snapshot(canvas.pixels))
        canvas.paste(keys, 0, canvas.height)
        canvas.paste(canvas.small_text(self._frame_rate()), canvas.width, canvas.height)
        if controls.line:
            line = canvas.text(controls.line)
            canvas.paste(line, (canvas.width - line.shape[1]) / 2, 1.3 * len(keys))
        self._window.show(canvas.pixels)

    def _frame_rate(self) -> str:
        elapsed_s = self._shown_s[-1] - self._shown_s[0]
        return f"{(len(self._shown_s) - 1) / elapsed_s if elapsed_s else 0:.0f} fps"


def _save_snapshot(bgr: Image) -> str:
    try:
        return f"Saved {write_new_png(Path(), time.strftime('snapshot_%Y%m%d_%H%M%S'), bgr)}"
    except OSError as error:
        return f"Cannot save a snapshot here: {error.strerror}"
