"""How well a face is seen. A poor view needs a higher similarity to be given a name."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from face_perception.alignment.landmarks import OCCLUSIONS, Landmarks
from face_perception.imaging.arrays import Array
from face_perception.imaging.warping import Pyramid, framing

_SIDE_PX = 56
_INNER = np.s_[8:-8, 8:-8]  # clear of what blurring does at the view's edge
_TO_MEAN_FACE = framing(eye_distance_px=24, width=_SIDE_PX, eye_row=15)
# Most clean training photos are at least this good, so more counts for nothing.
_FULL_EYE_DISTANCE_PX, _FULL_CONTRAST, _FULL_SHARPNESS = 28.0, 16.0, 1.55
_SURE = 0.8  # the probability from which a covering is a reason to refuse
# Multiplies the odds of each occlusion. The face network learnt headwear and sunglasses mostly from
# painted ones and doubts other makes, while it gives 95% of bare faces under 0.01.
_SUSPICION = (1, 5, 30, 1)
_HEADWEAR = OCCLUSIONS.index("headwear")
DEFECTS = 5 + len(OCCLUSIONS)
_OF_THE_FACE = np.arange(-DEFECTS, 0) != _HEADWEAR - len(OCCLUSIONS)  # every defect but headwear
HINTS = {
    "too small": "come closer",
    "too dark": "more light",
    "blurred": "hold still",
    "turned away": "look at the camera",
    "hidden or unclear": "show your whole face",
}


class _Limits(NamedTuple):
    eye_distance_px: float
    contrast: float
    sharpness: float
    yaw_deg: float
    pitch_deg: float


# To be scored, a face must be within what the calibration has seen. To be stored, it must be good
# enough that its person is named from it.
_TO_SCORE, _TO_ENROL = _Limits(7, 1.0, 1.1, 70, 50), _Limits(13, 4.0, 1.25, 55, 40)


@dataclass(frozen=True)
class Quality:
    """The measures of one face."""

    eye_distance_px: float
    contrast: float  # standard deviation, in grey levels
    sharpness: float  # fine gradients over coarse ones, across or down, whichever is less
    yaw_deg: float
    pitch_deg: float
    occlusion: tuple[float, ...]  # the probability of each of OCCLUSIONS
    faint: bool

    @cached_property
    def flaw(self) -> str | None:
        """Why the face cannot be named at all."""
        return self._flaw(_TO_SCORE, hidden=min(self.occlusion[:2]) > _SURE)

    @property
    def enrollment_flaw(self) -> str | None:
        """Why the face should not be stored as a sample. Headwear is never a reason."""
        unclear = self.faint and self.suspected[_HEADWEAR] < 0.5
        return self._flaw(_TO_ENROL, hidden=max(self.occlusion[:2]) > _SURE or unclear)

    @property
    def suspected(self) -> tuple[float, ...]:
        """The occlusions' probabilities, raised, since to overlook one risks a wrong name."""
        pairs = zip(self.occlusion, _SUSPICION, strict=True)
        return tuple(odds * chance / (1 + (odds - 1) * chance) for chance, odds in pairs)

    @cached_property
    def defects(self) -> Array:
        """Small, dark, blurred, yaw, pitch, and the occlusions: 0 for none, about 1 for much."""
        measured = (
            math.log2(_FULL_EYE_DISTANCE_PX / self.eye_distance_px) / 1.5,
            math.log2(_FULL_CONTRAST / max(self.contrast, 0.5)) / 2.5,
            (_FULL_SHARPNESS - self.sharpness) / 0.35,
            (self.yaw_deg / 55) ** 2,
            (self.pitch_deg / 40) ** 2,
        )
        return np.array([*(min(max(one, 0), 1.5) for one in measured), *self.suspected], np.float32)

    @cached_property
    def weight(self) -> float:
        """How well the face itself is seen, up to 1. Headwear hides little of it."""
        return float(view_weights(self.defects * _OF_THE_FACE))

    def _flaw(self, limits: _Limits, hidden: bool) -> str | None:
        flaws = (
            self.eye_distance_px < limits.eye_distance_px,
            self.contrast < limits.contrast,
            self.sharpness < limits.sharpness,
            abs(self.yaw_deg) > limits.yaw_deg or abs(self.pitch_deg) > limits.pitch_deg,
            hidden,
        )
        return next((reason for reason, found in zip(HINTS, flaws, strict=True) if found), None)


def view_weights(defects: Array) -> Array:
    """From defects along the last axis. One whole defect halves a view's weight."""
    weights: Array = 1 / (1 + defects.sum(axis=-1))
    return weights


def measure_quality(frame: Pyramid, face: Landmarks) -> Quality:
    view = frame.view(face.transform @ _TO_MEAN_FACE, (_SIDE_PX, _SIDE_PX)).astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(view, (0, 0), sigma)[_INNER] for sigma in (0.6, 1.8))
    across = cv2.norm(fine[:, 1:], fine[:, :-1]) / (cv2.norm(coarse[:, 1:], coarse[:, :-1]) + 0.1)
    down = cv2.norm(fine[1:], fine[:-1]) / (cv2.norm(coarse[1:], coarse[:-1]) + 0.1)
    return Quality(
        face.transform.scale,
        float(cv2.meanStdDev(fine)[1].item()),
        min(across, down),
        face.yaw_deg,
        face.pitch_deg,
        face.occlusion,
        face.faint,
    )
