"""Tables 1 and 2: the eye-pair detector with each feature, and what it is compared with."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from face_perception.evaluation.alignment import GOOD_OVERLAP
from face_perception.evaluation.dissertation.published import beside_published
from face_perception.evaluation.dissertation.sliding import (
    Detector,
    Example,
    Search,
    best_two,
    train_detector,
)
from face_perception.evaluation.dissertation.window_features import (
    EYE_PAIR_FEATURES,
    SINGLE_EYE,
    Feature,
)
from face_perception.evaluation.opencv_cascades import installed_cascade, read_cascade
from face_perception.evaluation.report import Figure, Report
from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.geometry import (
    EYE_PAIR_WIDTH,
    box_centre,
    centred_box,
    clip_box,
    eye_distance,
    eye_pair_box,
    face_box,
    overlap,
)
from face_perception.imaging.warping import Pyramid
from face_perception.runtime.batch import each_seeded
from face_perception.training.augmentation import LabelledFace, mirrored

CORE_FACES = 300
_RATIOS = np.arange(1, 2.01, 0.125)  # of the cropped face's width to the window's
_SINGLE_EYE_WIDTH = 0.8  # in eye distances
_WRONG_PAIR, _WRONG_EYE = 0.12, 0.2


def face_search(face: LabelledFace, rng: np.random.Generator) -> Search:
    """The head as someone might crop it by eye: around the labels, a little off at random."""
    box = face_box(face[1])
    width = box[2] * rng.uniform(0.92, 1.12)
    region = centred_box(box_centre(box) + rng.uniform(-0.06, 0.06, 2) * width, width, 1.2 * width)
    return Search(Pyramid(face[0]), region, width / _RATIOS)


def eye_boxes(points: Array, width: float, window: tuple[int, int]) -> Array:
    """`width` is in eye distances."""
    across = width * eye_distance(points)
    return np.array(
        [centred_box(eye, across, across * window[1] / window[0]) for eye in points[:2]]
    )


def train_pair_detector(
    feature: Feature, faces: Sequence[LabelledFace], rng: np.random.Generator
) -> Detector:
    examples = [Example(face_search(face, rng), eye_pair_box(face[1])[None]) for face in faces]
    return train_detector(feature, examples, _WRONG_PAIR, rng)


def measure(
    core: Sequence[LabelledFace],
    faces: Sequence[LabelledFace],
    by_pipeline: Sequence[Points | None],
    pair_cascade: Path | None,
    report: Report,
    rng: np.random.Generator,
) -> None:
    cascade = read_cascade(pair_cascade) if pair_cascade else installed_cascade("eye")
    core = [one for face in core[:CORE_FACES] for one in (face, mirrored(*face))]
    searches = [face_search(face, rng) for face in faces]

    def boxes_by(name: str, rng: np.random.Generator) -> list[Array]:
        if name not in EYE_PAIR_FEATURES:
            return _single_eye_boxes(core, searches, rng)
        detector = train_pair_detector(EYE_PAIR_FEATURES[name], core, rng)
        return [detector.ranked_boxes(search)[0] for search in searches]

    names = [*EYE_PAIR_FEATURES, "single eye"]
    found: dict[str, Sequence[Array | None]] = dict(
        zip(names, each_seeded("eye-pair detectors", boxes_by, names, rng), strict=True)
    )
    if cascade:
        # The published cascade's licence is non-commercial, so OpenCV's eye cascade stands in.
        name = "Viola-Jones eye-pair" if pair_cascade else "OpenCV's eye cascade"
        found[name] = [_cascade_box(cascade, search, bool(pair_cascade)) for search in searches]
    found["pipeline"] = [None if five is None else eye_pair_box(five) for five in by_pipeline]

    limits = np.linspace(0, 1, 101)
    for name, boxes in found.items():
        pairs = zip(boxes, faces, strict=True)
        overlaps = np.array([0 if b is None else overlap(b, eye_pair_box(f[1])) for b, f in pairs])
        row = {
            "recall %": Figure.over_photos(100.0 * (overlaps > GOOD_OVERLAP)),
            "mean OWR": Figure.over_photos(overlaps),
        }
        method = f"eye-pair by {name}"
        report.add("Tables 1 and 2: eye-pairs in imm", method, beside_published("imm", method, row))
        recalls = 100 * np.mean(overlaps > limits[:, None], axis=1)
        report.plots["recall_by_overlap"].curves[name] = limits.tolist(), recalls.tolist()


def _single_eye_boxes(
    core: Sequence[LabelledFace], searches: Sequence[Search], rng: np.random.Generator
) -> list[Array]:
    def for_eyes(search: Search) -> Search:
        return search._replace(
            widths=np.multiply(search.widths, _SINGLE_EYE_WIDTH / EYE_PAIR_WIDTH)
        )

    examples = [
        Example(
            for_eyes(face_search(f, rng)), eye_boxes(f[1], _SINGLE_EYE_WIDTH, SINGLE_EYE.window)
        )
        for f in core
    ]
    detector = train_detector(SINGLE_EYE, examples, _WRONG_EYE, rng)
    return [_bounds(best_two(detector.ranked_boxes(for_eyes(search)))) for search in searches]


def _bounds(boxes: Array) -> Array:
    first, last = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
    return np.concatenate([first, last - first])


def _cascade_box(cascade: Any, search: Search, finds_pairs: bool) -> Array | None:
    x, y, width, height = clip_box(search.region, search.frame.image.shape)
    hits, votes = cascade.detectMultiScale2(search.frame.image[y : y + height, x : x + width])
    if len(hits) < (1 if finds_pairs else 2):
        return None
    ranked: Array = np.add(hits, (x, y, 0, 0))[np.argsort(-np.ravel(votes))]
    return ranked[0] if finds_pairs else eye_pair_box(box_centre(best_two(ranked)))
