"""The publisher that the outputs build on."""

from collections.abc import Callable
from typing import Any, Protocol

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from face_perception.ros.outputs.result import FrameResult, Result
from face_perception.ros.rclpy_internals import qos_events

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
BURST_DEPTH = 200  # for events, since a crowd arrives in one frame
_QUEUE_DEPTH = 10


class Output(Protocol):
    name: str  # for a message about its failure

    @property
    def wants_color(self) -> bool:
        """Whether someone is waiting for a picture from it."""

    def publish(self, result: Result) -> None:
        """After each frame, and now and then while there are none."""

    def close(self) -> None:
        """Destroy its publishers."""


class Topic:
    """A reliable publisher, which any thread may make and destroy."""

    def __init__(
        self, node: Node, kind: type, name: str, qos: QoSProfile | int = _QUEUE_DEPTH
    ) -> None:
        # With no QoS events, the executor holds no part of it.
        events = qos_events.PublisherEventCallbacks(use_default_callbacks=False)
        self._publisher = node.create_publisher(kind, name, qos, event_callbacks=events)
        self._node, self.name = node, name

    @property
    def heard(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    @property
    def wants_color(self) -> bool:
        return False

    def send(self, message: Any) -> None:
        self._publisher.publish(message)

    def close(self) -> None:
        self._node.destroy_publisher(self._publisher)


class FrameTopic(Topic):
    """A message for each frame, made only while there is a subscriber. None sends nothing."""

    def __init__(
        self,
        node: Node,
        kind: type,
        name: str,
        convert: Callable[[FrameResult], Any],
        depth: int = _QUEUE_DEPTH,
    ) -> None:
        super().__init__(node, kind, name, depth)
        self._convert = convert

    def publish(self, result: Result) -> None:
        if isinstance(result, FrameResult) and self.heard and (message := self._convert(result)):
            self.send(message)


class PictureTopic(FrameTopic):
    """The same, for messages that hold pixels of the frame."""

    @property
    def wants_color(self) -> bool:
        return self.heard

    def publish(self, result: Result) -> None:
        if isinstance(result, FrameResult) and result.in_color:
            super().publish(result)
