"""Faces found, false faces, and the dissertation's measures of alignment."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from face_perception.detection.detector import FaceDetector, same_face
from face_perception.errors import FacePerceptionError
from face_perception.evaluation.report import Figure, Row
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import (
    eye_pair_box,
    eye_transform,
    face_box,
    overlap,
    roll_deg,
)
from face_perception.imaging.warping import Frame, Pyramid
from face_perception.pipeline import Pipeline
from face_perception.runtime.batch import each, each_seeded
from face_perception.tracking.tracker import Tracker
from face_perception.training.augmentation import LabelledFace, rolled_to
from face_perception.training.datasets import photos_in, read_gray

GOOD_OVERLAP = 0.75
_GOOD_ROLL_DEG = 2.5
_TILTS_DEG = range(-90, 91, 10)
_PHOTOS_A_TILT = 80
_FRAMES_A_SECOND = 30


class Miss(NamedTuple):
    """Of two eyes from their labels."""

    offsets: Array  # in the level face, in eye distances
    roll_deg: float
    overlap: float

    @classmethod
    def of(cls, eyes: Array, truth: Array) -> "Miss":
        level = eye_transform(truth).inverse
        roll = (roll_deg(eyes) - roll_deg(truth) + 180) % 360 - 180
        pair = overlap(eye_pair_box(eyes), eye_pair_box(truth))
        return cls(level(eyes[:2]) - level(truth[:2]), abs(roll), pair)


def located_points(detector: FaceDetector, face: LabelledFace) -> Array | None:
    gray, truth = face
    found = detector.search(Pyramid(gray))
    return next((one.points for one in found if same_face(one.box, face_box(truth))), None)


def alignment_row(eyes: Sequence[Array | None], faces: Sequence[LabelledFace]) -> Row:
    """Errors are means over the faces found. In the shares, a missed face counts as wrong."""
    misses = [Miss.of(e, truth) for e, (_, truth) in zip(eyes, faces, strict=True) if e is not None]
    if not misses:
        raise FacePerceptionError("none of the labelled faces was found")
    offsets, rolls, overlaps = map(np.array, zip(*misses, strict=True))

    def share(good: Array) -> Figure:
        return Figure.over_photos(100.0 * (np.arange(len(faces)) < good.sum()))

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


def pipeline_row(faces: Sequence[LabelledFace], detector: FaceDetector) -> Row:
    return alignment_row(each("aligning", lambda f: located_points(detector, f), faces), faces)


def face_counts(folder: Path, detector: FaceDetector) -> Array:
    """How many faces are found in each photo."""
    found = each(folder.name, lambda p: detector.search(Pyramid(read_gray(p))), photos_in(folder))
    return np.array([len(faces) for faces in found])


def tilt_row(faces: Sequence[LabelledFace], pipeline: Pipeline, rng: np.random.Generator) -> Row:
    """Each face appears in an empty video at some moment, and has a second to be found."""

    def play(case: tuple[int, int], rng: np.random.Generator) -> tuple[Array | None, Array, float]:
        gray, truth = rolled_to(*faces[case[0]], case[1])
        tracker, enters = Tracker(pipeline.detector, pipeline.index), rng.integers(1, 20)
        empty, shown = Frame(np.zeros_like(gray)), Frame(gray)
        for number in range(enters + _FRAMES_A_SECOND):
            frame, stamp_s = shown if number >= enters else empty, number / _FRAMES_A_SECOND
            for face in tracker.update(frame, stamp_s, pipeline.settings):
                if same_face(face_box(face.points), face_box(truth)):
                    return face.points, truth, (number - enters + 1) / _FRAMES_A_SECOND
        return None, truth, 0.0

    cases = [(k, d) for d in _TILTS_DEG for k in rng.permutation(len(faces))[:_PHOTOS_A_TILT]]
    points, truths, waits_s = zip(*each_seeded("tilts", play, cases, rng), strict=True)
    row = alignment_row(points, [(faces[0][0], truth) for truth in truths])
    return row | {"99% of them within, s": Figure(float(np.percentile(waits_s, 99)))}
