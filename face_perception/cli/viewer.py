"""Shows the frames in a window, with the keys' prompts on top."""

import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from face_perception.cli.controls import Controls
from face_perception.display.canvas import Canvas
from face_perception.display.colors import ALERT_COLOR, PICKED_COLOR, RING_COLOR
from face_perception.display.drawing import draw_overlay, draw_ring, face_rectangles
from face_perception.display.stages import stage_tile_px, stages_panel
from face_perception.display.window import Click, Window
from face_perception.face import Face
from face_perception.imaging.arrays import ColorImage
from face_perception.media.saving import write_output
from face_perception.pipeline import Pipeline

_NO_PICTURE_S = 2.0  # without a frame; a slow camera gives one a second


class Viewer:
    """Lays out the window: the picture, the stages below it, and the lines of text."""

    def __init__(self, window: Window, pipeline: Pipeline, caption: str, mirror: bool) -> None:
        self._window, self._caption, self._mirror = window, caption, mirror
        self._rotate = pipeline.settings.rotate
        self.controls = Controls(pipeline)
        self._bgr: ColorImage = np.zeros((480, 640, 3), np.uint8)  # until the first frame
        self._shown_s: deque[float] = deque(maxlen=30)
        self._heard_s, self._picture_lost = time.monotonic(), False
        self._picture: Canvas | None = None
        self._corner = (0, 0)  # of the picture, in the window

    def show(self, bgr: ColorImage, faces: Sequence[Face]) -> None:
        self.controls.after_frame(faces)
        self._bgr, self._heard_s, self._picture_lost = bgr, time.monotonic(), False
        self._shown_s.append(self._heard_s)
        self._draw()

    def show_no_frame(self) -> None:
        """Call while a live source gives nothing. An old picture must not pass for a live one."""
        if time.monotonic() - self._heard_s < _NO_PICTURE_S:
            return
        if not self._picture_lost:
            self._bgr, self._picture_lost = np.zeros_like(self._bgr), True
            self._shown_s.clear()
            self.controls.lose_picture()
        self._draw()

    def handle_events(self) -> None:
        events = self._window.events()
        for event in events:
            if isinstance(event, Click):
                self.controls.pick(self._face_at(event))
            else:
                self.controls.press(event)
        if self.controls.paused:
            self._heard_s = time.monotonic()
        if self._picture and (events or self.controls.paused):
            self._draw()

    def _face_at(self, click: Click) -> Face | None:
        """Of several faces under the pointer, the one whose centre is nearest."""
        if self._picture is None:
            return None
        faces, point = self.controls.faces, np.subtract(click, self._corner)
        boxes = face_rectangles(self._picture, faces)
        hits = np.flatnonzero(np.all((boxes[:, :2] <= point) & (point <= boxes[:, 2:]), axis=1))
        distances = np.hypot(*((boxes[hits, :2] + boxes[hits, 2:]) / 2 - point).T)
        return faces[hits[distances.argmin()]] if len(hits) else None

    def _draw(self) -> None:
        controls = self.controls
        size = self._bgr.shape[:2] if self._rotate % 180 else self._bgr.shape[1::-1]
        width, height = self._window.size_for(*size)
        screen = Canvas(np.zeros((height, width, 3), np.uint8))
        keys = screen.small_text(controls.keys)
        self._draw_picture(screen, footer_px=len(keys))
        if controls.snapshot_wanted:
            controls.snapshot_wanted = False
            controls.say(_save_snapshot(screen.pixels))
        screen.paste(keys, 0, height)
        screen.paste(screen.small_text(self._frame_rate()), width, height)
        if self._picture_lost:
            silent_s = time.monotonic() - self._heard_s
            alert = screen.text(f"No picture for {silent_s:.0f} s. Trying again…", ALERT_COLOR)
            screen.paste(alert, (width - alert.shape[1]) / 2, height / 2)
        if controls.line:
            line = screen.text(controls.line)
            screen.paste(line, (width - line.shape[1]) / 2, 1.3 * len(keys))
        self._window.show(screen.pixels)

    def _draw_picture(self, screen: Canvas, footer_px: int) -> None:
        """With the stages, the picture shrinks to make room for them."""
        controls = self.controls
        tile_px = stage_tile_px(screen.width, screen.height)
        room_px = max(1, screen.height - controls.stages * (tile_px + footer_px))
        picture = Canvas(self._bgr, self._rotate, self._mirror, (screen.width, room_px))
        left, top = (screen.width - picture.width) // 2, (room_px - picture.height) // 2
        self._picture, self._corner = picture, (left, top)
        if picked := controls.picked_face:
            draw_ring(picture, picked, PICKED_COLOR, max(2, picture.line_px))
            if live := controls.enrolling:
                draw_ring(picture, picked, RING_COLOR, 3 * picture.line_px, live.progress)
        hidden_px = max(0, top + picture.height + footer_px - screen.height)
        draw_overlay(picture, controls.faces, self._caption, hidden_px, crops=not controls.stages)
        screen.paste(picture.pixels, left, top)
        if controls.stages and controls.faces:
            panel = stages_panel(picture, picked or controls.faces[0], self._rotate, tile_px)
            screen.paste(panel, (screen.width - panel.shape[1]) / 2, room_px)

    def _frame_rate(self) -> str:
        elapsed_s = self._shown_s[-1] - self._shown_s[0] if self._shown_s else 0
        return f"{(len(self._shown_s) - 1) / elapsed_s if elapsed_s else 0:.0f} fps"


def _save_snapshot(bgr: ColorImage) -> str:
    try:
        return f"Saved {write_output(Path(time.strftime('snapshot_%Y%m%d_%H%M%S.png')), bgr)}"
    except OSError as error:
        return f"Cannot save a snapshot here: {error.strerror}"
