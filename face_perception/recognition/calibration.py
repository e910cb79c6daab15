"""Turns a method's similarities into scores that mean the same for every method and every view."""

from dataclasses import dataclass, field

import numpy as np

from face_perception.imaging.arrays import Array, Scores
from face_perception.recognition.quality import view_weights

# As the strangers' mean score falls from room to room, their highest scores fall this much faster.
RELIEF_SLOPE = 1.5
_HALF_TRUSTED = 5  # a mean over so many people gives half of the relief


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
    room_level: Array = field(default_factory=lambda: np.array(0.0))  # see `relief`
    most_relief: Array = field(default_factory=lambda: np.array(0.0))

    def scores(self, similarities: Array, their_terms: Array, own_terms: Array) -> Scores:
        scores: Scores = (similarities - their_terms @ (self.origins @ own_terms)) / self.spread
        return scores

    def relief(self, similarities: Array) -> float:
        """What to add to a face's scores, from its similarity to each person in a gallery.

        The scale is set by people who were all seen in one room, whose mean similarity is above
        `room_level`. A face that is less like the others in the gallery is an easier case.
        """
        if not (others := len(similarities) - 1):
            return 0.0
        mean = float(similarities.sum() - similarities.max()) / others
        fall = (float(self.room_level) - mean) / float(self.spread)
        trust = others / (others + _HALF_TRUSTED)
        return min(max(RELIEF_SLOPE * trust * fall, 0.0), float(self.most_relief))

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
