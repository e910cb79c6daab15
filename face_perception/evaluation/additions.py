"""What each of our additions to the dissertation's methods gains."""

from collections.abc import Iterator, Sequence
from typing import Any

from face_perception.alignment.eye_pair import find_eye_pair
from face_perception.alignment.eyes import find_eyes
from face_perception.arrays import Array
from face_perception.batch import each
from face_perception.detection.search import CascadeSearch
from face_perception.evaluation.alignment import alignment_row
from face_perception.evaluation.report import Row
from face_perception.features.codebook import unit_rows
from face_perception.geometry import face_box
from face_perception.locator import FaceLocator, same_face
from face_perception.recognition.hog_bow import HogBow
from face_perception.recognition.recognizer import Cosine, Match, Matcher, Recognizer
from face_perception.training.augmentation import LabelledFace
from face_perception.warping import Frame, Pyramid


def window_detectors_row(faces: Sequence[LabelledFace], locator: FaceLocator) -> Row:
    """The plain cascade and our two window detectors: no scout, and no refinement."""

    def eyes(face: LabelledFace) -> Array | None:
        frame, aligner = Pyramid(face[0]), locator.aligner
        for box in CascadeSearch(min_size_px=48).boxes(face[0]):
            if same_face(box, face_box(face[1])):
                return find_eyes(aligner.eye, frame, find_eye_pair(aligner.eye_pair, frame, box)[0])
        return None

    return alignment_row(each("window detectors", eyes, faces), faces)


class _BagAlone(Cosine):
    key = "bag alone"

    def __init__(self, full: HogBow) -> None:
        self._full = full

    def describe(self, frame: Frame, points: Array) -> Array:
        return unit_rows(self._full.vocabulary.bag(frame.gray, points) - self._full.projection.mean)


class _EveryoneARival(HogBow):
    def matcher(self, templates: Sequence[Any]) -> Matcher:
        match = super().matcher(templates)
        return lambda face: Match(match(face).scores, len(templates))


def recognition_steps(full: HogBow) -> Iterator[tuple[str, Recognizer]]:
    """Each has the steps before it, and the last is the default recognizer."""
    yield "word residuals, two patch sizes and one bag for both halves", _BagAlone(full)
    for title, conditions, typicality in (
        ("+ the learned projection", 0.0, 0.0),
        ("+ less for like conditions", full.conditions_weight, 0.0),
        ("+ less for a typical face", full.conditions_weight, full.typicality_weight),
    ):
        step = _EveryoneARival(full.vocabulary, full.projection, full.cohort)
        step.conditions_weight, step.typicality_weight = conditions, typicality
        yield title, step
    yield "+ counting only rivals from the same room", full
