"""A copy of a frame to draw on: rotated upright, and perhaps scaled and mirrored."""

import cv2
import numpy as np

from face_perception.display.colors import DARK, Color
from face_perception.display.text import text_tile
from face_perception.imaging.arrays import ColorImage, Image, Points

MIN_TEXT_PX = 11  # smaller letters cannot be read
_SUBPIXEL_BITS = 4
_ROTATIONS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}
_TO_BGR = {(): cv2.COLOR_GRAY2BGR, (4,): cv2.COLOR_BGRA2BGR}  # by the shape of one pixel


class Canvas:
    """Text is drawn after the mirroring, so it stays readable."""

    def __init__(
        self,
        image: Image,
        rotate: int = 0,
        mirror: bool = False,
        fit: tuple[int, int] | None = None,
    ) -> None:
        """`fit` is a width and height that the picture is scaled to fit into."""
        self.frame, self.mirror, self._quarters = image, mirror, rotate // 90 % 4
        width, height = image.shape[:2] if self._quarters % 2 else image.shape[1::-1]
        self._scale = min(fit[0] / width, fit[1] / height) if fit else 1.0
        self.width, self.height = (max(1, round(side * self._scale)) for side in (width, height))
        size = (self.height, self.width) if self._quarters % 2 else (self.width, self.height)
        pixels = cv2.resize(image, size)
        if self._quarters:
            pixels = cv2.rotate(pixels, _ROTATIONS[self._quarters])
        if pixels.shape[2:] in _TO_BGR:
            pixels = cv2.cvtColor(pixels, _TO_BGR[pixels.shape[2:]])
        self.pixels: ColorImage = cv2.flip(pixels, 1) if mirror else pixels
        self.text_px = max(MIN_TEXT_PX, min(self.height // 30, self.width // 40))
        self.line_px = max(1, self.height // 240)

    def place(self, points: Points) -> Points:
        """From the frame's coordinates to the canvas's."""
        middle = complex(*self.frame.shape[1::-1]) / 2 - (0.5 + 0.5j)
        offsets = (np.asarray(points) @ [1, 1j] - middle) * 1j**self._quarters * self._scale
        x = -offsets.real if self.mirror else offsets.real
        return np.column_stack([x + (self.width - 1) / 2, offsets.imag + (self.height - 1) / 2])

    def outline(self, points: Points, color: Color, width_px: int, closed: bool = True) -> None:
        """Through points of the frame."""
        corners = np.rint(self.place(points) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.polylines(self.pixels, [corners], closed, color, width_px, cv2.LINE_AA, _SUBPIXEL_BITS)

    def paste(self, tile: ColorImage, x: float, y: float) -> None:
        """At a top left corner on the canvas. A tile that would cross an edge is moved inside."""
        left = max(0, min(round(x), self.width - tile.shape[1]))
        top = max(0, min(round(y), self.height - tile.shape[0]))
        target = self.pixels[top:, left:][: tile.shape[0], : tile.shape[1]]
        target[:] = tile[: target.shape[0], : target.shape[1]]

    def small_text(self, text: str) -> ColorImage:
        return text_tile(text, self.text_px * 4 // 5, DARK)

    def text(self, text: str, background: Color = DARK) -> ColorImage:
        """In smaller letters, if it is too long for the canvas."""
        tile = text_tile(text, self.text_px, background)
        if tile.shape[1] <= self.width:
            return tile
        size_px = self.text_px * self.width // tile.shape[1] - 1
        return text_tile(text, max(MIN_TEXT_PX - 2, size_px), background)
