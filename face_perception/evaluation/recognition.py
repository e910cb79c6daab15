"""Rank-1 accuracy and naming rates, over seeded draws of who is enrolled from which photos.

A missed face or a refused enrolment counts as not named. Each photo is embedded once, and the
draws then match embeddings the way that the pipeline does.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from face_perception.detection.detector import FaceDetector
from face_perception.evaluation.report import Curve, Figure, Row
from face_perception.evaluation.subjects import Subjects, draw_samples
from face_perception.face import Status
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Array
from face_perception.imaging.warping import Frame
from face_perception.recognition.decision import decide, threshold
from face_perception.recognition.recognizer import Recognizer
from face_perception.runtime.batch import each, each_seeded

_MIN_DRAWS, _PEOPLE_DRAWN = 10, 300  # small galleries vary more, so they get more draws
_STRANGERS_A_CELL = 30_000  # more would add nothing but time


class Outcomes(NamedTuple):
    """Of one draw, for each photo tried."""

    stranger: Array
    right: Array  # the nearest person is the one shown
    named: Array
    excess: Array  # of the best score over the threshold; minus infinity where no name is possible
    confidence: Array


class OpenSetProtocol:
    """One recognizer on one set of people. The strangers are the others, and the outsiders."""

    def __init__(
        self,
        subjects: Subjects,
        outsiders: Subjects | None,
        recognizer: Recognizer,
        detector: FaceDetector,
        stranger_rate: float,
    ) -> None:
        self.recognizer, self._rate = recognizer, stranger_rate

        def embed(frame: Frame, points: Array) -> Array:
            return Observation(frame, detector.inspect(frame.gray, points), recognizer).embedding

        sets = [subjects, outsiders] if outsiders else [subjects]
        self._usable = np.array([photo.usable for one in sets for photo in one.photos])
        self._probes = [d for one in sets for d in one.from_each_face(embed)]
        self._labels = np.full(len(self._probes), -1)
        self._labels[: len(subjects.photos)] = subjects.labels
        self._samples = each(
            "samples",
            lambda sample: sample and embed(Frame(sample.picture), sample.points),
            [photo.sample for photo in subjects.photos],
        )

    def draws(self, people: int, samples: int, rng: np.random.Generator) -> list[Outcomes]:
        count = max(_MIN_DRAWS, _PEOPLE_DRAWN // people)
        strangers = max(300, _STRANGERS_A_CELL // count)
        title = f"{people} enrolled from {samples}"
        return each_seeded(
            title, lambda _, r: self._draw(people, samples, strangers, r), range(count), rng
        )

    def _draw(
        self, people: int, samples: int, strangers: int, rng: np.random.Generator
    ) -> Outcomes:
        labels = self._labels
        eligible = np.flatnonzero(np.bincount(labels[labels >= 0]) > samples)
        chosen = rng.permutation(eligible)[:people]
        enrolled, templates = draw_samples(labels, chosen, samples, rng), {}
        for person, own in zip(chosen, enrolled, strict=True):
            if accepted := [self._samples[k] for k in own if self._samples[k] is not None]:
                templates[person] = self.recognizer.template(np.array(accepted))
        is_chosen = np.isin(labels, chosen)
        own = np.setdiff1d(np.flatnonzero(is_chosen), np.concatenate(enrolled))
        tried = np.concatenate([own, rng.permutation(np.flatnonzero(~is_chosen))[:strangers]])

        stranger = ~is_chosen[tried]
        right, named = np.zeros((2, len(tried)), bool)
        excess, confidence = np.full(len(tried), -np.inf), np.full(len(tried), np.nan)
        match, order = (
            templates and self.recognizer.matcher(list(templates.values())),
            list(templates),
        )
        for place, photo in enumerate(tried):
            if match and (embedding := self._probes[photo]) is not None:
                found = match(embedding)
                verdict = decide(found, self._rate, self.recognizer.confidence)
                right[place] = order[verdict.nearest or 0] == labels[photo]
                if self._usable[photo]:
                    named[place], confidence[place] = (
                        verdict.status is Status.KNOWN,
                        verdict.confidence,
                    )
                    excess[place] = found.max() - threshold(self._rate, len(found))
        return Outcomes(stranger, right, named, excess, confidence)


def rates_row(draws: Sequence[Outcomes]) -> Row:
    shares = {
        "rank-1 %": [d.right[~d.stranger] for d in draws],
        "named %": [(d.named & d.right)[~d.stranger] for d in draws],
        "misnamed %": [(d.named & ~d.right)[~d.stranger] for d in draws],
        "strangers named %": [d.named[d.stranger] for d in draws],
    }
    return {
        measure: Figure.over_draws(100 * share.mean() for share in by_draw)
        for measure, by_draw in shares.items()
        if len(by_draw[0])
    }


def pooled(draws: Sequence[Outcomes]) -> Outcomes:
    return Outcomes(*map(np.concatenate, zip(*draws, strict=True)))


def excess_naming(outcomes: Outcomes, stranger_share: float) -> float:
    """The move of the threshold at which this share of the strangers is named."""
    descending = np.sort(outcomes.excess[outcomes.stranger])[::-1]
    return float(descending[int(stranger_share * len(descending))])


def named_above(outcomes: Outcomes, excess: float) -> float:
    return 100 * float((outcomes.right & (outcomes.excess > excess))[~outcomes.stranger].mean())


def naming_curve(outcomes: Outcomes) -> Curve:
    shares = np.geomspace(1e-3, 0.5, 40)
    named = [named_above(outcomes, excess_naming(outcomes, share)) for share in shares]
    return (100 * shares).tolist(), named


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
