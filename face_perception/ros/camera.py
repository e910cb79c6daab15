"""The thread that receives the camera's frames."""

import threading
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from face_perception.ros.subscription import PolledSubscription

_CHECK_S = 0.25
_WARN_AFTER_S = 5.0
_QUEUE_DEPTH = 2
_IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}


class CameraSubscriptions:
    """Warns while no frames come. Any thread may set `transport`."""

    def __init__(
        self, node: Node, transport: str, on_frame: Callable[[Any, CameraInfo | None], None]
    ) -> None:
        self._node, self._on_frame, self.transport = node, on_frame, transport
        self._warned_s = self.heard_s = time.monotonic()
        self._subscribe()
        # A calibration sent once is still true. An old frame is not.
        info_topic = beside_image(node, "camera_info")
        self._infos = PolledSubscription(node, CameraInfo, info_topic, depth=1, latching=True)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._receive, name="camera")
        self._thread.start()

    @property
    def topic(self) -> str:
        return self._images.topic

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._images.close()
        self._infos.close()

    def _subscribe(self) -> None:
        self._subscribed = self.transport
        kind, name = (
            (Image, "image")
            if self._subscribed == "raw"
            else (CompressedImage, beside_image(self._node, "image/compressed"))
        )
        self._images = PolledSubscription(self._node, kind, name, _QUEUE_DEPTH)

    def _receive(self) -> None:
        info, checked_s = None, time.monotonic()
        while not self._closing.is_set():
            self._images.wait(_CHECK_S)
            if image := self._images.take():
                self.heard_s, info = time.monotonic(), self._infos.take() or info
                self._on_frame(image, info)
            if time.monotonic() - checked_s >= _CHECK_S:
                checked_s = time.monotonic()
                self._check()

    def _check(self) -> None:
        if self._subscribed != self.transport:
            self._images.close()
            self._subscribe()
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
