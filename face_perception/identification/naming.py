"""The one step that names an observation, and the `Face` that reports it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from face_perception.face import Face, Status
from face_perception.gallery import Person
from face_perception.identification.index import Snapshot
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Points
from face_perception.imaging.geometry import clip_box, eye_pair_box
from face_perception.imaging.warping import framing
from face_perception.recognition.decision import Verdict, decide

CROP_EYE_DISTANCE, CROP_EYE_ROW = 0.36, 0.38  # as shares of the crop's side


def identify(observation: Observation, snapshot: Snapshot, stranger_rate: float) -> Verdict:
    scores = snapshot.match(observation.embedding)
    verdict = decide(scores, stranger_rate, observation.recognizer.confidence)
    return verdict._replace(status=Status.UNUSABLE) if observation.quality.flaw else verdict


def make_face(
    observation: Observation,
    verdict: Verdict,
    people: Sequence[Person],
    crop_size_px: int,
    track_id: int | None = None,
    smoothed: Points | None = None,
) -> Face:
    frame, face = observation.frame, observation.landmarks
    face = face if smoothed is None else replace(face, points=smoothed)
    nearest = None if verdict.nearest is None else people[verdict.nearest]
    named = nearest if verdict.status is Status.KNOWN else None
    to_mean_face = framing(
        CROP_EYE_DISTANCE * crop_size_px, crop_size_px, CROP_EYE_ROW * crop_size_px
    )
    left_eye, right_eye, nose, *mouth = map(tuple, np.round(face.points, 2).tolist())
    return Face(
        track_id=track_id,
        box=clip_box(face.box, frame.shape),
        eye_pair=clip_box(eye_pair_box(face.points), frame.shape),
        eyes=(left_eye, right_eye),
        roll_deg=round(face.roll_deg, 2),
        yaw_deg=round(face.yaw_deg, 1),
        pitch_deg=round(face.pitch_deg, 1),
        facing_camera=max(abs(face.yaw_deg), abs(face.pitch_deg)) < 20,
        covering=face.covering,
        status=verdict.status,
        reason=observation.quality.flaw if verdict.status is Status.UNUSABLE else None,
        person_id=named.person_id if named else None,
        name=named.name if named else None,
        external_id=named.external_id if named else None,
        nearest=nearest.name if nearest else None,
        confidence=verdict.confidence,
        live=None,
        visitor_id=None,
        crop=frame.color_view(face.level_transform @ to_mean_face, (crop_size_px, crop_size_px)),
        nose=nose,
        mouth=(mouth[0], mouth[1]),
    )


def one_face_a_name(faces: Sequence[Face]) -> list[Face]:
    """Where a name fits several faces, the best keeps it and the others are ambiguous."""
    best = {face.person_id: face for face in sorted(faces, key=lambda face: face.confidence)}
    return [
        face
        if face.person_id is None or best[face.person_id] is face
        else replace(face, status=Status.AMBIGUOUS, person_id=None, name=None, external_id=None)
        for face in faces
    ]
