"""Points a robot's head at the nearest person, known or not, and never at a picture.

It publishes the angles of a pan joint and a tilt joint, in radians, on `head/goal`. They are for
a camera that is fixed to the body, near the head, and that publishes `camera_info`. If the camera
is in the head, add them to the joints' angles at the time of the message's stamp.
"""

import math

import rclpy
from face_perception_msgs.msg import Face, FaceArray
from rclpy.node import Node
from sensor_msgs.msg import JointState

NEARER_BY_M = 0.2  # so that the head does not swing between two people at about one distance


class HeadFollower(Node):
    def __init__(self) -> None:
        super().__init__("head_follower")
        self._followed = 0  # a track id
        self._goals = self.create_publisher(JointState, "head/goal", 1)
        self.create_subscription(FaceArray, "faces", self._follow, 1)

    def _follow(self, seen: FaceArray) -> None:
        people = [face for face in seen.faces if face.live and face.has_position]
        if not people:
            return  # the head stays where it is
        nearest = min(people, key=self._distance_m)
        self._followed, at = nearest.track_id, nearest.position
        # An optical frame has x right, y down and z forward. Pan is to the left, and tilt down.
        angles = [math.atan2(-at.x, at.z), math.atan2(at.y, math.hypot(at.x, at.z))]
        joints = ["head_pan", "head_tilt"]
        self._goals.publish(JointState(header=seen.header, name=joints, position=angles))

    def _distance_m(self, face: Face) -> float:
        at = face.position
        return math.hypot(at.x, at.y, at.z) - NEARER_BY_M * (face.track_id == self._followed)


rclpy.init()
try:
    rclpy.spin(HeadFollower())
except KeyboardInterrupt:
    pass
except Exception:
    if rclpy.ok():  # after a signal has shut ROS down, the call that was under way may fail
        raise
