"""Watches one face for the motion that only a person has.

The limits were set on made-up films of training photos: pictures under noise, blur, JPEG, glare
and a passing hand, and faces that talk or listen.
"""

import math

from face_perception.alignment.landmarks import OCCLUSIONS, Landmarks
from face_perception.identification.observation import Observation
from face_perception.tracking.motion import KeyFrame, Motion

_MIN_SHIFT, _MIN_SIGNIFICANCE, _MIN_SHARE = 0.008, 4.0, 0.3  # a moving part reaches all three
_MIN_MOUTH = 15.0  # or else the mouth has opened or closed
# An expression changes both sides of a face alike. More one-sided shading than this comes from a
# hand or a glare that crosses it, whose edge looks like motion for a moment before and after.
_MAX_SHADING, _BEFORE_CROSSING_S, _AFTER_CROSSING_S = 0.8, 0.2, 0.35
_MAX_MISMATCH = 0.2  # beyond this, a key frame is of no more use
_KEY_LIFE_S = (0.5, 5.0)  # a track's first frames are often poor; later keys show slow motion
_SIGNS_WITHIN_S = 10.0
_HEAD_TURN_DEG = 40.0  # a picture that is seen from the side still shows the same yaw
# A face that is half hidden seems turned too. Most real turns, and few of those, pass these.
_WHOLE_FACE_LOG_ODDS, _MAX_HIDDEN = 10.0, 0.05


class LifeSigns:
    """Life is a turn of the head, or two changes in a row that no plane explains."""

    def __init__(self) -> None:
        self._key: KeyFrame | None = None
        self._key_until_s = 0.0
        self._first_sign: KeyFrame | None = None  # the face after the first change
        self._first_sign_s, self._second_sign_s = -math.inf, math.inf
        self._crossed_s = -math.inf
        self._yaws_deg = math.inf, -math.inf  # the least and the most so far

    def seen(self, observation: Observation, age_s: float) -> bool:
        """Take in the face at this age of its track, and say whether it has shown life."""
        gray, face = observation.frame.gray, observation.landmarks
        if self._has_turned(face):
            return True

        motion = self._key and self._key.compare(gray, face)
        if motion and motion.shading > _MAX_SHADING:
            self._crossed_s, self._first_sign, self._second_sign_s = age_s, None, math.inf
        is_crossed = age_s - self._crossed_s <= _AFTER_CROSSING_S
        if age_s - self._first_sign_s > _SIGNS_WITHIN_S:
            self._first_sign = None
        if self._first_sign and self._second_sign_s == math.inf:
            if _is_sign(self._first_sign.compare(gray, face)):
                self._second_sign_s = age_s
        elif self._first_sign is None and motion and not is_crossed and _is_sign(motion):
            self._first_sign, self._first_sign_s = KeyFrame(gray, face), age_s

        is_stale = not motion or motion.mismatch > _MAX_MISMATCH or age_s >= self._key_until_s
        if is_stale or is_crossed:
            self._key = KeyFrame(gray, face)
            self._key_until_s = age_s + min(max(2 * age_s, _KEY_LIFE_S[0]), _KEY_LIFE_S[1])
        return age_s - self._second_sign_s >= _BEFORE_CROSSING_S - 1e-6

    def _has_turned(self, face: Landmarks) -> bool:
        hidden = face.occlusion[OCCLUSIONS.index("object")]
        if face.log_odds >= _WHOLE_FACE_LOG_ODDS and hidden <= _MAX_HIDDEN:
            least, most = self._yaws_deg
            self._yaws_deg = min(least, face.yaw_deg), max(most, face.yaw_deg)
        return self._yaws_deg[1] - self._yaws_deg[0] >= _HEAD_TURN_DEG


def _is_sign(motion: Motion) -> bool:
    moved = (motion.shift >= _MIN_SHIFT) & (motion.significance >= _MIN_SIGNIFICANCE)
    changed = (moved & (motion.share >= _MIN_SHARE)).any() or motion.mouth >= _MIN_MOUTH
    return bool(changed and motion.shading <= _MAX_SHADING)
