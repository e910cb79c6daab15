"""Turns a method's similarities into scores that mean the same for every method."""

from dataclasses import dataclass

import numpy as np

from face_perception.imaging.arrays import Array, Scores


@dataclass(frozen=True)
class Calibration:
    origin: Array
    spread: Array
    knots: Array
    log_odds: Array

    def scores(self, similarities: Array) -> Scores:
        scores: Scores = (similarities - self.origin) / self.spread
        return scores

    def confidence(self, scores: Scores) -> float:
        """The probability of the best match, if a stranger is as likely as an enrolled person."""
        odds = np.exp(np.interp(scores, self.scores(self.knots), self.log_odds))
        return float(odds.max() / (odds.sum() + len(scores)))
