"""Whether a new view shows the face that a track has been following.

Two things must hold. The view is linked to the last one: nothing changed abruptly in between, or
the face or the head's outline matches. And it matches the track's earlier view of the same kind,
with a like pose, covering and quality. That reference does not change with time, so a face cannot
become another one step by step.
"""

import math
from enum import Enum

from face_perception.identification.view import View
from face_perception.recognition.decision import threshold

_MAX_REFERENCES = 12
_LIKE_POSE_DEG = 12.0
_LIKE_WEIGHT = 0.5  # a view with this share of another's weight is of a like quality
AS_GOOD_WEIGHT = 0.85  # and with this share it is as good
# A linked view is nearly always of the same face, so its reference asks for less than a name does.
# In multiples of the stranger rate, set on smiles, coverings and blends of the training photos.
_CLEAR_TIMES, _POOR_TIMES = 5, 50
_ABRUPT_TIMES = 0.75  # for a clear face that is suddenly poor, which a swap of faces can hide in
_CUE_TIMES = 10  # from here on, an outline is a cue
_OUTLINE_LASTS_S = 1.5
_PROFILE_DEG = 45.0  # beyond this yaw, the face's score says little
# The most that turning, a weight under this share of the first view's, and a covering take off the
# scores of the training photos.
_LOSS_A_DEGREE, _WHOLE_WEIGHT, _LOSS_A_WEIGHT, _LOSS_BY_COVERING = 0.4, 0.75, 30.0, 6.0
_MAX_DRIFT = 7.0  # the most that an expression takes off a score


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
        self._misses = 0  # of the first view, since a view was last taken in

    def compare(self, view: View, unbroken: bool, rate: float) -> tuple[Continuity, float]:
        """The finding, and how far the score against the reference is above its limit.

        `unbroken` says that the face has not changed abruptly in any frame since the last view.
        """
        like = None if view.quality.flaw else self._like(view)
        both_clear = view.is_clear and (like or self._last).is_clear
        margin = 0.0
        if like or (both_clear and unbroken):
            limit = threshold(rate * (_CLEAR_TIMES if both_clear else _POOR_TIMES))
            margin = (like or self._last).score(view) - limit
        if self.views[0].is_clear and like is not self.views[0]:
            # Another face would pass by chance at one of its tries, so each try needs more.
            to_first = self._margin_to_first(view, rate) - math.log(1 + self._misses)
            self._misses += to_first < 0
            margin = min(margin, to_first) if like or both_clear else to_first
        if margin < 0 or not (unbroken or self._is_linked(view, rate)):
            return Continuity.OTHER if both_clear else Continuity.UNSURE, min(margin, 0.0)
        if like and self._has_drifted(like, view, rate):
            return Continuity.UNSURE, 0.0
        return Continuity.SAME, margin

    def best_score(self, view: View) -> float:
        return max(reference.score(view) for reference in self.views)

    def add(self, view: View) -> None:
        """Take in a view of the same face. It is kept if it is the first of its kind."""
        self._last, self._misses = view, 0
        if self._like(view) is None:
            self.views.append(view)
            if len(self.views) > _MAX_REFERENCES:
                del self.views[1]  # the first is the one that carries the name

    def _is_linked(self, view: View, rate: float) -> bool:
        """After an abrupt change. The poorer the view, the more its outline counts."""
        last, limit = self._last, threshold(rate)
        score = max(self.best_score(view), last.score(view))
        got_poorer = last.is_clear and not view.is_clear
        fits = score >= (threshold(rate * _ABRUPT_TIMES) if got_poorer else limit)
        if fits or view.at_s - last.at_s > _OUTLINE_LASTS_S:
            return fits
        outline, yaws = last.outline_score(view), (last.landmarks.yaw_deg, view.landmarks.yaw_deg)
        if outline < threshold(rate * _CUE_TIMES):
            return False
        if all(reference.quality.flaw for reference in self.views):
            return True  # such a track has no name that it could pass to another face
        in_profile = min(yaws) > _PROFILE_DEG or max(yaws) < -_PROFILE_DEG
        both_clear = view.is_clear and last.is_clear
        return in_profile or outline + (score if both_clear else max(score, 0)) >= limit

    def _margin_to_first(self, view: View, rate: float) -> float:
        """A view may differ from the first one only by as much as its kind explains."""
        first = self.views[0]
        quality_lost = _WHOLE_WEIGHT - view.quality.weight / first.quality.weight
        allowance = (
            _LOSS_A_DEGREE * max(_pose_gap_deg(first, view) - _LIKE_POSE_DEG, 0)
            + _LOSS_A_WEIGHT * max(quality_lost, 0)
            + _LOSS_BY_COVERING * (view.landmarks.covering != first.landmarks.covering)
        )
        return first.score(view) + allowance - threshold(rate * _CLEAR_TIMES)

    def _has_drifted(self, like: View, view: View, rate: float) -> bool:
        """Whether a view has lost its reference's likeness to the first view, for no clear cause.

        This finds a dissolve into a face of another kind, where the reference is itself a blend.
        """
        first = self.views[0]
        if like is first or view.quality.weight < AS_GOOD_WEIGHT * like.quality.weight:
            return False
        return first.score(view) < min(first.score(like) - _MAX_DRIFT, threshold(rate * _CUE_TIMES))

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
