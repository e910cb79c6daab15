"""Collects one person's samples from photos and video, and says why it refuses one."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from face_perception.alignment.appearance import unchanged
from face_perception.alignment.landmarks import Landmarks
from face_perception.detection.detector import FaceDetector, most_central
from face_perception.errors import AlreadyEnrolledError, EnrollmentError
from face_perception.face import Status
from face_perception.gallery import Sample, clean_name
from face_perception.identification.index import GalleryIndex
from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import box_centre, clip_box
from face_perception.imaging.warping import Frame
from face_perception.recognition.decision import decide
from face_perception.recognition.quality import HINTS, measure_quality

SAMPLES_A_VIDEO = 10
_MAX_VIDEO_CANDIDATES = 100
# A second face could be the one meant if it is this wide beside the first, and has this share of
# its box in the image. In a photo that is framed on one face, it takes more.
_LIKE_SIZE, _MOSTLY = 0.7, 0.85
_SAME_SIZE, _WHOLE = 0.9, 0.98

Embedded = tuple[Sample, Array]


class Enrollment:
    """Nothing is stored until `commit`."""

    def __init__(
        self,
        name: str,
        detector: FaceDetector,
        index: GalleryIndex,
        stranger_rate: float,
        force: bool,
    ) -> None:
        self.name, self.force = clean_name(name), force
        self._detector, self._index, self._stranger_rate = detector, index, stranger_rate
        self._chosen: list[Embedded] = []
        self._video: list[Embedded] = []
        self._seen: deque[Array] = deque(maxlen=_MAX_VIDEO_CANDIDATES)  # the video's evidence

    @property
    def has_samples(self) -> bool:
        return bool(self._chosen or self._video)

    def add_photo(self, bgr: Image) -> None:
        """Raises `EnrollmentError` with the reason if the photo is refused."""
        self.add(self.prepare(bgr))

    def prepare(self, bgr: Image) -> Embedded:
        """The slow half of `add_photo`, which any number of threads may do at once."""
        return self._embedded(*self._subject_in(bgr, is_photo=True))

    def add(self, prepared: Embedded) -> None:
        self._refuse_duplicate(prepared[1])
        self._chosen.append(prepared)

    def add_video_frame(self, bgr: Image) -> None:
        """As `add_photo`, but keeps to the face that the video showed first."""
        self.add_video_face(*self._subject_in(bgr, is_photo=False))

    def add_video_face(self, frame: Frame, face: Landmarks) -> None:
        sample, embedding = self._embedded(frame, face)
        self._refuse_duplicate(embedding)
        same = not self._video or any(unchanged(face.appearance, seen) for seen in self._seen)
        if not (same or self._index.resembles(embedding, self._video_embeddings())):
            raise EnrollmentError("not the face that the video began with", "someone else")
        self._video.append((sample, embedding))
        self._seen.append(face.appearance)
        if len(self._video) > _MAX_VIDEO_CANDIDATES:
            self._video = self._most_varied(_MAX_VIDEO_CANDIDATES // 2)

    def end_video(self) -> None:
        """Choose varied frames from the video so far. Later frames count as another video."""
        self._chosen += self._most_varied(SAMPLES_A_VIDEO)
        self._video = []
        self._seen.clear()

    def commit(self) -> int:
        """Store the samples, and return how many the gallery did not have already."""
        self.end_video()
        if not self.has_samples:
            raise EnrollmentError(f"no usable face to enrol as {self.name!r}")
        added = self._index.gallery.add(self.name, self._chosen, self._index.recognizer.key)
        self._chosen = []  # a folder of thousands would otherwise stay in memory
        return added

    def _subject_in(self, bgr: Image, is_photo: bool) -> tuple[Frame, Landmarks]:
        frame = Frame(bgr)
        faces = self._detector.search(frame.gray)
        return frame, choose_subject(faces, frame.shape, self.force, is_photo)

    def _embedded(self, frame: Frame, face: Landmarks) -> Embedded:
        sample = take_sample(frame, face, self.force)
        return sample, self._index.embed(sample)

    def _refuse_duplicate(self, embedding: Array) -> None:
        people, match = self._index.snapshot()
        verdict = decide(match(embedding), self._stranger_rate, self._index.recognizer.confidence)
        if verdict.nearest is not None and verdict.status is not Status.UNKNOWN and not self.force:
            other = people[verdict.nearest].name
            if other != self.name:
                raise AlreadyEnrolledError(f"this face is already enrolled as {other!r}")

    def _video_embeddings(self) -> Array:
        return np.array([embedding for _, embedding in self._video])

    def _most_varied(self, count: int) -> list[Embedded]:
        """The first frame, then each time the one least like any chosen so far."""
        if len(self._video) <= count:
            return self._video
        recognizer, embeddings = self._index.recognizer, self._video_embeddings()
        likeness, chosen = np.full(len(embeddings), -np.inf), [0]
        while len(chosen) < count:
            match = recognizer.matcher([recognizer.template(embeddings[chosen[-1:]])])
            likeness = np.maximum(likeness, [match(other)[0] for other in embeddings])
            likeness[chosen] = np.inf
            chosen.append(int(likeness.argmin()))
        return [self._video[index] for index in chosen]


def choose_subject(
    faces: Sequence[Landmarks], shape: tuple[int, int], force: bool, is_photo: bool
) -> Landmarks:
    """The one meant among an image's faces. Raises if that is in doubt.

    Someone chose what is in the middle of a photo. In a camera's frame that may be chance.
    """
    if not faces:
        raise EnrollmentError("no face found", "no face")
    largest = max(face.box[2] for face in faces)
    rivals = [face for face in faces if face.box[2] >= _LIKE_SIZE * largest]
    rivals = [face for face in rivals if _share_inside(face, shape) >= _MOSTLY] or rivals
    central = most_central(rivals, shape)
    if is_photo and _is_framed_on(central, shape):
        whole = [face for face in rivals if _share_inside(face, shape) >= _WHOLE]
        rivals = [face for face in whole if face.box[2] >= _SAME_SIZE * central.box[2]]
    if len(rivals) > 1 and not force:
        reason = f"{len(rivals)} faces of like size: show one person alone"
        raise EnrollmentError(reason, "two faces")
    return central


def take_sample(frame: Frame, face: Landmarks, force: bool) -> Sample:
    if not force and (flaw := measure_quality(frame.gray, face).flaw):
        raise EnrollmentError(f"the face is {flaw}", HINTS[flaw])
    return Sample.cut_from(frame, face.points)


def _share_inside(face: Landmarks, shape: tuple[int, int]) -> float:
    _, _, width, height = clip_box(face.box, shape)
    return float(width * height / (face.box[2] * face.box[3]))


def _is_framed_on(face: Landmarks, shape: tuple[int, int]) -> bool:
    offset = np.abs(box_centre(face.box) - np.divide(shape[::-1], 2)).max()
    return bool(offset < face.box[2] / 4 and _share_inside(face, shape) >= _WHOLE)
