"""What the outputs are made from."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from std_msgs.msg import Header

from face_perception.face import Face
from face_perception.imaging.arrays import Image
from face_perception.pipeline import Pipeline

# A process never uses a track id twice, but another node, or the next start, has the same numbers.
_FACE_ID_PREFIX = f"f{secrets.token_hex(4)}_"


@dataclass(frozen=True)
class Result:
    """The state of the pipeline, on the worker's thread. As it is, it stands for no frame."""

    header: Header  # of the latest frame
    pipeline: Pipeline
    faces: Sequence[Face]


@dataclass(frozen=True)
class FrameResult(Result):
    """The pipeline has just tracked this frame."""

    pixels: Image  # grey, unless something wanted colour when the frame came

    @property
    def in_color(self) -> bool:
        return self.pixels.ndim == 3


def face_id(track_id: int | None) -> str:
    """A track's id in ROS4HRI and on /tf."""
    return f"{_FACE_ID_PREFIX}{track_id}" if track_id else ""
