"""Places the eyes of a face that shows both: eye-pair, eyes, and then the refinement."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from face_perception.alignment.appearance import appearance_hog
from face_perception.alignment.eye_pair import find_eye_pair
from face_perception.alignment.eyes import find_eyes
from face_perception.alignment.landmarks import BOTH_EYES_YAW_DEG, Landmarks
from face_perception.alignment.refinement import Refiner
from face_perception.alignment.window_classifier import WindowClassifier
from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.geometry import MEAN_FACE, eye_pair_box, eye_transform
from face_perception.imaging.warping import Pyramid, Rotated
from face_perception.models import load_model

_LEVEL_PAIR = eye_pair_box(MEAN_FACE)
# In eye distances. A step that moves a point further from the face network's has gone astray.
_MAX_MOVE = 0.2
_MAX_NUDGE = 0.05  # the last round of the refinement is trained on errors of about this size


@dataclass(frozen=True)
class AppearanceScale:
    """Fitted by `train`: a little under the least distance between two people's HOGs."""

    distance: Array


@dataclass(frozen=True)
class Aligner:
    """A profile, or a face in sunglasses, keeps the points that the face network estimated."""

    eye_pair: WindowClassifier
    eye: WindowClassifier
    refiner: Refiner
    appearance_scale: AppearanceScale

    @classmethod
    def load(cls, folder: Path) -> "Aligner":
        return cls(
            load_model(WindowClassifier, folder, "eye_pair"),
            load_model(WindowClassifier, folder, "eye"),
            load_model(Refiner, folder, "refiner"),
            load_model(AppearanceScale, folder, "appearance_scale"),
        )

    def align(self, frame: Pyramid, face: Landmarks) -> Landmarks:
        """For a face that has just been found."""
        if _shows_both_eyes(face):
            points = np.vstack([self.find_eyes(frame, face.points), face.points[2:]])
            face = _moved(face, (points + face.points) / 2)  # the two estimates err differently
        return self.refine(frame, face)

    def find_eyes(self, frame: Pyramid, rough_points: Points) -> Points:
        """The dissertation's two detectors, on the face as the rough points level it."""
        level = Rotated(frame, eye_transform(rough_points))
        pair_box = find_eye_pair(self.eye_pair, level, _LEVEL_PAIR)
        return level.to_frame(find_eyes(self.eye, level, pair_box))

    def refine(self, frame: Pyramid, face: Landmarks) -> Landmarks:
        """The last step alone, which is enough for a face that is being followed."""
        if _shows_both_eyes(face):
            points = self.refiner.refine(frame, face.points)
            if face.covering:  # nothing shows where the nose and the mouth are
                points[2:] = face.points[2:]
            face = _moved(face, points)
        return self.with_appearance(frame, face)

    def nudge(self, frame: Pyramid, face: Landmarks) -> Landmarks | None:
        """For a bare face that has hardly moved since the frame before. Else None."""
        if face.covering or not _shows_both_eyes(face):
            return None
        points = self.refiner.refine(frame, face.points, rounds=1)
        if _strays(face, points, _MAX_NUDGE):
            return None
        return self.with_appearance(frame, replace(face, points=points))

    def with_appearance(self, frame: Pyramid, face: Landmarks) -> Landmarks:
        hog = appearance_hog(frame, face.points)
        return replace(face, appearance=hog / float(self.appearance_scale.distance))


def _shows_both_eyes(face: Landmarks) -> bool:
    return abs(face.yaw_deg) < BOTH_EYES_YAW_DEG and face.covering != "sunglasses"


def _strays(face: Landmarks, points: Points, eye_distances: float) -> bool:
    return bool(np.abs(points - face.points).max() > eye_distances * face.transform.scale)


def _moved(face: Landmarks, points: Points) -> Landmarks:
    return face if _strays(face, points, _MAX_MOVE) else replace(face, points=points)
