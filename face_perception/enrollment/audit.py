"""Tries a gallery on its own samples: what is misfiled, poor or confusable, and the repairs."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from face_perception.enrollment.screening import SAME_PERSON, pair_scores
from face_perception.errors import GalleryError
from face_perception.face import Status
from face_perception.gallery import Person
from face_perception.gallery.sample import StoredSample
from face_perception.identification.index import GalleryIndex
from face_perception.imaging.arrays import Array, Embedding
from face_perception.recognition.decision import decide

_ENOUGH_SAMPLES = 3
# As the limit in screening.py, but lower, since a gallery has many samples that could be flagged
# by chance. On held-out news photos this finds 9 misfiled in 10, and flags under 1% of the others.
_BELOW_OWN_MEAN, _FLOOR = 9.0, -3.0


class Finding(NamedTuple):
    """One thing that is wrong in a gallery."""

    kind: str  # misfiled, poor, damaged, few, confusable or namesake
    name: str
    problem: str
    repair: str  # the words of a command, after "face-perception"
    sample_id: int | None = None
    file: str | None = None


@dataclass
class Audit:
    """Each sample is tried as a photo of its own person, who is enrolled from their other
    samples, and as a photo of a stranger to everyone else."""

    people: int = 0
    samples: int = 0
    findings: list[Finding] = field(default_factory=list)
    confusable: list[tuple[str, str]] = field(default_factory=list)
    advice: list[tuple[str, str]] = field(default_factory=list)  # a name, and what is wrong
    own_tried: int = 0
    own_named: int = 0
    strangers_tried: int = 0
    strangers_named: int = 0


def audit_gallery(index: GalleryIndex, rate: float) -> Audit:
    return _Auditor(index, rate).report


class _Auditor:
    def __init__(self, index: GalleryIndex, rate: float) -> None:
        self._index, self._rate, self._snapshot = index, rate, index.snapshot()
        self._places = {person: place for place, person in enumerate(self._snapshot.people)}
        self._pairs: set[tuple[Person, ...]] = set()
        self._misfiled: set[Person] = set()
        directory = index.gallery.directory()
        people = sorted(directory.people.values(), key=lambda person: person.name)
        self.report = report = Audit(len(people), sum(person.samples for person in people))
        for person in people:
            if person.person_id in directory.damaged:
                repair = f"gallery rename {shlex.quote(person.person_id)} NAME"
                report.findings.append(Finding("damaged", person.name, "a damaged row", repair))
                continue
            report.findings += self._findings(person)
            if (first := min(directory.namesakes(person.name))) != person:
                problem = f"has the name of {first.name!r}: rename one, or merge them"
                repair = f"gallery rename {person.person_id} NAME"
                report.findings.append(Finding("namesake", person.name, problem, repair))
        report.advice = [(finding.name, finding.problem) for finding in report.findings]
        # A misfiled sample explains a likeness, and merging those two people would be wrong.
        for kept, other in sorted(self._pairs, key=lambda pair: [one.name for one in pair]):
            report.confusable.append((kept.name, other.name))
            if self._misfiled.isdisjoint((kept, other)):
                problem = f"looks like {kept.name!r}: merge them only if they are one person"
                repair = f"gallery merge {_word(other)} {_word(kept)}"
                report.findings.append(Finding("confusable", other.name, problem, repair))

    def _findings(self, person: Person) -> Iterator[Finding]:
        samples = self._index.gallery.stored_samples(person)
        by_id = self._index.sample_embeddings([person])[person]
        misfiled = self._try_samples(person, {k: e for k, e in by_id.items() if e is not None})
        for sample in samples:
            if fault := self._fault(sample, misfiled):
                file = sample.source if isinstance(sample.source, str) else None
                what = f"sample {sample.sample_id}" + (f" ({file})" if file else "")
                repair = f"gallery drop {_word(person)} {sample.sample_id}"
                if len(samples) == 1:
                    repair = f"gallery forget {_word(person)}"
                problem = f"{what} {fault[1]}"
                yield Finding(fault[0], person.name, problem, repair, sample.sample_id, file)
        if person.samples < _ENOUGH_SAMPLES:
            problem = (
                f"has {person.samples} of the {_ENOUGH_SAMPLES} or more samples that work well"
            )
            yield Finding("few", person.name, problem, f"enroll {_word(person)} PHOTO...")

    def _fault(self, sample: StoredSample, misfiled: dict[int, str]) -> tuple[str, str] | None:
        try:
            quality = self._index.observe(sample.decoded()).quality
        except GalleryError:
            return "damaged", "is damaged"
        if sample.sample_id in misfiled:
            return "misfiled", misfiled[sample.sample_id]
        return ("poor", f"is {flaw}") if (flaw := quality.enrollment_flaw) else None

    def _try_samples(self, person: Person, own: dict[int, Embedding]) -> dict[int, str]:
        """Counts the results, and says which samples seem to show someone else."""
        if (place := self._places.get(person)) is None or not own:
            return {}
        recognizer, report, people = self._index.recognizer, self.report, self._snapshot.people
        embeddings, misfiled = np.array(list(own.values())), {}
        pairs = pair_scores(recognizer, embeddings)
        for number, (sample_id, embedding) in enumerate(own.items()):
            scores = self._snapshot.match(embedding)
            scores[place], competitor = -np.inf, None
            if len(people) > 1:
                verdict = decide(scores, self._rate, recognizer.confidence)
                report.strangers_tried += 1
                report.strangers_named += verdict.status is Status.KNOWN
                competitor = None if verdict.status is Status.UNKNOWN else verdict.nearest
            if competitor is not None:
                self._pairs.add(
                    tuple(sorted((person, people[competitor]), key=lambda one: one.name))
                )
            if len(own) > 1:
                scores[place] = recognizer.score(embedding, np.delete(embeddings, number, 0))
                verdict = decide(scores, self._rate, recognizer.confidence)
                report.own_tried += 1
                report.own_named += verdict.status is Status.KNOWN and verdict.nearest == place
                if _stands_out(pairs, number):
                    misfiled[sample_id] = "does not look like their other samples"
                # With one person under two names, each sample fits both names well.
                if competitor is not None and scores[place] < scores[competitor] / 2:
                    misfiled[sample_id] = f"looks more like {people[competitor].name!r}"
        if misfiled:
            self._misfiled.add(person)
        return misfiled


def _stands_out(pairs: Array, number: int) -> bool:
    """Whether one sample fits a person's others too poorly, given all their scores in pairs."""
    others = np.delete(np.delete(pairs, number, 0), number, 1)
    own_mean = others[np.triu_indices(len(others), 1)].mean() if len(others) > 1 else 0.0
    limit = np.clip(own_mean - _BELOW_OWN_MEAN, _FLOOR, SAME_PERSON)
    return bool(np.delete(pairs[number], number).mean() < limit)


def _word(person: Person) -> str:
    """The person as one word of a command."""
    is_plain = not person.name.startswith("-") and person.name.isprintable()
    return shlex.quote(person.name) if is_plain else person.person_id
