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
# The rest was set on made-up films of training photos, with noise, blur, JPEG, glare and a hand.
_MIN_SHIFT, _MIN_SIGNIFICANCE, _MIN_SHARE = 0.008, 4.0, 0.3  # a sign of life has all three
_MIN_MOUTH = 15.0  # or else the mouth has opened or closed
_MAX_MISMATCH, _MAX_SHADING = 0.2, 0.8  # beyond these, the key frame is of no more use
_KEY_LIFE_S = (0.5, 5.0)  # the shortest and the longest
_SIGNS_WITHIN_S = 10.0  # two signs are needed, so near together
_CONFIRM_S, _DOUBT_S = 0.2, 0.35  # how long they must stand, and how far from a hand or a glare
_HEAD_TURN_DEG = 40.0  # a picture that is seen from the side still shows the same yaw


class Liveness:
    """`live` is None at first, True after a sign of life, and False for a picture."""

    def __init__(self) -> None:
        self.live: bool | None = None
        self._started_s: float | None = None
        self._checked_s = self._crossed_s = -math.inf
        self._key: KeyFrame | None = None
        self._key_until_s = 0.0
        self._signs_s: list[float] = []
        self._yaws_deg = math.inf, -math.inf  # the least and the most so far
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
                self._check_motion(observation, now_s, age_s)
        if self._by_depth is not None:
            self.live = self._by_depth
        elif self._moved or age_s >= PICTURE_AFTER_S:
            self.live = self._moved

    def _check_depth(self, observation: Observation, sensors: Sensors) -> None:
        found = sensors.depth and is_head(observation.landmarks, sensors.depth, sensors.camera)
        self._last_depths = [*self._last_depths[1 - _DEPTH_CHECKS :], found]
        if self._last_depths == [found] * _DEPTH_CHECKS:
            self._by_depth = found

    def _check_motion(self, observation: Observation, now_s: float, age_s: float) -> None:
        gray, face = observation.frame.gray, observation.landmarks
        motion = self._key and self._key.compare(gray, face)
        if motion and motion.shading > _MAX_SHADING:
            # An expression changes both sides alike. This is a hand or a glare that crosses the
            # face, and whose edge looks like motion.
            self._crossed_s = now_s
            self._signs_s = [at for at in self._signs_s if now_s - at > _DOUBT_S]
        elif motion and _is_sign_of_life(motion) and now_s - self._crossed_s > _DOUBT_S:
            self._signs_s = [at for at in self._signs_s if now_s - at <= _SIGNS_WITHIN_S] + [now_s]
        is_stale = not motion or motion.mismatch > _MAX_MISMATCH or motion.shading > _MAX_SHADING
        if is_stale or now_s >= self._key_until_s:
            # A track's first frames are often poor. Later keys last longer, to show slow motion.
            self._key = KeyFrame(gray, face)
            self._key_until_s = now_s + min(max(2 * age_s, _KEY_LIFE_S[0]), _KEY_LIFE_S[1])

        self._yaws_deg = min(self._yaws_deg[0], face.yaw_deg), max(self._yaws_deg[1], face.yaw_deg)
        confirmed = len(self._signs_s) >= 2 and now_s - self._signs_s[1] >= _CONFIRM_S - 1e-6
        if confirmed or self._yaws_deg[1] - self._yaws_deg[0] >= _HEAD_TURN_DEG:
            self._moved, self._key = True, None


def _is_sign_of_life(motion: Motion) -> bool:
    moved = (motion.shift >= _MIN_SHIFT) & (motion.significance >= _MIN_SIGNIFICANCE)
    return bool((moved & (motion.share >= _MIN_SHARE)).any()) or motion.mouth >= _MIN_MOUTH
