"""The default recognizer: a bag of HOG words, projected onto what tells people apart.

Two corrections keep strangers who share a camera and a light from scoring like the enrolled:
a pair of faces loses score for being seen in like conditions, and each face for being typical.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from face_perception.imaging.arrays import Array
from face_perception.imaging.warping import Frame
from face_perception.learning.byte_matrix import as_bytes, multiply_bytes
from face_perception.learning.codebook import unit_rows
from face_perception.models import fingerprint, load_model
from face_perception.recognition.methods.hog_words import Vocabulary
from face_perception.recognition.methods.method import Match, Matcher

IDENTITY_SIZE, CONDITIONS_SIZE = 512, 128
# A embedding is the identity part, the conditions part, and how typical the face is.
IDENTITY = slice(0, IDENTITY_SIZE)
_CONDITIONS = slice(IDENTITY_SIZE, IDENTITY_SIZE + CONDITIONS_SIZE)
_TYPICALITY = -1
_COHORT_NEIGHBOURS = 20
# Two people share a room to the degree that they are more alike, in who they seem to be and in
# conditions, than their typicality explains. These make that 0 between rooms and 1 within one.
_ROOM_CONDITIONS, _ROOM_TYPICALITY, _ROOM_ZERO, _ROOM_UNIT = 0.3, 0.3, -0.12, 0.13
_RISK_FROM_ELSEWHERE = 0.03  # of a person enrolled in another room, against one from this


@dataclass(frozen=True)
class Projection:
    mean: Array
    directions: Array  # int8: (identity + conditions) x the bag's size
    scales: Array

    def __call__(self, bag: Array) -> Array:
        return multiply_bytes(self.directions, self.scales, bag - self.mean)


@dataclass(frozen=True)
class Cohort:
    faces: Array  # int8 identity parts, each an average over several people
    scales: Array

    def typicality(self, identity: Array) -> float:
        similarities = multiply_bytes(self.faces, self.scales, identity)
        return float(np.partition(similarities, -_COHORT_NEIGHBOURS)[-_COHORT_NEIGHBOURS:].mean())


# Kept as bytes, of which thousands join far quicker than arrays do.
_TEMPLATE = np.dtype(
    [
        ("identity", np.int8, IDENTITY_SIZE),
        ("identity_scale", np.float32),
        ("conditions", np.int8, CONDITIONS_SIZE),
        ("conditions_scale", np.float32),
        ("typicality", np.float32),
    ]
)


class HogBow:
    conditions_weight = 0.36  # of its power of 1.5: a slight likeness is mostly chance
    typicality_weight = 0.39

    def __init__(self, vocabulary: Vocabulary, projection: Projection, cohort: Cohort) -> None:
        self.vocabulary, self.projection, self.cohort = vocabulary, projection, cohort
        self.key = f"hog-bow/{fingerprint(vocabulary, projection, cohort)}"

    @classmethod
    def load(cls, folder: Path) -> "HogBow":
        return cls(
            load_model(Vocabulary, folder, "vocabulary"),
            load_model(Projection, folder, "projection"),
            load_model(Cohort, folder, "cohort"),
        )

    def embed(self, frame: Frame, points: Array) -> Array:
        projected = self.projection(self.vocabulary.bag(frame.gray, points))
        identity, conditions = unit_rows(projected[IDENTITY]), unit_rows(projected[_CONDITIONS])
        typicality = self.cohort.typicality(identity)
        return np.concatenate([identity, conditions, [typicality]], dtype=np.float32)

    def template(self, embeddings: Array) -> bytes:
        mean = embeddings.mean(axis=0, keepdims=True)
        identity, conditions = unit_rows(mean[:, IDENTITY]), unit_rows(mean[:, _CONDITIONS])
        fields = *as_bytes(identity), *as_bytes(conditions), mean[:, _TYPICALITY]
        return np.array(tuple(field[0] for field in fields), _TEMPLATE).tobytes()

    def matcher(self, templates: Sequence[bytes]) -> Matcher:
        people = np.frombuffer(b"".join(templates), _TEMPLATE)
        identities, identity_scales, conditions, conditions_scales, typicalities = (
            people[field].copy() for field in _TEMPLATE.names or ()
        )

        def match(face: Array) -> Match:
            cosines = multiply_bytes(identities, identity_scales, face[IDENTITY])
            alike = multiply_bytes(conditions, conditions_scales, face[_CONDITIONS])
            typical, positive = typicalities + face[_TYPICALITY], np.maximum(alike, 0)
            scores = cosines - self.conditions_weight * positive * np.sqrt(positive)
            scores -= self.typicality_weight * typical
            room = cosines + _ROOM_CONDITIONS * alike - _ROOM_TYPICALITY * typical
            return Match(scores, _rivals(room, int(scores.argmax())))

        return match


def _rivals(room: Array, nearest: int) -> float:
    """The nearest person, and as many of the others as seem to share the face's room."""
    others = len(room) - 1
    estimate = (float(room.sum() - room[nearest]) - others * _ROOM_ZERO) / _ROOM_UNIT
    in_room = min(max(estimate, 0), others)
    return 1 + in_room + _RISK_FROM_ELSEWHERE * (others - in_room)
