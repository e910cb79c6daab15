"""The gallery's people as a recognizer sees them, kept in step with the file."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from face_perception.arrays import Array
from face_perception.gallery import Gallery, Person, Sample
from face_perception.recognition.decision import Calibration
from face_perception.recognition.recognizer import Match, Matcher, Recognizer, likeness
from face_perception.warping import Frame


class Lineup(NamedTuple):
    """Who was enrolled at one moment. Scores are in the order of `people`."""

    people: Sequence[Person]
    match: Matcher


NOBODY = Lineup((), lambda _: Match(np.empty(0, np.float32), 1.0))


class Roster:
    def __init__(self, gallery: Gallery, recognizer: Recognizer, calibration: Calibration) -> None:
        self.gallery, self.recognizer, self.calibration = gallery, recognizer, calibration
        self._lock = threading.Lock()
        self._templates: dict[Person, Any] = {}
        self._lineup = NOBODY
        self._revision: object = None
        self.lineup()

    def lineup(self) -> Lineup:
        """As the file is now. It is another object only after a change."""
        with self._lock:
            if (revision := self.gallery.revision()) != self._revision:
                self._take_in(self.gallery.people())
                self._revision = revision
            return self._lineup

    @property
    def last_people(self) -> Sequence[Person]:
        """As of the last `lineup`, with no look at the file."""
        return self._lineup.people

    def describe(self, sample: Sample) -> Array:
        return self.recognizer.describe(Frame(sample.picture), sample.points)

    def descriptions(self, people: Sequence[Person]) -> dict[Person, Array]:
        return self.gallery.descriptions(people, self.recognizer.key, self.describe)

    def resembles(self, description: Array, others: Array) -> bool:
        """Whether a look is of the same face as others that were taken moments ago."""
        return likeness(self.recognizer, description, others) >= self.calibration.same_face

    def _take_in(self, people: Sequence[Person]) -> None:
        changed = [person for person in people if person not in self._templates]
        for person, own in self.descriptions(changed).items():
            self._templates[person] = self.recognizer.template(own)
        self._templates = {p: self._templates[p] for p in people if p in self._templates}
        templates = list(self._templates.values())
        if not templates:
            self._lineup = NOBODY
        elif list(self._templates) != self._lineup.people or changed:
            self._lineup = Lineup(list(self._templates), self.recognizer.matcher(templates))
