"""Known, unknown or ambiguous, from a face's scores against everyone enrolled."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from face_perception.arrays import Array
from face_perception.face import Status
from face_perception.recognition.recognizer import Match

_AMBIGUOUS_WITHIN = 3.0  # spreads between two fitting people: less, and neither is named
_CHANCE_RESEMBLANCE = 1e-3


@dataclass(frozen=True)
class Calibration:
    """What a score against one enrolled person means.

    In the worst room seen in training, the share of strangers above a score is taken to be
    exp(-(score - origin) / spread). Over all of training's rooms and photos, `log_odds` says how
    much likelier each score in `knots` is from that person than from a stranger.
    """

    origin: Array
    spread: Array
    knots: Array
    log_odds: Array

    def threshold(self, stranger_rate: float, rivals: float = 1) -> float:
        """The score that this share of strangers reaches with any of so many people."""
        return float(self.origin) + float(self.spread) * math.log(rivals / stranger_rate)

    @property
    def same_face(self) -> float:
        """The score from which two looks, taken moments apart, are of one face."""
        return self.threshold(_CHANCE_RESEMBLANCE)

    def confidence(self, scores: Array) -> float:
        """The probability of the best match, if a stranger is as likely as an enrolled person."""
        odds = np.exp(np.interp(scores, self.knots, self.log_odds))
        return float(odds.max() / (odds.sum() + len(scores)))


class Verdict(NamedTuple):
    status: Status
    nearest: int | None = None  # index of the best score
    confidence: float = 0.0


def decide(match: Match, calibration: Calibration, stranger_rate: float) -> Verdict:
    scores = match.scores
    if len(scores) == 0:
        return Verdict(Status.UNKNOWN)
    nearest = int(scores.argmax())
    threshold = calibration.threshold(stranger_rate, match.rivals)
    close = max(threshold, float(scores[nearest]) - _AMBIGUOUS_WITHIN * float(calibration.spread))
    fitting = int(np.count_nonzero(scores >= close))
    status = (Status.UNKNOWN, Status.KNOWN, Status.AMBIGUOUS)[min(fitting, 2)]
    return Verdict(status, nearest, calibration.confidence(scores))
