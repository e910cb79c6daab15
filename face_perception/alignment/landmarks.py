"""What detection and alignment know about one face."""

import cmath
import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.geometry import (
    BOX_FRAMING,
    Similarity,
    eye_transform,
    face_transform,
    window_box,
)

# What may hide a part of a face. The first two are reported as its covering.
OCCLUSIONS = ("mask", "sunglasses", "headwear", "object")
# From the second yaw to the first, the eyes stop being a measure of the face.
BOTH_EYES_YAW_DEG, _FRONTAL_YAW_DEG = 50.0, 20.0


@dataclass(frozen=True, eq=False)
class Landmarks:
    """A face's five points, and how the head is turned and covered."""

    points: Points
    log_odds: float  # that this is a face
    # A cheap descriptor, which tells whether the face has changed between frames.
    appearance: Array = field(default_factory=lambda: np.empty(0, np.float32))
    yaw_deg: float = 0.0  # positive with the nose towards the right of the upright face
    pitch_deg: float = 0.0  # positive upwards
    covering: str | None = None  # "mask" or "sunglasses"
    occlusion: tuple[float, ...] = (0.0,) * len(OCCLUSIONS)  # the probability of each
    faint: bool = False  # less face-like than nearly all real faces that are seen well

    @cached_property
    def transform(self) -> Similarity:
        """From the mean face to the image. Its scale is the eye distance as seen from the front."""
        return face_transform(self.points, self.yaw_deg, self.pitch_deg)

    @property
    def window(self) -> Similarity:
        """From the level face, in face widths from its centre, to the image."""
        return self.transform @ BOX_FRAMING

    @cached_property
    def box(self) -> Array:
        return window_box(self.window)

    @cached_property
    def level_transform(self) -> Similarity:
        """For the aligned crop: by the eyes from the front, and by the whole head in profile."""
        span = BOTH_EYES_YAW_DEG - _FRONTAL_YAW_DEG
        share = min(max((abs(self.yaw_deg) - _FRONTAL_YAW_DEG) / span, 0.0), 1.0)
        eyes, head = eye_transform(self.points), self.transform
        return Similarity(*(a + share * (b - a) for a, b in zip(eyes, head, strict=True)))

    @property
    def roll_deg(self) -> float:
        """Clockwise on screen. It is that of the line between the eyes while both are in sight."""
        seen = abs(self.yaw_deg) < BOTH_EYES_YAW_DEG
        transform = eye_transform(self.points) if seen else self.transform
        return math.degrees(cmath.phase(transform.factor))
