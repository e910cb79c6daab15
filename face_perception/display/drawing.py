"""Draws what the pipeline found."""

from collections.abc import Sequence

import cv2
import numpy as np

from face_perception.display.canvas import Canvas
from face_perception.display.colors import COLORS, EYE_COLOR, RING_COLOR
from face_perception.face import Face, Status
from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import (
    EYE_PAIR_ASPECT,
    EYE_PAIR_WIDTH,
    Similarity,
    box_framing,
    eye_transform,
    face_transform,
)
from face_perception.media.photos import ImageInput, as_bgr

_MAX_LABEL_LETTERS = 40
_SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
_EYE_PAIR_OUTLINE = _SQUARE * [EYE_PAIR_WIDTH, EYE_PAIR_WIDTH * EYE_PAIR_ASPECT]


def draw_faces(image: ImageInput, faces: Sequence[Face]) -> Image:
    """A BGR copy of the image, with each face's box, eyes and name."""
    return annotated(as_bgr(image), faces)


def annotated(bgr: Image, faces: Sequence[Face], caption: str = "", rotate: int = 0) -> Image:
    canvas = Canvas(bgr, rotate)
    draw_overlay(canvas, faces, caption)
    return canvas.pixels


def draw_overlay(canvas: Canvas, faces: Sequence[Face], caption: str, footer_px: int = 0) -> None:
    """Each face's box, eyes and label, a strip of the aligned crops, and a caption."""
    crop_px = max(16, canvas.height // 6)
    for slot, face in enumerate(sorted(faces, key=lambda face: canvas.place(face.points)[2, 0])):
        color = COLORS[face.status]
        draw_box(canvas, face)
        draw_eye_pair(canvas, face)
        draw_eyes(canvas, face)
        corners, label = canvas.place(_box_frame(face)(_SQUARE)), canvas.text(_label(face), color)
        x, y = corners[:, 0].mean() - label.shape[1] / 2, corners[:, 1].min() - len(label)
        canvas.paste(label, x, y)
        if (slot + 1) * crop_px <= canvas.width:
            crop = Canvas(face.crop, mirror=canvas.mirror, fit=(crop_px, crop_px)).pixels
            cv2.rectangle(crop, (0, 0), (crop_px - 1, crop_px - 1), color, canvas.line_px)
            canvas.paste(crop, slot * crop_px, canvas.height - crop_px - footer_px)
    if caption:
        canvas.paste(canvas.small_text(caption), 0, 0)


def draw_box(canvas: Canvas, face: Face) -> None:
    canvas.outline(_box_frame(face)(_SQUARE), COLORS[face.status], canvas.line_px)


def draw_eye_pair(canvas: Canvas, face: Face) -> None:
    canvas.outline(eye_transform(face.points)(_EYE_PAIR_OUTLINE), EYE_COLOR, 1)


def draw_eyes(canvas: Canvas, face: Face) -> None:
    for x, y in np.rint(canvas.place(face.points[:2])).astype(int).tolist():
        cv2.circle(canvas.pixels, (x, y), max(2, canvas.line_px), EYE_COLOR, -1, cv2.LINE_AA)


def draw_progress_ring(canvas: Canvas, face: Face, progress: float) -> None:
    """It fills clockwise from the top of the head."""
    for share, color, width in ((1, COLORS[Status.UNUSABLE], 1), (progress, RING_COLOR, 3)):
        angles = np.linspace(0, 2 * np.pi * share, 48) * (-1 if canvas.mirror else 1)
        ring: Array = 0.8 * np.column_stack([np.sin(angles), -np.cos(angles)])
        canvas.outline(_box_frame(face)(ring), color, width * canvas.line_px, closed=False)


def _box_frame(face: Face) -> Similarity:
    return face_transform(face.points) @ box_framing()


def _label(face: Face) -> str:
    if face.name is None:
        return face.label
    cut = len(face.name) > _MAX_LABEL_LETTERS
    return f"{face.name[:_MAX_LABEL_LETTERS]}{'…' * cut}  {min(face.confidence, 0.99):.0%}"
