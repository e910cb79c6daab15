"""The dissertation's measures of alignment: eye-pair overlap, eye error and roll error."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from face_perception.detection.detector import FaceDetector, same_face
from face_perception.errors import FacePerceptionError
from face_perception.evaluation.report import Figure, Report, Row
from face_perception.evaluation.sets import Sets
from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.geometry import (
    eye_pair_box,
    eye_transform,
    face_box,
    overlap,
    roll_deg,
)
from face_perception.imaging.warping import Pyramid
from face_perception.training.augmentation import LabelledFace

TITLE = "Alignment"
LABELLED_SETS = ("lfw_eyes", "imm")
GOOD_OVERLAP = 0.75  # this and the next are the dissertation's
_GOOD_ROLL_DEG = 2.5


class Miss(NamedTuple):
    """How far two eyes are from their labels."""

    offsets: Array  # in the level face, in eye distances
    roll_deg: float
    overlap: float

    @classmethod
    def of(cls, eyes: Array, truth: Array) -> "Miss":
        level = eye_transform(truth).inverse
        roll = (roll_deg(eyes) - roll_deg(truth) + 180) % 360 - 180
        pair = overlap(eye_pair_box(eyes), eye_pair_box(truth))
        return cls(level(eyes[:2]) - level(truth[:2]), abs(roll), pair)


def points_at(truth: Points, found: Iterable[Points]) -> Points | None:
    return next((points for points in found if same_face(face_box(points), face_box(truth))), None)


def located_points(detector: FaceDetector, face: LabelledFace) -> Points | None:
    gray, truth = face
    return points_at(truth, (found.points for found in detector.search(Pyramid(gray))))


def alignment_row(eyes: Sequence[Array | None], truths: Sequence[Points]) -> Row:
    """Errors are means over the faces found. In the shares, a missed face counts as wrong."""
    misses = [Miss.of(e, truth) for e, truth in zip(eyes, truths, strict=True) if e is not None]
    if not misses:
        raise FacePerceptionError("none of the labelled faces was found")
    offsets, rolls, overlaps = map(np.array, zip(*misses, strict=True))

    def share(good: Array) -> Figure:
        return Figure.over_photos(100.0 * (np.arange(len(truths)) < good.sum()))

    def error(shifts: Array) -> Figure:
        return Figure.over_photos(np.linalg.norm(shifts, axis=2).mean(axis=1))

    return {
        "found %": share(np.ones(len(misses))),
        "eye-pair overlap above 0.75 %": share(overlaps > GOOD_OVERLAP),
        "eye error": error(offsets),
        "eye error less its median shift": error(offsets - np.median(offsets, axis=0)),
        "roll error, degrees": Figure.over_photos(rolls),
        "roll within 2.5 degrees %": share(rolls < _GOOD_ROLL_DEG),
    }


def found_points(sets: Sets, name: str) -> list[Points | None]:
    """For each photo of a labelled set, the points of the face that was found at the labels."""
    pairs = zip(sets.truths(name), sets[name].photos, strict=True)
    return [points_at(truth, (face.points for face in photo.faces)) for truth, photo in pairs]


def measure(sets: Sets, report: Report) -> None:
    for name in LABELLED_SETS:
        report.add(TITLE, name, alignment_row(found_points(sets, name), sets.truths(name)))
