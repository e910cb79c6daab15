"""Takes from an embedding what it shares with common kinds of face, and leaves what is its own."""

from dataclasses import dataclass

import numpy as np

from face_perception.imaging.arrays import Array
from face_perception.learning.codebook import unit_rows

_SHARPNESS, _SHARE = 10.0, 0.7  # chosen on the held-out people


@dataclass(frozen=True)
class Cohort:
    """Two strangers of one age and look, or in one mask, lie near the same centres."""

    centres: Array  # unit rows, each the mean of many training faces

    def centred(self, embedding: Array) -> Array:
        """The direction from the centres that lie nearest, as a unit vector."""
        direction = unit_rows(embedding)
        weights = np.exp(_SHARPNESS * (self.centres @ direction))
        return unit_rows(direction - (_SHARE / weights.sum() * weights) @ self.centres)
