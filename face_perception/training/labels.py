"""Turns the teachers' labels, from tools/label_faces.py, into faces to learn from."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from face_perception.alignment.landmarks import OCCLUSIONS
from face_perception.errors import FacePerceptionError
from face_perception.imaging.arrays import Array, GrayImage, Points
from face_perception.imaging.geometry import BOX_FRAMING, Similarity, face_transform
from face_perception.imaging.warping import Pyramid, framing

# The columns after the file's name.
_SCORE, _BOX, _ROUGH, _MESH, _ANGLES = 0, slice(1, 5), slice(5, 15), slice(15, 25), slice(25, 27)
_COLUMNS = 27
_MIN_SCORE, _MIN_HEIGHT_PX = 0.6, 32
_MAX_DISAGREEMENT = 0.1  # between the teachers' points, in box heights
# Face Mesh reads large yaws short. These are its yaws, and the true ones, in train/head_poses.
_MESH_YAWS, _TRUE_YAWS = (0, 25, 37, 48, 56, 60, 65), (0, 27, 43, 58, 72, 82, 90)
_YAW_BY_NOSE_DEG = 110  # for each eye distance by which YuNet's nose is off the middle
# The eyes' brightness over the cheeks': sunglasses below the first, and none above the second.
_DARK_EYES = (0.37, 0.64)
_EYES_VIEW = framing(eye_distance_px=16, width=32, eye_row=4)


class TrainingFace(NamedTuple):
    """One face in a grey photo. Its labels are model-labelled, except in train/landmarks."""

    gray: GrayImage
    points: Points
    yaw_deg: float
    pitch_deg: float
    exact: bool  # or else only YuNet's rough points are known
    occlusion: Array  # for each of OCCLUSIONS: 1, 0, or NaN if it is not known
    others: Array  # the boxes of whatever else in the photo may be a face
    photo: Path

    @property
    def transform(self) -> Similarity:
        return face_transform(self.points, self.yaw_deg, self.pitch_deg)

    @property
    def window(self) -> Similarity:
        return self.transform @ BOX_FRAMING

    @property
    def person(self) -> str:
        """In a folder of people."""
        return str(self.photo.parent)


def read_teacher_labels(path: Path) -> dict[str, Array]:
    """For each photo, a row for each face, with NaN where Face Mesh found none."""
    rows = defaultdict(list)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            for name, *values in list(csv.reader(file))[1:]:
                rows[name].append([*map(float, values), *[np.nan] * (_COLUMNS - len(values))])
    except (OSError, ValueError) as error:
        raise FacePerceptionError(
            f"cannot read the teachers' labels {path} ({error}): tools/label_faces.py makes them"
        ) from error
    return {name: np.array(faces) for name, faces in rows.items()}


def teacher_boxes(rows: Array | None) -> Array:
    return np.empty((0, 4)) if rows is None else rows[:, _BOX]


def labelled_faces(
    photo: Path, gray: GrayImage, rows: Array, every: bool
) -> Sequence[TrainingFace]:
    """Every clear face in the photo, or only the most central one."""
    boxes = teacher_boxes(rows)
    clear = np.flatnonzero((rows[:, _SCORE] >= _MIN_SCORE) & (boxes[:, 3] >= _MIN_HEIGHT_PX))
    offsets = np.hypot(*(boxes[:, :2] + (boxes[:, 2:] - gray.shape[::-1]) / 2).T)
    central = sorted(clear, key=lambda k: offsets[k] / boxes[k, 3])[: None if every else 1]
    return [_face(photo, gray, rows[k], np.delete(boxes, k, 0)) for k in central]


def _face(photo: Path, gray: GrayImage, row: Array, others: Array) -> TrainingFace:
    rough, mesh = row[_ROUGH].reshape(5, 2), row[_MESH].reshape(5, 2)
    exact = bool(np.abs(rough - mesh).mean() < _MAX_DISAGREEMENT * row[_BOX][3])
    if exact:
        yaw, pitch = row[_ANGLES].tolist()
        yaw = float(np.sign(yaw) * np.interp(abs(yaw), _MESH_YAWS, _TRUE_YAWS))
    else:
        nose = face_transform(rough).inverse(rough)[2, 0]
        yaw, pitch = float(np.clip(_YAW_BY_NOSE_DEG * nose, -85, 85)), 0.0
    face = TrainingFace(
        gray, mesh if exact else rough, yaw, pitch, exact, np.zeros(len(OCCLUSIONS)), others, photo
    )
    if photo.name.startswith("masked_"):  # many of these wear a cap or sunglasses too
        face.occlusion[:] = 1, np.nan, np.nan, 0
    else:
        face.occlusion[1] = _sunglasses(face)
    return face


def _sunglasses(face: TrainingFace) -> float:
    """No data set labels them, and they must not be learnt as bare eyes."""
    view = Pyramid(face.gray).view(face_transform(face.points) @ _EYES_VIEW, (32, 18))
    eyes = max(np.quantile(view[3:8, left : left + 9], 0.6) for left in (3, 20))
    brightness = (eyes + 4) / (np.median(view[12:, 5:27]) + 4)
    if brightness > _DARK_EYES[1]:
        return 0.0
    return 1.0 if brightness < _DARK_EYES[0] and abs(face.yaw_deg) < 50 else np.nan
