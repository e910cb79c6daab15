"""Collects one person's samples from photos and video, and says why it refuses one."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from face_perception.alignment.landmarks import Landmarks
from face_perception.detection.detector import FaceDetector
from face_perception.enrollment.clip import SAMPLES_A_VIDEO, Clip, Embedded, embeddings_in
from face_perception.enrollment.copies import same_photo
from face_perception.enrollment.screening import Claim, Refusals, screen
from face_perception.enrollment.subject import choose_subject, take_sample
from face_perception.errors import AlreadyEnrolledError, EnrollmentError, GalleryError, ImageError
from face_perception.gallery import Sample, clean_name
from face_perception.gallery.details import Details
from face_perception.gallery.sample import digest_of
from face_perception.identification.index import GalleryIndex
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Embeddings, Image
from face_perception.imaging.warping import Frame

Take = list[Embedded]  # one photo, or the chosen frames of one video


class _Stored(NamedTuple):
    """What the gallery has of the person already."""

    digests: set[bytes]
    of_format_1: list[Sample]


class _Video(NamedTuple):
    clip: Clip
    stored: _Stored
    claim: Claim
    stored_frames: set[bytes]  # the digests of its frames that the gallery has already


class Enrollment:
    """The samples for one name, new or not. Nothing is stored until `commit`.

    `force` skips the checks of quality and identity, and of several faces takes the most central.
    """

    def __init__(
        self,
        name: str,
        detector: FaceDetector,
        index: GalleryIndex,
        stranger_rate: float,
        force: bool,
    ) -> None:
        self._detector, self._index, self._stranger_rate = detector, index, stranger_rate
        self.person = index.gallery.directory().find(name)  # None for a new name
        self.name, self.force = self.person.name if self.person else clean_name(name), force
        self._details = Details()
        self._takes: list[Take] = []
        self._screened_for = index.snapshot()
        self._video: _Video | None = None

    @property
    def video_frames(self) -> int:
        """The usable frames of the video so far."""
        return len(self._video.clip.frames) if self._video else 0

    def set_details(
        self, external_id: str | None = None, expires: datetime | str | None = None
    ) -> None:
        """An outside id, and an expiry: a time, or text such as "12h" or "2027-03-01"."""
        details = Details.checked(external_id, expires)
        if wanted := details.external_id:
            owner = self._index.gallery.directory().with_external_id(wanted)
            if owner and owner.name != self.name:
                raise EnrollmentError(f"the id {wanted!r} belongs to {owner.name!r}")
            if self.person and self.person.external_id not in (None, wanted) and not self.force:
                raise EnrollmentError(
                    f"{self.name!r} has the id {self.person.external_id!r}: give someone else "
                    "another name, or use force to change the id"
                )
        self._details = details

    def add_photo(self, bgr: Image) -> None:
        """Raises `EnrollmentError` with the reason if the photo is refused."""
        self._add_or_raise(self.prepare(bgr))

    def add_photos(
        self, photos: Iterable[Image | Callable[[], Image]], sources: Iterable[str | None] = ()
    ) -> dict[int, str]:
        """Screens them as a whole, and returns the reason for each refusal by the photo's index.

        Raises if none is usable. A photo may be a function that reads it. `sources` are the
        names of their files.
        """
        takes, refused, names = {}, {}, itertools.chain(sources, itertools.repeat(None))
        for number, (photo, source) in enumerate(zip(photos, names, strict=False)):
            try:
                takes[number] = self.prepare(photo() if callable(photo) else photo, source)
            except (EnrollmentError, ImageError) as error:
                refused[number] = str(error)
        numbers, refusals = list(takes), self._add(list(takes.values()))
        refused |= {numbers[take]: str(error) for take, error in refusals.items()}
        if len(refusals) == len(takes):
            reasons = "; ".join(dict.fromkeys(refused.values())) or "none was given"
            raise EnrollmentError(f"no usable photo of {self.name!r}: {reasons}")
        return dict(sorted(refused.items()))

    def prepare(self, bgr: Image, source: str | None = None) -> Take:
        """The slow half of `add_photo`, which any number of threads may do at once."""
        frame = Frame(bgr)
        face = self._subject_in(frame, is_photo=True)
        return [self._embedded(frame, face, digest_of(frame.gray.image), source, self._stored())]

    def start_video(self) -> _Video:
        """Reads the gallery now, so that no frame has to wait for it."""
        if self._video is None:
            self._video = _Video(
                Clip(self._index.recognizer), self._stored(), self.claim([]), set()
            )
        return self._video

    def add_video_frame(self, bgr: Image, source: str | None = None) -> None:
        """As `add_photo`, but keeps to the face that the video showed first."""
        frame, video = Frame(bgr), self.start_video()
        digest = digest_of(frame.gray.image)
        video.stored_frames.update({digest} & video.stored.digests)  # even if it is refused today
        face = self._subject_in(frame, is_photo=False)
        self._add_frame(video, self._embedded(frame, face, digest, source, video.stored))

    def add_video_face(self, observation: Observation) -> None:
        """For a face that has been found already."""
        frame, face, video = observation.frame, observation.landmarks, self.start_video()
        digest = digest_of(frame.gray.image)
        self._add_frame(video, self._embedded(frame, face, digest, None, video.stored))

    def end_video(self) -> Take:
        """Varied frames of the video so far. Later frames count as another video.

        Frames of it that are stored already count too, so that a video is never doubled.
        """
        video, self._video = self._video, None
        if video is None:
            return []
        clip, digests = video.clip, video.stored.digests
        old = [frame for frame in clip.frames if frame[0].digest in digests]
        new = [f for f in clip.most_varied(SAMPLES_A_VIDEO) if f[0].digest not in digests]
        room = SAMPLES_A_VIDEO - len(video.stored_frames | {sample.digest for sample, _ in old})
        return old[:SAMPLES_A_VIDEO] + new[: max(room, 0)]

    def claim(self, takes: Sequence[Embeddings]) -> Claim:
        """For screening these takes. Those accepted so far count as stored."""
        person = self._index.gallery.directory().find(self.name)
        stored = list(self._index.embeddings([person])[person]) if person else []
        stored += [embedding for take in self._takes for _, embedding in take]
        return Claim(self.name, takes, np.array(stored), person.person_id if person else None)

    def count_new(self, takes: Sequence[Take]) -> int:
        return len({sample.digest for take in takes for sample, _ in take} - self._stored().digests)

    def commit(self) -> int:
        """Store the samples, and return how many the gallery did not have already."""
        return self.store(self.finish())

    def finish(self) -> list[Take]:
        """All that was accepted. Raises if the video's face does not fit the name."""
        if video := self.end_video():
            self._add_or_raise(video)
        takes, self._takes = self._takes, []
        if self._index.snapshot() is not self._screened_for:  # someone else has enrolled meanwhile
            refusals = self._add(takes)
            takes, self._takes = self._takes, []
            if refusals and not takes:
                raise refusals[0]
        return takes

    def store(self, takes: Sequence[Take]) -> int:
        """Takes that have been screened."""
        if not takes:
            raise EnrollmentError(f"no usable face to enrol as {self.name!r}")
        gallery, embedded = self._index.gallery, [one for take in takes for one in take]
        return gallery.add(self.name, embedded, self._index.recognizer.key, self._details)

    def _stored(self) -> _Stored:
        rows = self._index.gallery.stored_samples(self.person) if self.person else []
        stored = _Stored({row.digest for row in rows}, [])
        for row in rows:
            with suppress(GalleryError):  # a damaged sample keeps nobody from enrolling again
                if row.added_s is None:
                    stored.of_format_1.append(row.decoded())
        return stored

    def _subject_in(self, frame: Frame, is_photo: bool) -> Landmarks:
        return choose_subject(self._detector.search(frame.gray), frame.shape, self.force, is_photo)

    def _embedded(
        self, frame: Frame, face: Landmarks, digest: bytes, source: str | None, stored: _Stored
    ) -> Embedded:
        sample = take_sample(frame, face, self.force)
        copies = (old.digest for old in stored.of_format_1 if same_photo(sample, old))
        source = source and source.encode(errors="backslashreplace").decode()
        sample = replace(sample, digest=next(copies, digest), source=source)
        return sample, self._index.embed(sample)

    def _add_frame(self, video: _Video, frame: Embedded) -> None:
        # Someone who is known by another name is told at once. The rest waits for the whole video.
        if not (video.clip.frames or self.force):
            claim = video.claim._replace(takes=[embeddings_in([frame])])
            recognizer, snapshot = self._index.recognizer, self._index.snapshot(wait=False)
            error = screen(recognizer, [claim], snapshot, self._stranger_rate)[0].get(0)
            if isinstance(error, AlreadyEnrolledError):
                raise error
        video.clip.add(frame)

    def _add_or_raise(self, take: Take) -> None:
        for error in self._add([take]).values():
            raise error

    def _add(self, takes: Sequence[Take]) -> Refusals:
        refusals = self._screened(takes)
        self._takes += [take for number, take in enumerate(takes) if number not in refusals]
        return refusals

    def _screened(self, takes: Sequence[Take]) -> Refusals:
        if self.force or not takes:
            return {}
        claim = self.claim([embeddings_in(take) for take in takes])
        index = self._index
        return screen(index.recognizer, [claim], index.snapshot(), self._stranger_rate)[0]
