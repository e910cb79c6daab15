"""One face in one image. Photos, video, enrolment and `evaluate` all work on observations."""

from dataclasses import dataclass
from functools import cached_property

from face_perception.alignment.landmarks import Landmarks
from face_perception.imaging.arrays import Embedding
from face_perception.imaging.warping import Frame
from face_perception.recognition.quality import Quality, measure_quality
from face_perception.recognition.recognizer import Recognizer


@dataclass(frozen=True, eq=False)
class Observation:
    """The quality and the embedding are computed when they are first read."""

    frame: Frame
    landmarks: Landmarks
    recognizer: Recognizer

    @cached_property
    def quality(self) -> Quality:
        return measure_quality(self.frame.gray, self.landmarks)

    @cached_property
    def embedding(self) -> Embedding:
        return self.recognizer.embed(self.frame, self.landmarks.points, self.quality)
