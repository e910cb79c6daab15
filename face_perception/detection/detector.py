"""Finds faces and their five points: the scout hints, the cascade boxes, the alignment confirms."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from face_perception.alignment.aligner import FAINT_LOG_ODDS, Aligner
from face_perception.alignment.landmarks import Landmarks
from face_perception.detection.cascade import load_cascade
from face_perception.detection.confirmation import confirm
from face_perception.detection.scout import Hint, Levels, Scout
from face_perception.errors import ImageError
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import (
    MEAN_FACE,
    Similarity,
    box_framing,
    centred_box,
    face_transform,
    overlap,
)
from face_perception.imaging.warping import Pyramid
from face_perception.settings import Settings

MAX_FACES = 500
UPRIGHT = (0,)
TILTED = ((-30, 30), (-60, 60), (-90, 90))
EVERY_TILT = sum(TILTED, UPRIGHT)
_MIN_HINT_SCORE, _FAINT_HINT_SCORE, _TILTED_PRIOR = 5.0, 9.0, -1.5
_MIN_LOG_ODDS = -0.5
_MIN_JOINT_SCORE = 10.0  # of the scout and the verifier, whose mistakes differ
_SAME_FACE_OVERLAP, _FAINT_FACE_OVERLAP = 0.5, 0.15
_MIN_EYE_DISTANCE_PX = 6
_LARGE_PHOTO_FACE_SHARE = 1 / 30  # of the short side: smaller faces in a large photo are left out


def same_face(first_box: Array, second_box: Array) -> bool:
    return overlap(first_box, second_box) > _SAME_FACE_OVERLAP


def stands_apart(face: Landmarks, others: Iterable[Landmarks]) -> bool:
    return _is_apart(face.box, face.log_odds < FAINT_LOG_ODDS, (other.box for other in others))


def _is_apart(box: Array, faint: bool, others: Iterable[Array]) -> bool:
    """A faint face that touches another is most often a piece of it, such as the forehead."""
    limit = _FAINT_FACE_OVERLAP if faint else _SAME_FACE_OVERLAP
    return all(overlap(box, other) <= limit for other in others)


class FaceDetector:
    def __init__(self, scout: Scout, aligner: Aligner, settings: Settings) -> None:
        load_cascade()  # so that a missing file is reported now, and not on the first frame
        self.scout, self.aligner, self.settings = scout, aligner, settings

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> "FaceDetector":
        aligner = Aligner.load(folder)
        return cls(Scout.load(folder), aligner, settings)

    def search(
        self,
        frame: Pyramid,
        followed: Sequence[Landmarks] = (),
        tilts_deg: Sequence[int] | None = None,
    ) -> list[Landmarks]:
        """The faces in a grey frame besides those already followed, largest first.

        Tilts count from the camera's upright. Without any it is a photo, which may also be from
        another camera, so the picture's own upright gets every tilt too.
        """
        smallest = max(self.settings.min_face_px, _LARGE_PHOTO_FACE_SHARE * min(frame.image.shape))
        priors = _priors(tuple(tilts_deg or EVERY_TILT), self.settings.rotate, tilts_deg is None)
        candidates: list[Landmarks] = []
        clear = [face.box for face in followed]
        for hint in self.scout.hints(Levels(frame, smallest), priors, _MIN_HINT_SCORE):
            faint = hint.score < _FAINT_HINT_SCORE
            if _is_apart(_box_of(hint), faint, clear) and (face := self._at(frame, hint)):
                candidates.append(face)
                if face.log_odds >= FAINT_LOG_ODDS:
                    clear.append(face.box)
                if len(clear) > MAX_FACES:
                    raise ImageError(f"too many faces: the limit is {MAX_FACES} in one image")
        found: list[Landmarks] = []
        for face in sorted(candidates, key=lambda face: -face.log_odds):
            if stands_apart(face, [*followed, *found]):
                found.append(face)
        return sorted(found, key=lambda face: -face.box[2])

    def follow(self, frame: Pyramid, last: Landmarks) -> Landmarks | None:
        """The face near where one was in the frame before, if it is still there."""
        face = self.aligner.follow(frame, last.points)
        return face if _is_face(frame, face) else None

    def inspect(self, frame: Pyramid, points: Array) -> Landmarks:
        """The pose and covering of a face whose points are known, such as a stored sample."""
        return self.aligner.verified(frame, points)

    def rehearse(self, frame: Pyramid) -> Landmarks:
        """Take every step on a frame with no face, so that each kernel is loaded."""
        self.search(frame)
        middle = Similarity(min(frame.image.shape) / 2, complex(*frame.image.shape) / 2)
        confirm(frame, Hint(middle, 0))
        return self.aligner.follow(frame, (middle @ box_framing().inverse)(MEAN_FACE))

    def _at(self, frame: Pyramid, hint: Hint) -> Landmarks | None:
        boxed = confirm(frame, hint)
        face = boxed and self.aligner.align(frame, *boxed)
        agreed = face and hint.score + face.log_odds >= _MIN_JOINT_SCORE
        return face if face and agreed and _is_face(frame, face) else None


def most_central(faces: Sequence[Landmarks], image_shape: tuple[int, ...]) -> Landmarks:
    centre = np.array([image_shape[1], image_shape[0]]) / 2
    return min(faces, key=lambda face: float(np.linalg.norm(face.points.mean(axis=0) - centre)))


@cache
def _priors(tilts_deg: tuple[int, ...], rotate: int, unturned_too: bool) -> dict[int, float]:
    """By the tilt in the frame."""
    uprights = {-rotate % 360, 0} if unturned_too else {-rotate % 360}
    tilts = {(upright + tilt) % 360 for upright in uprights for tilt in tilts_deg}
    return {tilt: 0.0 if tilt in uprights else _TILTED_PRIOR for tilt in sorted(tilts)}


def _box_of(hint: Hint) -> Array:
    centre, width = hint.to_image.shift, hint.to_image.scale
    return centred_box((centre.real, centre.imag), width, width)


def _is_face(frame: Pyramid, face: Landmarks) -> bool:
    (x, y), (height, width) = face.points[2].tolist(), frame.image.shape
    in_view = 0 <= x < width and 0 <= y < height
    sized = face_transform(face.points).scale >= _MIN_EYE_DISTANCE_PX
    return bool(face.log_odds >= _MIN_LOG_ODDS and in_view and sized)
