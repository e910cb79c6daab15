"""The one result type."""

from dataclasses import dataclass, field, fields
from enum import Enum
from typing import Any

import numpy as np

from face_perception.arrays import Array, Image
from face_perception.geometry import Box

Point = tuple[float, float]


class Status(str, Enum):
    KNOWN = "known"
    UNKNOWN = "unknown"
    AMBIGUOUS = "ambiguous"
    UNUSABLE = "unusable"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Face:
    """A face in a photo or frame. Coordinates are zero-based pixels of the whole image."""

    track_id: int | None  # None in a photo
    box: Box  # x, y, width, height, clipped to the image
    eye_pair: Box
    eyes: tuple[Point, Point]  # left to right, as seen in the upright face
    roll_deg: float  # clockwise on screen is positive
    status: Status
    reason: str | None  # why it is unusable
    person_id: str | None  # None unless known
    name: str | None  # None unless known
    nearest: str | None  # the best match whatever the status: for measuring, never for acting
    confidence: float  # the probability that this is `nearest`
    crop: Image = field(repr=False, compare=False)  # aligned, BGR
    nose: Point = field(default=(0.0, 0.0), repr=False)
    mouth: tuple[Point, Point] = field(default=((0.0, 0.0), (0.0, 0.0)), repr=False)  # its corners

    @property
    def label(self) -> str:
        """What to show a user: the name, or why there is none."""
        return self.name or self.reason or str(self.status)

    @property
    def points(self) -> Array:
        """The eyes, the nose and the mouth's corners, as 5 x 2."""
        return np.array([*self.eyes, self.nose, *self.mouth])

    def as_json(self) -> dict[str, Any]:
        """Without the crop, the nose and the mouth."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.repr}
