"""Whether a face is seen well enough to be named or enrolled."""

from typing import NamedTuple

import cv2
import numpy as np

from face_perception.alignment.landmarks import Landmarks
from face_perception.imaging.geometry import face_transform
from face_perception.imaging.warping import Pyramid, framing

_SIDE_PX = 56
_INNER = np.s_[8:-8, 8:-8]  # clear of what blurring does at the view's edge
_TO_MEAN_FACE = framing(eye_distance_px=24, width=_SIDE_PX, eye_row=15)
_MIN_EYE_DISTANCE_PX = 13
_MIN_CONTRAST = 4.0
_MIN_SHARPNESS = 0.41
_MAX_TURN = 0.55
_MIN_LOG_ODDS = 2.0
_FULL_EYE_DISTANCE_PX, _FULL_SHARPNESS, _FULL_LOG_ODDS = 32, 0.6, 6.0  # more adds nothing
HINTS = {
    "too small": "come closer",
    "too dark": "more light",
    "blurred": "hold still",
    "turned away": "look at the camera",
    "hidden or unclear": "show your whole face",
}


class Quality(NamedTuple):
    eye_distance_px: float
    contrast: float  # standard deviation, in grey levels
    sharpness: float  # fine detail over coarse detail
    turn: float  # of the nose from the face's middle line, in eye distances
    log_odds: float  # the verifier's, which a mask or a hand brings down

    @property
    def flaw(self) -> str | None:
        if self.eye_distance_px < _MIN_EYE_DISTANCE_PX:
            return "too small"
        if self.contrast < _MIN_CONTRAST:
            return "too dark"
        if self.sharpness < _MIN_SHARPNESS:
            return "blurred"
        if self.turn > _MAX_TURN:
            return "turned away"
        if self.log_odds < _MIN_LOG_ODDS:
            return "hidden or unclear"
        return None

    @property
    def weight(self) -> float:
        """How much a usable look counts beside others of the same face, up to 1."""
        size = min(1.0, self.eye_distance_px / _FULL_EYE_DISTANCE_PX)
        sharpness = min(1.0, self.sharpness / _FULL_SHARPNESS)
        clearness = min(1.0, self.log_odds / _FULL_LOG_ODDS)
        return size * sharpness**2 * clearness * (1 - self.turn)


def measure_quality(frame: Pyramid, landmarks: Landmarks) -> Quality:
    points, log_odds = landmarks.points, landmarks.log_odds
    pose = face_transform(points)
    face = frame.view(pose @ _TO_MEAN_FACE, (_SIDE_PX, _SIDE_PX)).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(face, (0, 0), s)[_INNER] for s in (0.7, 1.4, 2.8))
    return Quality(
        eye_distance_px=pose.scale,
        contrast=float(cv2.meanStdDev(fine)[1].item()),
        sharpness=cv2.norm(fine, middle) / (cv2.norm(middle, coarse) + 1),
        turn=abs(float(pose.inverse(points)[2, 0])),
        log_odds=log_odds,
    )
