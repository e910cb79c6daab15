"""Strangers who keep one id when they come back. They are held in memory only."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from face_perception.face import Status
from face_perception.identification.view import View
from face_perception.recognition.decision import threshold
from face_perception.recognition.recognizer import Matcher, Recognizer, Template
from face_perception.tracking.track import Track

MAX_VISITORS = 200
_MAX_VIEWS = 4  # of one visitor
_VIEW_INTERVAL_S = 0.5  # between the views that are kept
# How long a stranger's track looks for a name or an earlier id, before it gets a new id.
_WAIT_IF_CLEAR_S, _WAIT_S = 0.5, 2.0


@dataclass(eq=False)
class _Visitor:
    seen_s: float
    visitor_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    views: list[View] = field(default_factory=list)


class Visitors:
    """A second, small gallery, which fills and empties by itself."""

    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self._visitors: dict[str, _Visitor] = {}
        self._templates: dict[str, Template] = {}
        self._match: Matcher | None = None  # made again after a change

    def __len__(self) -> int:
        return len(self._visitors)

    def update(
        self, tracks: Sequence[Track], memory_s: float, rate: float, now_s: float
    ) -> list[str]:
        """Give the strangers in view their ids. Returns the ids of visitors who now have a name."""
        if not (memory_s or self._visitors or any(track.visitor_id for track in tracks)):
            return []
        in_view = {track.visitor_id for track in tracks}
        for key, visitor in list(self._visitors.items()):
            if not memory_s or (key not in in_view and now_s - visitor.seen_s > memory_s):
                self._forget(key)
        named = []
        for track in tracks:
            held = [other.visitor_id for other in tracks if other is not track]
            if track.visitor_id not in self._visitors or track.visitor_id in held:
                track.visitor_id = None  # two faces at once are two people
            if not memory_s or track.unsure_since_s is not None:
                continue
            if track.names.proof is None:
                self._remember(track, held, rate, now_s)
            elif track.visitor_id:
                named.append(track.visitor_id)
                self._forget(track.visitor_id)
                track.visitor_id = None
        return named

    def _remember(self, track: Track, held: list[str | None], rate: float, now_s: float) -> None:
        is_fresh = track.view.at_s == now_s and track.verdict.status is Status.UNKNOWN
        if is_fresh and track.visitor_id is None:
            track.visitor_id = self._returning(track, held, rate) or self._new(track, now_s)
        if track.visitor_id:
            self._visitors[track.visitor_id].seen_s = now_s
            if is_fresh:
                self._learn(self._visitors[track.visitor_id], track.view)

    def _returning(self, track: Track, held: list[str | None], rate: float) -> str | None:
        if not self._visitors:
            return None
        if self._match is None:
            self._match = self._recognizer.matcher([self._templates[v] for v in self._visitors])
        joined, strict_rate = track.names.gathered(rate)
        mean = self._match(joined)
        best = list(self._visitors)[int(mean.argmax())]
        return (
            best if best not in held and mean.max() >= threshold(strict_rate, len(mean)) else None
        )

    def _new(self, track: Track, now_s: float) -> str | None:
        if now_s - track.started_s < (_WAIT_IF_CLEAR_S if track.view.is_clear else _WAIT_S) - 1e-6:
            return None
        if len(self._visitors) >= MAX_VISITORS:
            oldest = min(self._visitors.values(), key=lambda visitor: visitor.seen_s)
            if now_s - oldest.seen_s < _WAIT_S:  # all of them are in view
                return None
            self._forget(oldest.visitor_id)
        visitor = _Visitor(now_s)
        self._visitors[visitor.visitor_id] = visitor
        return visitor.visitor_id

    def _learn(self, visitor: _Visitor, view: View) -> None:
        """Keep the first views, and later ones only in place of much poorer ones."""
        views = visitor.views
        if views and view.at_s - views[-1].at_s < _VIEW_INTERVAL_S - 1e-6:
            return
        if len(views) == _MAX_VIEWS:
            worst = min(views, key=lambda kept: kept.quality.weight)
            if view.quality.weight < 1.5 * worst.quality.weight:
                return
            views.remove(worst)
        views.append(view)
        embeddings = np.array([kept.embedding for kept in views])
        self._templates[visitor.visitor_id] = self._recognizer.template(embeddings)
        self._match = None

    def _forget(self, visitor_id: str) -> None:
        del self._visitors[visitor_id], self._templates[visitor_id]
        self._match = None
