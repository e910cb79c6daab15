"""Labels the faces in the training photos with two teacher models: YuNet and Face Mesh.

It needs an environment of its own, with tools/label_requirements.txt. See docs/training.md.

Usage: python tools/label_faces.py DATA/train YUNET.onnx teacher_labels.csv
"""

import argparse
import csv
import math
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from mediapipe.python.solutions.face_mesh import FaceMesh

POINTS = ("left_eye", "right_eye", "nose", "mouth_left", "mouth_right")
POINT_COLUMNS = [f"{point}_{axis}" for point in POINTS for axis in "xy"]
COLUMNS = [
    *("file", "score", "x", "y", "width", "height"),
    *POINT_COLUMNS,
    *(f"mesh_{column}" for column in (*POINT_COLUMNS, "yaw_deg", "pitch_deg")),
]
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png")
BORDER_PX = 32  # both teachers miss faces that fill the photo
MIN_SCORE = 0.4  # low, so that training also knows where a face only might be
MESH_FROM_SCORE, MESH_FROM_PX = 0.6, 32
MESH_VIEW_PX, MESH_VIEW_BOXES = 224, 1.7
# Indices into the mesh.
FIVE = [468, 473, 4, 61, 291]  # the iris centres, the nose's tip and the mouth's corners
LEFT, RIGHT, FOREHEAD, CHIN = [33, 133, 234], [263, 362, 454], 10, 152


@cache
def teachers(yunet: Path) -> tuple[Any, Any]:
    cv2.setNumThreads(1)
    detector = cv2.FaceDetectorYN.create(str(yunet), "", (320, 320), MIN_SCORE)
    return detector, FaceMesh(True, refine_landmarks=True, min_detection_confidence=0.3)


def mesh_labels(mesh: Any, bgr: np.ndarray, box: np.ndarray) -> list[float]:
    """Five points, yaw and pitch; or nothing, where the mesh finds no face in the box."""
    pixel = MESH_VIEW_BOXES * box[2:].max() / MESH_VIEW_PX
    origin = box[:2] + box[2:] / 2 - pixel * MESH_VIEW_PX / 2
    to_photo = np.array([[pixel, 0, origin[0]], [0, pixel, origin[1]]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    view = cv2.warpAffine(bgr, to_photo, (MESH_VIEW_PX, MESH_VIEW_PX), flags=flags)
    found = mesh.process(cv2.cvtColor(view, cv2.COLOR_BGR2RGB)).multi_face_landmarks
    if not found:
        return []
    vertices = MESH_VIEW_PX * np.array([(at.x, at.y, at.z) for at in found[0].landmark])
    across = vertices[RIGHT].mean(axis=0) - vertices[LEFT].mean(axis=0)
    down = vertices[CHIN] - vertices[FOREHEAD]
    forward = np.cross(down, across)
    forward /= np.linalg.norm(forward)
    # Yaw and pitch are those of the level face.
    level = complex(*forward[:2]) / np.exp(1j * math.atan2(across[1], across[0]))
    yaw, pitch = math.atan2(level.real, -forward[2]), math.asin(-level.imag)
    points = origin + pixel * (vertices[FIVE, :2] - 0.5)
    return [*points.ravel(), math.degrees(yaw), math.degrees(pitch)]


def label(photo: Path, data: Path, yunet: Path) -> list[list[object]]:
    (detector, mesh), bgr = teachers(yunet), cv2.imread(str(photo))
    padded = cv2.copyMakeBorder(bgr, *[BORDER_PX] * 4, cv2.BORDER_CONSTANT)
    detector.setInputSize(padded.shape[1::-1])
    faces, rows = detector.detect(padded)[1], []
    for face in () if faces is None else faces:
        box, points, score = face[:4] - [BORDER_PX, BORDER_PX, 0, 0], face[4:14], face[14]
        clear = score >= MESH_FROM_SCORE and box[3] >= MESH_FROM_PX
        values = [
            score,
            *box,
            *(points - BORDER_PX),
            *(mesh_labels(mesh, bgr, box) if clear else ()),
        ]
        rows.append([photo.relative_to(data).as_posix(), *(f"{value:.2f}" for value in values)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "yunet", "output"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    photos = sorted(p for p in given.data.rglob("*") if p.suffix.lower() in PHOTO_SUFFIXES)
    work = partial(label, data=given.data, yunet=given.yunet)
    with (
        given.output.open("x", newline="", encoding="utf-8") as file,
        ProcessPoolExecutor() as pool,
    ):
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for rows in pool.map(work, photos, chunksize=64):
            writer.writerows(rows)


if __name__ == "__main__":
    main()
