"""One picture of a person's samples, each with its caption."""

import math
from collections.abc import Sequence

import numpy as np

from face_perception.display.text import text_tile
from face_perception.gallery.sample import SIDE_PX
from face_perception.imaging.arrays import ColorImage

_COLUMNS, _GAP_PX, _TITLE_PX, _LINE_PX = 5, 12, 44, 20
_BACKGROUND = (40, 40, 40)
_CAPTION_LETTERS = 26  # as many as fit under a picture


def contact_sheet(
    title: str, tiles: Sequence[tuple[ColorImage | None, Sequence[str]]]
) -> ColorImage:
    """A tile is a picture, or None for a damaged one, and the lines of its caption."""
    lines = max((len(caption) for _, caption in tiles), default=0)
    width, height = SIDE_PX + _GAP_PX, SIDE_PX + lines * _LINE_PX + _GAP_PX
    heading = text_tile(title, 22, _BACKGROUND)
    size = (
        _TITLE_PX + math.ceil(len(tiles) / _COLUMNS) * height,
        max(min(len(tiles), _COLUMNS) * width, heading.shape[1] + _GAP_PX) + _GAP_PX,
    )
    sheet = np.full((*size, 3), _BACKGROUND, np.uint8)
    _paste(sheet, heading, _GAP_PX, 6)
    for number, (picture, caption) in enumerate(tiles):
        x, y = _GAP_PX + number % _COLUMNS * width, _TITLE_PX + number // _COLUMNS * height
        _paste(sheet, text_tile("damaged", 22, _BACKGROUND) if picture is None else picture, x, y)
        for row, line in enumerate(caption):
            text = text_tile(_shortened(line), 13, _BACKGROUND)[:, :SIDE_PX]
            _paste(sheet, text, x, y + SIDE_PX + row * _LINE_PX)
    return sheet


def _shortened(text: str) -> str:
    """Files' names often differ only at their end."""
    half = _CAPTION_LETTERS // 2 - 1
    return text if len(text) <= _CAPTION_LETTERS else f"{text[:half]}\u2026{text[-half:]}"


def _paste(sheet: ColorImage, picture: ColorImage, x: int, y: int) -> None:
    sheet[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
