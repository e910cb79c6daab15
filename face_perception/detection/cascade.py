"""OpenCV's frontal face cascade, read into flat arrays."""

from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import cv2
import numpy as np

from face_perception.errors import FacePerceptionError
from face_perception.imaging.arrays import Array

CASCADE_FILE = "haarcascade_frontalface_alt.xml"
WINDOW_PX = 20
_SYSTEM_FOLDERS = ("/usr/share/opencv4/haarcascades", "/usr/local/share/opencv4/haarcascades")
_SHORT_MAX = np.iinfo(np.int16).max
_STAGE_TOLERANCE = 1e-5  # OpenCV lowers each stage's threshold by this much


class Cascade(NamedTuple):
    """Boosted stumps over Haar features, in stages."""

    corner_xs: Array  # twelve a stump: four corners for each of up to three rectangles
    corner_ys: Array
    weights: Array  # of the second and third rectangle, against -1 for the first, in every feature
    stumps: Array  # stumps x (threshold, vote below it, vote otherwise)
    stage_starts: Array  # stages + 1 indices into the stumps
    wide_starts: Array  # in each stage, the stumps from here on may overflow 16 bits
    stage_thresholds: Array
    # The same in whole numbers, rounded so that no window fails that would pass.
    rough_stumps: Array  # stumps x (threshold, its allowance, vote below it, vote otherwise)
    rough_thresholds: Array


def cascade_path() -> Path:
    """Where pip's or the system's OpenCV keeps the cascade."""
    wheel_folders = [cv2.data.haarcascades] if hasattr(cv2, "data") else []
    for folder in (*wheel_folders, *_SYSTEM_FOLDERS):
        if (path := Path(folder) / CASCADE_FILE).is_file():
            return path
    raise FacePerceptionError(
        f"OpenCV's {CASCADE_FILE} is missing: install the opencv-data package with apt, "
        "or 'opencv-python<5' with pip"
    )


@cache
def load_cascade() -> Cascade:
    root = ElementTree.parse(cascade_path()).getroot()
    features = root.findall("cascade/features/_")
    rectangles = np.zeros((len(features), 3, 5), np.float32)
    for row, feature in zip(rectangles, features, strict=True):
        listed = [_numbers(rectangle, ".") for rectangle in feature.iterfind("rects/_")]
        row[: len(listed)] = listed

    stumps, used, starts, thresholds = [], [], [0], []
    for stage in root.iterfind("cascade/stages/_"):
        for stump in stage.iterfind("weakClassifiers/_"):
            *_, feature_index, threshold = _numbers(stump, "internalNodes")
            used.append(int(feature_index))
            stumps.append([threshold, *_numbers(stump, "leafValues")])
        starts.append(len(stumps))
        thresholds.append(_numbers(stage, "stageThreshold")[0] - _STAGE_TOLERANCE)

    x, y, width, height, weights = rectangles[used].transpose(2, 0, 1)
    # The weights sum to zero over a feature's pixels, so those weighted -1 bound its value.
    areas = width * height
    stage_of = np.repeat(np.arange(len(thresholds)), np.diff(starts))
    rough, rough_thresholds = _roughened(np.array(stumps), np.array(thresholds), stage_of)
    wide = 255 * (areas[:, 0] - areas[:, 1] - areas[:, 2]) > _SHORT_MAX
    order = np.lexsort((areas[:, 2] > 0, wide, stage_of))  # like with like, for branch prediction
    return Cascade(
        np.stack([x, x + width, x, x + width], axis=-1)[order].astype(np.int32).ravel(),
        np.stack([y, y, y + height, y + height], axis=-1)[order].astype(np.int32).ravel(),
        weights[order, 1].astype(np.int32),
        np.array(stumps, np.float32)[order],
        np.array(starts, np.int64),
        starts[1:] - np.add.reduceat(wide.astype(np.int64), starts[:-1]),
        np.array(thresholds, np.float32),
        rough[order],
        rough_thresholds,
    )


def _roughened(stumps: Array, thresholds: Array, stage_of: Array) -> tuple[Array, Array]:
    """A rough threshold times half the norm loses its low 16 bits, which the allowance covers."""
    scales = (_SHORT_MAX - 1000) / np.bincount(stage_of, np.abs(stumps[:, 1:]).max(axis=1))
    votes = np.ceil(stumps[:, 1:] * scales[stage_of, None])
    limits = np.rint(stumps[:, 0] * 2**17)
    beyond = np.abs(limits) > _SHORT_MAX  # these few always give their better vote
    limits[beyond], votes[beyond] = 0, votes[beyond].max(axis=1, keepdims=True)
    rough = np.column_stack([limits, np.where(votes[:, 0] > votes[:, 1], 2, -1), votes])
    return rough.astype(np.int16), np.floor(thresholds * scales - 1).astype(np.int16)


def _numbers(element: ElementTree.Element, child: str) -> list[float]:
    return [float(word) for word in element.findtext(child, "").split()]
