"""What the gallery keeps of one face."""

import hashlib
import json
import time
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from face_perception.errors import GalleryError
from face_perception.gallery.details import as_time
from face_perception.imaging.arrays import ColorImage, Embedding, Image, Points
from face_perception.imaging.geometry import MEAN_FACE, Similarity, face_transform
from face_perception.imaging.warping import Frame, framing

# The whole head, with more pixels between the eyes than any recognizer uses.
SIDE_PX = 192
_TO_MEAN_FACE = framing(eye_distance_px=48, width=SIDE_PX, eye_row=78)
_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_SIZE = slice(16, 24)  # where the header has the width and the height
_VECTOR_TYPE = "<f4"
_MAX_VALUE = 1e6  # no embedding comes near it, and its square is still a finite float32


@dataclass(frozen=True, eq=False)
class Sample:
    """A level picture of the whole head, from which any recognizer can embed the face."""

    picture: ColorImage
    points: Points  # the five, in the picture
    digest: bytes = b""  # of the photo or frame that it was cut from
    source: str | None = None  # the name of that file
    sample_id: int | None = None  # once it is stored
    added: datetime | None = None  # format 1 did not keep this

    @classmethod
    def cut_from(
        cls, frame: Frame, points: Points, transform: Similarity | None = None
    ) -> "Sample":
        """`transform` leads from the mean face to the frame. Give it for a turned head."""
        to_image = (transform or face_transform(points)) @ _TO_MEAN_FACE
        return cls(frame.color_view(to_image, (SIDE_PX, SIDE_PX)), to_image.inverse(points))

    @cached_property
    def png(self) -> bytes:
        return cv2.imencode(".png", self.picture)[1].tobytes()

    def encoded(self, embeddings: dict[str, Embedding]) -> "StoredSample":
        return StoredSample(
            0,
            time.time(),
            self.digest or digest_of(self.picture),
            json.dumps(self.points.tolist()),
            self.source,
            self.png,
            {model: vector_bytes(embedding) for model, embedding in embeddings.items()},
        )


class StoredSample(NamedTuple):
    """A row of the samples table, with its cached embeddings by model."""

    sample_id: int
    added_s: float | None
    digest: bytes
    points: str
    source: str | None
    picture: bytes
    vectors: dict[str, bytes]

    def decoded(self) -> Sample:
        try:
            points = np.array(json.loads(self.points), float).reshape(MEAN_FACE.shape)
            sides = np.frombuffer(self.picture[_PNG_SIZE], ">u4")
            if (
                self.picture.startswith(_PNG_START)
                and sides.max() <= SIDE_PX
                and np.abs(points).max() < 2 * SIDE_PX
                and 1 < face_transform(points).scale < SIDE_PX
                and isinstance(self.digest, bytes)
                and isinstance(self.source, str | None)
            ):
                picture = cv2.imdecode(np.frombuffer(self.picture, np.uint8), cv2.IMREAD_COLOR)
                if picture is not None:
                    added = as_time(self.added_s)
                    return Sample(picture, points, self.digest, self.source, self.sample_id, added)
        except (TypeError, ValueError, OverflowError, RecursionError, cv2.error):
            pass
        raise GalleryError(f"sample {self.sample_id} is damaged")


def digest_of(image: Image) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(image).data).digest()


def vector_bytes(embedding: Embedding) -> bytes:
    return embedding.astype(_VECTOR_TYPE).tobytes()


def embedding_from(vector: object, size: int) -> Embedding | None:
    """None for a cached vector that is missing or damaged."""
    if not isinstance(vector, bytes) or len(vector) != 4 * size:
        return None
    embedding = np.frombuffer(vector, _VECTOR_TYPE)
    return embedding if 0 < np.abs(embedding).max() < _MAX_VALUE else None
