"""Takes each frame's observations, and returns the tracks that they belong to."""

import math
from collections.abc import Sequence

from face_perception.alignment.appearance import unchanged
from face_perception.identification.index import Snapshot
from face_perception.identification.observation import Observation
from face_perception.identification.view import View
from face_perception.imaging.geometry import overlap
from face_perception.recognition.decision import threshold
from face_perception.tracking.clock import MAX_GAP_S
from face_perception.tracking.continuity import Continuity
from face_perception.tracking.liveness import Liveness
from face_perception.tracking.track import Track

__all__ = ["KEEP_LOST_S", "MAX_GAP_S", "Tracker"]

KEEP_LOST_S = 2.5  # a face that is hidden for two seconds, and the time to find it again
_MAX_UNSURE_S = 1.0  # after so long with views that are too poor to tell, a new track starts
_MIN_OVERLAP = 0.3  # of a face's box with the track's last one
_REGAIN_SHARE = 0.3  # of the stranger rate, for giving a lost track to a face elsewhere
# Routine checks embed one face a frame, to spread a crowd's cost. The others can wait this long.
_MAX_OVERDUE_S = 0.5


class Tracker:
    """Pairs observations with tracks by place, and checks by embedding that the face is theirs."""

    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self.now_s = 0.0  # the time of the last frame, which never goes back
        self.in_view: dict[int, Observation] = {}  # by track id, largest first

    @property
    def track_ids(self) -> set[int]:
        """Of the faces in view, and of those lost a moment ago that may come back."""
        return {track.track_id for track in self._tracks}

    def reset(self) -> None:
        self._tracks, self.in_view = [], {}

    def update(
        self, observations: Sequence[Observation], snapshot: Snapshot, rate: float, now_s: float
    ) -> list[Track]:
        """The track of each observation, in their order. `rate` is the stranger rate."""
        self.now_s = now_s
        self._tracks = [
            track
            for track in self._tracks
            if track.track_id in self.in_view or now_s - track.seen_s <= KEEP_LOST_S
        ]
        for track in self._tracks:
            track.follow_gallery(snapshot, rate)

        # 1. Each observation goes to the track that was in its place.
        paired = self._pair_by_place(observations)
        # 2. Where the face may have changed, its embedding must continue the track.
        views = {seen: View.of(seen, now_s) for seen in self._to_embed(observations, paired)}
        unsure, by_place = set(), dict(paired)
        for seen in views.keys() & paired.keys():
            found = paired[seen].compare(views[seen], snapshot, rate)
            if found is Continuity.SAME:
                paired[seen].accept(views[seen], snapshot, rate)
            elif self._may_wait(paired.pop(seen)) and found is Continuity.UNSURE:
                unsure.add(seen)
        # 3. The others get back a lost track that they match, or wait without a name, or start one.
        for seen, view in views.items():
            ruled_out = [*paired.values(), by_place.get(seen)]
            if seen not in paired and (lost := self._regained(view, ruled_out, rate)):
                lost.accept(view, snapshot, rate)
                paired[seen] = lost
        for seen, view in views.items():
            if seen in paired:
                continue
            if seen in unsure and by_place[seen] not in paired.values():
                paired[seen] = by_place[seen]
                paired[seen].withhold(view, snapshot, rate)
            else:
                paired[seen] = Track(view, snapshot, rate)
                self._tracks.append(paired[seen])

        for seen in observations:
            paired[seen].move_to(seen, now_s)
        self.in_view = {paired[seen].track_id: seen for seen in observations}
        return [paired[seen] for seen in observations]

    def _pair_by_place(self, observations: Sequence[Observation]) -> dict[Observation, Track]:
        """The best overlaps first, and the tracks of the last frame before the lost ones."""
        candidates = [
            (track.seen_s, share, track, seen)
            for seen in observations
            for track in self._tracks
            if (share := overlap(seen.landmarks.box, track.measured.box)) >= _MIN_OVERLAP
        ]
        paired: dict[Observation, Track] = {}
        for *_, track, seen in sorted(candidates, key=lambda pair: pair[:2], reverse=True):
            if seen not in paired and track not in paired.values():
                paired[seen] = track
        return paired

    def _to_embed(
        self, observations: Sequence[Observation], paired: dict[Observation, Track]
    ) -> list[Observation]:
        """At once every face that is new, was hidden or changed abruptly. The others in turn."""
        urgent, waiting = [], {}
        for seen in observations:
            track = paired.get(seen)
            if track is None:
                urgent.append(seen)
            elif track.track_id not in self.in_view or not unchanged(
                seen.landmarks.appearance, track.measured.appearance
            ):
                track.unbroken = False
                urgent.append(seen)
            elif (overdue_s := track.overdue_s(seen, self.now_s)) >= _MAX_OVERDUE_S:
                urgent.append(seen)
            elif overdue_s >= 0:
                waiting[seen] = overdue_s
        return urgent or sorted(waiting, key=waiting.__getitem__)[-1:]

    def _may_wait(self, track: Track) -> bool:
        since_s = track.unsure_since_s
        return since_s is None or self.now_s - since_s < _MAX_UNSURE_S

    def _regained(self, view: View, ruled_out: list[Track | None], rate: float) -> Track | None:
        free = [track for track in self._tracks if track not in ruled_out]
        scores = {track: track.references.best_score(view) for track in free}
        best = max(free, key=scores.__getitem__, default=None)
        if best is None or scores[best] < threshold(rate * _REGAIN_SHARE, len(free)):
            return None
        last, here = best.measured, view.landmarks
        if math.dist(last.points[2], here.points[2]) > min(last.box[2], here.box[2]):
            best.liveness = Liveness()  # it may be a picture of the person who was lost
        return best
