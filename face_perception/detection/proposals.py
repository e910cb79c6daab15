"""The first search: a small network proposes the place, size and roll of each possible face."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from face_perception.imaging.arrays import Array, GrayImage
from face_perception.imaging.geometry import Similarity
from face_perception.imaging.warping import Pyramid
from face_perception.learning.network import Network

FACE_PX = 16  # the network finds faces from this width to twice it, so each level halves the last
STRIDE_PX = 8
OUTPUTS = 6  # log odds; x and y from the cell, in strides; log width; the roll's cosine and sine
_CONTRAST_WINDOW = (15, 15)  # about one face
_NOISE_VARIANCE = 2.0  # in grey levels: keeps the noise of a flat wall from being scaled up
_SMALLEST_LEVEL_PX = 14  # a face that fills the photo is still proposed at this size
_PADDED_LEVEL_PX = 40  # a smaller level gets a border, so that its face has surroundings
_TILE_PX, _TILE_MARGIN_PX = 640, 24  # tiles bound the memory; the margin is the network's reach
_PEAK = np.ones((3, 3), np.uint8)


class Proposal(NamedTuple):
    """Where a face may be."""

    window: Similarity  # from the level face, in face widths from its centre, to the image
    log_odds: float


def contrast_normalised(gray: GrayImage) -> Array:
    """The network's input: each pixel in standard deviations from the mean around it."""
    pixels = gray.astype(np.float32)
    pixels -= cv2.blur(pixels, _CONTRAST_WINDOW)
    pixels /= np.sqrt(cv2.blur(pixels * pixels, _CONTRAST_WINDOW) + _NOISE_VARIANCE)
    return pixels[..., None]


def cell_centres(cells: Array) -> Array:
    """From columns or rows of the network's output to pixels of its input."""
    return STRIDE_PX * cells + (STRIDE_PX - 1) / 2


def propose(
    network: Network, frame: Pyramid, min_face_px: float, min_log_odds: float, rotate: int = 0
) -> list[Proposal]:
    """At any roll up to a quarter turn from upright, which is `rotate` degrees clockwise."""
    (height, width), shrink = frame.shape, min_face_px / FACE_PX
    proposals = []
    while min(height, width) / shrink >= _SMALLEST_LEVEL_PX:
        level = frame.resized((round(width / shrink), round(height / shrink)))
        across, down = width / level.shape[1], height / level.shape[0]
        level = np.rot90(level, -rotate // 90)
        top, left = (max(0, _PADDED_LEVEL_PX - side) // 2 for side in level.shape)
        middle = complex(left, top) + complex(*level.shape[::-1]) / 2 - (0.5 + 0.5j)
        below = top + -(level.shape[0] + 2 * top) % STRIDE_PX  # to a whole number of strides
        right = left + -(level.shape[1] + 2 * left) % STRIDE_PX
        level = cv2.copyMakeBorder(level, top, below, left, right, cv2.BORDER_REPLICATE)
        back = 1j ** (-rotate // 90)
        for (factor, centre), log_odds in _in_level(network, level, min_log_odds):
            offset = (centre - middle) * back
            x, y = offset.real * across + (width - 1) / 2, offset.imag * down + (height - 1) / 2
            proposals.append(Proposal(Similarity(factor * back * across, complex(x, y)), log_odds))
        shrink *= 2
    return proposals


def _in_level(network: Network, level: GrayImage, min_log_odds: float) -> list[Proposal]:
    outputs = _outputs(network, level)
    log_odds = np.ascontiguousarray(outputs[..., 0])
    rows, columns = np.nonzero(log_odds >= np.maximum(cv2.dilate(log_odds, _PEAK), min_log_odds))
    centres = (cell_centres(columns) + 1j * cell_centres(rows)).tolist()
    return [
        Proposal(
            Similarity(
                FACE_PX * np.exp(complex(size, math.atan2(sine, cosine))).item(),
                centre + STRIDE_PX * complex(x, y),
            ),
            score,
        )
        for centre, (score, x, y, size, cosine, sine) in zip(
            centres, outputs[rows, columns].tolist(), strict=True
        )
    ]


def _outputs(network: Network, level: GrayImage) -> Array:
    def tile(top: int, left: int) -> Array:
        y, x = max(0, top - _TILE_MARGIN_PX), max(0, left - _TILE_MARGIN_PX)
        reach = _TILE_PX + _TILE_MARGIN_PX
        pixels = np.ascontiguousarray(level[y : top + reach, x : left + reach])
        cells = network(contrast_normalised(pixels))
        cells = cells[(top - y) // STRIDE_PX :, (left - x) // STRIDE_PX :]
        return cells[: _TILE_PX // STRIDE_PX, : _TILE_PX // STRIDE_PX]

    tops, lefts = (range(0, side, _TILE_PX) for side in level.shape)
    return np.vstack([np.hstack([tile(top, left) for left in lefts]) for top in tops])
