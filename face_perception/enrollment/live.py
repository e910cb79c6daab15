"""Learns one tracked face in a few seconds, while recognition goes on."""

import math
import time

from face_perception.enrollment.collection import Enrollment
from face_perception.enrollment.subject import choose_subject
from face_perception.errors import AlreadyEnrolledError, EnrollmentError
from face_perception.identification.observation import Observation
from face_perception.tracking.tracker import Tracker

# Three seconds of a face: time enough to turn the head a little.
SAMPLES_NEEDED = 15
SAMPLE_INTERVAL_S = 0.2
TIMEOUT_S = 30.0
GOING_WELL = "turn your head a little"


class LiveEnrollment:
    """Without a track id it takes the one face in view, and waits while there are two."""

    def __init__(self, enrollment: Enrollment, tracker: Tracker, track_id: int | None) -> None:
        self.enrollment, self._tracker = enrollment, tracker
        self.name, self.track_id = enrollment.name, track_id
        self.timeout_s = TIMEOUT_S  # by the wall clock, from now
        self.samples = 0
        self.set_details = enrollment.set_details
        self.hint = "no frames"  # what the person should change
        self._pinned = track_id is not None
        self._started_s, self._sampled_s = time.monotonic(), -math.inf
        enrollment.start_video()

    @property
    def progress(self) -> float:
        return self.samples / SAMPLES_NEEDED

    @property
    def done(self) -> bool:
        return self.samples >= SAMPLES_NEEDED

    def check_time(self) -> None:
        """Raises `EnrollmentError` once the time is up. Call it while no frames come."""
        if not self.done and time.monotonic() - self._started_s > self.timeout_s:
            count = f"{self.samples} of {SAMPLES_NEEDED} samples"
            raise EnrollmentError(f"timed out with {count}: {self.hint}", self.hint)

    def look(self) -> None:
        """Call after each `Pipeline.track`. Raises `EnrollmentError` if going on cannot help."""
        if self.done:
            return
        self.check_time()
        tracker = self._tracker
        if self._pinned and self.track_id not in tracker.track_ids:
            raise EnrollmentError(f"there is no track {self.track_id} in view", "the face has left")
        if tracker.now_s - self._sampled_s < SAMPLE_INTERVAL_S - 1e-6:
            return
        self._sampled_s = tracker.now_s
        try:
            track_id, seen = self._subject()
            self.enrollment.add_video_face(seen)
        except AlreadyEnrolledError:
            raise
        except EnrollmentError as refusal:
            self.hint = refusal.hint
        else:
            self.track_id, self.hint = track_id, GOING_WELL
        self.samples = self.enrollment.video_frames  # fewer after a dissolve into someone else

    def commit(self) -> int:
        """Raises `EnrollmentError` if the face does not fit the name."""
        return self.enrollment.commit()

    def _subject(self) -> tuple[int, Observation]:
        """After a track has ended, a face that resembles the samples so far may carry on."""
        in_view = self._tracker.in_view
        if in_view and not self._pinned:
            ids = {seen.landmarks: track_id for track_id, seen in in_view.items()}
            shape = next(iter(in_view.values())).frame.shape
            chosen = ids[choose_subject(list(ids), shape, self.enrollment.force, is_photo=False)]
            if self.track_id not in self._tracker.track_ids:
                return chosen, in_view[chosen]
        if self.track_id is None or self.track_id not in in_view:
            raise EnrollmentError("the face is out of view", "no face")
        return self.track_id, in_view[self.track_id]
