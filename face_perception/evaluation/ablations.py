"""What each stage of detection and alignment gains, and what it costs."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from face_perception.detection.detector import FaceDetector
from face_perception.evaluation.alignment import alignment_row, points_at
from face_perception.evaluation.detection import scenes_row
from face_perception.evaluation.opencv_cascades import installed_cascade
from face_perception.evaluation.report import Figure, Report, Row
from face_perception.evaluation.sets import Sets
from face_perception.imaging.arrays import Array, GrayImage, Points
from face_perception.imaging.geometry import window_box
from face_perception.imaging.warping import Pyramid
from face_perception.training.datasets import photos_in, read_gray

# From a grey photo: the box of each face, and its points if that stage gives any.
_Search = Callable[[Pyramid], Sequence[tuple[Array, Points | None]]]


def measure(sets: Sets, detector: FaceDetector, report: Report) -> None:
    folder = sets.root / "test/scenes"
    scenes = {path: read_gray(path) for path in photos_in(folder)}
    labelled = sets.labelled("lfw_eyes")
    for name, search in _searches(detector).items():
        search(Pyramid(labelled[0][0]))  # loads the kernels
        began_s = time.thread_time()
        boxes = {path: [box for box, _ in search(Pyramid(gray))] for path, gray in scenes.items()}
        row = {"ms a scene": Figure(round(1000 * (time.thread_time() - began_s) / len(scenes), 1))}
        found = scenes_row(folder, boxes)
        row |= {f"scenes, {measure}": found[measure] for measure in ("found %", "false faces")}
        report.add("What each stage gains", name, row | _eye_errors(search, labelled))


def _searches(detector: FaceDetector) -> dict[str, _Search]:
    no_cascade, no_aligner = replace(detector, cascade=None), replace(detector, aligner=None)
    aligner, smallest = detector.aligner, (detector.settings.min_face_px,) * 2
    assert aligner is not None

    def windows(own: FaceDetector) -> _Search:
        return lambda gray: [(window_box(one.window), None) for one in own.candidates(gray)]

    def faces(own: FaceDetector) -> _Search:
        return lambda gray: [(face.box, face.points) for face in own.search(gray)]

    def eyes(gray: Pyramid) -> list[tuple[Array, Points]]:
        return [
            (face.box, np.vstack([aligner.find_eyes(gray, face.points), face.points[2:]]))
            for face in no_aligner.search(gray)
        ]

    def refined(gray: Pyramid) -> list[tuple[Array, Points]]:
        return [(face.box, aligner.refine(gray, face).points) for face in no_aligner.search(gray)]

    searches = {
        "the proposal network alone": windows(no_cascade),
        "+ our Viola-Jones cascade": windows(detector),
        "+ the face network": faces(no_aligner),
        "+ the eye-pair and eye detectors": eyes,
        "+ the refinement, which is the default": faces(detector),
        "the default without the cascade": faces(no_cascade),
        "the default without the eye-pair and eye detectors": refined,
    }
    if cascade := installed_cascade("frontalface_alt"):
        searches["OpenCV's frontal cascade alone"] = lambda gray: [
            (box, None) for box in cascade.detectMultiScale(gray.image, minSize=smallest)
        ]
    return searches


def _eye_errors(search: _Search, labelled: Sequence[tuple[GrayImage, Points]]) -> Row:
    eyes = []
    for gray, truth in labelled:
        found = [points for _, points in search(Pyramid(gray))]
        if any(points is None for points in found):
            return {}
        eyes.append(points_at(truth, (points for points in found if points is not None)))
    row = alignment_row(eyes, [truth for _, truth in labelled])
    return {
        f"lfw_eyes, {measure}": row[measure] for measure in ("eye error", "roll error, degrees")
    }
