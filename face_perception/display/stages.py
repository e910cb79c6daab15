"""A panel that shows one face's way through the pipeline."""

from dataclasses import replace

import cv2
import numpy as np

from face_perception.display.canvas import MIN_TEXT_PX, Canvas
from face_perception.display.colors import DARK
from face_perception.display.drawing import box_to_frame, draw_box, draw_eye_pair, draw_eyes
from face_perception.display.text import text_tile
from face_perception.face import Face
from face_perception.imaging.arrays import ColorImage
from face_perception.imaging.geometry import Similarity
from face_perception.imaging.hog import BINS, gradient_integral, grid_histograms
from face_perception.imaging.warping import Frame

_STAGES = 5
_SURROUNDINGS = 1.4  # in face widths
_HOG_CELLS = 10


def stage_tile_px(width: int, height: int) -> int:
    """The side of each of the panel's tiles, in a window of this size."""
    return max(1, min(width // _STAGES, height // 4))


def stages_panel(canvas: Canvas, face: Face, rotate: int, side: int) -> ColorImage:
    """A row of square tiles, each with its title, for a face in the canvas's frame."""
    box = box_to_frame(face)
    pixel = _SURROUNDINGS * box.scale / side
    to_frame = Similarity(pixel, box.shift - pixel * (side - 1) / 2 * (1 + 1j))
    cut, cut_face = Frame(canvas.frame).color_view(to_frame, (side, side)), _moved(face, to_frame)
    tiles = {}
    for title, draw in (("face", draw_box), ("eye-pair", draw_eye_pair), ("eyes", draw_eyes)):
        tiles[title] = Canvas(cut, rotate, canvas.mirror)
        draw(tiles[title], cut_face)
    for title, picture in (("level", face.crop), ("HOG", _hog_picture(face.crop, side))):
        tiles[title] = Canvas(picture, mirror=canvas.mirror, fit=(side, side))
    for number, (title, tile) in enumerate(tiles.items(), 1):
        tile.paste(text_tile(f"{number} {title}", max(MIN_TEXT_PX, side // 10), DARK), 0, side)
    return np.hstack([tile.pixels for tile in tiles.values()])


def _moved(face: Face, to_frame: Similarity) -> Face:
    left, right, nose, *mouth = map(tuple, to_frame.inverse(face.points).tolist())
    return replace(face, eyes=(left, right), nose=nose, mouth=(mouth[0], mouth[1]))


def _hog_picture(crop: ColorImage, side: int) -> ColorImage:
    """In each cell, one stroke for each direction of edge. A stronger edge is brighter."""
    gray, corner = cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), np.zeros((1, 2), np.int64)
    sums = grid_histograms(gradient_integral(gray), corner, gray.shape, (_HOG_CELLS, _HOG_CELLS))
    cells = sums.reshape(_HOG_CELLS, _HOG_CELLS, 2, BINS // 2).sum(axis=2)
    brightness = np.minimum(255, 400 * cells / max(cells.max(), 1))
    picture, cell_px = np.zeros((side, side, 3), np.uint8), side / _HOG_CELLS
    for index in np.argsort(cells, axis=None):
        row, column, direction = np.unravel_index(index, cells.shape)
        centre = complex(column + 0.5, row + 0.5) * cell_px
        reach = 0.45j * cell_px * np.exp(2j * np.pi * direction / BINS)
        start, end = ((round(p.real), round(p.imag)) for p in (centre - reach, centre + reach))
        cv2.line(picture, start, end, [int(brightness.flat[index])] * 3, 1, cv2.LINE_AA)
    return picture
