"""Whether a track is a person or a picture."""

import math

from face_perception.identification.location import Sensors
from face_perception.identification.observation import Observation
from face_perception.tracking.motion import KeyFrame, Motion
from face_perception.tracking.relief import is_head

PICTURE_AFTER_S = 2.0
# The time between checks, up to each age of the track. A picture is checked ever more seldom.
_INTERVALS_S = ((PICTURE_AFTER_S, 0.1), (10.0, 0.2), (math.inf, 0.5))
_DEPTH_CHECKS = 3  # that must agree in a row
_SIGNS_NEEDED, _SIGNS_WITHIN_S = 2, 3.0
# Set on made-up films of training photos: no picture reaches all three.
_MIN_SHIFT, _MIN_SIGNIFICANCE, _MIN_SHARE = 0.012, 12.0, 0.5
_MAX_MISMATCH = 0.2


class Liveness:
    """`live` is None at first, True after a sign of life, and False for a picture."""

    def __init__(self) -> None:
        self.live: bool | None = None
        self._started_s: float | None = None
        self._checked_s = -math.inf
        self._key: KeyFrame | None = None
        self._signs_s: list[float] = []
        self._moved = False
        self._by_depth: bool | None = None
        self._last_depths: list[bool | None] = []

    def update(self, observation: Observation, sensors: Sensors, now_s: float) -> None:
        if self._by_depth or (self.live and sensors.depth is None):
            return
        if self._started_s is None:
            self._started_s = now_s
        age_s = now_s - self._started_s + 1e-6
        interval_s = next(interval for until, interval in _INTERVALS_S if age_s < until)
        if now_s - self._checked_s >= interval_s - 1e-6:
            self._checked_s = now_s
            self._check_depth(observation, sensors)
            if not self._moved and self._by_depth is None:
                self._check_motion(observation, now_s)
        if self._by_depth is not None:
            self.live = self._by_depth
        elif self._moved or age_s >= PICTURE_AFTER_S:
            self.live = self._moved

    def _check_depth(self, observation: Observation, sensors: Sensors) -> None:
        found = sensors.depth and is_head(observation.landmarks, sensors.depth, sensors.camera)
        self._last_depths = [*self._last_depths[1 - _DEPTH_CHECKS :], found]
        if self._last_depths == [found] * _DEPTH_CHECKS:
            self._by_depth = found

    def _check_motion(self, observation: Observation, now_s: float) -> None:
        gray, face = observation.frame.gray, observation.landmarks
        motion = self._key and self._key.compare(gray, face)
        if motion is None or motion.mismatch > _MAX_MISMATCH:
            self._key = KeyFrame(gray, face)
        elif _is_sign_of_life(motion):
            self._signs_s = [at for at in self._signs_s if now_s - at <= _SIGNS_WITHIN_S] + [now_s]
            if len(self._signs_s) >= _SIGNS_NEEDED:
                self._moved, self._key = True, None


def _is_sign_of_life(motion: Motion) -> bool:
    moved = (motion.shift >= _MIN_SHIFT) & (motion.significance >= _MIN_SIGNIFICANCE)
    return bool((moved & (motion.share >= _MIN_SHARE)).any())
