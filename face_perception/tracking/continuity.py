"""Whether a new view shows the face that a track has been following.

A view is compared with the track's earlier view of the same kind: a like head pose, covering and
quality. That reference does not change with time, so a face cannot become another one step by step.
A kind of view that the track has not had yet, such as a first profile, is linked by the last view.
A poor view scores low even for the same face, so the head's outline counts beside its score.
"""

import math
from enum import Enum

from face_perception.identification.view import View
from face_perception.recognition.decision import SAME_FACE, threshold

_MAX_REFERENCES = 8
_LIKE_POSE_DEG = 25.0
_LIKE_WEIGHT = 0.5  # a view with this share of another's weight is of a like quality
AS_GOOD_WEIGHT = 0.85  # and with this share it is as good
# Views of one kind, moments apart, score far above what the stranger rate asks for.
_LIKE_VIEWS_SHARE = 0.1
_OUTLINE_LASTS_S = 1.5
_TWO_CUES_PENALTY = 2.0  # two scores of a stranger add up to 6.6 as seldom as one reaches 4.6


class Continuity(Enum):
    """What a view says about its track."""

    SAME = "the same face"
    UNSURE = "too poor a view to tell"
    OTHER = "another face"


class References:
    """The views that one track's later views are compared with."""

    def __init__(self, first: View) -> None:
        self.views = [first]
        self._last = first

    def compare(self, view: View, unbroken: bool, rate: float) -> tuple[Continuity, float]:
        """The finding, and how far the score is above its limit.

        `unbroken` says that the face has not changed abruptly in any frame since the last view.
        """
        like = self._like(view)
        both_clear = view.is_clear and (like or self.views[0]).is_clear
        if like and view.quality.flaw is None:
            margin = like.score(view) - threshold(rate * _LIKE_VIEWS_SHARE)
            if margin < 0 and not both_clear:
                margin += like.outline_score(view)
            if margin >= 0 and self._has_drifted(like, view):
                return Continuity.UNSURE, 0.0
        else:
            margin = max(self.best_score(view), self._last.score(view)) - threshold(rate)
            if margin < 0 and not both_clear:
                margin = 0.0 if unbroken else self._with_outline(view, margin, rate)
        if margin >= 0:
            return Continuity.SAME, margin
        return Continuity.OTHER if both_clear else Continuity.UNSURE, margin

    def best_score(self, view: View) -> float:
        return max(reference.score(view) for reference in self.views)

    def add(self, view: View) -> None:
        """Take in a view of the same face. It is kept if it is the first of its kind."""
        self._last = view
        if self._like(view) is None:
            self.views.append(view)
            if len(self.views) > _MAX_REFERENCES:
                del self.views[1]  # the first is the one that carries the name

    def _has_drifted(self, like: View, view: View) -> bool:
        """Whether a view has lost its reference's likeness to the first view, for no visible cause.

        This finds a dissolve into a masked or turned face, where the reference is itself a blend.
        """
        first = self.views[0]
        if like is first or _pose_gap_deg(like, view) > _LIKE_POSE_DEG / 2:
            return False
        if view.quality.weight < AS_GOOD_WEIGHT * like.quality.weight:
            return False
        return first.score(like) >= SAME_FACE and first.score(view) < SAME_FACE / 3

    def _with_outline(self, view: View, margin: float, rate: float) -> float:
        """The margin of a poor view after an abrupt change, with the head's outline counted in."""
        if view.at_s - self._last.at_s > _OUTLINE_LASTS_S:
            return margin
        outline = self._last.outline_score(view)
        return max(outline - threshold(rate), margin + outline - _TWO_CUES_PENALTY)

    def _like(self, view: View) -> View | None:
        return next((earlier for earlier in self.views if same_kind(earlier, view)), None)


def same_kind(first: View, second: View) -> bool:
    low, high = sorted((first.quality.weight, second.quality.weight))
    return (
        first.landmarks.covering == second.landmarks.covering
        and _pose_gap_deg(first, second) <= _LIKE_POSE_DEG
        and first.is_clear == second.is_clear
        and (first.is_clear or low >= _LIKE_WEIGHT * high)
    )


def _pose_gap_deg(first: View, second: View) -> float:
    a, b = first.landmarks, second.landmarks
    return math.hypot(a.yaw_deg - b.yaw_deg, a.pitch_deg - b.pitch_deg)
