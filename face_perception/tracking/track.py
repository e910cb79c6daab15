"""One face over time: where it is, and when it must be embedded again."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from face_perception.alignment.appearance import unchanged
from face_perception.alignment.landmarks import Landmarks
from face_perception.identification.index import Snapshot
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import face_transform
from face_perception.recognition.decision import Verdict
from face_perception.tracking.naming import NameEvidence

_STILL_GAIN, _FULL_GAIN_MOTION = 0.35, 0.05  # the motion is in eye distances


class Checked(NamedTuple):
    """The last frame in which the face was embedded, if that was a good one."""

    verdict: Verdict
    snapshot: Snapshot
    evidence: Array
    at_s: float


@dataclass(eq=False)
class Track:
    track_id: int
    last: Landmarks
    points: Array
    name: NameEvidence
    started_s: float
    seen_s: float
    look: Array | None = None  # the last good embedding
    unbroken: Array | None = None  # the last evidence, if no frame since has changed abruptly
    doubted: bool = False  # the last good frame did not resemble it
    checked: Checked | None = None

    def see(self, found: Landmarks) -> None:
        steady = self.unbroken is not None and unchanged(found.appearance, self.unbroken)
        self.unbroken = found.appearance if steady else None

    def still_holds(self, found: Landmarks, snapshot: Snapshot) -> Checked | None:
        """The last check, if the gallery and the look of the face are as they were then."""
        checked = self.checked
        if checked is None or checked.snapshot is not snapshot:
            return None
        return checked if unchanged(found.appearance, checked.evidence) else None

    def move_to(self, measured: Array, now_s: float) -> None:
        """Smooths the jitter of a still face, and does not lag behind a moving one."""
        step = measured - self.points
        motion = float(np.abs(step).max()) / face_transform(measured).scale
        gain = min(1.0, _STILL_GAIN + (1 - _STILL_GAIN) * motion / _FULL_GAIN_MOTION)
        self.points, self.seen_s = self.points + gain * step, now_s
