"""One look at one face, and its way into a `Face`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from face_perception.arrays import Array
from face_perception.face import Face, Status
from face_perception.gallery import Person
from face_perception.geometry import clip_box, eye_pair_box, eye_pose, face_box, roll_deg
from face_perception.recognition.decision import Calibration, Verdict, decide
from face_perception.recognition.quality import Quality
from face_perception.recognition.recognizer import Match
from face_perception.warping import Frame, framing

CROP_EYE_DISTANCE, CROP_EYE_ROW = 0.36, 0.38  # as shares of the crop's side


class Sighting(NamedTuple):
    description: Array
    match: Match
    quality: Quality

    def verdict(self, calibration: Calibration, stranger_rate: float) -> Verdict:
        """By this look alone."""
        verdict = decide(self.match, calibration, stranger_rate)
        return verdict._replace(status=Status.UNUSABLE) if self.quality.flaw else verdict


def make_face(
    frame: Frame,
    points: Array,
    verdict: Verdict,
    flaw: str | None,
    people: Sequence[Person],
    crop_size_px: int,
    track_id: int | None = None,
) -> Face:
    nearest = None if verdict.nearest is None else people[verdict.nearest]
    named = nearest if verdict.status is Status.KNOWN else None
    to_mean_face = framing(
        CROP_EYE_DISTANCE * crop_size_px, crop_size_px, CROP_EYE_ROW * crop_size_px
    )
    left_eye, right_eye, nose, *mouth = map(tuple, np.round(points, 2).tolist())
    return Face(
        track_id=track_id,
        box=clip_box(face_box(points), frame.shape),
        eye_pair=clip_box(eye_pair_box(points), frame.shape),
        eyes=(left_eye, right_eye),
        roll_deg=round(roll_deg(points), 2),
        status=verdict.status,
        reason=flaw if verdict.status is Status.UNUSABLE else None,
        person_id=named.person_id if named else None,
        name=named.name if named else None,
        nearest=nearest.name if nearest else None,
        confidence=verdict.confidence,
        crop=frame.color_view(eye_pose(points) @ to_mean_face, (crop_size_px, crop_size_px)),
        nose=nose,
        mouth=(mouth[0], mouth[1]),
    )


def one_face_a_name(faces: Sequence[Face]) -> list[Face]:
    """Where a name fits several faces, the best keeps it and the others are ambiguous."""
    best = {face.person_id: face for face in sorted(faces, key=lambda face: face.confidence)}
    return [
        face
        if face.person_id is None or best[face.person_id] is face
        else replace(face, status=Status.AMBIGUOUS, person_id=None, name=None)
        for face in faces
    ]
