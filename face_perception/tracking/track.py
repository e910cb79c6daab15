"""One face over time."""

import itertools
import math
from dataclasses import replace

import numpy as np

from face_perception.alignment.appearance import unchanged
from face_perception.face import Status
from face_perception.identification.index import Snapshot
from face_perception.identification.location import FACING_WITHIN_DEG, Sensors, off_camera_deg
from face_perception.identification.naming import Findings, identify
from face_perception.identification.observation import Observation
from face_perception.identification.view import View
from face_perception.recognition.decision import threshold
from face_perception.tracking.continuity import Continuity, References
from face_perception.tracking.liveness import Liveness
from face_perception.tracking.name_filter import NameFilter

_TRACK_IDS = itertools.count(1)  # for the whole process, so that no id is used twice
# The share of a step that the points take when still, and the step, in eye distances, that they
# take whole. This hides the jitter of a still face, and does not lag behind a moving one.
_STILL_GAIN, _FULL_GAIN_MOTION = 0.35, 0.05
_POSE_MEMORY_S = 0.06
_FACING_HYSTERESIS_DEG = 4.0  # on each side of the limit: about twice the jitter of the angles
# How soon a face that looks unchanged is embedded again.
_RECHECK_S, _RECHECK_SOON_S = 0.5, 0.1
_NEW_FOR_S = 0.5  # so long, a nameless track gathers views quickly
# The score against the reference may be falling if it is this near its limit, or down to this share
# of the best that it has had.
_SAFE_MARGIN, _SAFE_SHARE = 3.0, 0.6


class Track:
    """A face's place, its name and its signs of life, from the observations paired with it."""

    def __init__(self, view: View, snapshot: Snapshot, rate: float) -> None:
        self.track_id = next(_TRACK_IDS)
        self.started_s = self.seen_s = view.at_s
        self.measured = self.landmarks = view.landmarks  # as found, and smoothed
        self.facing_camera = off_camera_deg(self.landmarks) < FACING_WITHIN_DEG
        self.view, self._snapshot, self._rate = view, snapshot, rate
        self.names, self.references, self.liveness = NameFilter(), References(view), Liveness()
        self.verdict = self.names.add(view, snapshot, rate)
        self.visitor_id: str | None = None
        self.unsure_since_s: float | None = None  # while its views are too poor to continue it
        self.unbroken = True  # no abrupt change since the last view that continued it
        self._margin, self._best_margin = math.inf, 0.0

    @property
    def findings(self) -> Findings:
        visitor_id = self.visitor_id if self.unsure_since_s is None else None
        seen = self.landmarks, self.view, self.verdict, self.facing_camera
        return Findings(*seen, self.track_id, self.liveness.live, visitor_id)

    def overdue_s(self, observation: Observation, now_s: float) -> float:
        """How long ago the face should have been embedded again. Negative if not yet."""
        new = self.names.proof is None and now_s - self.started_s < _NEW_FOR_S
        drifted = not unchanged(observation.landmarks.appearance, self.view.landmarks.appearance)
        soon = new or drifted or self._margin < max(_SAFE_MARGIN, _SAFE_SHARE * self._best_margin)
        return now_s - self.view.at_s - (_RECHECK_SOON_S if soon else _RECHECK_S) + 1e-6

    def compare(self, view: View, snapshot: Snapshot, rate: float) -> Continuity:
        found, self._margin = self.references.compare(view, self.unbroken, rate)
        self._best_margin = max(self._best_margin, self._margin)
        if self.names.fits_another(view, snapshot, rate):
            first = self.references.views[0]
            return found if first.score(view) >= threshold(rate) else Continuity.OTHER
        if found is Continuity.SAME:
            return found
        by_gallery = self.names.confirms(view, snapshot, rate)
        return found if by_gallery is Continuity.OTHER else by_gallery

    def accept(self, view: View, snapshot: Snapshot, rate: float) -> None:
        """Take in a view that shows this track's face."""
        proof = self.names.proof
        self.view, self.unbroken, self.unsure_since_s = view, True, None
        self.verdict = self.names.add(view, snapshot, rate)
        if self.names.proof is view and proof is not view:
            self.references = References(view)  # later views must match the one that has the name
        else:
            self.references.add(view)

    def withhold(self, view: View, snapshot: Snapshot, rate: float) -> None:
        """Show no name until a view tells whether this is still the track's face."""
        self.view, self.unbroken = view, False
        if self.unsure_since_s is None:
            self.unsure_since_s = view.at_s
        own = identify(view, snapshot, rate)
        self.verdict = own if view.quality.flaw else own._replace(status=Status.UNKNOWN)

    def follow_gallery(self, snapshot: Snapshot, rate: float) -> None:
        """Decide again if the gallery or the stranger rate has changed. It embeds nothing."""
        if snapshot is self._snapshot and rate == self._rate:
            return
        if rate < self._rate:
            self.names.proof = None  # it was won too easily for the new rate
        self._snapshot, self._rate = snapshot, rate
        if self.unsure_since_s is not None:
            self.withhold(self.view, snapshot, rate)
            return
        proof = self.names.proof
        self.verdict = self.names.verdict(self.view, snapshot, rate)
        if self.names.proof not in (None, proof):
            self.references = References(self.view)

    def watch_for_life(self, observation: Observation, sensors: Sensors) -> None:
        if self.unsure_since_s is None:  # else what has changed may be the face itself
            self.liveness.update(observation, sensors, self.seen_s)

    def move_to(self, observation: Observation, now_s: float) -> None:
        found, last = observation.landmarks, self.landmarks
        step = found.points - last.points
        motion = float(np.abs(step).max()) / found.transform.scale
        gain = min(1.0, _STILL_GAIN + (1 - _STILL_GAIN) * motion / _FULL_GAIN_MOTION)
        pose_gain = max(gain, 1 - math.exp((self.seen_s - now_s) / _POSE_MEMORY_S))
        self.measured, self.seen_s = found, now_s
        self.landmarks = replace(
            found,
            points=last.points + gain * step,
            yaw_deg=last.yaw_deg + pose_gain * (found.yaw_deg - last.yaw_deg),
            pitch_deg=last.pitch_deg + pose_gain * (found.pitch_deg - last.pitch_deg),
        )
        slack = _FACING_HYSTERESIS_DEG if self.facing_camera else -_FACING_HYSTERESIS_DEG
        self.facing_camera = off_camera_deg(self.landmarks) < FACING_WITHIN_DEG + slack
