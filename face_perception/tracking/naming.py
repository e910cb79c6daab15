"""Gathers one track's name over frames, and checks it again on each look."""

import math

from face_perception.face import Status
from face_perception.identification.index import NOBODY, GalleryIndex, Snapshot
from face_perception.identification.naming import identify
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Array
from face_perception.recognition.decision import Verdict, decide

_MEMORY_S = 1.0
_POOR_FRAMES_HOLD_S = 0.5
# Shares of the stranger rate. A stranger gets many looks in a video, so a name is harder to win
# than in a photo; it is easier to keep, so that it does not flicker.
_TO_WIN, _TO_KEEP = 0.3, 3.0


class NameEvidence:
    """Scores are averaged and never summed, so more looks at a stranger add up to nothing."""

    def __init__(self, index: GalleryIndex) -> None:
        self._index, self._confidence = index, index.recognizer.confidence
        self._snapshot = NOBODY
        self._mean: Array | None = None
        self._weight = 0.0
        self._gathered_s = self._last_good_s = -math.inf
        self._named_id: str | None = None
        self._vouching: Array | None = None  # the last embedding that bore the name out alone

    def update(
        self, sighting: Observation, snapshot: Snapshot, rate: float, now_s: float
    ) -> Verdict:
        if self._snapshot is not snapshot:
            self._snapshot, self._mean = snapshot, None
        flaw = sighting.quality.flaw
        if flaw is None:
            self._gather(self._snapshot.match(sighting.embedding), sighting.quality.weight, now_s)
        if self._mean is None or now_s - self._last_good_s > _POOR_FRAMES_HOLD_S:
            return self.withheld(sighting, snapshot, rate)

        verdict = decide(self._mean, rate * _TO_KEEP, self._confidence)
        if verdict.nearest is None:
            return self.withheld(sighting, snapshot, rate)
        person_id = snapshot.people[verdict.nearest].person_id
        if person_id != self._named_id:
            self._vouching = None
            verdict = decide(self._mean, rate * _TO_WIN, self._confidence)
        if verdict.status is not Status.KNOWN:
            self._named_id = None
            return self.withheld(sighting, snapshot, rate) if flaw else verdict
        self._named_id = person_id
        return (
            verdict
            if self._agrees(sighting, verdict, rate)
            else self.withheld(sighting, snapshot, rate)
        )

    def unchanged(self, now_s: float) -> None:
        """A good frame that looks as the last one embedded did."""
        self._last_good_s = now_s

    def is_settled(self, sighting: Observation) -> bool:
        """False while the track has a name that its last look did not bear out alone.

        Frames that are merely like such a look would be two steps away from the person.
        """
        return self._named_id is None or self._vouching is sighting.embedding

    def withheld(self, sighting: Observation, snapshot: Snapshot, rate: float) -> Verdict:
        """This frame's own verdict, with no name."""
        verdict = identify(sighting, snapshot, rate)
        return verdict if sighting.quality.flaw else verdict._replace(status=Status.UNKNOWN)

    def _gather(self, match: Array, weight: float, now_s: float) -> None:
        if self._mean is None:
            self._mean, self._weight = match, 0.0
        self._weight = self._weight * math.exp((self._gathered_s - now_s) / _MEMORY_S) + weight
        self._mean = self._mean + weight / self._weight * (match - self._mean)
        self._gathered_s = self._last_good_s = now_s

    def _agrees(self, sighting: Observation, gathered: Verdict, rate: float) -> bool:
        """Whether this frame shows that person, or is very like a frame that did."""
        own = decide(self._snapshot.match(sighting.embedding), rate, self._confidence)
        if own.status is not Status.UNKNOWN and own.nearest != gathered.nearest:
            return False
        if own.status is Status.KNOWN and sighting.quality.flaw is None:
            self._vouching = sighting.embedding
            return True
        return self._vouching is not None and self._index.resembles(
            sighting.embedding, self._vouching[None]
        )
