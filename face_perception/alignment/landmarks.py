"""What detection and alignment know about one face."""

from dataclasses import dataclass
from functools import cached_property

from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.geometry import (
    Similarity,
    eye_transform,
    face_box,
    face_transform,
    roll_deg,
)


@dataclass(frozen=True, eq=False)
class Landmarks:
    """A face's five points, and how the head is turned and covered."""

    points: Points
    log_odds: float  # that this is a face
    appearance: Array  # a cheap descriptor, which tells whether the face has changed between frames
    yaw_deg: float = 0.0  # positive with the nose towards the right of the upright face
    pitch_deg: float = 0.0  # positive upwards
    covering: str | None = None  # "mask" or "sunglasses"

    @cached_property
    def transform(self) -> Similarity:
        """From the mean face to the image."""
        return face_transform(self.points, self.yaw_deg, self.pitch_deg)

    @cached_property
    def box(self) -> Array:
        return face_box(self.points, self.yaw_deg, self.pitch_deg)

    @property
    def level_transform(self) -> Similarity:
        """The same for the aligned crop, whose eyes are level."""
        return eye_transform(self.points)

    @property
    def roll_deg(self) -> float:
        return roll_deg(self.points)
