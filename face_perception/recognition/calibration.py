"""Turns a method's similarities into scores that mean the same for every method and every view."""

from dataclasses import dataclass

import numpy as np

from face_perception.imaging.arrays import Array, Scores
from face_perception.recognition.quality import view_weights


@dataclass(frozen=True)
class Calibration:
    """A score is (similarity - origin) / spread, where the origin depends on both faces.

    Two strangers who are both masked, or both blurred, are more alike than two who are seen well.
    So the origin is `terms(one face) @ origins @ terms(the other)`.
    """

    origins: Array  # terms x terms, symmetric
    spread: Array
    knots: Array  # scores
    log_odds: Array  # how much likelier each of those is from the person than from a stranger

    def scores(self, similarities: Array, their_terms: Array, own_terms: Array) -> Scores:
        scores: Scores = (similarities - their_terms @ (self.origins @ own_terms)) / self.spread
        return scores

    def confidence(self, scores: Scores) -> float:
        """The probability of the best match, if a stranger is as likely as an enrolled person."""
        odds = np.exp(np.interp(scores, self.knots, self.log_odds))
        return float(odds.max() / (odds.sum() + len(scores)))


def view_terms(defects: Array) -> Array:
    """Of one view: 1, how far it is a mean of several (not at all), and its defects."""
    return np.concatenate([np.array([1, 0], np.float32), defects])


def joined_terms(terms: Array) -> tuple[Array, Array]:
    """The terms of the mean of several views, and the weight of each view in that mean."""
    weights = view_weights(terms[:, 2:])
    weights /= weights.sum()
    joined = weights @ terms
    joined[1] = 1 - weights**2 @ (1 - terms[:, 1])
    return joined, weights
