"""The gallery's people as a recognizer sees them, kept in step with the file."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from face_perception.detection.detector import FaceDetector
from face_perception.gallery import Gallery, Person, Sample
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Array
from face_perception.imaging.warping import Frame
from face_perception.recognition.decision import SAME_FACE
from face_perception.recognition.recognizer import Matcher, Recognizer


class Snapshot(NamedTuple):
    """Who was enrolled at one moment. Scores are in the order of `people`."""

    people: Sequence[Person]
    match: Matcher


NOBODY = Snapshot((), lambda _: np.empty(0, np.float32))


class GalleryIndex:
    def __init__(self, gallery: Gallery, detector: FaceDetector, recognizer: Recognizer) -> None:
        self.gallery, self._detector, self.recognizer = gallery, detector, recognizer
        self._lock = threading.Lock()
        self._templates: dict[Person, Any] = {}
        self._snapshot = NOBODY
        self._revision: object = None
        self.snapshot()

    def snapshot(self) -> Snapshot:
        """As the file is now. It is another object only after a change."""
        with self._lock:
            if (revision := self.gallery.revision()) != self._revision:
                self._take_in(self.gallery.people())
                self._revision = revision
            return self._snapshot

    @property
    def last_people(self) -> Sequence[Person]:
        """As of the last `snapshot`, with no look at the file."""
        return self._snapshot.people

    def observe(self, sample: Sample) -> Observation:
        frame = Frame(sample.picture)
        landmarks = self._detector.inspect(frame.gray, sample.points)
        return Observation(frame, landmarks, self.recognizer)

    def embed(self, sample: Sample) -> Array:
        return self.observe(sample).embedding

    def embeddings(self, people: Sequence[Person]) -> dict[Person, Array]:
        return self.gallery.embeddings(people, self.recognizer.key, self.embed)

    def resembles(self, embedding: Array, others: Array) -> bool:
        """Whether a look is of the same face as others that were taken moments ago."""
        return self.recognizer.score(embedding, others) >= SAME_FACE

    def _take_in(self, people: Sequence[Person]) -> None:
        changed = [person for person in people if person not in self._templates]
        for person, own in self.embeddings(changed).items():
            self._templates[person] = self.recognizer.template(own)
        self._templates = {p: self._templates[p] for p in people if p in self._templates}
        templates = list(self._templates.values())
        if not templates:
            self._snapshot = NOBODY
        elif list(self._templates) != self._snapshot.people or changed:
            self._snapshot = Snapshot(list(self._templates), self.recognizer.matcher(templates))
