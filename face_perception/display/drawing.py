"""Draws what the pipeline found."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from face_perception.display.canvas import MIN_TEXT_PX, Canvas
from face_perception.display.colors import COLORS, DIRECTION_COLOR, EYE_COLOR, Color
from face_perception.display.layout import place_labels, shared_area
from face_perception.display.text import text_tile, wrapped_tile
from face_perception.face import Face
from face_perception.imaging.arrays import Array, ColorImage, Image, Points
from face_perception.imaging.geometry import (
    BOX_FRAMING,
    EYE_PAIR_ASPECT,
    EYE_PAIR_WIDTH,
    Similarity,
    eye_transform,
    face_transform,
)
from face_perception.imaging.warping import Frame
from face_perception.media.photos import ImageInput, as_bgr

_MAX_NAME_LETTERS = 40
_SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
_EYE_PAIR_OUTLINE = _SQUARE * [EYE_PAIR_WIDTH, EYE_PAIR_WIDTH * EYE_PAIR_ASPECT]
_ARROW_LENGTH, _ARROW_TIP = 0.8, 0.1  # in face widths
_RING_RADIUS = 0.8  # in face widths: just outside the corners of the box


def draw_faces(image: ImageInput, faces: Sequence[Face], rotate: int = 0) -> ColorImage:
    """A BGR copy of the image, with each face's box, eyes, direction and label.

    `rotate` is a clockwise rotation of the result, as in the setting of that name.
    """
    pixels = as_bgr(image)
    Frame(pixels)  # refuses what is no image
    canvas = Canvas(pixels, rotate)
    _draw_marks(canvas, faces, top_px=0, bottom_px=0)
    return canvas.pixels


def annotated(bgr: Image, faces: Sequence[Face], caption: str = "", rotate: int = 0) -> ColorImage:
    """A video frame with `draw_overlay` on it."""
    canvas = Canvas(bgr, rotate)
    draw_overlay(canvas, faces, caption)
    return canvas.pixels


def draw_overlay(
    canvas: Canvas, faces: Sequence[Face], caption: str, footer_px: int = 0, crops: bool = True
) -> None:
    """The faces, a caption, and a strip of the aligned crops. The footer is left free."""
    caption_px = 0
    if caption:
        tile = canvas.small_text(caption)
        canvas.paste(tile, 0, 0)
        caption_px = len(tile)
    taken = _draw_marks(canvas, faces, caption_px, footer_px)
    if crops:
        _draw_crops(canvas, faces, taken, footer_px)


def face_rectangles(canvas: Canvas, faces: Sequence[Face]) -> Array:
    """Left, top, right and bottom of each face's box on the canvas."""
    boxes = [canvas.place(box_to_frame(face)(_SQUARE)) for face in faces]
    return np.array([[*box.min(axis=0), *box.max(axis=0)] for box in boxes]).reshape(-1, 4)


def box_to_frame(face: Face) -> Similarity:
    """From face widths off the centre of the face's box, to the frame."""
    return face_transform(face.points, face.yaw_deg, face.pitch_deg) @ BOX_FRAMING


def label_text(face: Face) -> str:
    """The name or the reason for none, and then whatever else is known."""
    parts = [face.label]
    if face.name:
        name = face.name[:_MAX_NAME_LETTERS] + "…" * (len(face.name) > _MAX_NAME_LETTERS)
        parts = [f"{name}  {min(face.confidence, 0.99):.0%}"]
    elif face.visitor_id:
        parts = [f"visitor {face.visitor_id}"]
    if face.covering and face.covering != face.reason:
        parts.append(face.covering)
    if face.live is False:
        parts.append("picture")
    return " · ".join(parts)


def draw_box(canvas: Canvas, face: Face) -> None:
    canvas.outline(box_to_frame(face)(_SQUARE), COLORS[face.status], _line_px(canvas, face))


def draw_eye_pair(canvas: Canvas, face: Face) -> None:
    canvas.outline(eye_transform(face.points)(_EYE_PAIR_OUTLINE), EYE_COLOR, 1)


def draw_eyes(canvas: Canvas, face: Face) -> None:
    radius_px = max(2, _line_px(canvas, face))
    for x, y in np.rint(canvas.place(face.points[:2])).astype(int).tolist():
        cv2.circle(canvas.pixels, (x, y), radius_px, EYE_COLOR, -1, cv2.LINE_AA)


def draw_direction(canvas: Canvas, face: Face) -> None:
    """An arrow out of the nose. It shrinks to a dot when the head points at the viewer."""
    yaw, pitch = math.radians(face.yaw_deg), math.radians(face.pitch_deg)
    reach = _ARROW_LENGTH * complex(math.sin(yaw) * math.cos(pitch), -math.sin(pitch))
    back = -reach * min(_ARROW_TIP / (abs(reach) or 1), 0.5)
    arrow = np.array([0, reach, reach + back * (1 + 0.6j), reach, reach + back * (1 - 0.6j)])
    to_frame = Similarity(box_to_frame(face).factor, complex(*face.nose))
    points: Points = to_frame(np.column_stack([arrow.real, arrow.imag]))
    canvas.outline(points, DIRECTION_COLOR, max(2, _line_px(canvas, face)), closed=False)


def draw_ring(canvas: Canvas, face: Face, color: Color, width_px: int, share: float = 1.0) -> None:
    """A share of a circle around the face, clockwise from the top of the head."""
    angles = np.linspace(0, 2 * np.pi * share, 48) * (-1 if canvas.mirror else 1)
    ring = _RING_RADIUS * np.column_stack([np.sin(angles), -np.cos(angles)])
    canvas.outline(box_to_frame(face)(ring), color, width_px, closed=False)


def _draw_marks(canvas: Canvas, faces: Sequence[Face], top_px: int, bottom_px: int) -> Array:
    """Returns the rectangles of the faces and of their labels."""
    faces = sorted(faces, key=lambda face: face.track_id or 0)  # so that labels keep their places
    for face in faces:
        for draw in (draw_box, draw_eye_pair, draw_eyes, draw_direction):
            draw(canvas, face)
    boxes = face_rectangles(canvas, faces)
    tiles = _label_tiles(canvas, faces, boxes)
    area = np.array([0, top_px, canvas.width, canvas.height - bottom_px])
    labels = place_labels(boxes, [tile.shape[1::-1] for tile in tiles], area)
    for face, box, label in zip(faces, boxes, labels, strict=True):
        start = (label[:2] + label[2:]) / 2  # a line leads from a label that was moved to its face
        line = np.rint([start, np.clip(start, box[:2], box[2:])]).astype(np.int32)
        color, width_px = COLORS[face.status], _line_px(canvas, face)
        cv2.polylines(canvas.pixels, [line], False, color, width_px, cv2.LINE_AA)
    for tile, label in zip(tiles, labels, strict=True):
        canvas.paste(tile, label[0], label[1])
    return np.vstack([boxes, labels])


def _draw_crops(canvas: Canvas, faces: Sequence[Face], taken: Array, footer_px: int) -> None:
    """Along the bottom, in the faces' order from left to right, wherever they cover nothing."""
    side = max(16, canvas.height // 6)
    top = canvas.height - footer_px - side
    lefts = range(0, canvas.width - side + 1, side)
    slots = np.array([[left, top, left + side, top + side] for left in lefts]).reshape(-1, 4)
    in_order = sorted(faces, key=lambda face: canvas.place(face.points)[2, 0])
    for face, slot in zip(in_order, slots[shared_area(slots, taken) == 0], strict=False):
        crop = Canvas(face.crop, mirror=canvas.mirror, fit=(side, side)).pixels
        cv2.rectangle(crop, (0, 0), (side - 1, side - 1), COLORS[face.status], canvas.line_px)
        canvas.paste(crop, slot[0], top)


def _label_tiles(canvas: Canvas, faces: Sequence[Face], boxes: Array) -> list[ColorImage]:
    """A label that would reach over to another face is made narrow, so that it is not misread."""
    size_px, tiles = _label_px(canvas, boxes), []
    for index, (face, box) in enumerate(zip(faces, boxes, strict=True)):
        text, color = label_text(face), COLORS[face.status]
        tile = text_tile(text, size_px, color)
        middle, reach = (box[0] + box[2]) / 2, tile.shape[1] / 2
        column = np.array([[middle - reach, box[1] - len(tile), middle + reach, box[3]]])
        if shared_area(column, np.delete(boxes, index, axis=0)):
            small_px = max(MIN_TEXT_PX, size_px * 3 // 4)
            tile = wrapped_tile(text, small_px, color, round(box[2] - box[0]))
        tiles.append(tile)
    return tiles


def _label_px(canvas: Canvas, boxes: Array) -> int:
    """Small faces get small letters, in steps so that the size is steady in video."""
    size_px = canvas.text_px
    wanted_px = np.median(boxes[:, 2] - boxes[:, 0]) / 3 if len(boxes) else size_px
    while size_px > max(wanted_px, MIN_TEXT_PX):
        size_px = max(size_px * 3 // 4, MIN_TEXT_PX)
    return size_px


def _line_px(canvas: Canvas, face: Face) -> int:
    """Thinner for a small face in a large photo."""
    return max(1, min(canvas.line_px, round(max(face.box[2:]) / 40)))
