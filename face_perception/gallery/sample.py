"""What the gallery keeps of one face."""

import hashlib
import json
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from face_perception.errors import GalleryError
from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import MEAN_FACE, face_transform
from face_perception.imaging.warping import Frame, framing

_SIDE_PX = 192
_TO_MEAN_FACE = framing(eye_distance_px=48, width=_SIDE_PX, eye_row=78)


class StoredSample(NamedTuple):
    """The columns of the samples table."""

    digest: bytes
    points: str
    picture: bytes


@dataclass(frozen=True, eq=False)
class Sample:
    """A level BGR picture of the whole head, from which any recognizer can embed the face."""

    picture: Image
    points: Array  # the five, in the picture

    @classmethod
    def cut_from(cls, frame: Frame, points: Array) -> "Sample":
        to_image = face_transform(points) @ _TO_MEAN_FACE
        return cls(frame.color_view(to_image, (_SIDE_PX, _SIDE_PX)), to_image.inverse(points))

    @classmethod
    def decoded(cls, stored: StoredSample, gallery: object) -> "Sample":
        try:
            picture = cv2.imdecode(np.frombuffer(stored.picture, np.uint8), cv2.IMREAD_COLOR)
            points = np.array(json.loads(stored.points), float).reshape(MEAN_FACE.shape)
            if picture is not None and 1 < face_transform(points).scale < len(picture):
                return cls(picture, points)
        except (TypeError, ValueError, cv2.error):
            pass
        raise GalleryError(f"a face picture in the gallery {gallery} is damaged")

    def encoded(self) -> StoredSample:
        return StoredSample(
            hashlib.sha256(self.picture.tobytes()).digest(),
            json.dumps(self.points.tolist()),
            cv2.imencode(".png", self.picture)[1].tobytes(),
        )
