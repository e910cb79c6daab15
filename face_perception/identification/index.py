"""The gallery's people as a recognizer sees them, kept in step with the file."""

import logging
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from face_perception.detection.detector import FaceDetector
from face_perception.errors import GalleryError
from face_perception.gallery import Gallery, Person, Sample
from face_perception.gallery.cache import Model, SampleEmbeddings, embeddings_of
from face_perception.gallery.database import LOCK_WAIT_S
from face_perception.gallery.directory import Directory
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Embedding, Embeddings
from face_perception.imaging.warping import Frame
from face_perception.recognition.decision import SAME_FACE
from face_perception.recognition.recognizer import Matcher, Recognizer, Template

_log = logging.getLogger(__name__)
_COMMIT_WAIT_S = 0.5  # enough for another process to commit an ordinary change
_SAMPLES_IN_A_FRAME = 40  # even if none is cached, they take about a tenth of a second
_PEOPLE_A_ROUND = 2000  # between two rounds of a long load, the latest changes are taken in


class Snapshot(NamedTuple):
    """Who was enrolled at one moment. Scores are in the order of `people`."""

    people: Sequence[Person]
    match: Matcher


NOBODY = Snapshot((), lambda _: np.empty(0, np.float32))


class GalleryIndex:
    """Holds a template for each person, and after a change reads only those who changed."""

    def __init__(self, gallery: Gallery, detector: FaceDetector, recognizer: Recognizer) -> None:
        self.gallery, self._detector, self.recognizer = gallery, detector, recognizer
        self._loading = threading.Lock()
        self._snapshot, self._loaded = NOBODY, Directory()
        self._history = self._loaded.history
        self._templates: dict[Person, Template | None] = {}  # None without an intact sample
        self._damaged: set[Person] = set()  # those who have a damaged sample
        self._damage: str | None = None
        self._error: str | None = None
        self._load(LOCK_WAIT_S)

    def snapshot(self, wait: bool = True) -> Snapshot:
        """As the gallery is now, or as it was last read if it is locked or damaged.

        It is another object only after a change. For a frame, `wait` is false: then a large
        change is loaded on a thread, and nothing waits for it.
        """
        wait_s = _COMMIT_WAIT_S if wait else 0.0
        try:
            if wait or not self._loading.locked():
                directory, self._error = self.gallery.directory(wait_s), None
                if directory is not self._loaded:
                    self._take_in(directory, wait_s)
        except GalleryError as error:
            self._error = str(error)
        return self._snapshot

    @property
    def last_people(self) -> Sequence[Person]:
        """As of the last `snapshot`. It does not read the file."""
        return self._snapshot.people

    @property
    def problem(self) -> str | None:
        """Why the last `snapshot` is out of date, or leaves something out."""
        return self._error or self._damage

    def observe(self, sample: Sample) -> Observation:
        frame = Frame(sample.picture)
        landmarks = self._detector.inspect(frame.gray, sample.points)
        return Observation(frame, landmarks, self.recognizer)

    def embed(self, sample: Sample) -> Embedding:
        return self.observe(sample).embedding

    def sample_embeddings(
        self, people: Sequence[Person], wait_s: float = LOCK_WAIT_S
    ) -> dict[Person, SampleEmbeddings]:
        model = Model(self.recognizer.key, self.recognizer.size, self.embed)
        return embeddings_of(self.gallery.database, people, model, wait_s)

    def embeddings(self, people: Sequence[Person]) -> dict[Person, Embeddings]:
        """A row for each intact sample."""
        return {p: self._stacked(own) for p, own in self.sample_embeddings(people).items()}

    def resembles(self, embedding: Embedding, others: Embeddings) -> bool:
        """Whether an observation shows the same face as others that were made moments ago."""
        return self.recognizer.score(embedding, others) >= SAME_FACE

    def _take_in(self, directory: Directory, wait_s: float) -> None:
        if wait_s:
            self._load(wait_s)
        elif sum(person.samples for person in self._unread(directory)) > _SAMPLES_IN_A_FRAME:
            threading.Thread(target=self.snapshot, name="gallery index", daemon=True).start()
        elif self._loading.acquire(blocking=False):
            try:
                self._load_round(0.0)
            finally:
                self._loading.release()

    def _load(self, wait_s: float) -> None:
        with self._loading:
            while not self._load_round(wait_s):
                pass

    def _load_round(self, wait_s: float) -> bool:
        """Returns whether the snapshot now has everyone."""
        if (directory := self.gallery.directory(wait_s)) is self._loaded:
            return True
        unread = self._unread(directory)
        fresh = self.sample_embeddings(unread[:_PEOPLE_A_ROUND], wait_s)
        known = dict(self._templates) if directory.history is self._history else {}
        for person, own in fresh.items():
            intact = self._stacked(own)
            known[person] = self.recognizer.template(intact) if len(intact) else None
            (self._damaged.add if len(intact) < len(own) else self._damaged.discard)(person)
        templates = {p: known[p] for p in directory.people.values() if p in known}
        if fresh or len(templates) != len(self._templates):
            usable = {person: one for person, one in templates.items() if one is not None}
            people = list(usable.values())
            match = self.recognizer.matcher(people, is_gallery=True) if usable else None
            self._snapshot = Snapshot(list(usable), match) if match else NOBODY
        self._templates, self._history = templates, directory.history
        self._report_damage(directory)
        if complete := len(unread) <= _PEOPLE_A_ROUND:
            self._loaded = directory
        return complete

    def _unread(self, directory: Directory) -> list[Person]:
        known = self._templates if directory.history is self._history else {}
        unread = (person for person in directory.people.values() if person not in known)
        return [person for person in unread if person.person_id not in directory.damaged]

    def _stacked(self, own: SampleEmbeddings) -> Embeddings:
        intact = [embedding for embedding in own.values() if embedding is not None]
        return np.array(intact, np.float32).reshape(len(intact), self.recognizer.size)

    def _report_damage(self, directory: Directory) -> None:
        self._damaged = {person for person in self._damaged if person in self._templates}
        damage = directory.describe_damage()
        if self._damaged and not damage:
            name = min(person.name for person in self._damaged)
            damage = f"a sample of {name!r} is damaged and is not used: see 'gallery check'"
        if damage and damage != self._damage:
            _log.warning("Warning: %s", damage)
        self._damage = damage
