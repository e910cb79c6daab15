"""Follows faces from frame to frame, and searches for new ones now and then."""

import itertools
import math
from dataclasses import replace

from face_perception.alignment.aligner import FAINT_LOG_ODDS
from face_perception.alignment.landmarks import Landmarks
from face_perception.detection.detector import (
    EVERY_TILT,
    TILTED,
    UPRIGHT,
    FaceDetector,
    same_face,
    stands_apart,
)
from face_perception.face import Face, Status
from face_perception.identification.index import GalleryIndex, Snapshot
from face_perception.identification.naming import make_face
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import face_box
from face_perception.imaging.warping import Frame
from face_perception.recognition.decision import Verdict
from face_perception.settings import Settings
from face_perception.tracking.naming import NameEvidence
from face_perception.tracking.track import Checked, Track

KEEP_LOST_S = 0.5
MAX_GAP_S = 2.0
_UNSTAMPED_FRAME_S = 1 / 30
_EVERY_TILT_WITHIN_S = 0.9
# A face that looks unchanged is still embedded this often: soon while it is new and nameless.
_RECHECK_S, _RECHECK_NEW_S, _NEW_FOR_S = 0.3, 0.1, 0.5
_OVERDUE_S = 1.0  # until then, only one such face is embedded in a frame

_Found = dict[Track, Landmarks]


class Tracker:
    def __init__(self, detector: FaceDetector, index: GalleryIndex) -> None:
        self._detector, self._index = detector, index
        self._ids, self._tilts = itertools.count(1), itertools.cycle(TILTED)
        self._tracks: list[Track] = []
        self._last_stamp_s, self._last_shape = math.nan, (0, 0)
        self._previous_s = self.now_s = 0.0  # our own time, which always moves on
        self._searched_s = -math.inf
        self.in_view: dict[int, Observation] = {}  # by track id, largest first
        self.frame: Frame | None = None

    @property
    def track_ids(self) -> set[int]:
        """Of the faces in view, and of those lost a moment ago that may come back."""
        return {track.track_id for track in self._tracks}

    def reset(self) -> None:
        self._tracks, self.in_view, self._searched_s = [], {}, -math.inf
        self.frame = None

    def update(self, frame: Frame, stamp_s: float, settings: Settings) -> list[Face]:
        snapshot = self._index.snapshot()
        self._advance(stamp_s, frame.shape)
        self.frame = frame
        found = self._follow(frame)
        # With faces left, a loss waits for the next search: a crowd loses one in most frames.
        all_lost = not found and any(track.seen_s == self._previous_s for track in self._tracks)
        if all_lost or self.now_s - self._searched_s >= settings.search_interval_s - 1e-6:
            found = self._search(frame, found, EVERY_TILT if all_lost else self._next_tilts())
            self._searched_s = self.now_s
        due, faces, self.in_view = self._due(found), [], {}
        for track, face in sorted(found.items(), key=lambda item: -item[1].box[2]):
            track.see(face)
            seen = Observation(frame, face, self._index.recognizer)
            quality = seen.quality
            checked = None if track in due or quality.flaw else track.still_holds(face, snapshot)
            if checked:
                verdict = checked.verdict
                track.name.unchanged(self.now_s)
            else:
                track, verdict = self._check(track, seen, snapshot, settings)
            track.move_to(face.points, self.now_s)
            self.in_view[track.track_id] = seen
            track.last = face
            shown = verdict, snapshot.people, settings.crop_size_px, track.track_id
            faces.append(make_face(seen, *shown, track.points))
        return faces

    def _advance(self, stamp_s: float, shape: tuple[int, int]) -> None:
        elapsed_s = stamp_s - self._last_stamp_s
        if shape != self._last_shape or not 0 <= elapsed_s <= MAX_GAP_S:
            self.reset()
            elapsed_s = 0.0
        self._last_stamp_s, self._last_shape = stamp_s, shape
        self._previous_s = self.now_s
        self.now_s += elapsed_s or _UNSTAMPED_FRAME_S
        oldest_s = min(self._previous_s, self.now_s - KEEP_LOST_S)
        self._tracks = [track for track in self._tracks if track.seen_s >= oldest_s]

    def _next_tilts(self) -> tuple[int, ...]:
        """Upright, and the tilts whose turn it is: more of them where searches are far apart."""
        share = min(1.0, (self.now_s - self._searched_s) / _EVERY_TILT_WITHIN_S)
        return sum(itertools.islice(self._tilts, math.ceil(share * len(TILTED))), UPRIGHT)

    def _follow(self, frame: Frame) -> _Found:
        moved = {
            t: face
            for t in self._tracks
            if (face := self._detector.follow(frame.gray, replace(t.last, points=t.points)))
        }
        # Where two tracks settle on one face, it stays with the one that saw it last.
        order = sorted(moved, key=lambda track: (-track.seen_s, -moved[track].log_odds))
        return _joined({}, {track: moved[track] for track in order})

    def _search(self, frame: Frame, followed: _Found, tilts_deg: tuple[int, ...]) -> _Found:
        """A faint face is searched for again, since its track may have slipped."""
        found = {track: face for track, face in followed.items() if face.log_odds >= FAINT_LOG_ODDS}
        for face in self._detector.search(frame.gray, list(found.values()), tilts_deg):
            found[self._lost_track_at(face.box, found) or self._start(face)] = face
        return _joined(found, followed)

    def _lost_track_at(self, box: Array, found: _Found) -> Track | None:
        lost = (track for track in self._tracks if track not in found)
        return next((track for track in lost if same_face(box, face_box(track.points))), None)

    def _start(self, face: Landmarks) -> Track:
        name = NameEvidence(self._index)
        self._tracks.append(Track(next(self._ids), face, face.points, name, self.now_s, self.now_s))
        return self._tracks[-1]

    def _due(self, found: _Found) -> list[Track]:
        """The faces to embed whether or not they have changed."""
        waiting, due = [], []
        for track in found:
            if track.checked is None:
                continue
            age_s = self.now_s - track.checked.at_s + 1e-6
            new = self.now_s - track.started_s < _NEW_FOR_S
            nameless = track.checked.verdict.status is not Status.KNOWN
            if age_s >= _OVERDUE_S or track.seen_s < self._previous_s:
                due.append(track)
            elif age_s >= (_RECHECK_NEW_S if new and nameless else _RECHECK_S):
                waiting.append((age_s, track))
        return [*due, max(waiting, key=lambda pair: pair[0])[1]] if waiting else due

    def _check(
        self,
        track: Track,
        sighting: Observation,
        snapshot: Snapshot,
        settings: Settings,
    ) -> tuple[Track, Verdict]:
        """Describe the face. The track is a new one if someone else has taken its place."""
        embedding, face, quality = sighting.embedding, sighting.landmarks, sighting.quality
        same = (
            track.look is None
            or track.unbroken is not None
            or self._index.resembles(embedding, track.look[None])
        )
        if quality.flaw is None:
            if track.doubted and not same:
                self._tracks.remove(track)
                track, same = self._start(face), True
            track.doubted = not same
            if same:
                track.look, track.unbroken = embedding, face.appearance
        rate, name = settings.max_stranger_rate, track.name
        verdict = (
            name.update(sighting, snapshot, rate, self.now_s)
            if same
            else name.withheld(sighting, snapshot, rate)
        )
        holds = same and quality.flaw is None and name.is_settled(sighting)
        track.checked = Checked(verdict, snapshot, face.appearance, self.now_s) if holds else None
        return track, verdict


def _joined(found: _Found, more: _Found) -> _Found:
    found = dict(found)
    for track, face in more.items():
        if track not in found and stands_apart(face, found.values()):
            found[track] = face
    return found
