"""Each face's two frames on /tf, as REP-155 defines them."""

from typing import Any

from geometry_msgs.msg import TransformStamped, Vector3
from rclpy.node import Node
from std_msgs.msg import Header

from face_perception.ros.outputs.geometry import quaternion_of
from face_perception.ros.outputs.result import Result, face_id
from face_perception.ros.outputs.topic import FrameTopic

# A face's frame has x forward and z up. Its gaze's is optical: z forward and y down.
_FACE_TO_GAZE = (-0.5, 0.5, -0.5, 0.5)
_QUEUE_DEPTH = 100  # as in tf2_ros's broadcaster


def transforms_topic(node: Node, tf2: Any) -> FrameTopic:
    def message(result: Result) -> Any:
        transforms = _transforms(result)
        return tf2.TFMessage(transforms=transforms) if transforms else None

    return FrameTopic(node, tf2.TFMessage, "/tf", message, _QUEUE_DEPTH)


def _transforms(result: Result) -> list[TransformStamped]:
    transforms = []
    # Every listener would log an error for a frame that has no parent.
    for face in result.faces if result.header.frame_id else ():
        if face.position_m and face.orientation:
            name, (x, y, z) = face_id(face.track_id), map(float, face.position_m)
            head = TransformStamped(header=result.header, child_frame_id=f"face_{name}")
            head.transform.translation = Vector3(x=x, y=y, z=z)
            head.transform.rotation = quaternion_of(face.orientation)
            on_head = Header(stamp=result.header.stamp, frame_id=head.child_frame_id)
            gaze = TransformStamped(header=on_head, child_frame_id=f"gaze_{name}")
            gaze.transform.rotation = quaternion_of(_FACE_TO_GAZE)
            transforms += [head, gaze]
    return transforms
