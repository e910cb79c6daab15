"""Cuts turned and scaled views out of a frame."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, partial

import cv2
import numpy as np

from face_perception.errors import ImageError
from face_perception.imaging.arrays import Array, ColorImage, Image
from face_perception.imaging.geometry import Similarity

MAX_SIDE_PX = 32_000  # OpenCV's warps address pixels with 16 bits
_MAX_SHRINK = 1.6  # a bilinear warp that shrinks more than this aliases
_HALVING_MARGIN_PX = 4  # of a view: how far the blur of the halvings reaches
_PART_SLACK = 1.4  # a part is this much wider than its first view, so that the next ones fit in too
_PART_GRID_PX = 32  # a part that starts on this grid has the same halvings as the whole frame
_MAX_COPY_BYTES = 2**20  # a larger part is warped at once, since its copy would fill the memory

_Edges = tuple[int, int, int, int]  # left, top, right, bottom


class Viewable(ABC):
    @abstractmethod
    def view(self, to_image: Similarity, size: tuple[int, int]) -> Image:
        """One warp to a width and height. Past the image's edge, its border pixels repeat."""

    def view_around(self, centre: Array, pixel: float, size: tuple[int, int]) -> Image:
        """An unturned view, each of whose pixels is `pixel` of the image's wide."""
        origin = complex(*centre) - pixel * complex(size[0] - 1, size[1] - 1) / 2
        return self.view(Similarity(pixel, origin), size)


class Pyramid(Viewable):
    """An image and its halvings, each made when a view first needs it."""

    def __init__(self, image: Image) -> None:
        self.shape: tuple[int, ...] = image.shape
        self._levels = [image]

    @property
    def image(self) -> Image:
        return self._levels[0]

    def view(self, to_image: Similarity, size: tuple[int, int]) -> Image:
        halved, factor = self._halved_for(to_image.scale)
        return cv2.warpAffine(
            halved,
            to_image.matrix * factor,
            size,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )

    def resized(self, size: tuple[int, int]) -> Image:
        """The whole image at a width and height."""
        return cv2.resize(self._halved_for(self.shape[1] / size[0])[0], size)

    def _halved_for(self, shrink: float) -> tuple[Image, float]:
        level, halved = 0, self.image
        while shrink > _MAX_SHRINK * 2**level:
            level += 1
            if level == len(self._levels):
                self._levels.append(cv2.pyrDown(halved))
            halved = self._levels[level]
        return halved, 0.5**level


class _GrayPyramid(Pyramid):
    """To follow a few faces, only the parts of a frame around them are made grey and halved."""

    def __init__(self, pixels: Image) -> None:
        self.shape, self._pixels, self._levels = pixels.shape[:2], pixels, []
        self._parts: list[tuple[_Edges, Pyramid]] = []
        self._pixels_left = self.shape[0] * self.shape[1] // 2  # then the whole is as quick

    @property
    def image(self) -> Image:
        if not self._levels:
            self._levels = [_as_gray(self._pixels)]
        return self._levels[0]

    def view(self, to_image: Similarity, size: tuple[int, int]) -> Image:
        if not self._levels and (part := self._part_for(to_image, size)):
            (left, top, _, _), pyramid = part
            to_part = Similarity(to_image.factor, to_image.shift - complex(left, top))
            return pyramid.view(to_part, size)
        return super().view(to_image, size)

    def _part_for(
        self, to_image: Similarity, size: tuple[int, int]
    ) -> tuple[_Edges, Pyramid] | None:
        left, top, right, bottom = _edges_in_view(to_image, size, self.shape)
        for edges, pyramid in self._parts:
            if edges[0] <= left and edges[1] <= top and right <= edges[2] and bottom <= edges[3]:
                return edges, pyramid
        left, top, right, bottom = _edges_in_view(to_image, size, self.shape, _PART_SLACK)
        left, top = left - left % _PART_GRID_PX, top - top % _PART_GRID_PX
        self._pixels_left -= (right - left) * (bottom - top)
        if self._pixels_left < 0 or to_image.scale > _PART_GRID_PX:
            return None
        gray = _as_gray(self._pixels[top:bottom, left:right])
        self._parts.append(part := ((left, top, right, bottom), Pyramid(gray)))
        return part


class Rotated(Viewable):
    """An image in other coordinates, such as those in which a face is level. No pixel is moved."""

    def __init__(self, frame: Viewable, to_frame: Similarity) -> None:
        self._frame, self.to_frame = frame, to_frame

    def view(self, to_image: Similarity, size: tuple[int, int]) -> Image:
        return self._frame.view(self.to_frame @ to_image, size)


class Frame:
    """A BGR or grey image, in the two forms that the pipeline cuts views from."""

    def __init__(self, image: Image) -> None:
        if not isinstance(image, np.ndarray):
            raise ImageError(f"expected an image as a NumPy array, got {type(image).__name__}")
        channels = image.shape[2] if image.ndim == 3 else int(image.ndim == 2)
        if image.dtype != np.uint8 or channels not in (1, 3, 4) or image.size == 0:
            raise ImageError(
                "expected a uint8 BGR, BGRA or grey image with at least one pixel, "
                f"got {image.dtype} of shape {image.shape}"
            )
        if max(image.shape) > MAX_SIDE_PX:
            raise ImageError(f"an image's side may be {MAX_SIDE_PX} px at most, got {image.shape}")
        self.shape = image.shape[:2]
        self._pixels = np.ascontiguousarray(image.reshape(self.shape) if channels == 1 else image)

    @cached_property
    def gray(self) -> Pyramid:
        return _GrayPyramid(self._pixels)

    def color_view(self, to_image: Similarity, size: tuple[int, int]) -> ColorImage:
        """As BGR. Only the part in view is halved, since the whole frame is slow in colour."""
        return _color_view(*self._part(to_image, size), size)

    def color_view_later(
        self, to_image: Similarity, size: tuple[int, int]
    ) -> Callable[[], ColorImage]:
        """A function that gives `color_view`, even after the frame's pixels have changed."""
        part, to_part = self._part(to_image, size)
        if part.nbytes > _MAX_COPY_BYTES:
            return partial(np.asarray, _color_view(part, to_part, size))
        return partial(_color_view, part.copy(), to_part, size)

    def _part(self, to_image: Similarity, size: tuple[int, int]) -> tuple[Image, Similarity]:
        """The pixels that a view needs, and the transform from the view to them."""
        left, top, right, bottom = _edges_in_view(to_image, size, self.shape)
        return self._pixels[top:bottom, left:right], Similarity(1, -complex(left, top)) @ to_image


def _as_gray(pixels: Image) -> Image:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)


def _edges_in_view(
    to_image: Similarity, size: tuple[int, int], shape: tuple[int, ...], slack: float = 1.0
) -> _Edges:
    """Of the pixels that a view needs. One that lies outside the image needs its border."""
    factor, shift = to_image
    middle = factor * complex(*size) / 2 + shift
    reach = slack * (abs(factor.real) + abs(factor.imag)) * (max(size) / 2 + _HALVING_MARGIN_PX) + 1
    height, width = shape
    x, y = min(max(middle.real, 0), width - 1), min(max(middle.imag, 0), height - 1)
    left, top = max(int(x - reach), 0), max(int(y - reach), 0)
    return left, top, min(int(x + reach) + 1, width), min(int(y + reach) + 1, height)


def _color_view(pixels: Image, to_image: Similarity, size: tuple[int, int]) -> ColorImage:
    view = Pyramid(pixels).view(to_image, size)
    if view.shape[2:] == (3,):
        return view
    return cv2.cvtColor(view, cv2.COLOR_GRAY2BGR if view.ndim == 2 else cv2.COLOR_BGRA2BGR)


def framing(eye_distance_px: float, width: int, eye_row: float) -> Similarity:
    """From a view's pixels to the mean face, which it shows upright and centred across."""
    return Similarity(eye_distance_px, complex((width - 1) / 2, eye_row)).inverse
