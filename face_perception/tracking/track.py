"""One face over time: where it is, and when it must be described again."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from face_perception.alignment.aligner import Landmarks
from face_perception.alignment.verifier import look_alike
from face_perception.arrays import Array
from face_perception.geometry import face_pose
from face_perception.recognition.decision import Verdict
from face_perception.roster import Lineup
from face_perception.tracking.naming import NameEvidence

_STILL_GAIN, _FULL_GAIN_MOTION = 0.35, 0.05  # the motion is in eye distances


class Checked(NamedTuple):
    """The last frame in which the face was described, if that was a good one."""

    verdict: Verdict
    lineup: Lineup
    evidence: Array
    at_s: float


@dataclass(eq=False)
class Track:
    track_id: int
    points: Array
    name: NameEvidence
    started_s: float
    seen_s: float
    look: Array | None = None  # the last good description
    unbroken: Array | None = None  # the last evidence, if no frame since has changed abruptly
    doubted: bool = False  # the last good frame did not resemble it
    checked: Checked | None = None

    def see(self, found: Landmarks) -> None:
        steady = self.unbroken is not None and look_alike(found.evidence, self.unbroken)
        self.unbroken = found.evidence if steady else None

    def still_holds(self, found: Landmarks, lineup: Lineup) -> Checked | None:
        """The last check, if the gallery and the look of the face are as they were then."""
        checked = self.checked
        if checked is None or checked.lineup is not lineup:
            return None
        return checked if look_alike(found.evidence, checked.evidence) else None

    def move_to(self, measured: Array, now_s: float) -> None:
        """Smooths the jitter of a still face, and does not lag behind a moving one."""
        step = measured - self.points
        motion = float(np.abs(step).max()) / face_pose(measured).scale
        gain = min(1.0, _STILL_GAIN + (1 - _STILL_GAIN) * motion / _FULL_GAIN_MOTION)
        self.points, self.seen_s = self.points + gain * step, now_s
