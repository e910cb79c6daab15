"""Tries a gallery on its own samples: who is confusable, and who needs better ones."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from face_perception.face import Status
from face_perception.gallery import Person
from face_perception.identification.index import GalleryIndex
from face_perception.recognition.decision import decide, threshold

_ENOUGH_SAMPLES = 3
_WARNING_FACTOR = 5  # a pair is confusable if it would be mixed up at this times the stranger rate


@dataclass
class Audit:
    people: int = 0
    samples: int = 0
    confusable: list[tuple[str, str]] = field(default_factory=list)
    advice: list[tuple[str, str]] = field(default_factory=list)  # a name, and what is wrong
    # Each sample is tried as a photo of someone enrolled from their other samples, if they have
    # any, and as a photo of a stranger to everyone else.
    own_tried: int = 0
    own_named: int = 0
    strangers_tried: int = 0
    strangers_named: int = 0


def audit_gallery(index: GalleryIndex, rate: float) -> Audit:
    (people, match), confidence = index.snapshot(), index.recognizer.confidence
    report = Audit(len(people), sum(person.samples for person in people))
    confusable: set[tuple[int, int]] = set()
    for person_number, person in enumerate(people):
        own = index.embeddings([person]).get(person, np.empty(0))
        named = []
        for place, embedding in enumerate(own):
            scores = match(embedding)
            scores[person_number] = -np.inf
            if len(people) > 1:
                verdict = decide(scores, rate, confidence)
                report.strangers_tried += 1
                report.strangers_named += verdict.status is Status.KNOWN
                close = scores >= threshold(_WARNING_FACTOR * rate, len(people))
                others = np.flatnonzero(close).tolist()
                confusable |= {
                    (min(person_number, other), max(person_number, other)) for other in others
                }
            if len(own) > 1:
                scores[person_number] = index.recognizer.score(embedding, np.delete(own, place, 0))
                verdict = decide(scores, rate, confidence)
                named.append(verdict.status is Status.KNOWN and verdict.nearest == person_number)
        report.own_tried += len(named)
        report.own_named += sum(named)
        report.advice += [(person.name, text) for text in _advice(index, person, named)]
    report.confusable = [(people[a].name, people[b].name) for a, b in sorted(confusable)]
    return report


def _advice(index: GalleryIndex, person: Person, named: list[bool]) -> Iterator[str]:
    if person.samples < _ENOUGH_SAMPLES:
        yield f"has {person.samples} of the {_ENOUGH_SAMPLES} or more samples that work well"
    for number, sample in enumerate(index.gallery.samples(person), 1):
        if flaw := index.observe(sample).quality.flaw:
            yield f"sample {number} is {flaw}"
    if unmatched := [str(number) for number, fits in enumerate(named, 1) if not fits]:
        yield (
            f"not recognised from the other samples: {', '.join(unmatched)}. "
            "They show another time, place or person"
        )
