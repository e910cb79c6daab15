"""Tables 3 to 5: eyes by RBM and by HOG with no refinement, and what roll alignment gains."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from face_perception.detection.detector import FaceDetector
from face_perception.evaluation.alignment import Miss, alignment_row, located_points
from face_perception.evaluation.dissertation.chapter_2 import (
    eye_boxes,
    face_search,
    train_pair_detector,
)
from face_perception.evaluation.dissertation.closed_set import ClosedSet, rbf_svm, whole_hogs
from face_perception.evaluation.dissertation.published import beside_published
from face_perception.evaluation.dissertation.sliding import (
    Detector,
    Example,
    Search,
    best_two,
    train_detector,
)
from face_perception.evaluation.dissertation.window_features import (
    EYE_FEATURES,
    EYE_PAIR_FEATURES,
)
from face_perception.evaluation.report import Report
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import (
    EYE_PAIR_WIDTH,
    Similarity,
    box_centre,
    centred_box,
    eye_pair_box,
    eye_transform,
)
from face_perception.imaging.warping import Pyramid, framing
from face_perception.runtime.batch import each_seeded
from face_perception.training.augmentation import LabelledFace, mirrored, rolled_to

_TRAINING_ROLLS_DEG = (-20, -15, -10, -5, 5, 10, 15, 20)
_ROTATIONS_DEG = range(-30, 31, 2)
_EYE_WIDTH = 0.7  # in eye distances
_EYE_SCALES = (0.88, 1.0, 1.13)
_WRONG_EYE = 0.12
_CROP, _CROP_FRAMING = (60, 66), framing(eye_distance_px=22, width=60, eye_row=24)  # the whole head
_TRAINING_PHOTOS = 4


@dataclass(frozen=True)
class EyeFinder:
    pair: Detector
    eyes: dict[str, Detector]
    detector: FaceDetector

    def __call__(self, face: LabelledFace, rng: np.random.Generator) -> dict[str, Array | None]:
        """The two eyes, by each method."""
        search = face_search(face, rng)
        in_pair = _eye_search(search.frame, self.pair.ranked_boxes(search)[0])
        found = {
            name: box_centre(best_two(d.ranked_boxes(in_pair))) for name, d in self.eyes.items()
        }
        return {**found, "pipeline": located_points(self.detector, face)}


def measure(
    core: Sequence[LabelledFace],
    sets: dict[str, list[LabelledFace]],
    imm_labels: Array,
    detector: FaceDetector,
    report: Report,
    rng: np.random.Generator,
) -> None:
    finder = _train(core, detector, rng)
    for set_name, faces in sets.items():
        results = each_seeded(set_name, finder, faces, rng)
        for method in results[0]:
            eyes = [result[method] for result in results]
            name = f"{set_name}, eyes by {method}"
            row = alignment_row(eyes, [truth for _, truth in faces])
            report.add("Tables 3 and 4: eyes and roll", name, beside_published(set_name, name, row))
            if set_name == "imm":
                _recognition(method, eyes, faces, imm_labels, report, int(rng.integers(2**31)))

    def errors_at(case: tuple[int, LabelledFace], rng: np.random.Generator) -> list[float]:
        face = rolled_to(*case[1], case[0])
        found = finder(face, rng).values()
        return [np.nan if eyes is None else Miss.of(eyes, face[1]).roll_deg for eyes in found]

    cases = [(degrees, face) for degrees in _ROTATIONS_DEG for face in sets["imm"]]
    errors = np.reshape(
        each_seeded("rotations", errors_at, cases, rng), (len(_ROTATIONS_DEG), -1, 3)
    )
    for method, means in zip(results[0], np.nanmean(errors, axis=1).T, strict=True):
        report.plots["roll_error_by_rotation"].curves[method] = _ROTATIONS_DEG, means.tolist()


def _eye_search(frame: Pyramid, pair_box: Array) -> Search:
    """Taller than the pair's box, from which a rolled face's eyes stand out."""
    region = centred_box(box_centre(pair_box), 1.2 * pair_box[2], 0.65 * pair_box[2])
    return Search(
        frame, region, np.multiply(_EYE_SCALES, pair_box[2] * _EYE_WIDTH / EYE_PAIR_WIDTH)
    )


def _train(
    core: Sequence[LabelledFace], detector: FaceDetector, rng: np.random.Generator
) -> EyeFinder:
    faces = [one for face in core for one in (face, mirrored(*face))]
    faces += [rolled_to(*face, float(rng.choice(_TRAINING_ROLLS_DEG))) for face in faces]

    def trained(name: str, rng: np.random.Generator) -> Detector:
        if name not in EYE_FEATURES:
            return train_pair_detector(EYE_PAIR_FEATURES["RBM"], faces[::2], rng)
        feature, examples = EYE_FEATURES[name], []
        for gray, points in faces:
            pair = eye_pair_box(points)
            pair[:2] += rng.normal(0, 0.03 * pair[2], 2)
            targets = eye_boxes(points, _EYE_WIDTH, feature.window)
            examples.append(Example(_eye_search(Pyramid(gray), pair), targets))
        return train_detector(feature, examples, _WRONG_EYE, rng)

    *eyes, pair = each_seeded("eye detectors", trained, [*EYE_FEATURES, "pair"], rng)
    return EyeFinder(pair, dict(zip(EYE_FEATURES, eyes, strict=True)), detector)


def _recognition(
    method: str,
    eyes: Sequence[Array | None],
    faces: Sequence[LabelledFace],
    labels: Array,
    report: Report,
    seed: int,
) -> None:
    people = ClosedSet(labels, np.array([two is not None for two in eyes]))
    transforms = [Similarity(1) if two is None else eye_transform(two) for two in eyes]
    unrotated = [Similarity(one.scale, one.shift) for one in transforms]
    for measure, placed in (("not rotated %", unrotated), ("rotated %", transforms)):
        views = zip(faces, placed, strict=True)
        crops = [Pyramid(gray).view(one @ _CROP_FRAMING, _CROP) for (gray, _), one in views]
        classify, same_draws = (
            rbf_svm(np.sqrt(whole_hogs(crops, 3, 3, 9))),
            np.random.default_rng(seed),
        )
        accuracy = people.accuracy(classify, _TRAINING_PHOTOS, False, same_draws)
        name = f"aligned by {method}"
        row = beside_published("imm", name, {measure: accuracy})
        report.add("Table 5: recognition in imm", name, row)
