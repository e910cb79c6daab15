"""The one result type."""

from dataclasses import dataclass, field, fields
from enum import Enum
from typing import Any

import numpy as np

from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import Box

Point = tuple[float, float]
_NOT_IN_JSON = ("crop", "nose", "mouth")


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
    yaw_deg: float  # of the upright face: positive with the nose towards the image's right
    pitch_deg: float  # positive upwards
    facing_camera: bool  # the head points at the camera, wherever in the frame it is
    covering: str | None  # "mask" or "sunglasses"
    status: Status
    reason: str | None  # why it is unusable
    person_id: str | None  # None unless known
    name: str | None  # None unless known
    external_id: str | None  # the known person's outside id, such as a patient number
    nearest: str | None  # the best match whatever the status: for measuring, never for acting
    confidence: float  # the probability that this is `nearest`
    live: bool | None  # in video: True after a sign of life, False for a picture, else None
    visitor_id: str | None  # of a stranger who is remembered
    crop: Image = field(repr=False, compare=False)  # aligned, BGR
    nose: Point
    mouth: tuple[Point, Point]  # its corners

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
        return {
            item.name: getattr(self, item.name)
            for item in fields(self)
            if item.name not in _NOT_IN_JSON
        }
