"""Whether a track is a person or a picture."""

import math

from face_perception.identification.location import Sensors
from face_perception.identification.observation import Observation
from face_perception.tracking.life_signs import LifeSigns
from face_perception.tracking.relief import is_head

PICTURE_AFTER_S = 2.0
# The time between checks, up to each age of the track. A picture is checked ever more seldom.
_INTERVALS_S = ((PICTURE_AFTER_S, 0.1), (10.0, 0.2), (math.inf, 0.5))
_DEPTH_CHECKS = 3  # that must agree in a row


class Liveness:
    """`live` is None at first, True after a sign of life, and False for a picture."""

    def __init__(self) -> None:
        self.live: bool | None = None
        self._started_s: float | None = None
        self._checked_s = -math.inf
        self._signs: LifeSigns | None = LifeSigns()  # None once it has seen life
        self._by_depth: bool | None = None
        self._last_depths: list[bool | None] = []

    def update(self, observation: Observation, sensors: Sensors, now_s: float) -> None:
        """Where depth can tell, it decides, and else motion does."""
        if self._by_depth or (self.live and sensors.depth is None):
            return
        if self._started_s is None:
            self._started_s = now_s
        age_s = now_s - self._started_s + 1e-6
        interval_s = next(interval for until, interval in _INTERVALS_S if age_s < until)
        if now_s - self._checked_s >= interval_s - 1e-6:
            self._checked_s = now_s
            self._check_depth(observation, sensors)
            if self._by_depth is None and self._signs and self._signs.seen(observation, age_s):
                self._signs = None
        if self._by_depth is not None:
            self.live = self._by_depth
        elif self._signs is None or age_s >= PICTURE_AFTER_S:
            self.live = self._signs is None

    def _check_depth(self, observation: Observation, sensors: Sensors) -> None:
        camera, depth = sensors
        found = None if depth is None else is_head(observation.landmarks, depth, camera)
        self._last_depths = [*self._last_depths[1 - _DEPTH_CHECKS :], found]
        if self._last_depths == [found] * _DEPTH_CHECKS:
            self._by_depth = found
