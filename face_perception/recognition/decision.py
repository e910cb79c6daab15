"""Known, unknown or ambiguous, from a face's scores against everyone enrolled.

Every recognizer gives scores on one scale: a share of at most exp(-s) of strangers reaches a score
of s against one person. The scale already allows for the quality of both faces.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from face_perception.face import Status
from face_perception.imaging.arrays import Scores

# Two people who both fit must be this far apart, a factor of 20 in the share of strangers.
_AMBIGUOUS_WITHIN = 3.0


class Verdict(NamedTuple):
    """The decision on one face."""

    status: Status
    nearest: int | None = None  # the index of the best score
    confidence: float = 0.0  # the probability that the face is that person


def threshold(stranger_rate: float, people: int = 1) -> float:
    """The score that this share of strangers reaches against any of so many people."""
    return math.log(people / stranger_rate)


# From this score on, two observations that were made moments apart show one face.
SAME_FACE = threshold(1e-3)


def decide(scores: Scores, stranger_rate: float, confidence: Callable[[Scores], float]) -> Verdict:
    """`confidence` is the recognizer's."""
    if len(scores) == 0:
        return Verdict(Status.UNKNOWN)
    nearest = int(scores.argmax())
    close = max(threshold(stranger_rate, len(scores)), float(scores[nearest]) - _AMBIGUOUS_WITHIN)
    fitting = int(np.count_nonzero(scores >= close))
    status = (Status.UNKNOWN, Status.KNOWN, Status.AMBIGUOUS)[min(fitting, 2)]
    return Verdict(status, nearest, confidence(scores))
