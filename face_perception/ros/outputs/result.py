"""One processed frame, as the outputs see it, and the topic that they all build on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from geometry_msgs.msg import Point
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from face_perception.face import Face
from face_perception.gallery import Person
from face_perception.imaging.arrays import Image
from face_perception.imaging.geometry import position_m
from face_perception.ros.optional import qos_events
from face_perception.settings import Settings

_QUEUE_DEPTH = 10


@dataclass(frozen=True)
class Result:
    header: Header
    bgr: Image
    faces: Sequence[Face]
    track_ids: set[int]  # with those lost a moment ago, which have not left yet
    people: Sequence[Person]
    info: CameraInfo | None
    settings: Settings

    def position(self, face: Face) -> Point | None:
        info, (height, width) = self.info, self.bgr.shape[:2]
        if info is None or not (info.k[0] > 0 and info.k[4] > 0):  # zeros mean uncalibrated
            return None
        # The calibration may be of a larger picture, of which the frame is a part or a reduction.
        roi = info.roi
        across = (roi.width or info.width or width) / width
        down = (roi.height or info.height or height) / height
        focal_x, _, centre_x, _, focal_y, centre_y, *_ = info.k.tolist()
        left, right = (
            complex(
                ((x + 0.5) * across - 0.5 + roi.x_offset - centre_x) / focal_x,
                ((y + 0.5) * down - 0.5 + roi.y_offset - centre_y) / focal_y,
            )
            for x, y in face.eyes
        )
        x, y, z = position_m(left, right, self.settings.eye_distance_m)
        return Point(x=x, y=y, z=z)


class Output(Protocol):
    def publish(self, result: Result) -> None:
        """For a frame."""

    def end_tracks(self, last: Result) -> None:
        """When the frames stop."""

    def close(self) -> None:
        """Destroy its publishers."""


class Topic:
    """Reliable. A message is made only while there is a subscriber, and None sends nothing."""

    def __init__(
        self,
        node: Node,
        kind: type,
        name: str,
        convert: Callable[..., Any],
        depth: int = _QUEUE_DEPTH,
    ) -> None:
        # With no QoS events the executor holds no part of it, so any thread may destroy it.
        events = qos_events.PublisherEventCallbacks(use_default_callbacks=False)
        self._publisher = node.create_publisher(kind, name, depth, event_callbacks=events)
        self._node, self._convert = node, convert

    def publish(self, *source: Any) -> None:
        if self._publisher.get_subscription_count() and (message := self._convert(*source)):
            self._publisher.publish(message)

    def end_tracks(self, last: Result) -> None:
        pass

    def close(self) -> None:
        self._node.destroy_publisher(self._publisher)
