"""Fits a `Calibration`: how similar strangers are, by the quality of both, in the hardest room."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from face_perception.errors import FacePerceptionError
from face_perception.imaging.arrays import Array
from face_perception.recognition.calibration import Calibration
from face_perception.training.trials import Trial

_FITTED_SHARE = 3e-3  # the origins follow this tail of the strangers
_SHARES = (1e-2, 1e-3)  # the rarest that rooms of this size can measure
_MARGIN = 0.7  # on the scale of the scores, for rooms that are harder than any seen here
_PAIRS_A_TRIAL, _TAIL = 4000, 0.08
_OWN_PAIRS, _STRANGERS_A_PERSON = 10_000, 20
_BENDS = (0.01, 0.5, 0.9, 0.99)  # as shares of the strangers who score lower
_MAX_LOG_ODDS = 200.0


def calibrate(trials: Sequence[Trial], rng: np.random.Generator) -> Calibration:
    if not any(trial.is_clean and trial.own.any() for trial in trials):
        raise FacePerceptionError(
            "cannot calibrate: the detector finds no held-out person in two photos. "
            "Train it with more photos or more effort"
        )
    one, unused = np.array(1, np.float32), np.zeros(1)
    fitted = Calibration(_origins(trials), one, unused, unused)
    rooms = [[t for t in trials if t.room == room] for room in sorted({t.room for t in trials})]
    cases = [[t for t in room if t.is_clean == clean] for room in rooms for clean in (True, False)]
    tails = np.array(
        [np.quantile(_scores(fitted, case, False), 1 - np.array(_SHARES)) for case in cases if case]
    )
    spread = np.mean(np.diff(tails)) / math.log(_SHARES[0] / _SHARES[1])
    levels = [np.max(tails + spread * np.log(_SHARES))]
    for conditions in {trial.conditions for trial in trials}:  # each has few pairs in one room
        scores = _scores(fitted, [t for t in trials if t.conditions == conditions], False)
        levels.append(np.quantile(scores, 1 - _SHARES[0]) + spread * math.log(_SHARES[0]))
    origins = fitted.origins.copy()
    origins[0, 0] += max(levels) + _MARGIN * spread
    fitted = replace(fitted, origins=origins, spread=spread * one)
    knots, log_odds = _odds(fitted, [t for t in trials if t.is_clean and t.own.any()], rng)
    return replace(fitted, knots=knots, log_odds=log_odds)


def trial_scores(calibration: Calibration, trial: Trial) -> Array:
    scores = calibration.scores(trial.similarities.T, trial.people_terms, trial.face_terms.T)
    return scores.T


def _scores(calibration: Calibration, trials: Sequence[Trial], own: bool) -> Array:
    return np.concatenate(
        [trial_scores(calibration, t)[t.own if own else t.stranger] for t in trials]
    )


def _origins(trials: Sequence[Trial]) -> Array:
    """Quantile regression with a level for each room. No defect may lower the origin."""
    rooms, size = sorted({trial.room for trial in trials}), trials[0].face_terms.shape[1]
    unit = np.mean([trial.similarities[trial.stranger].std() for trial in trials])
    tails, means = [], np.zeros(size * size + len(rooms))
    for trial in trials:
        faces, people = np.nonzero(trial.stranger)
        values, room = trial.similarities[faces, people] / unit, rooms.index(trial.room)
        # The other pairs are far under any origin, so only their mean terms count.
        top = np.argsort(-values)[: math.ceil(_TAIL * len(values))]
        top = top[:: math.ceil(len(values) / _PAIRS_A_TRIAL)]
        terms = trial.face_terms[faces[top]], trial.people_terms[people[top]]
        tails.append(
            (values[top], *terms, np.full(len(top), room), np.full(len(top), _TAIL / len(top)))
        )
        means[: size * size] += np.outer(
            trial.face_terms.mean(0), trial.people_terms.mean(0)
        ).ravel()
        means[size * size + room] += 1
    values, first, second, room_of, weights = map(np.concatenate, zip(*tails, strict=True))

    def symmetric(flat: Array) -> Array:
        matrix = flat[: size * size].reshape(size, size)
        return (matrix + matrix.T) / 2

    def pinball_loss(flat: Array) -> tuple[float, Array]:
        origins = (
            np.einsum("ij,ij->i", first @ symmetric(flat), second) + flat[size * size :][room_of]
        )
        excess = 10 * (values - origins)  # the corner is rounded over a tenth of a deviation
        above = weights * expit(excess) / _FITTED_SHARE
        slopes = means - np.append(
            (first.T * above) @ second, np.bincount(room_of, above, len(rooms))
        )
        slopes[: size * size] = symmetric(slopes).ravel()
        level = (
            symmetric(flat).ravel() @ means[: size * size]
            + flat[size * size :] @ means[size * size :]
        )
        return level + weights @ np.logaddexp(0, excess) / (10 * _FITTED_SHARE), slopes

    start = np.append(
        np.zeros(size * size), [values[room_of == k].max() for k in range(len(rooms))]
    )
    bounds = [(0, 0), *[(0, None)] * (size * size - 1), *[(None, None)] * len(rooms)]
    best = minimize(pinball_loss, start, jac=True, bounds=bounds, options={"maxiter": 300}).x
    return np.asarray(unit * symmetric(best), np.float32)


def _odds(
    calibration: Calibration, trials: Sequence[Trial], rng: np.random.Generator
) -> tuple[Array, Array]:
    """A logistic fit of a broken line, which bends where strangers become rare."""
    own = rng.choice(_scores(calibration, trials, True), _OWN_PAIRS)
    strangers = rng.choice(_scores(calibration, trials, False), _OWN_PAIRS * _STRANGERS_A_PERSON)
    bends, unit = np.quantile(strangers, _BENDS), strangers.std()

    def hinges(scores: Array) -> Array:
        return np.maximum(scores[:, None] - bends, 0) / unit

    labels = np.repeat([1, 0], [len(own), len(strangers)])
    fitted = LogisticRegression(C=10, max_iter=1000).fit(hinges(np.append(own, strangers)), labels)
    knots = np.append(bends, own.max() + 10 * unit)
    log_odds = fitted.decision_function(hinges(knots)) + math.log(_STRANGERS_A_PERSON)
    return knots, np.minimum(np.maximum.accumulate(log_odds), _MAX_LOG_ODDS)
