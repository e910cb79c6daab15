"""An observation that is kept for later, without its frame."""

from dataclasses import dataclass
from functools import cached_property

from face_perception.alignment.landmarks import Landmarks
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Embedding
from face_perception.recognition.quality import Quality
from face_perception.recognition.recognizer import Matcher, Recognizer


@dataclass(frozen=True, eq=False)
class View:
    """One face as it was embedded at one moment."""

    landmarks: Landmarks
    quality: Quality
    embedding: Embedding
    recognizer: Recognizer
    at_s: float

    @classmethod
    def of(cls, seen: Observation, now_s: float) -> "View":
        return cls(seen.landmarks, seen.quality, seen.embedding, seen.recognizer, now_s)

    @property
    def is_clear(self) -> bool:
        """Whether it is good enough to enrol, so that a low score means another person."""
        face = self.landmarks
        plain = face.covering is None and abs(face.yaw_deg) <= 30
        return plain and self.quality.flaw is None and self.quality.weight >= 0.5

    def score(self, other: "View") -> float:
        """The score of another view against a person who has only this one."""
        return float(self._match(other.embedding)[0])

    @cached_property
    def _match(self) -> Matcher:
        return self.recognizer.matcher([self.recognizer.template(self.embedding[None])])
