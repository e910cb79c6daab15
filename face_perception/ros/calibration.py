"""From the camera's `camera_info` to the library's `Camera`."""

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo

from face_perception.camera import Camera
from face_perception.errors import ImageError
from face_perception.ros.subscription import MatchingSubscription
from face_perception.ros.topics import beside_image, is_rectified

_STAMP_END = 12  # a serialized CameraInfo begins with 4 bytes of format and 8 of time stamp


class Calibration:
    """Drivers send the same calibration with every frame, so it is read only when it changes."""

    def __init__(self, node: Node) -> None:
        self._logger = node.get_logger()
        # A calibration that was sent once is still true.
        self.subscription = MatchingSubscription(
            node, CameraInfo, beside_image(node, "camera_info"), 1, latching=True, serialized=True
        )
        self._serialized = b""
        self._made_from: object = None
        self._camera: Camera | None = None

    def camera(self, image_topic: str, shape: tuple[int, int]) -> Camera | None:
        """For a frame of that height and width. None without a usable calibration."""
        if messages := self.subscription.take_all():
            self._serialized = messages[-1]
        source = self._serialized[_STAMP_END:], image_topic, shape
        if self._serialized and source != self._made_from:
            self._made_from, self._camera = source, None
            info = deserialize_message(self._serialized, CameraInfo)
            try:
                self._camera = camera_of(info, is_rectified(image_topic), shape)
            except ImageError as error:
                self._logger.warning(
                    f"no positions, since {self.subscription.topic} is of no use: {error}",
                    throttle_duration_sec=60,
                )
        return self._camera


def camera_of(info: CameraInfo, rectified: bool, shape: tuple[int, int]) -> Camera:
    """K and D describe the raw picture, and P the rectified one. Some drivers fill only one."""
    use_p = info.p[0] != 0 and (rectified or info.k[0] == 0)
    matrix = (info.p.reshape(3, 4)[:, :3] if use_p else info.k.reshape(3, 3)).copy()
    # The calibration may be of a larger picture, of which the frame is a part or a reduction.
    roi, (height, width) = info.roi, shape
    for row, offset, scale in (
        (0, roi.x_offset, width / (roi.width or info.width or width)),
        (1, roi.y_offset, height / (roi.height or info.height or height)),
    ):
        matrix[row, 2] += 0.5 - offset
        matrix[row] *= scale
        matrix[row, 2] -= 0.5
    if rectified or use_p:
        return Camera(matrix)
    return Camera(matrix, tuple(info.d), info.distortion_model)
