"""Turns a clean training photo into what a robot's camera might have made of it."""

import math
from collections.abc import Sequence
from functools import cache
from typing import TypeVar

import cv2
import numpy as np

from face_perception.imaging.arrays import Array, GrayImage, Points
from face_perception.imaging.geometry import MIRRORED_ORDER, Similarity, roll_deg, rotation
from face_perception.imaging.warping import Pyramid
from face_perception.training.labels import TrainingFace
from face_perception.training.occlusions import KINDS, Painter

LabelledFace = tuple[GrayImage, Points]  # a photo and its five points
_Item = TypeVar("_Item")
_KIND_SHARES = np.array([0.34, 0.14, 0.14, 0.1, 0.1, 0.18])
_SMALLEST_EYE_DISTANCE_PX = 8  # a little under what the smallest `min_face_px` asks for
_NOISE_SIDE_PX = 1024
_CUT_SHARE = 0.12


def any_of(items: Sequence[_Item], rng: np.random.Generator) -> _Item:
    return items[int(rng.integers(len(items)))]


def mirrored(gray: GrayImage, points: Points) -> LabelledFace:
    return cv2.flip(gray, 1), points[MIRRORED_ORDER] * [-1, 1] + [gray.shape[1] - 1, 0]


def rolled_to(gray: GrayImage, points: Points, degrees: float) -> LabelledFace:
    factor, centre = rotation(degrees - roll_deg(points)), complex(*np.nanmean(points, axis=0))
    transform = Similarity(factor, centre - factor * centre)
    return Pyramid(gray).view(transform.inverse, (gray.shape[1], gray.shape[0])), transform(points)


def either_way(face: TrainingFace, rng: np.random.Generator) -> TrainingFace:
    """Mirrored half of the time."""
    return face if rng.random() < 0.5 else flipped(face)


def flipped(face: TrainingFace) -> TrainingFace:
    gray, points = mirrored(face.gray, face.points)
    others = face.others.copy()
    others[:, 0] = gray.shape[1] - others[:, 0] - others[:, 2]
    return face._replace(gray=gray, points=points, yaw_deg=-face.yaw_deg, others=others)


def jitter(rng: np.random.Generator, shift: float, zoom: float, degrees: float) -> Similarity:
    """A small random transform, with these standard deviations."""
    x, y, size, angle = rng.standard_normal(4).tolist()
    return Similarity(rotation(degrees * angle, math.exp(zoom * size)), shift * complex(x, y))


def seen_through(face: TrainingFace, to_photo: Similarity, size: tuple[int, int]) -> TrainingFace:
    """The same face in a new picture of this width and height."""
    gray = Pyramid(face.gray).view(to_photo, size)
    return face._replace(gray=gray, points=to_photo.inverse(face.points))


def cut_close(face: TrainingFace, rng: np.random.Generator) -> TrainingFace:
    """As at the edge of a frame, or in a photo that the face fills."""
    (height, width), (factor, centre) = face.gray.shape, face.window
    reaches = rng.uniform(0.36, 0.6, 4) if rng.random() < 0.5 else np.full(4, 9.0)
    reaches[rng.integers(4)] = rng.uniform(0.15, 0.45)
    edges = np.tile([centre.real, centre.imag], 2) + abs(factor) * reaches * [-1, -1, 1, 1]
    left, top, right, bottom = np.clip(edges, 0, [width, height] * 2).astype(int).tolist()
    if min(right - left, bottom - top) < abs(factor) / 2:
        return face
    gray = np.ascontiguousarray(face.gray[top:bottom, left:right])
    others = face.others - [left, top, 0, 0]
    return face._replace(gray=gray, points=face.points - [left, top], others=others)


def for_detection(faces: Sequence[TrainingFace], rng: np.random.Generator) -> TrainingFace:
    """Any of the faces, either way round, and now and then cut close."""
    face = either_way(any_of(faces, rng), rng)
    return cut_close(face, rng) if rng.random() < _CUT_SHARE else face


def wearing(face: TrainingFace, kinds: list[str], rng: np.random.Generator) -> TrainingFace:
    """The face with these of the painter's kinds on it."""
    gray = face.gray.copy()
    painter = Painter(gray, face.transform, (face.yaw_deg, face.pitch_deg), rng)
    for kind in kinds:
        painter.paint(kind)
    return face._replace(gray=gray, occlusion=np.where(painter.occlusion, 1, face.occlusion))


def dressed(face: TrainingFace, share: float, rng: np.random.Generator) -> TrainingFace:
    """This share of faces gets something painted on, and a fifth of those a second thing."""
    if rng.random() >= share:
        return face
    drawn = np.searchsorted(_KIND_SHARES.cumsum(), rng.random(1 + (rng.random() < 0.2)))
    return wearing(face, [KINDS[min(k, len(KINDS) - 1)] for k in drawn], rng)


def varied(face: TrainingFace, rng: np.random.Generator) -> TrainingFace:
    """For the alignment, whose small models can bear only a few poor or covered faces."""
    face = either_way(face, rng)
    if rng.random() < 0.12:
        face = wearing(face, [str(rng.choice(("mask", "glasses", "cap")))], rng)
    return face._replace(gray=degraded(face.gray, face.transform.scale, rng, 0.2))


def degraded(
    gray: GrayImage, eye_distance_px: float, rng: np.random.Generator, share: float = 1.0
) -> GrayImage:
    """In another light; and this share with some of blur, distance, darkness and compression."""
    gray = relit(gray, eye_distance_px, rng)
    if rng.random() >= share:
        return gray
    size, (blur, far, dark, packed) = gray.shape[::-1], rng.random(4)
    if blur < 0.35:
        gray = blurred(gray, rng.uniform(0.08, 0.45) * eye_distance_px, rng)
    if far < 0.45 and eye_distance_px > _SMALLEST_EYE_DISTANCE_PX:
        gray = shrunk(gray, (_SMALLEST_EYE_DISTANCE_PX / eye_distance_px) ** rng.uniform(0.3, 1))
    if dark < 0.45:
        light = math.exp(rng.uniform(math.log(0.06), 0))
        drowning = light * float(gray.std()) * gray.shape[1] / size[0] * eye_distance_px / 30
        gray = darkened(gray, light, min(rng.uniform(0.3, 3), drowning), rng)
    if packed < 0.15:
        jpeg = cv2.imencode(".jpg", gray, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 90))])[1]
        gray = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return cv2.resize(gray, size)


def relit(gray: GrayImage, eye_distance_px: float, rng: np.random.Generator) -> GrayImage:
    """With another tone curve and, half of the time, light from one side."""
    curve = 255 * np.linspace(0, 1, 256, dtype=np.float32) ** math.exp(rng.normal(0, 0.25))
    pixels = cv2.LUT(gray, curve)
    if rng.random() < 0.5:
        slope = rotation(rng.normal(0, 45) + 180 * rng.integers(2), rng.uniform(0.7, 4))
        y, x = (np.arange(side, dtype=np.float32) - side / 2 for side in gray.shape)
        along = (x * slope.real + y[:, None] * slope.imag) / eye_distance_px + rng.normal(0, 0.5)
        pixels *= 1 - rng.uniform(0.1, 0.38) * (1 + np.tanh(along))
    return cv2.convertScaleAbs(pixels)


def blurred(gray: GrayImage, length_px: float, rng: np.random.Generator) -> GrayImage:
    """Out of focus, or smeared by a motion of this length, mostly sideways."""
    if rng.random() < 0.4:
        return cv2.GaussianBlur(gray, (0, 0), length_px / 4.5)
    reach = rotation(rng.normal(0, 35), length_px / 2)
    middle, dx, dy = round(abs(reach)), round(reach.real), round(reach.imag)
    streak = np.zeros((2 * middle + 1,) * 2, np.float32)
    cv2.line(streak, (middle - dx, middle - dy), (middle + dx, middle + dy), 1)
    return cv2.filter2D(gray, -1, streak / streak.sum())


def shrunk(gray: GrayImage, factor: float) -> GrayImage:
    size = [max(2, round(side * factor)) for side in gray.shape[::-1]]
    return cv2.resize(gray, size, interpolation=cv2.INTER_AREA)


def darkened(gray: GrayImage, light: float, noise: float, rng: np.random.Generator) -> GrayImage:
    """At this share of the light, with sensor noise of so many grey levels."""
    (height, width), (top, left) = gray.shape, rng.integers(_NOISE_SIDE_PX // 2, size=2)
    grain = _noise()[top : top + height, left : left + width]
    return cv2.addWeighted(gray, light, grain, noise, 0, dtype=cv2.CV_8U)


@cache
def _noise() -> Array:
    """Drawing new noise for each picture would take longer than all the rest."""
    return np.random.default_rng(0).standard_normal((_NOISE_SIDE_PX,) * 2, np.float32)
