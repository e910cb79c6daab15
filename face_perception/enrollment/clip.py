"""Chooses samples from the frames of one video, all of the face that it shows first."""

from collections import deque

import numpy as np

from face_perception.enrollment.screening import pair_scores
from face_perception.errors import EnrollmentError
from face_perception.gallery import Sample
from face_perception.imaging.arrays import Embedding, Embeddings
from face_perception.recognition.decision import SAME_FACE, threshold
from face_perception.recognition.recognizer import Recognizer

SAMPLES_A_VIDEO = 10
_MAX_FRAMES, _MAX_OTHER_FACES = 100, 10  # held in memory
# A frame is part of a dissolve if it fits another face this much better than the first frame does.
_BLENDED = threshold(0.05)

Embedded = tuple[Sample, Embedding]


class Clip:
    """Each frame is compared with the first, since small steps can lead to another person."""

    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self.frames: list[Embedded] = []
        self._other_faces: deque[Embedding] = deque(maxlen=_MAX_OTHER_FACES)

    def add(self, frame: Embedded) -> None:
        """Raises `EnrollmentError` for someone else, and removes the frames that lead to them."""
        if self.frames:
            embedding, first = frame[1], self.frames[0][1]
            if self._recognizer.score(embedding, first[None]) < SAME_FACE:
                self._other_faces.append(embedding)
                self.frames = [f for f in self.frames if not self._is_blend(f[1], embedding)]
            elif not any(self._is_blend(embedding, other) for other in self._other_faces):
                self.frames.append(frame)
                if len(self.frames) > _MAX_FRAMES:
                    self.frames = self.most_varied(_MAX_FRAMES // 2)
                return
            raise EnrollmentError("not the face that the video began with", "someone else")
        self.frames.append(frame)

    def most_varied(self, count: int) -> list[Embedded]:
        """The first frame, then each time the one least like any chosen so far."""
        if len(self.frames) <= count:
            return self.frames
        scores, chosen = pair_scores(self._recognizer, embeddings_in(self.frames)), [0]
        while len(chosen) < count:
            likeness = scores[chosen].max(axis=0)
            likeness[chosen] = np.inf
            chosen.append(int(likeness.argmin()))
        return [self.frames[number] for number in chosen]

    def _is_blend(self, embedding: Embedding, other_face: Embedding) -> bool:
        match = self._recognizer.matcher([self._recognizer.template(other_face[None])])
        return bool(match(embedding)[0] - match(self.frames[0][1])[0] > _BLENDED)


def embeddings_in(take: list[Embedded]) -> Embeddings:
    return np.array([embedding for _, embedding in take])
