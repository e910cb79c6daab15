"""A recognition method with its calibration: all that the rest of the package needs from one."""

from collections.abc import Callable, Sequence
from typing import Any

from face_perception.imaging.arrays import Embedding, Embeddings, Points, Scores
from face_perception.imaging.warping import Frame
from face_perception.recognition.calibration import Calibration
from face_perception.recognition.methods.method import Recognizer as Method
from face_perception.recognition.quality import Quality

Template = Any  # one person, in whatever form the method matches fastest
Matcher = Callable[[Embedding], Scores]


class Recognizer:
    def __init__(self, method: Method, calibration: Calibration, size: int) -> None:
        self.method, self._calibration = method, calibration
        self.key = method.key  # a gallery caches embeddings under it
        self.size = size  # the length of an embedding
        self.confidence = calibration.confidence

    def embed(self, frame: Frame, points: Points, quality: Quality) -> Embedding:
        return self.method.embed(frame, points)

    def template(self, embeddings: Embeddings) -> Template:
        """One person, from the embeddings of their samples."""
        return self.method.template(embeddings)

    def matcher(self, templates: Sequence[Template]) -> Matcher:
        """For one or more people. It is made again whenever the gallery changes."""
        match = self.method.matcher(templates)
        return lambda embedding: self._calibration.scores(match(embedding).scores) + 1.0

    def score(self, embedding: Embedding, others: Embeddings) -> float:
        """The score of a face against one person who has these samples."""
        return float(self.matcher([self.template(others)])(embedding)[0])
