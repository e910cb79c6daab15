"""The eight ways in which a file can store its picture turned or mirrored."""

from typing import NamedTuple

import cv2

from face_perception.imaging.arrays import Image

_FLIP_CODES = {(True, False): 1, (False, True): 0, (True, True): -1}  # of cv2.flip


class Orientation(NamedTuple):
    """The steps that make a stored picture upright, in the order in which they are applied."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def from_exif(cls, tag: object) -> "Orientation":
        """A value that the EXIF standard does not define means upright."""
        return _EXIF_ORIENTATIONS.get(tag, cls()) if isinstance(tag, int) else cls()

    @classmethod
    def from_matrix(cls, a: float, b: float, c: float, d: float) -> "Orientation":
        """For a video that shows its pixel (x, y) at (ax + cy, bx + dy)."""
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def apply(self, pixels: Image) -> Image:
        if self.transpose:
            pixels = cv2.transpose(pixels)
        code = _FLIP_CODES.get((self.flip_x, self.flip_y))
        return pixels if code is None else cv2.flip(pixels, code)


_EXIF_ORIENTATIONS = {
    2: Orientation(flip_x=True),
    3: Orientation(flip_x=True, flip_y=True),
    4: Orientation(flip_y=True),
    5: Orientation(transpose=True),
    6: Orientation(transpose=True, flip_x=True),
    7: Orientation(transpose=True, flip_x=True, flip_y=True),
    8: Orientation(transpose=True, flip_y=True),
}
