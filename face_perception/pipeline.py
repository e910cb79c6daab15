"""Images in, faces out."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from face_perception.detection.detector import FaceDetector
from face_perception.enrollment.collection import Enrollment
from face_perception.enrollment.live import LiveEnrollment
from face_perception.errors import EnrollmentError, ImageError
from face_perception.face import Face
from face_perception.gallery import Gallery
from face_perception.identification.index import GalleryIndex, Snapshot
from face_perception.identification.naming import identify, make_face, one_face_a_name
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Image
from face_perception.imaging.warping import Frame
from face_perception.recognition.catalog import load_recognizer
from face_perception.settings import Settings
from face_perception.tracking.tracker import Tracker


class Enrolled(NamedTuple):
    added: int  # samples that the gallery did not have already
    refused: dict[int, str]  # the reason, by the photo's index


class Pipeline:
    """Without a gallery, it uses `settings.gallery`, or else memory.

    Any threads may identify and enrol at once. One at a time may track.
    """

    def __init__(self, gallery: Gallery | None = None, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.gallery = gallery or Gallery(self.settings.gallery or None)
        self.detector = FaceDetector.load(self.settings.models_path, self.settings)
        self.index = GalleryIndex(self.gallery, self.detector, load_recognizer(self.settings))
        self._tracker = Tracker(self.detector, self.index)

    def identify(self, bgr: Image) -> list[Face]:
        """The faces in one photo, largest first."""
        snapshot = self.index.snapshot()
        return one_face_a_name([self._identified(face, snapshot) for face in self.observe(bgr)])

    def track(self, bgr: Image, stamp_s: float) -> list[Face]:
        """The faces in the next frame of a video, largest first."""
        if not math.isfinite(stamp_s):
            raise ImageError(f"a frame's time stamp must be a finite number, got {stamp_s}")
        return one_face_a_name(self._tracker.update(Frame(bgr), stamp_s, self.settings))

    @property
    def track_ids(self) -> set[int]:
        """Of the faces in view, and of those lost a moment ago that may come back."""
        return self._tracker.track_ids

    def end_tracks(self) -> None:
        """For when the camera has stopped."""
        self._tracker.reset()

    def enroll(self, name: str, photos: Iterable[Image], force: bool = False) -> Enrolled:
        """Store the usable photos' faces under a name, new or not.

        Raises `EnrollmentError` if none is usable. `force` skips the quality and duplicate checks,
        and of several faces takes the most central.
        """
        if isinstance(photos, np.ndarray) and photos.ndim < 4:
            raise ImageError("expected a list of photos, got one array: pass [photo]")
        enrollment = self.start_enrollment(name, force)
        refused, count = {}, 0
        for count, photo in enumerate(photos, 1):
            try:
                enrollment.add_photo(photo)
            except (EnrollmentError, ImageError) as error:
                refused[count - 1] = str(error)
        if len(refused) == count:
            reasons = "; ".join(dict.fromkeys(refused.values())) or "none was given"
            raise EnrollmentError(f"no usable photo of {enrollment.name!r}: {reasons}")
        return Enrolled(enrollment.commit(), refused)

    def start_enrollment(self, name: str, force: bool = False) -> Enrollment:
        """For photos and video frames that come one at a time."""
        return Enrollment(name, self.detector, self.index, self.settings.max_stranger_rate, force)

    def start_live_enrollment(
        self, name: str, track_id: int | None = None, force: bool = False
    ) -> LiveEnrollment:
        """For a face that `track` is following."""
        return LiveEnrollment(self.start_enrollment(name, force), self._tracker, track_id)

    def change_settings(self, **values: Any) -> None:
        """From the next image on. A refused change leaves every setting as it was."""
        self.settings = self.detector.settings = self.settings.changed_live(values)

    def warm_up(self) -> None:
        """Compile or load the kernels now, so that the first real frame does not wait for them."""
        frame = Frame(np.zeros((64, 64), np.uint8))
        blank = Observation(frame, self.detector.rehearse(frame.gray), self.index.recognizer)
        self._identified(blank, self.index.snapshot())

    def observe(self, bgr: Image) -> list[Observation]:
        """The faces in one photo, largest first, before they are named."""
        frame, recognizer = Frame(bgr), self.index.recognizer
        return [Observation(frame, face, recognizer) for face in self.detector.search(frame.gray)]

    def _identified(self, observation: Observation, snapshot: Snapshot) -> Face:
        verdict = identify(observation, snapshot, self.settings.max_stranger_rate)
        return make_face(observation, verdict, snapshot.people, self.settings.crop_size_px)
