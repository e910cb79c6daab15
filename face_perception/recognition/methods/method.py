"""What the pipeline needs from a recognition method."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from face_perception.imaging.arrays import Array
from face_perception.imaging.warping import Frame
from face_perception.learning.codebook import unit_rows


class Match(NamedTuple):
    """One face against everyone enrolled."""

    scores: Array
    rivals: float  # how many of them a stranger could be taken for: at most all, and at least 1


Matcher = Callable[[Array], Match]


class Recognizer(Protocol):
    key: str  # names the method and its model: a gallery caches embeddings under it

    def embed(self, frame: Frame, points: Array) -> Array:
        """One face as a float32 vector."""

    def template(self, embeddings: Array) -> Any:
        """One person, from their samples' embeddings."""

    def matcher(self, templates: Sequence[Any]) -> Matcher:
        """For one or more people. It is made again whenever the gallery changes."""


class Cosine:
    """The matching half of a recognizer whose embeddings are unit vectors."""

    def template(self, embeddings: Array) -> Array:
        return unit_rows(embeddings.mean(axis=0))

    def matcher(self, templates: Sequence[Array]) -> Matcher:
        people = np.array(templates)
        return lambda face: Match(people @ face, len(people))


def likeness(recognizer: Recognizer, embedding: Array, others: Array) -> float:
    """The score of a face against a person who had these samples."""
    return float(recognizer.matcher([recognizer.template(others)])(embedding).scores[0])
