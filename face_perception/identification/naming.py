"""The one step that names an observation, and the `Face` that reports it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from face_perception.alignment.landmarks import Landmarks
from face_perception.face import Face, Status
from face_perception.gallery import Person
from face_perception.identification.index import Snapshot
from face_perception.identification.location import (
    FACING_WITHIN_DEG,
    Sensors,
    locate,
    off_camera_deg,
)
from face_perception.identification.observation import Observation
from face_perception.identification.view import View
from face_perception.imaging.arrays import ColorImage, Scores
from face_perception.imaging.geometry import clip_box, eye_pair_box
from face_perception.imaging.warping import Frame, framing
from face_perception.recognition.decision import Verdict, decide
from face_perception.settings import Settings

CROP_EYE_DISTANCE, CROP_EYE_ROW = 0.36, 0.38  # as shares of the side of a crop with no margin


class Findings(NamedTuple):
    """What is known about a face. A photo gives the first four, and a track gives all."""

    landmarks: Landmarks
    view: Observation | View  # the one that the verdict is about
    verdict: Verdict
    facing_camera: bool
    track_id: int | None = None
    live: bool | None = None
    visitor_id: str | None = None


def identify(
    observation: Observation | View,
    snapshot: Snapshot,
    stranger_rate: float,
    scores: Scores | None = None,
) -> Verdict:
    """Who this is. A track passes the `scores` that it has gathered over its frames."""
    scores = snapshot.match(observation.embedding) if scores is None else scores
    verdict = decide(scores, stranger_rate, observation.recognizer.confidence)
    return verdict._replace(status=Status.UNUSABLE) if observation.quality.flaw else verdict


def photo_findings(observation: Observation, verdict: Verdict) -> Findings:
    face = observation.landmarks
    return Findings(face, observation, verdict, off_camera_deg(face) < FACING_WITHIN_DEG)


def make_faces(
    frame: Frame,
    findings: Sequence[Findings],
    people: Sequence[Person],
    sensors: Sensors,
    settings: Settings,
) -> list[Face]:
    return _one_face_a_name([_face(frame, own, people, sensors, settings) for own in findings])


def _face(
    frame: Frame, findings: Findings, people: Sequence[Person], sensors: Sensors, settings: Settings
) -> Face:
    face, verdict = findings.landmarks, findings.verdict
    nearest = None if verdict.nearest is None else people[verdict.nearest]
    named = nearest if verdict.status is Status.KNOWN else None
    left_eye, right_eye, nose, *mouth = map(tuple, np.round(face.points, 2).tolist())
    position_m, orientation = locate(face, sensors, settings.eye_distance_m)
    return Face(
        track_id=findings.track_id,
        box=clip_box(face.box, frame.shape),
        eye_pair=clip_box(eye_pair_box(face.points), frame.shape),
        eyes=(left_eye, right_eye),
        roll_deg=round(face.roll_deg, 2),
        yaw_deg=round(face.yaw_deg, 1),
        pitch_deg=round(face.pitch_deg, 1),
        facing_camera=findings.facing_camera,
        covering=face.covering,
        status=verdict.status,
        reason=findings.view.quality.flaw if verdict.status is Status.UNUSABLE else None,
        person_id=named.person_id if named else None,
        name=named.name if named else None,
        external_id=named.external_id if named else None,
        nearest=nearest.name if nearest else None,
        confidence=verdict.confidence,
        live=findings.live,
        visitor_id=findings.visitor_id,
        nose=nose,
        mouth=(mouth[0], mouth[1]),
        position_m=position_m,
        orientation=orientation,
        embedding=findings.view.embedding,
        _cut_crop=_crop_for_later(frame, face, settings),
    )


def _one_face_a_name(faces: Sequence[Face]) -> list[Face]:
    """Where a name fits several faces, the best keeps it and the others are ambiguous.

    A person and a picture of them do not compete.
    """
    ranked = sorted(faces, key=lambda face: (face.live is True, face.confidence))
    best = {(face.person_id, face.live is False): face for face in ranked}
    return [
        face
        if face.person_id is None or best[face.person_id, face.live is False] is face
        else replace(face, status=Status.AMBIGUOUS, person_id=None, name=None, external_id=None)
        for face in faces
    ]


def _crop_for_later(frame: Frame, face: Landmarks, settings: Settings) -> Callable[[], ColorImage]:
    side = settings.crop_size_px
    inner = side / (1 + 2 * settings.crop_margin)
    eye_row = (side - inner) / 2 + CROP_EYE_ROW * inner
    to_image = face.level_transform @ framing(CROP_EYE_DISTANCE * inner, side, eye_row)
    return frame.color_view_later(to_image, (side, side))
