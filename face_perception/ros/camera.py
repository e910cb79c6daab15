"""The subscriptions to the camera."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from face_perception.ros.clocks import steady_timer

_CHECK_S = 0.25
_WARN_AFTER_S = 5.0
_QUEUE_DEPTH = 2
_IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}


class _Follower:
    """A subscription that takes on its publishers' QoS.

    A best-effort subscriber loses most of a reliable camera's large frames, and a reliable one
    gets nothing from a best-effort camera.
    """

    def __init__(self, node: Node, kind: type, topic: str, callback: Callable[[Any], None]) -> None:
        self._node, self._what = node, (kind, topic, callback)
        self._policies = self._offered() or (ReliabilityPolicy.RELIABLE, DurabilityPolicy.VOLATILE)
        self._subscribe()

    @property
    def topic(self) -> str:
        return str(self._subscription.topic_name)

    def follow(self) -> None:
        if (offered := self._offered()) and offered != self._policies:
            self.close()
            self._policies = offered
            self._subscribe()

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _subscribe(self) -> None:
        reliability, durability = self._policies
        profile = QoSProfile(depth=_QUEUE_DEPTH, reliability=reliability, durability=durability)
        self._subscription = self._node.create_subscription(*self._what, profile)

    def _offered(self) -> tuple[ReliabilityPolicy, DurabilityPolicy] | None:
        kind, topic, _ = self._what
        publishers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(topic))
        offers = [publisher.qos_profile for publisher in publishers]
        reliable = all(qos.reliability != ReliabilityPolicy.BEST_EFFORT for qos in offers)
        latched = all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers)
        policies = (
            ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            # A calibration sent once is still true. An old frame is not.
            DurabilityPolicy.TRANSIENT_LOCAL
            if latched and kind is CameraInfo
            else DurabilityPolicy.VOLATILE,
        )
        return policies if offers else None


class CameraSubscriptions:
    """Warns while no frames come."""

    def __init__(
        self, node: Node, transport: str, on_frame: Callable[[Any, CameraInfo | None], None]
    ) -> None:
        self._node, self._on_frame = node, on_frame
        self._info: CameraInfo | None = None
        self._warned_s = self.heard_s = time.monotonic()
        self._images = self._subscribe(transport)
        self._infos = _Follower(
            node, CameraInfo, beside_image(node, "camera_info"), self._keep_info
        )
        self._timer = steady_timer(node, _CHECK_S, self._check)

    @property
    def topic(self) -> str:
        return self._images.topic

    def use(self, transport: str) -> None:
        self._images.close()
        self._images = self._subscribe(transport)

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        self._images.close()
        self._infos.close()

    def _subscribe(self, transport: str) -> _Follower:
        if transport == "raw":
            return _Follower(self._node, Image, "image", self._receive)
        topic = beside_image(self._node, "image/compressed")
        return _Follower(self._node, CompressedImage, topic, self._receive)

    def _receive(self, image: Any) -> None:
        self.heard_s = time.monotonic()
        self._on_frame(image, self._info)

    def _keep_info(self, info: CameraInfo) -> None:
        self._info = info

    def _check(self) -> None:
        self._images.follow()
        self._infos.follow()
        if time.monotonic() - max(self.heard_s, self._warned_s) > _WARN_AFTER_S:
            self._warned_s = time.monotonic()
            self._node.get_logger().warning(
                f"no frames on {self.topic}. Image topics with a publisher: {self._image_topics()}"
            )

    def _image_topics(self) -> str:
        own = {publisher.topic_name for publisher in self._node.publishers}
        names = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if _IMAGE_TYPES & set(types) and name not in own and self._node.count_publishers(name)
        ]
        return ", ".join(names) or "none"


def beside_image(node: Node, name: str) -> str:
    """As in image_transport, these topics go where `image` does, unless they are remapped too."""
    if node.resolve_topic_name(name) != node.resolve_topic_name(name, only_expand=True):
        return name
    image = node.resolve_topic_name("image")
    return (
        f"{image}/compressed"
        if name == "image/compressed"
        else f"{image.rpartition('/')[0]}/{name}"
    )
