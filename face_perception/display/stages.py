"""A panel that shows one face's way through the pipeline."""

from dataclasses import replace

import cv2
import numpy as np

from face_perception.display.canvas import Canvas
from face_perception.display.drawing import draw_box, draw_eye_pair, draw_eyes
from face_perception.face import Face
from face_perception.imaging.arrays import Image
from face_perception.imaging.geometry import Similarity, box_view
from face_perception.imaging.hog import BINS, gradient_integral, grid_histograms
from face_perception.imaging.warping import Frame

_SURROUNDINGS = 1.4  # in face widths
_HOG_CELLS = 10


def draw_stages(canvas: Canvas, face: Face, rotate: int, footer_px: int) -> None:
    side = min(canvas.width // 5, canvas.height // 4)
    to_frame = box_view(face.points, side, _SURROUNDINGS)
    cut, cut_face = Frame(canvas.frame).color_view(to_frame, (side, side)), _moved(face, to_frame)
    tiles = {}
    for title, draw in (("face", draw_box), ("eye-pair", draw_eye_pair), ("eyes", draw_eyes)):
        tiles[title] = Canvas(cut, rotate, canvas.mirror)
        draw(tiles[title], cut_face)
    for title, picture in (("level", face.crop), ("HOG", _hog_picture(face.crop, side))):
        tiles[title] = Canvas(picture, mirror=canvas.mirror, fit=(side, side))
    for slot, (title, tile) in enumerate(tiles.items()):
        tile.paste(canvas.small_text(f"{slot + 1} {title}"), 0, side)
        canvas.paste(tile.pixels, slot * side, canvas.height - side - footer_px)


def _moved(face: Face, to_frame: Similarity) -> Face:
    left, right, nose, *mouth = map(tuple, to_frame.inverse(face.points).tolist())
    return replace(face, eyes=(left, right), nose=nose, mouth=(mouth[0], mouth[1]))


def _hog_picture(crop: Image, side: int) -> Image:
    """In each cell, a stroke along each direction of edge, as bright as that is strong."""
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
