"""One track's name, from the scores of its views."""

import numpy as np

from face_perception.face import Status
from face_perception.identification.index import NOBODY, Snapshot
from face_perception.identification.naming import identify
from face_perception.identification.view import View
from face_perception.imaging.arrays import Embedding, Scores
from face_perception.recognition.decision import Verdict, threshold
from face_perception.tracking.continuity import AS_GOOD_WEIGHT, Continuity, same_kind

_MEMORY_S, _MAX_VIEWS = 1.2, 8  # the time holds three routine views
# A stranger gets many tries in a video, so one view may use only a share of the stranger rate. A
# mean of several hardly changes from try to try, and may use more.
_SHARE_OF_ONE_VIEW, _SHARE_OF_A_MEAN, _VIEWS_FOR_A_MEAN = 0.3, 0.5, 3
_FADED_BY = 6.0  # under the bar for a name: more than an expression or the light takes off
_KEPT_SHARE = 0.35  # of the proof's score: an expression leaves more than this
_BETTER_BY = 1.0  # a view that scores this much more takes over as the proof of the name


class NameFilter:
    """A name is won by the mean of the last views, and then kept through views that say nothing.

    The tracker passes on only the views that continue the track, which is what makes keeping safe.
    """

    def __init__(self) -> None:
        self.proof: View | None = None  # the view that fits the named person best
        self._named = Verdict(Status.UNKNOWN)  # the verdict on the proof
        self._person_id: str | None = None  # of the last name, even if that has been dropped
        self._proof_score = self._bar = 0.0
        self._snapshot = NOBODY
        self._recent: list[View] = []
        self._last: tuple[View, Scores] | None = None

    def gathered(self, rate: float) -> tuple[Embedding, float]:
        """The mean of the last views, and the stranger rate to decide on it with.

        Noise averages out, but nothing is summed, so more views of a stranger add up to nothing.
        """
        last, count = self._recent[-1], len(self._recent)
        share = _SHARE_OF_A_MEAN if count >= _VIEWS_FOR_A_MEAN else _SHARE_OF_ONE_VIEW
        embeddings = np.array([view.embedding for view in self._recent])
        return last.recognizer.join(embeddings) if count > 1 else last.embedding, rate * share

    def add(self, view: View, snapshot: Snapshot, rate: float) -> Verdict:
        """Take in a new view, and give the track's verdict."""
        if view.quality.flaw is None:
            fresh = [earlier for earlier in self._recent if view.at_s - earlier.at_s <= _MEMORY_S]
            self._recent = [*fresh, view][-_MAX_VIEWS:]
        return self.verdict(view, snapshot, rate)

    def verdict(self, view: View, snapshot: Snapshot, rate: float) -> Verdict:
        """The track's verdict at its last view. It is asked again when the gallery changes."""
        self._follow_gallery(snapshot)
        scores = self._scores(view)
        own = identify(view, snapshot, rate, scores)
        if own.status is Status.UNUSABLE or own.nearest is None:
            return self._named if self.proof else own

        joined, strict_rate = self.gathered(rate)
        mean = scores if joined is view.embedding else snapshot.match(joined)
        overall = identify(view, snapshot, strict_rate, mean)
        if overall.status is not Status.UNKNOWN and overall[:2] != self._named[:2]:
            self.proof = None  # the last views fit someone else, or two people
        if self._has_faded(view, mean):
            self.proof = None
        if self.proof is None:
            if overall.status is not Status.KNOWN:
                return overall
            if own.nearest != overall.nearest:
                return overall._replace(status=Status.UNKNOWN)
            self._bar = threshold(rate, len(scores))
            self._prove(view, overall)
        elif own.nearest == self._named.nearest:
            if self._is_too_unlike(view, float(scores[own.nearest])):
                return own._replace(status=Status.UNKNOWN)
            if scores[own.nearest] >= self._proof_score + _BETTER_BY:
                self._prove(view, own._replace(status=Status.KNOWN))
        elif own.status is not Status.UNKNOWN:
            return own._replace(status=Status.UNKNOWN)  # this one view fits someone else
        return self._named

    def confirms(self, view: View, snapshot: Snapshot, rate: float) -> Continuity:
        """Whether the gallery finds the named person in this view, and about as well as before."""
        self._follow_gallery(snapshot)
        scores = self._scores(view)
        if self.proof is None or identify(view, snapshot, rate, scores)[:2] != self._named[:2]:
            return Continuity.OTHER
        return Continuity.SAME if scores.max() >= self._proof_score / 2 else Continuity.UNSURE

    def fits_another(self, view: View, snapshot: Snapshot, rate: float) -> bool:
        """Whether the view alone would win a name, and not the one that the track has had."""
        self._follow_gallery(snapshot)
        own = identify(view, snapshot, rate * _SHARE_OF_ONE_VIEW, self._scores(view))
        if self._person_id is None or own.nearest is None or own.status is not Status.KNOWN:
            return False
        return snapshot.people[own.nearest].person_id != self._person_id

    def _is_too_unlike(self, view: View, score: float) -> bool:
        """Whether a view that is better than the proof keeps little of its score, as in a blend."""
        assert self.proof is not None
        better = view.is_clear and view.quality.weight > self.proof.quality.weight
        return better and score < min(self._bar - _BETTER_BY, _KEPT_SHARE * self._proof_score)

    def _has_faded(self, view: View, mean: Scores) -> bool:
        """Whether views that are as good as the proof no longer fit its person at all."""
        if (proof := self.proof) is None:
            return False
        as_good = all(
            one.is_clear
            and one.quality.weight >= AS_GOOD_WEIGHT * proof.quality.weight
            and (same_kind(proof, one) or not proof.is_clear)
            for one in self._recent
        )
        best = max(mean[self._named.nearest], self._scores(view)[self._named.nearest])
        return bool(as_good and best < self._bar - _FADED_BY)

    def _prove(self, view: View, verdict: Verdict) -> None:
        self.proof, self._named = view, verdict
        assert verdict.nearest is not None
        self._person_id = self._snapshot.people[verdict.nearest].person_id
        self._proof_score = float(self._scores(view)[verdict.nearest])

    def _scores(self, view: View) -> Scores:
        if self._last is None or self._last[0] is not view:
            self._last = view, self._snapshot.match(view.embedding)
        return self._last[1]

    def _follow_gallery(self, snapshot: Snapshot) -> None:
        """After a change, the name stays if its proof still fits that person best."""
        if snapshot is self._snapshot:
            return
        self._snapshot, self._last = snapshot, None
        proof, self.proof = self.proof, None
        if proof is None or not snapshot.people:
            return
        scores = self._scores(proof)
        best = int(scores.argmax())
        same = snapshot.people[best].person_id == self._person_id
        if same and scores[best] >= min(self._bar, self._proof_score - _BETTER_BY):
            self._prove(proof, self._named._replace(nearest=best))
        else:
            self._person_id = None
