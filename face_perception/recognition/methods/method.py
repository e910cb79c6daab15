"""What a recognition method must do, and the matching that methods with unit vectors share."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.warping import Frame
from face_perception.learning.byte_matrix import as_bytes, multiply_bytes
from face_perception.learning.codebook import unit_rows

Similarities = Callable[[Array], Array]  # from one face's features: a value for each template


class Method(Protocol):
    """Its similarities may have any scale: the calibration turns them into scores."""

    key: str  # names the method and its model
    size: int  # of one face's features

    def features(self, frame: Frame, points: Points) -> Array:
        """One face as a float32 vector."""

    def template(self, features: Array, weights: Array) -> Any:
        """One person, from the features of their samples and how much each should count."""

    def matcher(self, templates: Sequence[Any]) -> Similarities:
        """For one or more people."""


class Cosine:
    """The matching half of a method whose features are unit vectors."""

    size = 128

    def template(self, features: Array, weights: Array) -> Array:
        return unit_rows(weights @ features)

    def matcher(self, templates: Sequence[Array]) -> Similarities:
        people, scales = as_bytes(np.array(templates))
        return lambda face: multiply_bytes(people, scales, face)
