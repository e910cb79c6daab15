"""Finds the faces of a video: it follows the known ones, and searches where the picture changed."""

import math

from face_perception.alignment.appearance import unchanged
from face_perception.alignment.landmarks import Landmarks
from face_perception.detection.changes import ChangeDetector
from face_perception.detection.detector import FaceDetector, stands_apart
from face_perception.imaging.geometry import overlap
from face_perception.imaging.warping import Frame
from face_perception.settings import Settings

_FOLLOW_LOST_S = 0.2  # a face that was missed for a few frames is most often still in its place
# The face network's pose and covering hold for so long, and while the appearance stays this near.
_ESTIMATE_LASTS_S, _SAME_APPEARANCE = 0.12, 0.6


class VideoDetector:
    """Following a face costs far less than a search, so searches come now and then."""

    def __init__(self, detector: FaceDetector) -> None:
        self._detector = detector
        self.reset()

    def reset(self) -> None:
        self._faces: list[Landmarks] = []
        self._lost: dict[Landmarks, float] = {}  # with the time of each loss
        # For a followed face: the face as the network last saw it, and when.
        self._estimates: dict[Landmarks, tuple[Landmarks, float]] = {}
        self._changes = ChangeDetector()
        self._searched_s = -math.inf
        self._settings: Settings | None = None

    def find(self, frame: Frame, now_s: float, settings: Settings) -> list[Landmarks]:
        """The faces in the next frame, largest first."""
        faces, lost = self._follow(frame, now_s)
        if settings is not self._settings:  # another face size or rotation needs a full search
            self._settings, self._changes = settings, ChangeDetector()
        # With faces left, a loss waits for the next search: a crowd loses one in most frames.
        all_lost = bool(lost) and not faces
        if all_lost or now_s - self._searched_s >= settings.search_interval_s - 1e-6:
            self._searched_s = now_s
            followed, missing = [face.box for face in faces], [face.box for face in self._lost]
            if changes := self._changes.changes(frame.gray.image, now_s, followed, missing):
                found = self._detector.search(frame.gray, faces, changes=changes)
                faces += [face for face in found if not _is_part_of_a_head(face, faces)]
        self._faces = sorted(faces, key=lambda face: -face.box[2])
        self._lost = {face: at for face, at in self._lost.items() if stands_apart(face, faces)}
        return self._faces

    def _follow(self, frame: Frame, now_s: float) -> tuple[list[Landmarks], list[Landmarks]]:
        """The faces that are still there, and those of the last frame that are not."""
        self._lost = {face: at for face, at in self._lost.items() if now_s - at <= _FOLLOW_LOST_S}
        faces: list[Landmarks] = []
        lost, estimates, self._estimates = [], self._estimates, {}
        for last in [*self._faces, *self._lost]:
            face = self._follow_one(frame, last, estimates.get(last), now_s)
            if face and stands_apart(face, faces):  # two may have settled on one face
                faces.append(face)
                self._lost.pop(last, None)
            elif last not in self._lost:
                lost.append(last)
                self._lost[last] = now_s
        return faces, lost

    def _follow_one(
        self, frame: Frame, last: Landmarks, estimate: tuple[Landmarks, float] | None, now_s: float
    ) -> Landmarks | None:
        """A face that looks as it did a moment ago needs only its points moved."""
        aligner = self._detector.aligner
        if aligner and estimate and now_s - estimate[1] < _ESTIMATE_LASTS_S:
            face = aligner.nudge(frame.gray, last)
            if face and unchanged(face.appearance, estimate[0].appearance, _SAME_APPEARANCE):
                self._estimates[face] = estimate
                return face
        if face := self._detector.follow(frame.gray, last):
            self._estimates[face] = face, now_s
        return face


def _is_part_of_a_head(face: Landmarks, followed: list[Landmarks]) -> bool:
    """A doubtful face that touches a sure one is most often its ear or its hair."""
    return any(
        face.log_odds < other.log_odds / 2 and overlap(face.box, other.box) > 0
        for other in followed
    )
