"""Measures how high strangers score when they share a camera and a light with the enrolled."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from face_perception.alignment.landmarks import Landmarks
from face_perception.imaging.arrays import Array
from face_perception.imaging.warping import Frame, Pyramid
from face_perception.recognition.calibration import Calibration
from face_perception.recognition.methods.method import Recognizer
from face_perception.recognition.quality import measure_quality
from face_perception.runtime.batch import each
from face_perception.training.augmentation import LabelledFace, degraded

_LIGHTINGS = 12
_SAMPLES_A_PERSON = (1, 3, 8)
_RATES = (1e-2, 1e-3)  # the rarest that rooms of this size can measure
_MARGIN_SPREADS = 2.0  # for rooms that are harder than any seen here
_OWN_PAIRS, _STRANGERS_A_PERSON = 10_000, 20
_BENDS = (0.01, 0.5, 0.9, 0.99)  # as shares of the strangers who score lower
_MAX_LOG_ODDS = 200.0


class People(NamedTuple):
    faces: Sequence[LabelledFace]
    names: Sequence[str]

    def among(self, names: set[str]) -> "People":
        return self.at([index for index, name in enumerate(self.names) if name in names])

    def at(self, indices: Sequence[int]) -> "People":
        return People([self.faces[k] for k in indices], [self.names[k] for k in indices])


class Trial(NamedTuple):
    """The scores of some people's faces against each other."""

    own: Array
    strangers: Array


def room_trials(
    rooms: Sequence[People], recognizer: Recognizer, rng: np.random.Generator, alone: bool = False
) -> list[Trial]:
    """Each room as it is, and with one made-up light and lens at a time for everyone in it."""
    trials = []
    for faces, names in rooms:
        for seed in tqdm([None, *rng.integers(2**31, size=_LIGHTINGS)], "calibration"):
            lit = [
                (gray if seed is None else degraded(gray, at, np.random.default_rng(seed)), at)
                for gray, at in faces
            ]
            # A face that is unusable in this light is never enrolled or named.
            usable = [
                k
                for k, f in enumerate(lit)
                if not measure_quality(Pyramid(f[0]), Landmarks(f[1], math.inf, f[1])).flaw
            ]
            if len(usable) > len(lit) / 2:
                trials += people_trials(People(lit, names).at(usable), recognizer, rng, alone)
    return trials


def people_trials(
    people: People, recognizer: Recognizer, rng: np.random.Generator, alone: bool = False
) -> list[Trial]:
    """One for each count of samples. `alone` enrols one person at a time, and draws once."""
    embedded = each("faces", lambda f: recognizer.embed(Frame(f[0]), f[1]), people.faces)
    embeddings, labels = np.array(embedded), np.unique(people.names, return_inverse=True)[1]
    same = labels[:, None] == np.arange(labels.max() + 1)
    trials = []
    for count in sorted({min(count, same.sum(axis=0).max()) for count in _SAMPLES_A_PERSON}):
        own, strangers = [], []
        for _ in range(1 if alone else 4):
            enrolled = [rng.permutation(np.flatnonzero(column))[:count] for column in same.T]
            templates = [recognizer.template(embeddings[chosen]) for chosen in enrolled]
            galleries = [[template] for template in templates] if alone else [templates]
            scores = np.hstack(
                [
                    [match(embedding).scores for embedding in embeddings]
                    for match in map(recognizer.matcher, galleries)
                ]
            )
            strangers.append(scores[~same])
            own.append(np.delete(scores[same], np.concatenate(enrolled)))
        trials.append(Trial(np.concatenate(own), np.concatenate(strangers)))
    return trials


def calibrate(
    rooms: Sequence[Trial], photos: Sequence[Trial], rng: np.random.Generator
) -> Calibration:
    """From trials in rooms and on photos from all over, of people new to the recognizer."""
    tails = np.array([np.quantile(trial.strangers, 1 - np.array(_RATES)) for trial in rooms])
    spread = np.mean(np.diff(tails)) / math.log(_RATES[0] / _RATES[1])
    origin = np.max(tails + spread * np.log(_RATES)) + _MARGIN_SPREADS * spread

    return Calibration(np.array(origin), np.array(spread), *_odds(rooms, photos, rng))


def _odds(
    rooms: Sequence[Trial], photos: Sequence[Trial], rng: np.random.Generator
) -> tuple[Array, Array]:
    """A logistic fit of a broken line, which bends where strangers become rare."""
    own, strangers = (
        np.concatenate([_drawn(trials, kind, count, rng) for trials in (rooms, photos)])
        for kind, count in enumerate((_OWN_PAIRS, _OWN_PAIRS * _STRANGERS_A_PERSON))
    )
    bends, unit = np.quantile(strangers, _BENDS), strangers.std()

    def hinges(scores: Array) -> Array:
        return np.maximum(scores[:, None] - bends, 0) / unit

    labels = np.repeat([1, 0], [len(own), len(strangers)])
    fitted = LogisticRegression(C=10, max_iter=1000).fit(hinges(np.append(own, strangers)), labels)
    knots = np.append(bends, own.max() + 10 * unit)
    log_odds = fitted.decision_function(hinges(knots)) + math.log(_STRANGERS_A_PERSON)
    return knots, np.minimum(np.maximum.accumulate(log_odds), _MAX_LOG_ODDS)


def _drawn(trials: Sequence[Trial], kind: int, count: int, rng: np.random.Generator) -> Array:
    return rng.choice(np.concatenate([trial[kind] for trial in trials]), count)
