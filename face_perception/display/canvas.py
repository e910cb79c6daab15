"""A copy of a frame to draw on: turned upright, and perhaps scaled and mirrored."""

import cv2
import numpy as np

from face_perception.display.colors import DARK, Color
from face_perception.display.text import text_tile
from face_perception.imaging.arrays import Array, Image

_SUBPIXEL_BITS = 4
_TURNS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}


class Canvas:
    """Text is drawn after the mirroring, so it stays readable."""

    def __init__(
        self, bgr: Image, rotate: int = 0, mirror: bool = False, fit: tuple[int, int] | None = None
    ) -> None:
        self.frame, self.mirror, self._turns = bgr, mirror, rotate // 90 % 4
        pixels = cv2.rotate(bgr, _TURNS[self._turns]) if self._turns else bgr
        height, width = pixels.shape[:2]
        self._scale = min(fit[0] / width, fit[1] / height) if fit else 1.0
        self.width, self.height = (max(1, round(side * self._scale)) for side in (width, height))
        pixels = cv2.resize(pixels, (self.width, self.height))
        self.pixels = cv2.flip(pixels, 1) if mirror else pixels
        self.text_px = max(11, min(self.height // 30, self.width // 40))
        self.line_px = max(1, self.height // 240)

    def place(self, points: Array) -> Array:
        """From the frame's coordinates to the canvas's."""
        middle = complex(*self.frame.shape[1::-1]) / 2 - (0.5 + 0.5j)
        offsets = (np.asarray(points) @ [1, 1j] - middle) * 1j**self._turns * self._scale
        x = -offsets.real if self.mirror else offsets.real
        return np.column_stack([x + (self.width - 1) / 2, offsets.imag + (self.height - 1) / 2])

    def outline(self, points: Array, color: Color, width_px: int, closed: bool = True) -> None:
        """Through points of the frame."""
        corners = np.rint(self.place(points) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.polylines(self.pixels, [corners], closed, color, width_px, cv2.LINE_AA, _SUBPIXEL_BITS)

    def paste(self, tile: Image, x: float, y: float) -> None:
        """Moved in from the edges where it can be."""
        left = max(0, min(round(x), self.width - tile.shape[1]))
        top = max(0, min(round(y), self.height - tile.shape[0]))
        target = self.pixels[top:, left:][: tile.shape[0], : tile.shape[1]]
        target[:] = tile[: target.shape[0], : target.shape[1]]

    def small_text(self, text: str) -> Image:
        return text_tile(text, self.text_px * 4 // 5, DARK)

    def text(self, text: str, background: Color = DARK) -> Image:
        return text_tile(text, self.text_px, background)
