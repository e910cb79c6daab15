"""Text in any script as pixels. OpenCV's own fonts have ASCII alone."""

import itertools
import logging
import textwrap
from functools import cache, lru_cache
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font
from PIL import Image as PillowImage
from PIL import ImageDraw, ImageFont

from face_perception.display.colors import Color
from face_perception.imaging.arrays import ColorImage

_log = logging.getLogger(__name__)
_LETTER_WIDTH = 0.55  # of the font's size, on average
_MIN_LINE_LETTERS = 12  # so that most words stay whole
_USUAL_FONT = str(Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf")


@lru_cache(maxsize=512)
def text_tile(text: str, size_px: int, background: Color) -> ColorImage:
    """White on a colour, with a margin."""
    runs = [
        ("".join(letters), _font(path, size_px))
        for path, letters in itertools.groupby("".join(map(_drawable, text)), _font_with)
    ]
    margin = size_px // 4
    starts = np.cumsum([margin, *(font.getlength(run) for run, font in runs)])
    tile = PillowImage.new("RGB", (round(starts[-1]) + margin, size_px + 2 * margin), background)
    for (run, font), x in zip(runs, starts, strict=False):
        ImageDraw.Draw(tile).text((x, margin + 0.85 * size_px), run, "white", font, anchor="ls")
    return np.asarray(tile)


def wrapped_tile(text: str, size_px: int, background: Color, width_px: int) -> ColorImage:
    """`text_tile` in centred lines of about that width."""
    letters = max(_MIN_LINE_LETTERS, round(width_px / (_LETTER_WIDTH * size_px)))
    lines = [text_tile(line, size_px, background) for line in textwrap.wrap(text, letters)]
    tile = np.full((len(lines), len(lines[0]), max(line.shape[1] for line in lines), 3), background)
    for row, line in zip(tile, lines, strict=True):
        left = (row.shape[1] - line.shape[1]) // 2
        row[:, left : left + line.shape[1]] = line
    return np.vstack(list(tile)).astype(np.uint8)


def _drawable(letter: str) -> str:
    """A letter that no font has is shown as its code, so that two such names still differ."""
    return letter if _font_with(letter) else f"[{ord(letter):X}]"


@cache
def _font_with(letter: str) -> str | None:
    if _has(_USUAL_FONT, letter):
        return _USUAL_FONT
    found = next((path for path in _system_fonts() if _has(path, letter)), None)
    if found is None:
        _log.warning("No font here has %r. Install one that does, such as a Noto font.", letter)
    return found


def _has(path: str, letter: str) -> bool:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return False
    return bool(font.scalable and font.get_char_index(ord(letter)))


@cache
def _system_fonts() -> list[str]:
    from matplotlib.font_manager import findSystemFonts  # slow, and seldom needed

    # Of one family's files, the plain one has the shortest name.
    return sorted(findSystemFonts(), key=lambda path: ("Regular" not in path, len(path), path))


@cache
def _font(path: str, size_px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size_px)
