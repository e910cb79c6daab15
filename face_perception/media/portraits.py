"""The demo's film: two public-domain portraits, which our dependencies install, set in motion."""

import itertools
import math
from collections.abc import Generator
from pathlib import Path

import cv2
import matplotlib.cbook
import numpy as np
import skimage.data

from face_perception.imaging.arrays import ColorImage
from face_perception.imaging.geometry import Similarity, rotation
from face_perception.media.photos import read_photo
from face_perception.media.sources import TimedFrame

ASTRONAUT = "Eileen Collins"
_WIDTH, _HEIGHT = 640, 480
_SECONDS = 8
_CARD_WIDTH_PX = 220


def astronaut() -> ColorImage:
    return cv2.cvtColor(skimage.data.astronaut()[:300, 100:350], cv2.COLOR_RGB2BGR)


def grace_hopper() -> ColorImage:
    path = matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)
    return read_photo(Path(str(path)))


class MovingPortraits:
    """A `Source` in which both portraits sway, roll and grow. Its end leads into its start."""

    name = "demo"
    fps = 30.0
    live = is_webcam = False
    damage = None

    def __init__(self, endless: bool = False) -> None:
        self._endless = endless

    def frames(self) -> Generator[TimedFrame, None, None]:
        cards = [_card(astronaut()), _card(grace_hopper())]
        wall = np.linspace((120, 105, 90), (70, 60, 50), _HEIGHT).astype(np.uint8)
        background = np.repeat(wall[:, None], _WIDTH, axis=1)
        for number in itertools.count() if self._endless else range(round(_SECONDS * self.fps)):
            stamp_s, canvas = number / self.fps, background.copy()
            for card, side in zip(cards, (-1, 1), strict=True):
                _place(canvas, card, side, stamp_s)
            yield TimedFrame(number, stamp_s, canvas)


def _card(portrait: ColorImage) -> ColorImage:
    scale = _CARD_WIDTH_PX / portrait.shape[1]
    return cv2.resize(portrait, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _place(canvas: ColorImage, card: ColorImage, side: int, stamp_s: float) -> None:
    phase = 2 * math.pi * stamp_s / _SECONDS
    factor = rotation(side * 28 * math.sin(2 * phase), 1 + side * 0.12 * math.sin(phase))
    x = _WIDTH / 2 + side * (160 + 12 * math.sin(3 * phase))
    y = _HEIGHT / 2 - 10 + side * 25 * math.sin(phase)
    middle = complex(card.shape[1], card.shape[0]) / 2
    matrix = Similarity(factor, complex(x, y) - factor * middle).matrix
    cv2.warpAffine(card, matrix, (_WIDTH, _HEIGHT), canvas, borderMode=cv2.BORDER_TRANSPARENT)
