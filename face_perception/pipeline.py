"""Images in, faces out: detect, align, observe, identify, track."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from face_perception.camera import Camera
from face_perception.detection.detector import FaceDetector
from face_perception.detection.video import VideoDetector
from face_perception.enrollment.collection import Enrollment
from face_perception.enrollment.live import LiveEnrollment
from face_perception.enrollment.subject import choose_subject
from face_perception.errors import EnrollmentError, ImageError
from face_perception.face import Comparison, Face, Match
from face_perception.gallery import Gallery
from face_perception.identification.index import GalleryIndex
from face_perception.identification.location import Sensors
from face_perception.identification.naming import identify, make_faces, photo_findings
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.warping import Frame
from face_perception.media.photos import ImageInput, as_bgr
from face_perception.recognition.catalog import load_recognizer
from face_perception.recognition.decision import threshold
from face_perception.runtime.process import reuse_large_blocks
from face_perception.settings import Settings
from face_perception.tracking.clock import Clock
from face_perception.tracking.presence import Presence, PresenceEvent, Visits
from face_perception.tracking.tracker import Tracker
from face_perception.tracking.visitors import Visitors


class Enrolled(NamedTuple):
    """What `Pipeline.enroll` did."""

    added: int  # samples that the gallery did not have already
    refused: dict[int, str]  # the reason, by the photo's index


class Pipeline:
    """Finds, names and follows faces. Without a gallery it uses the settings' own, or else memory.

    Any threads may identify and enrol at once. One at a time may track.
    """

    def __init__(self, gallery: Gallery | None = None, settings: Settings | None = None) -> None:
        reuse_large_blocks()
        self.settings = settings or Settings()
        is_stored = self.settings.gallery or self.settings.gallery_server
        self.gallery = gallery or (Gallery.from_settings(self.settings) if is_stored else Gallery())
        self.detector = FaceDetector.load(self.settings.models_path, self.settings)
        self.index = GalleryIndex(self.gallery, self.detector, load_recognizer(self.settings))
        self._clock, self._video, self._tracker = Clock(), VideoDetector(self.detector), Tracker()
        self._visitors, self._visits = Visitors(self.index.recognizer), Visits(self._clock)
        self._frame_shape = (0, 0)

    # Photos

    def identify(
        self, bgr: ImageInput, camera: Camera | None = None, depth: Array | None = None
    ) -> list[Face]:
        """The faces in one photo, largest first."""
        frame, settings, snapshot = Frame(as_bgr(bgr)), self.settings, self.index.snapshot()
        sensors = Sensors.of(frame, camera, depth)
        findings = [
            photo_findings(seen, identify(seen, snapshot, settings.max_stranger_rate))
            for seen in self._observe(frame)
        ]
        return make_faces(frame, findings, snapshot.people, sensors, settings)

    def observe(self, bgr: ImageInput) -> list[Observation]:
        """The faces in one photo, largest first, before they are named."""
        return self._observe(Frame(as_bgr(bgr)))

    def compare(self, first: ImageInput | Face, second: ImageInput | Face) -> Comparison:
        """Whether two photos or faces show one person. It does not use the gallery."""
        one, other = self._embedding(first, "first"), self._embedding(second, "second")
        score = self.index.recognizer.score(one, other[None])
        return Comparison(score >= threshold(self.settings.max_stranger_rate), score)

    def matches(self, face: ImageInput | Face, count: int = 5) -> list[Match]:
        """The enrolled people who fit a face best, in order, however poorly they fit."""
        snapshot = self.index.snapshot()
        scores = snapshot.match(self._embedding(face, "given"))
        best = [(snapshot.people[at], scores[at]) for at in np.argsort(-scores)[: max(count, 0)]]
        return [Match(person.name, person.person_id, float(score)) for person, score in best]

    # Video

    def track(
        self,
        bgr: ImageInput,
        stamp_s: float,
        camera: Camera | None = None,
        depth: Array | None = None,
    ) -> list[Face]:
        """The faces in the next frame of a video, largest first."""
        frame, settings = Frame(as_bgr(bgr)), self.settings
        sensors, snapshot = Sensors.of(frame, camera, depth), self.index.snapshot(wait=False)
        if not self._clock.tick(stamp_s) or frame.shape != self._frame_shape:
            self.end_tracks()
        self._frame_shape, now_s, rate = frame.shape, self._clock.now_s, settings.max_stranger_rate

        landmarks = self._video.find(frame, now_s, settings)  # detect and align
        observations = [Observation(frame, face, self.index.recognizer) for face in landmarks]
        tracks = self._tracker.update(observations, snapshot, rate, now_s)  # identify and track
        for track, observation in zip(tracks, observations, strict=True):
            track.watch_for_life(observation, sensors)
        named = self._visitors.update(tracks, settings.visitor_memory_s, rate, now_s)
        faces = make_faces(frame, [t.findings for t in tracks], snapshot.people, sensors, settings)
        self._visits.update(faces, snapshot.people, settings.presence_hold_s, named)
        return faces

    @property
    def track_ids(self) -> set[int]:
        """Of the faces in view, and of those lost a moment ago that may come back."""
        return self._tracker.track_ids

    @property
    def people(self) -> tuple[Presence, ...]:
        """Who is here, in the order of their arrival. Any thread may read it."""
        return self._visits.people

    @property
    def events(self) -> tuple[PresenceEvent, ...]:
        """The visits that began or ended in the last call of `track`, `idle` or `end_visits`."""
        return self._visits.events

    def idle(self, seconds: float) -> None:
        """For when no frame has come for so long: tracks end, and visits and visitors run out."""
        settings = self.settings
        self._clock.idle(seconds)
        self.end_tracks()
        rate, now_s = settings.max_stranger_rate, self._clock.now_s
        self._visitors.update([], settings.visitor_memory_s, rate, now_s)
        self._visits.update([], self.index.snapshot(wait=False).people, settings.presence_hold_s)

    def end_tracks(self) -> None:
        """The next frame starts afresh. People stay present."""
        self._video.reset()
        self._tracker.reset()

    def end_visits(self) -> None:
        """Everybody leaves now, and the visitors are forgotten."""
        self.end_tracks()
        self._visitors = Visitors(self.index.recognizer)
        self._visits.end_all()

    # Enrolment

    def enroll(
        self,
        name: str,
        photos: Iterable[ImageInput | Callable[[], Image]],
        force: bool = False,
        external_id: str | None = None,
        expires: datetime | str | None = None,
    ) -> Enrolled:
        """Store the usable photos' faces under a name, new or not.

        Raises `EnrollmentError` if none is usable. `force` skips the quality and identity checks,
        and of several faces takes the most central. A photo may be a function that reads it.
        """
        is_array = isinstance(photos, np.ndarray) and photos.ndim < 4
        if is_array or isinstance(photos, str) or not isinstance(photos, Iterable):
            raise ImageError(
                f"expected a list of photos, got {type(photos).__name__}: pass [photo]"
            )
        enrollment = self.start_enrollment(name, force)
        enrollment.set_details(external_id, expires)
        photos = list(photos)
        refused = enrollment.add_photos(
            (photo if callable(photo) else partial(as_bgr, photo) for photo in photos),
            (Path(photo).name if isinstance(photo, str | PathLike) else None for photo in photos),
        )
        return Enrolled(enrollment.commit(), refused)

    def start_enrollment(self, name: str, force: bool = False) -> Enrollment:
        """For photos and video frames that come one at a time."""
        return Enrollment(name, self.detector, self.index, self.settings.max_stranger_rate, force)

    def start_live_enrollment(
        self, name: str, track_id: int | None = None, force: bool = False
    ) -> LiveEnrollment:
        """For a face that `track` is following."""
        return LiveEnrollment(self.start_enrollment(name, force), self._tracker, track_id)

    # Running

    def change_settings(self, **values: Any) -> None:
        """From the next image on. A refused change leaves every setting as it was."""
        self.settings = self.detector.settings = self.settings.changed_live(values)

    def warm_up(self) -> None:
        """Compile or load the kernels now, so that the first real frame does not wait for them."""
        frame, snapshot = Frame(np.zeros((64, 64), np.uint8)), self.index.snapshot()
        blank = Observation(frame, self.detector.rehearse(frame.gray), self.index.recognizer)
        findings = photo_findings(blank, identify(blank, snapshot, self.settings.max_stranger_rate))
        make_faces(frame, [findings], snapshot.people, Sensors(), self.settings)

    def _observe(self, frame: Frame) -> list[Observation]:
        landmarks = self.detector.search(frame.gray, is_photo=True)  # detect and align
        return [Observation(frame, face, self.index.recognizer) for face in landmarks]

    def _embedding(self, photo: ImageInput | Face, which: str) -> Array:
        """Of a face, or of the face that a photo is of."""
        if isinstance(photo, Face):
            if photo.embedding.shape != (self.index.recognizer.size,):
                raise ImageError(f"the {which} face comes from a pipeline with another recognizer")
            return photo.embedding
        frame = Frame(as_bgr(photo))
        faces = self.detector.search(frame.gray, is_photo=True)
        try:
            face = choose_subject(faces, frame.shape, force=False, is_photo=True)
        except EnrollmentError as error:
            raise ImageError(f"the {which} photo: {error}") from error
        return Observation(frame, face, self.index.recognizer).embedding
