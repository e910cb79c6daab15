"""An observation that is kept for later, without its frame."""

from dataclasses import dataclass
from functools import cached_property

import cv2

from face_perception.alignment.landmarks import Landmarks
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Embedding, GrayImage
from face_perception.imaging.warping import framing
from face_perception.recognition.quality import Quality
from face_perception.recognition.recognizer import Matcher, Recognizer

_CLEAR_WEIGHT = 0.6  # a yaw of 45 degrees, or a like defect, leaves this
_OUTLINE_SIZE, _SLACK_PX = (32, 32), 3
_TO_MEAN_FACE = framing(eye_distance_px=4.3, width=32, eye_row=13)
# They put the correlations of different people in the training rooms on the scale of scores.
_OUTLINE_ORIGIN, _OUTLINE_SPREAD = 0.78, 0.03


@dataclass(frozen=True, eq=False)
class View:
    """One face as it was embedded at one moment."""

    landmarks: Landmarks
    quality: Quality
    embedding: Embedding
    recognizer: Recognizer
    outline: GrayImage  # the head and shoulders, in a few pixels
    at_s: float

    @classmethod
    def of(cls, seen: Observation, now_s: float) -> "View":
        outline = seen.frame.gray.view(seen.landmarks.transform @ _TO_MEAN_FACE, _OUTLINE_SIZE)
        return cls(seen.landmarks, seen.quality, seen.embedding, seen.recognizer, outline, now_s)

    @property
    def is_clear(self) -> bool:
        """Whether the face is seen so well that a low score means another person."""
        return self.quality.enrollment_flaw is None and self.quality.weight >= _CLEAR_WEIGHT

    def score(self, other: "View") -> float:
        """The score of another view against a person who has only this one."""
        return float(self._match(other.embedding)[0])

    def outline_score(self, other: "View") -> float:
        """The same by hair, head and shoulders, which say something only moments apart."""
        inner = other.outline[_SLACK_PX:-_SLACK_PX, _SLACK_PX:-_SLACK_PX]
        correlation = float(cv2.matchTemplate(self.outline, inner, cv2.TM_CCOEFF_NORMED).max())
        return max(correlation - _OUTLINE_ORIGIN, 0.0) / _OUTLINE_SPREAD if inner.std() else 0.0

    @cached_property
    def _match(self) -> Matcher:
        return self.recognizer.matcher([self.recognizer.template(self.embedding[None])])
