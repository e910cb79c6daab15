"""The results that a user gets."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from face_perception.imaging.arrays import ColorImage, Embedding, Points
from face_perception.imaging.geometry import Box

Point = tuple[float, float]
Position = tuple[float, float, float]  # metres in the optical frame: x right, y down, z ahead
Quaternion = tuple[float, float, float, float]  # x, y, z, w
_NOT_IN_JSON = ("nose", "mouth", "position_m", "orientation", "embedding", "_cut_crop")


class Status(str, Enum):
    """Whether a face has a name, and if not, why."""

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
    nose: Point
    mouth: tuple[Point, Point]  # its corners
    position_m: Position | None  # between the eyes; None without a camera model
    orientation: Quaternion | None  # of the head: x out of the face, z up; None as above
    embedding: Embedding = field(repr=False, compare=False)  # in video, the track's latest
    _cut_crop: Callable[[], ColorImage] = field(repr=False, compare=False)

    @cached_property
    def crop(self) -> ColorImage:
        """The aligned BGR square. It is made when first read, from a copy of the face's pixels."""
        return self._cut_crop()

    @property
    def label(self) -> str:
        """What to show a user: the name, or why there is none."""
        return self.name or self.reason or str(self.status)

    @property
    def points(self) -> Points:
        """The eyes, the nose and the mouth's corners, as 5 x 2."""
        return np.array([*self.eyes, self.nose, *self.mouth])

    def as_json(self) -> dict[str, Any]:
        """Without the crop, the embedding, the nose, the mouth and what needs a camera model."""
        return {
            item.name: getattr(self, item.name)
            for item in fields(self)
            if item.name not in _NOT_IN_JSON
        }


class Match(NamedTuple):
    """How well a face fits one enrolled person."""

    name: str
    person_id: str
    score: float  # at most exp(-score) of strangers fit one person so well


class Comparison(NamedTuple):
    """Whether two photos show one person. It is true in a condition only if they do."""

    same: bool
    score: float  # at most exp(-score) of the pairs of different people are so alike

    def __bool__(self) -> bool:
        return self.same
