"""The open-set protocol: some people are enrolled, and then they and strangers are identified.

A missed face or a refused enrolment counts as not named.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from face_perception.enrollment.screening import Claim, screen
from face_perception.evaluation.photo_set import Observations, draw_samples
from face_perception.evaluation.report import Curve, Figure, Row
from face_perception.face import Status
from face_perception.gallery import Person
from face_perception.identification.index import NOBODY, Snapshot
from face_perception.identification.naming import identify
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Array
from face_perception.runtime.batch import in_parallel

STRANGER = -1  # the label of someone who is never enrolled
_MIN_DRAWS, _PEOPLE_DRAWN = 10, 300  # small galleries vary more, so they get more draws
_STRANGERS_A_ROW = 10_000  # at a rate of 1%, that is 100 names
_LONG_EMBEDDING = 1000  # shorter ones match so quickly that threads would only wait for Python

_Draw = tuple[Mapping[int, Observations], Array]  # the enrolled, and the photos to try
_Stored = dict[int, list[Observation]]  # by label, and never empty


class Outcomes(NamedTuple):
    """Of one gallery, for each photo that was tried."""

    stranger: Array
    right: Array  # the nearest person is the one shown
    named: Array
    confidence: Array  # NaN where no name is possible


def try_gallery(
    enrolled: Mapping[int, Observations],
    labels: Array,
    probes: Observations,
    stranger_rate: float,
    force: bool = False,
) -> Outcomes:
    """`enrolled` has the samples that are offered for each label, and `labels` has each probe's."""
    stored = _present(enrolled) if force else screened(enrolled, stranger_rate)
    snapshot, people = _snapshot(stored), list(stored)
    right, named = np.zeros((2, len(probes)), bool)
    confidence = np.full(len(probes), np.nan)
    for place, probe in enumerate(probes):
        if probe:
            verdict = identify(probe, snapshot, stranger_rate)
            right[place] = verdict.nearest is not None and people[verdict.nearest] == labels[place]
            named[place] = verdict.status is Status.KNOWN
            if verdict.nearest is not None and verdict.status is not Status.UNUSABLE:
                confidence[place] = verdict.confidence
    return Outcomes(~np.isin(labels, list(enrolled)), right, named, confidence)


def screened(offered: Mapping[int, Observations], stranger_rate: float) -> _Stored:
    """The samples that `enroll --folder` would put into an empty gallery."""
    if not (usable := _present(offered)):
        return {}
    recognizer = next(iter(usable.values()))[0].recognizer
    claims = [
        Claim(str(label), [sample.embedding[None] for sample in own], ordered=False)
        for label, own in usable.items()
    ]
    refusals = dict(zip(usable, screen(recognizer, claims, NOBODY, stranger_rate), strict=True))
    return _present(
        {
            label: [sample for take, sample in enumerate(own) if take not in refusals[label]]
            for label, own in usable.items()
        }
    )


def _present(samples: Mapping[int, Observations]) -> _Stored:
    return {label: kept for label, own in samples.items() if (kept := list(filter(None, own)))}


def _snapshot(stored: _Stored) -> Snapshot:
    if not stored:
        return NOBODY
    recognizer = next(iter(stored.values()))[0].recognizer
    embeddings = [np.array([sample.embedding for sample in own]) for own in stored.values()]
    people = [Person(str(label), str(label), len(own)) for label, own in stored.items()]
    templates = [recognizer.template(own) for own in embeddings]
    return Snapshot(people, recognizer.matcher(templates, is_gallery=True))


def draw_count(people: int) -> int:
    return max(_MIN_DRAWS, _PEOPLE_DRAWN // people)


def strangers_a_draw(people: int) -> int:
    return _STRANGERS_A_ROW // draw_count(people)


@dataclass(frozen=True)
class OpenSetProtocol:
    """Draws who is enrolled, and from which photos. A photo that is enrolled is never tried."""

    labels: Array  # for each photo
    samples: Sequence[Observations]  # each photo is enrolled in each of these forms
    probes: Observations
    stranger_rate: float
    may_enroll: Array | bool = True  # for each photo
    may_try: Array | bool = True
    force: bool = False

    def draws(self, people: int, samples: int, rng: np.random.Generator) -> list[Outcomes]:
        drawn = [self._draw(people, samples, rng) for _ in range(draw_count(people))]
        is_long = any(len(probe.embedding) > _LONG_EMBEDDING for probe in self.probes if probe)
        return list(in_parallel(self._tried, drawn) if is_long else map(self._tried, drawn))

    def _tried(self, draw: _Draw) -> Outcomes:
        enrolled, tried = draw
        probes = [self.probes[photo] for photo in tried]
        return try_gallery(enrolled, self.labels[tried], probes, self.stranger_rate, self.force)

    def _draw(self, people: int, samples: int, rng: np.random.Generator) -> _Draw:
        labels, count = self.labels, self.labels.max() + 1
        sources = np.where(self.may_enroll, labels, STRANGER)
        photos, enrollable = (np.bincount(a[a >= 0], minlength=count) for a in (labels, sources))
        eligible = np.flatnonzero((photos > samples) & (enrollable >= samples))
        chosen = rng.permutation(eligible)[:people]
        drawn = draw_samples(sources, chosen, samples, rng)
        enrolled = {
            person: [form[photo] for form in self.samples for photo in own]
            for person, own in zip(chosen.tolist(), drawn, strict=True)
        }
        is_chosen = np.isin(labels, chosen)
        own = np.setdiff1d(np.flatnonzero(is_chosen & self.may_try), np.concatenate(drawn))
        strangers = rng.permutation(np.flatnonzero(~is_chosen & self.may_try))
        return enrolled, np.concatenate([own, strangers[: strangers_a_draw(people)]])


def rates_row(draws: Sequence[Outcomes]) -> Row:
    shares = {
        "rank-1 %": [d.right[~d.stranger] for d in draws],
        "named %": [(d.named & d.right)[~d.stranger] for d in draws],
        "misnamed %": [(d.named & ~d.right)[~d.stranger] for d in draws],
        "strangers named %": [d.named[d.stranger] for d in draws],
    }
    return {
        measure: Figure.over_draws(means)
        for measure, by_draw in shares.items()
        if (means := [100 * share.mean() for share in by_draw if len(share)])
    }


def pooled(draws: Iterable[Outcomes]) -> Outcomes:
    return Outcomes(*map(np.concatenate, zip(*draws, strict=True)))


def naming_curve(outcomes: Outcomes) -> Curve:
    """The people named, if the confidence alone decided, by the share of strangers named."""
    confidence, shares = np.nan_to_num(outcomes.confidence), np.geomspace(1e-3, 0.5, 40)
    limits = np.quantile(confidence[outcomes.stranger], 1 - shares)
    named = (outcomes.right & (confidence > limits[:, None]))[:, ~outcomes.stranger]
    return (100 * shares).tolist(), (100 * named.mean(axis=1)).tolist()


def reliability_rows(sets: Sequence[Outcomes]) -> dict[str, Row]:
    """How often the nearest person is right at each confidence.

    Each set counts the same, and in each the strangers count as much as the enrolled.
    """
    weights = np.concatenate([1 / np.bincount(o.stranger)[o.stranger.astype(int)] for o in sets])
    outcomes, rows = pooled(sets), {}
    for low, high in itertools.pairwise((0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1)):
        inside = (low < outcomes.confidence) & (outcomes.confidence <= high)
        if inside.any():
            rows[f"confidence from {low} to {high}"] = {
                measure: Figure(100 * float(np.average(values[inside], weights=weights[inside])))
                for measure, values in (
                    ("said %", outcomes.confidence),
                    ("right %", outcomes.right),
                )
            }
    return rows
