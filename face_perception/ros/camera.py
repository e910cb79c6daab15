"""The node's inputs: frames, and the depth images and calibration that belong to them."""

import time
from collections import deque
from typing import Any, NamedTuple

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image

from face_perception.ros.calibration import Calibration
from face_perception.ros.stamps import seconds_of
from face_perception.ros.subscription import MatchingSubscription
from face_perception.ros.topics import beside_image

_QUEUE_DEPTH = 10  # only the newest frame is used; the others are counted as dropped
_DEPTH_IMAGES_KEPT = 4
# Publishers are looked for often until frames come, and seldom then, since it costs CPU time.
_WAIT_S, _CHECK_WITH_FRAMES_S = 0.05, 1.0
_WARN_AFTER_S = 5.0
_IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}


class Arrival(NamedTuple):
    """The newest frame."""

    image: Any
    stamp_s: float  # the node's time, if the driver sets no stamp
    age_s: float | None  # by the node's clock, which may be simulated; None without a stamp
    dropped: int  # older frames that it replaced
    depth: Image | None  # the nearest in time
    depth_offset_s: float


class CameraInputs:
    """Read by one thread. Any thread may set `transport`."""

    def __init__(self, node: Node, transport: str) -> None:
        self._node, self.transport = node, transport
        self._checked_s = self._warned_s = self.heard_s = time.monotonic()
        self._subscribe()
        self.calibration = Calibration(node)
        self._depths = MatchingSubscription(node, Image, "depth/image", _DEPTH_IMAGES_KEPT)
        self._recent_depths: deque[tuple[float, Image]] = deque(maxlen=_DEPTH_IMAGES_KEPT)

    @property
    def topic(self) -> str:
        return self._images.topic

    def next_frame(self) -> Arrival | None:
        """None if no frame comes in a short while."""
        silent_s, since_s = (time.monotonic() - at for at in (self.heard_s, self._checked_s))
        flowing = self._images.has_publisher and silent_s < _CHECK_WITH_FRAMES_S / 4
        if since_s >= (_CHECK_WITH_FRAMES_S if flowing else _WAIT_S):
            self._check()
        self._images.wait(_WAIT_S)
        if not (images := self._images.take_all()):
            return None
        self.heard_s, now_s = time.monotonic(), self._node.get_clock().now().nanoseconds / 1e9
        stamp_s = seconds_of(images[-1].header.stamp)
        age_s = now_s - stamp_s if stamp_s else None
        depth = self._depth_near(stamp_s or now_s, now_s)
        return Arrival(images[-1], stamp_s or now_s, age_s, len(images) - 1, *depth)

    def close(self) -> None:
        for subscription in self._subscriptions():
            subscription.close()

    def _subscriptions(self) -> list[MatchingSubscription]:
        return [self._images, self.calibration.subscription, self._depths]

    def _subscribe(self) -> None:
        self._subscribed = self.transport
        kind, name = (
            (Image, "image")
            if self._subscribed == "raw"
            else (CompressedImage, beside_image(self._node, "image/compressed"))
        )
        self._images = MatchingSubscription(self._node, kind, name, _QUEUE_DEPTH)

    def _depth_near(self, stamp_s: float, now_s: float) -> tuple[Image | None, float]:
        """No frame waits for its depth image: the one before it serves nearly as well."""
        fresh = self._depths.take_all()
        self._recent_depths.extend((seconds_of(d.header.stamp) or now_s, d) for d in fresh)
        offsets = [(depth, at_s - stamp_s) for at_s, depth in reversed(self._recent_depths)]
        return min(offsets, key=lambda item: abs(item[1]), default=(None, 0.0))

    def _check(self) -> None:
        self._checked_s = time.monotonic()
        if self._subscribed != self.transport:
            self._images.close()
            self._subscribe()
        for subscription in self._subscriptions():
            subscription.match_publishers()
        if not self._depths.has_publisher:
            self._recent_depths.clear()
        if self._checked_s - max(self.heard_s, self._warned_s) > _WARN_AFTER_S:
            self._warned_s = self._checked_s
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
