"""A thin camera driver: a webcam, a video file or a stream, onto `image`."""

import math
import threading
import time
from contextlib import closing
from functools import partial
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from face_perception.errors import FacePerceptionError, SettingsError
from face_perception.imaging import arrays
from face_perception.media.sources import Source, open_source, without_secrets
from face_perception.media.timing import Pace
from face_perception.ros.images import image_message, jpeg_message
from face_perception.ros.logs import forward_warnings
from face_perception.ros.loop_thread import LoopThread
from face_perception.ros.parameters import given_parameters
from face_perception.ros.topics import beside_image
from face_perception.settings import typed
from face_perception.threads import use_one_core

_PARAMETERS = {
    "source": ("0", "A camera's number or device, a video file, or a stream's URL."),
    "frame_id": ("camera", "The optical frame in the headers."),
    "loop": (True, "Play a file again at its end."),
    "field_of_view_deg": (0.0, "Across the picture, for a rough camera_info. 0 sends none."),
}
_QUEUE_DEPTH = 2


class CameraNode(Node):
    """It publishes a file at the pace of its time stamps, and a camera as its frames come."""

    def __init__(self) -> None:
        super().__init__("camera")
        self._values = self._declare()
        use_one_core()
        forward_warnings(self)
        source = open_source(self._values["source"])
        self._outputs = [
            (self.create_publisher(kind, topic, _QUEUE_DEPTH), convert)
            for kind, topic, convert in (
                (Image, "image", image_message),
                (CompressedImage, beside_image(self, "image/compressed"), jpeg_message),
                (CameraInfo, beside_image(self, "camera_info"), self._info),
            )
            if kind is not CameraInfo or self._values["field_of_view_deg"]
        ]
        self.finished = False
        self._thread = LoopThread("camera", partial(self._play, source))

    @property
    def working(self) -> bool:
        return self._thread.is_alive()

    def close(self) -> None:
        self._thread.close()
        self.destroy_node()

    def _declare(self) -> dict[str, Any]:
        given, values = given_parameters(self), {}
        if unknown := given.keys() - _PARAMETERS.keys():
            raise SettingsError(f"there is no parameter {min(unknown)!r}: see {list(_PARAMETERS)}")
        for name, (default, description) in _PARAMETERS.items():
            value = given.get(name, default)
            values[name] = typed(name, str(value) if name == "source" else value, type(default))
            is_url = name == "source" and "://" in values[name]  # anyone can read a parameter
            shown = without_secrets(values[name]) if is_url else values[name]
            descriptor = ParameterDescriptor(description=description, read_only=True)
            self.declare_parameter(name, shown, descriptor, ignore_override=True)
        if not 0 <= (degrees := values["field_of_view_deg"]) < 180:
            raise SettingsError(f"field_of_view_deg must be from 0 to 179, got {degrees}")
        return values

    def _play(self, source: Source, stop: threading.Event) -> None:
        try:
            while self._played(source, stop) and self._values["loop"]:
                source = open_source(self._values["source"])
        except FacePerceptionError as error:
            self.get_logger().error(str(error))
        else:
            self.finished = True

    def _played(self, source: Source, stop: threading.Event) -> bool:
        """To its end. False if the node closes first."""
        pace = Pace()
        with closing(source.frames()) as frames:
            for frame in frames:
                due_s = pace.due_s(frame.stamp_s) if frame and not source.live else 0
                if stop.wait(due_s - time.monotonic()):
                    return False
                if frame:
                    self._publish(frame.bgr)
        if source.damage:
            self.get_logger().warning(f"{source.name}: {source.damage}", once=True)
        return not stop.wait(1 / source.fps)  # the last frame's time

    def _publish(self, bgr: arrays.ColorImage) -> None:
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=self._values["frame_id"])
        for publisher, convert in self._outputs:
            if publisher.get_subscription_count():
                publisher.publish(convert(header, bgr))

    def _info(self, header: Header, bgr: arrays.ColorImage) -> CameraInfo:
        height, width, _ = bgr.shape
        focal = width / 2 / math.tan(math.radians(self._values["field_of_view_deg"]) / 2)
        rows = [[focal, 0.0, (width - 1) / 2], [0.0, focal, (height - 1) / 2], [0.0, 0.0, 1.0]]
        info = CameraInfo(header=header, width=width, height=height, distortion_model="plumb_bob")
        info.d, info.r = [0.0] * 5, [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
        info.k, info.p = ([x for row in rows for x in row + end] for end in ([], [0.0]))
        return info
