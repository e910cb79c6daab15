"""Fits the thresholds that depend on the detector's weights, on photos that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from face_perception.alignment.aligner import AppearanceScale
from face_perception.alignment.appearance import appearance_hog
from face_perception.detection.detector import DetectorThresholds, FaceDetector
from face_perception.detection.proposals import propose
from face_perception.imaging.arrays import Array, GrayImage
from face_perception.imaging.warping import Pyramid
from face_perception.runtime.batch import each
from face_perception.training.labels import TrainingFace

# How many false windows a news photo may send on from each stage. The first two set the time spent.
_PROPOSALS, _CANDIDATES, _FALSE_FACES = 8.0, 4.5, 0.02
_ZOOMS = (0.85, 1.0)
_FAINT_SHARE = 0.004  # of clear, near-frontal faces
_LOWEST_LOG_ODDS = -5.0
_APPEARANCE_MARGIN = 0.87


def fit_thresholds(
    detector: FaceDetector, scenes: Sequence[GrayImage], faces: Sequence[TrainingFace]
) -> DetectorThresholds:
    frames = [
        Pyramid(cv2.resize(scene[:, ::side], None, fx=zoom, fy=zoom))
        for scene in scenes
        for zoom in _ZOOMS
        for side in (1, -1)
    ]

    def passing(log_odds: Sequence[Sequence[float]], a_photo: float) -> Array:
        ranked = np.sort(np.concatenate([*log_odds, [_LOWEST_LOG_ODDS]]))[::-1]
        return np.array(ranked[min(int(a_photo * len(frames)), len(ranked) - 1)])

    network, smallest = detector.proposal_network, detector.settings.min_face_px
    found = each("proposals", lambda f: propose(network, f, smallest, _LOWEST_LOG_ODDS), frames)
    proposal = passing([[one.log_odds for one in own] for own in found], _PROPOSALS)
    evidence = [
        [detector.evidence(frame, one) for one in own if one.log_odds >= proposal]
        for frame, own in zip(frames, found, strict=True)
    ]
    clear = each("faces", lambda f: detector.inspect(Pyramid(f.gray), f.points).log_odds, faces)
    lenient = DetectorThresholds(
        proposal,
        passing(evidence, _CANDIDATES),
        np.array(0.0),
        np.array(np.quantile(clear, _FAINT_SHARE)),
    )
    false = each("false faces", replace(detector, thresholds=lenient).search, frames)
    face = passing([[one.log_odds for one in own] for own in false], _FALSE_FACES)
    return replace(lenient, face=np.maximum(face, 0.0))


def fit_appearance_scale(rooms: Sequence[TrainingFace]) -> AppearanceScale:
    hogs = np.array([appearance_hog(Pyramid(face.gray), face.points) for face in rooms])
    people, squares = np.array([face.person for face in rooms]), np.sum(hogs**2, axis=1)
    distances = (squares + squares[:, None] - 2 * hogs @ hogs.T)[people != people[:, None]]
    return AppearanceScale(np.array(_APPEARANCE_MARGIN * np.sqrt(distances.min())))
