"""Runs the three alignment steps on a face box, and says how face-like the result is."""

from dataclasses import dataclass, replace
from pathlib import Path

from face_perception.alignment.eye_pair import find_eye_pair
from face_perception.alignment.eyes import find_eyes
from face_perception.alignment.landmarks import Landmarks
from face_perception.alignment.refinement import Refiner
from face_perception.alignment.verifier import Verifier, face_evidence
from face_perception.alignment.window_classifier import WindowClassifier
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import (
    MEAN_FACE,
    Similarity,
    box_transform,
    eye_transform,
    face_transform,
)
from face_perception.imaging.warping import Pyramid, Rotated
from face_perception.models import load_model

_MIN_EYE_PAIR_SCORE = -0.8
FAINT_LOG_ODDS = 3.5
_SURE_LOG_ODDS = 5.0
_QUICK_ROUNDS, _SMALL_MOTION = (1, 3, 5), 0.1  # enough for a move of so many eye distances
_AGREEMENT = 0.08  # in eye distances: two estimates this close are averaged


@dataclass(frozen=True)
class Aligner:
    eye_pair: WindowClassifier
    eye: WindowClassifier
    refiner: Refiner
    verifier: Verifier

    @classmethod
    def load(cls, folder: Path) -> "Aligner":
        return cls(
            load_model(WindowClassifier, folder, "eye_pair"),
            load_model(WindowClassifier, folder, "eye"),
            load_model(Refiner, folder, "refiner"),
            load_model(Verifier, folder, "verifier"),
        )

    def align(self, frame: Pyramid, level: Rotated, box: Array) -> Landmarks | None:
        """From a face's box in the levelled frame. None where that holds no eye-pair."""
        pair_box, pair_score = find_eye_pair(self.eye_pair, level, box)
        if pair_score < _MIN_EYE_PAIR_SCORE:
            return None
        eyes = find_eyes(self.eye, level, pair_box)
        first = self._settle(frame, level.to_frame @ eye_transform(eyes))
        if first.log_odds >= _SURE_LOG_ODDS:
            return first
        # Glasses and fringes can mislead the window detectors where they leave the cascade right.
        second = self._settle(frame, level.to_frame @ box_transform(box))
        best = first if first.log_odds >= second.log_odds else second
        if abs(first.points - second.points).max() < _AGREEMENT * face_transform(best.points).scale:
            return replace(best, points=(first.points + second.points) / 2)
        return best

    def follow(self, frame: Pyramid, last_points: Array) -> Landmarks:
        """A face's points, from where they were in the frame before."""
        pose, points = (
            face_transform(last_points),
            self.refiner.refine(frame, last_points, _QUICK_ROUNDS),
        )
        if abs(points - last_points).max() < _SMALL_MOTION * pose.scale:
            face = self.verified(frame, points)
            if face.log_odds >= FAINT_LOG_ODDS:
                return face
        return self._settle(frame, pose)

    def _settle(self, frame: Pyramid, pose: Similarity) -> Landmarks:
        return self.verified(frame, self.refiner.refine(frame, pose(MEAN_FACE)))

    def verified(self, frame: Pyramid, points: Array) -> Landmarks:
        evidence = face_evidence(self.eye_pair, frame, points)
        return Landmarks(points, self.verifier.log_odds(evidence), evidence)
