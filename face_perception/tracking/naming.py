"""Gathers one track's name over frames, and checks it again on each look."""

import math

from face_perception.arrays import Array
from face_perception.face import Status
from face_perception.recognition.decision import Verdict, decide
from face_perception.recognition.recognizer import Match
from face_perception.roster import NOBODY, Lineup, Roster
from face_perception.sighting import Sighting

_MEMORY_S = 1.0
_POOR_FRAMES_HOLD_S = 0.5
# Shares of the stranger rate. A stranger gets many looks in a video, so a name is harder to win
# than in a photo; it is easier to keep, so that it does not flicker.
_TO_WIN, _TO_KEEP = 0.3, 3.0


class NameEvidence:
    """Scores are averaged and never summed, so more looks at a stranger add up to nothing."""

    def __init__(self, roster: Roster) -> None:
        self._roster, self._calibration = roster, roster.calibration
        self._lineup = NOBODY
        self._mean: Match | None = None
        self._weight = 0.0
        self._gathered_s = self._last_good_s = -math.inf
        self._named_id: str | None = None
        self._vouching: Array | None = None  # the last description that bore the name out alone

    def update(self, sighting: Sighting, lineup: Lineup, rate: float, now_s: float) -> Verdict:
        if self._lineup is not lineup:
            self._lineup, self._mean = lineup, None
        flaw = sighting.quality.flaw
        if flaw is None:
            self._gather(sighting.match, sighting.quality.weight, now_s)
        if self._mean is None or now_s - self._last_good_s > _POOR_FRAMES_HOLD_S:
            return self.withheld(sighting, rate)

        verdict = decide(self._mean, self._calibration, rate * _TO_KEEP)
        if verdict.nearest is None:
            return self.withheld(sighting, rate)
        person_id = lineup.people[verdict.nearest].person_id
        if person_id != self._named_id:
            self._vouching = None
            verdict = decide(self._mean, self._calibration, rate * _TO_WIN)
        if verdict.status is not Status.KNOWN:
            self._named_id = None
            return self.withheld(sighting, rate) if flaw else verdict
        self._named_id = person_id
        return verdict if self._agrees(sighting, verdict, rate) else self.withheld(sighting, rate)

    def unchanged(self, now_s: float) -> None:
        """A good frame that looks as the last one described did."""
        self._last_good_s = now_s

    def is_settled(self, sighting: Sighting) -> bool:
        """False while the track has a name that its last look did not bear out alone.

        Frames that are merely like such a look would be two steps away from the person.
        """
        return self._named_id is None or self._vouching is sighting.description

    def withheld(self, sighting: Sighting, rate: float) -> Verdict:
        """This frame's own verdict, with no name."""
        verdict = sighting.verdict(self._calibration, rate)
        return verdict if sighting.quality.flaw else verdict._replace(status=Status.UNKNOWN)

    def _gather(self, match: Match, weight: float, now_s: float) -> None:
        if self._mean is None:
            self._mean, self._weight = match, 0.0
        self._weight = self._weight * math.exp((self._gathered_s - now_s) / _MEMORY_S) + weight
        share, (scores, rivals) = weight / self._weight, self._mean
        self._mean = Match(
            scores + share * (match.scores - scores), rivals + share * (match.rivals - rivals)
        )
        self._gathered_s = self._last_good_s = now_s

    def _agrees(self, sighting: Sighting, gathered: Verdict, rate: float) -> bool:
        """Whether this frame shows that person, or is very like a frame that did."""
        own = decide(sighting.match, self._calibration, rate)
        if own.status is not Status.UNKNOWN and own.nearest != gathered.nearest:
            return False
        if own.status is Status.KNOWN and sighting.quality.flaw is None:
            self._vouching = sighting.description
            return True
        return self._vouching is not None and self._roster.resembles(
            sighting.description, self._vouching[None]
        )
