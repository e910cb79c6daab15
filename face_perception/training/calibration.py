"""Fits a `Calibration`: how similar strangers are, by the quality of both, in the hardest room."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from face_perception.errors import FacePerceptionError
from face_perception.imaging.arrays import Array
from face_perception.recognition.calibration import RELIEF_SLOPE, Calibration
from face_perception.training.trials import Trial

_FITTED_SHARE = 3e-3  # the origins follow this tail of the strangers
_SHARES = (1e-2, 1e-3)  # the rarest that rooms of this size can measure
_MARGIN = (
    0.8  # on the scale of the scores: more than the gap between the two hardest training rooms
)
# The same for a made-up condition, which pools all the rooms and knows only our painter's makes.
_MARKED_MARGIN = 3.0
_LEAST_MARK, _ROUNDS = 0.2, 3
_LEAST_EFFECT = 0.2  # the share of a rise in cost by which it must lower the strangers' tail
_MOST_RELIEF = 2.5
_UNDER_ROOM_LEVEL = 0.5  # in scores: so that the noise of a mean seldom brings relief in that room
_PAIRS_A_TRIAL, _TAIL = 4000, 0.08
_OWN_PAIRS, _STRANGERS_A_PERSON, _USUAL_GALLERY = 10_000, 20, 10
_BENDS = (0.01, 0.5, 0.9, 0.99)  # as shares of the strangers who score lower
_MAX_LOG_ODDS = 200.0


def calibrate(
    trials: Sequence[Trial],
    rng: np.random.Generator,
    caution: float = 0.0,
    many_faces: bool = False,
    relieved: bool = False,
) -> Calibration:
    """With `many_faces`, the tails are known well enough to leave out a margin that is no use.

    `relieved` is for similarities that are cosines, whose mean tells how hard a room is.
    """
    if not any(trial.is_clean and trial.own.any() for trial in trials):
        raise FacePerceptionError(
            "cannot calibrate: the detector finds no held-out person in two photos. "
            "Train it with more photos or more effort"
        )
    unused = np.zeros(1)
    fitted = Calibration(_origins(trials), np.array(1, np.float32), unused, unused)
    rooms = _grouped([trial for trial in trials if trial.is_clean], lambda trial: trial.room)
    tails = np.array([_tail(fitted, room) for room in rooms])
    spread = np.mean(np.diff(tails)) / math.log(_SHARES[0] / _SHARES[1])
    fitted = replace(fitted, spread=np.array(spread, np.float32))
    constant = np.eye(len(fitted.origins))[0]
    cases = _grouped([t for t in trials if not t.is_clean], lambda trial: trial.conditions)
    for _ in range(_ROUNDS):  # once real masks pay for themselves, bare faces can pay less
        excess = max(_excess(fitted, room).max() for room in rooms)
        fitted = _with_marks_raised(
            _raised(fitted, constant, excess + _MARGIN),
            rooms,
            cases,
            _MARKED_MARGIN * (1 + caution),
            many_faces,
        )
    # What no defect marks, such as glasses, raises every threshold.
    fitted = _raised(fitted, constant, max([0, *(_excess(fitted, case)[0] for case in cases)]))
    fitted = _raised(fitted, constant, caution)
    fitted = _with_relief(fitted, rooms) if relieved else fitted
    knots, log_odds = _odds(fitted, [t for t in trials if t.is_clean and t.own.any()], rng)
    return replace(fitted, knots=knots, log_odds=log_odds)


def _with_relief(fitted: Calibration, rooms: Sequence[Sequence[Trial]]) -> Calibration:
    """As much as leaves each room its margin."""
    means = np.array([min(t.similarities[t.stranger].mean() for t in room) for room in rooms])
    level = means.max() - _UNDER_ROOM_LEVEL * fitted.spread
    offered = RELIEF_SLOPE * (level - means) / fitted.spread
    spare = np.array([max(-_excess(fitted, room).max() - _MARGIN, 0) for room in rooms])
    most = spare[offered > spare].min(initial=_MOST_RELIEF)
    return replace(fitted, room_level=np.array(level), most_relief=np.array(most))


def _with_marks_raised(
    fitted: Calibration,
    rooms: Sequence[Sequence[Trial]],
    cases: Sequence[Sequence[Trial]],
    margin: float,
    only_if_useful: bool,
) -> Calibration:
    """Where made-up conditions pass too many strangers, the defects that mark them cost more."""
    usual = np.vstack([room[0].face_terms for room in rooms]).mean(axis=0)
    for case in cases:
        marks = np.vstack([trial.people_terms for trial in case]).mean(axis=0) - usual
        marks[(marks < _LEAST_MARK) | (np.arange(len(marks)) < 2)] = 0
        for _ in range(_ROUNDS if marks.any() else 0):
            excess = _excess(fitted, case).max()
            rise = max(excess + margin, 0)
            raised = _raised(fitted, marks / np.linalg.norm(marks), rise)
            # The tail may be of faces whose defect was overlooked. No cost reaches those, and
            # to go on would only take the names from the others.
            if only_if_useful and excess < 0:
                effect = excess - _excess(raised, case).max()
                if effect <= _LEAST_EFFECT * rise:
                    break
            fitted = raised
    return fitted


def _grouped(trials: Sequence[Trial], key: Callable[[Trial], object]) -> list[list[Trial]]:
    return [[t for t in trials if key(t) == one] for one in dict.fromkeys(map(key, trials))]


def _tail(calibration: Calibration, trials: Sequence[Trial]) -> Array:
    """The scores that each of _SHARES of the strangers reaches."""
    scores = np.concatenate([trial_scores(calibration, t)[t.stranger] for t in trials])
    return np.asarray(np.quantile(scores, 1 - np.array(_SHARES)))


def _excess(calibration: Calibration, trials: Sequence[Trial]) -> Array:
    """By how much those are higher than the scale promises."""
    return np.asarray(_tail(calibration, trials) + np.log(_SHARES))


def _raised(calibration: Calibration, terms: Array, score: float) -> Calibration:
    """Two faces that both have these terms lose so much of their score."""
    step = score * calibration.spread * np.outer(terms, terms)
    return replace(calibration, origins=(calibration.origins + step).astype(np.float32))


def trial_scores(calibration: Calibration, trial: Trial) -> Array:
    scores = calibration.scores(trial.similarities.T, trial.people_terms, trial.face_terms.T)
    return scores.T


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


def _reliefs(calibration: Calibration, trial: Trial, rng: np.random.Generator) -> Array:
    """For each face, in a gallery of the usual size."""
    galleries = rng.permuted(trial.similarities, axis=1)[:, :_USUAL_GALLERY]
    return np.array([[calibration.relief(similarities)] for similarities in galleries])


def _odds(
    calibration: Calibration, trials: Sequence[Trial], rng: np.random.Generator
) -> tuple[Array, Array]:
    """A logistic fit of a broken line, which bends where strangers become rare."""
    scored = [(t, trial_scores(calibration, t) + _reliefs(calibration, t, rng)) for t in trials]
    own = rng.choice(np.concatenate([scores[t.own] for t, scores in scored]), _OWN_PAIRS)
    strangers = np.concatenate([scores[t.stranger] for t, scores in scored])
    strangers = rng.choice(strangers, _OWN_PAIRS * _STRANGERS_A_PERSON)
    bends, unit = np.quantile(strangers, _BENDS), strangers.std()

    def hinges(scores: Array) -> Array:
        return np.maximum(scores[:, None] - bends, 0) / unit

    labels = np.repeat([1, 0], [len(own), len(strangers)])
    fitted = LogisticRegression(max_iter=1000).fit(hinges(np.append(own, strangers)), labels)
    knots = np.append(bends, own.max() + 10 * unit)
    log_odds = fitted.decision_function(hinges(knots)) + math.log(_STRANGERS_A_PERSON)
    return knots, np.minimum(np.maximum.accumulate(log_odds), _MAX_LOG_ODDS)
