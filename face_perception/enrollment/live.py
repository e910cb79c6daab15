"""Learns one tracked face in a few seconds, while recognition goes on."""

import math

from face_perception.alignment.landmarks import Landmarks
from face_perception.enrollment.collection import Enrollment, choose_subject
from face_perception.errors import AlreadyEnrolledError, EnrollmentError
from face_perception.imaging.warping import Frame
from face_perception.tracking.tracker import Tracker

LOOKS_NEEDED = 15
TIMEOUT_S = 30.0  # for the shells, which have the clock
_LOOK_INTERVAL_S = 0.2
GOING_WELL = "turn your head a little"


class LiveEnrollment:
    """Without a track id it takes the one face in view, and waits while there are two."""

    def __init__(self, enrollment: Enrollment, tracker: Tracker, track_id: int | None) -> None:
        self._enrollment, self._tracker = enrollment, tracker
        self.name, self.track_id = enrollment.name, track_id
        self._pinned = track_id is not None
        self._looked_s = -math.inf
        self.looks = 0
        self.hint = "no frames"  # what the person should change

    @property
    def progress(self) -> float:
        return self.looks / LOOKS_NEEDED

    @property
    def done(self) -> bool:
        return self.looks == LOOKS_NEEDED

    def look(self) -> None:
        """Call after each `Pipeline.track`. Raises `EnrollmentError` if going on cannot help."""
        tracker = self._tracker
        if self._pinned and self.track_id not in tracker.track_ids:
            raise EnrollmentError(f"there is no track {self.track_id} in view")
        waited = tracker.now_s - self._looked_s >= _LOOK_INTERVAL_S - 1e-6
        if tracker.frame is None or not waited or self.done:
            return
        self._looked_s = tracker.now_s
        try:
            track_id, face = self._subject(tracker.frame)
            self._enrollment.add_video_face(tracker.frame, face)
        except AlreadyEnrolledError:
            raise
        except EnrollmentError as refusal:
            self.hint = refusal.hint
        else:
            self.track_id, self.hint = track_id, GOING_WELL
            self.looks += 1

    def commit(self) -> int:
        return self._enrollment.commit()

    def _subject(self, frame: Frame) -> tuple[int, Landmarks]:
        """After a track has ended, a face that resembles the looks so far may carry on."""
        in_view = {key: seen.landmarks for key, seen in self._tracker.in_view.items()}
        if not self._pinned:
            faces, force = list(in_view.values()), self._enrollment.force
            chosen = choose_subject(faces, frame.shape, force, is_photo=False)
            if self.track_id not in self._tracker.track_ids:
                return next(item for item in in_view.items() if item[1] is chosen)
        if self.track_id not in in_view:
            raise EnrollmentError("the face is out of view", "no face")
        return self.track_id, in_view[self.track_id]
