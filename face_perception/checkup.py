"""Tries a gallery on its own samples: who is confusable, and who needs better ones."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from face_perception.arrays import Array
from face_perception.face import Status
from face_perception.gallery import Person
from face_perception.pipeline import Pipeline
from face_perception.recognition.decision import decide
from face_perception.recognition.quality import measure_quality
from face_perception.recognition.recognizer import Match, likeness
from face_perception.warping import Frame

_ENOUGH_SAMPLES = 3
_WARNING_FACTOR = 5  # a pair is confusable if it would be mixed up at this times the stranger rate


@dataclass
class Checkup:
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


def check_up(pipeline: Pipeline) -> Checkup:
    roster, rate = pipeline.roster, pipeline.settings.max_stranger_rate
    (people, match), calibration = roster.lineup(), roster.calibration
    report = Checkup(len(people), sum(person.samples for person in people))
    confusable: set[tuple[int, int]] = set()
    for index, person in enumerate(people):
        own = roster.descriptions([person]).get(person, np.empty(0))
        named = []
        for place, description in enumerate(own):
            scores, rivals = match(description)
            scores[index] = -np.inf
            if len(people) > 1:
                verdict = decide(Match(scores, rivals), calibration, rate)
                report.strangers_tried += 1
                report.strangers_named += verdict.status is Status.KNOWN
                close = scores >= calibration.threshold(_WARNING_FACTOR * rate, rivals)
                others = np.flatnonzero(close).tolist()
                confusable |= {(min(index, other), max(index, other)) for other in others}
            if len(own) > 1:
                scores[index] = likeness(roster.recognizer, description, np.delete(own, place, 0))
                verdict = decide(Match(scores, rivals), calibration, rate)
                named.append(verdict.status is Status.KNOWN and verdict.nearest == index)
        report.own_tried += len(named)
        report.own_named += sum(named)
        report.advice += [(person.name, text) for text in _advice(pipeline, person, named)]
    report.confusable = [(people[a].name, people[b].name) for a, b in sorted(confusable)]
    return report


def _advice(pipeline: Pipeline, person: Person, named: list[bool]) -> Iterator[str]:
    if person.samples < _ENOUGH_SAMPLES:
        yield f"has {person.samples} of the {_ENOUGH_SAMPLES} or more samples that work well"
    for number, sample in enumerate(pipeline.gallery.samples(person), 1):
        if flaw := _flaw(pipeline, Frame(sample.picture), sample.points):
            yield f"sample {number} is {flaw}"
    if unmatched := [str(number) for number, fits in enumerate(named, 1) if not fits]:
        yield (
            f"not recognised from the other samples: {', '.join(unmatched)}. "
            "They show another time, place or person"
        )


def _flaw(pipeline: Pipeline, frame: Frame, points: Array) -> str | None:
    face = pipeline.locator.aligner.verified(frame.gray, points)
    return measure_quality(frame.gray, points, face.log_odds).flaw
