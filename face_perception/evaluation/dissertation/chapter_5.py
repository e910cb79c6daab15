"""Tables 8 to 10: HOG-BOW with an L2-SVM, beside HOG and SIFT with an RBF SVM."""

from pathlib import Path

import cv2
import numpy as np

from face_perception.evaluation.dissertation.closed_set import (
    MIRRORINGS,
    portraits_of,
    rbf_svm,
    svm,
    whole_hogs,
)
from face_perception.evaluation.dissertation.published import beside_published
from face_perception.evaluation.photo_set import PhotoSet
from face_perception.evaluation.report import Report
from face_perception.imaging.arrays import Array, Image
from face_perception.models import load_model
from face_perception.recognition.methods.hog_bow_svm import Codebook
from face_perception.runtime.batch import each

_COST = 2.0
_SIFT_SPAN = 6  # OpenCV's descriptor covers this many times its keypoint's size


def quarter_sifts(gray: Image) -> Array:
    """One upright descriptor for each quarter of the face."""
    height, width = (side / 2 for side in gray.shape)
    size = (width + height) / 2 / _SIFT_SPAN
    centres = [(x * width - 0.5, y * height - 0.5) for y in (0.5, 1.5) for x in (0.5, 1.5)]
    keypoints = [cv2.KeyPoint(x, y, size, 0) for x, y in centres]
    return np.ravel(cv2.SIFT_create().compute(gray, keypoints)[1])  # type: ignore[attr-defined]


def measure(photos: PhotoSet, models: Path, report: Report, rng: np.random.Generator) -> None:
    people, grays = portraits_of(photos)
    bags = np.array(each("HOG-BOW", load_model(Codebook, models, "codebook").bag, grays))
    methods = {
        "HOG": rbf_svm(whole_hogs(grays, 8, 8, 24)),
        "SIFT": rbf_svm(np.array(each("SIFT", quarter_sifts, grays))),
        "HOG-BOW": svm(bags @ bags.T, _COST),
    }
    seed, counts = rng.integers(2**31), photos.sample_counts()
    for name, classify in methods.items():
        for mirroring, mirrored in MIRRORINGS.items():
            accuracies = [
                people.accuracy(classify, count, mirrored, np.random.default_rng(seed))
                for count in counts
            ]
            for count, accuracy in zip(counts, accuracies, strict=True):
                title = f"Tables 8 to 10: 1 to 3 samples, {photos.name}"
                method = f"{name} from {count}"
                row = beside_published(photos.name, method, {f"{mirroring} %": accuracy})
                report.add(title, method, row)
            curve = counts, [accuracy.value for accuracy in accuracies]
            report.plots["accuracy_by_samples"].curves[f"{name}, {mirroring}"] = curve
