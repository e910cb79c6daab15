"""A ball and a label in RViz for each face that has a position."""

from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from face_perception.display.colors import COLORS
from face_perception.face import Face
from face_perception.ros.outputs.geometry import point_of
from face_perception.ros.outputs.result import FrameResult, Result
from face_perception.ros.outputs.topic import Topic

_HEAD_M, _TEXT_M = 0.18, 0.08


class Markers(Topic):
    def __init__(self, node: Node) -> None:
        super().__init__(node, MarkerArray, "faces/markers")
        self._showing = False

    def publish(self, result: Result) -> None:
        """When the frames stop, one last message clears the view."""
        has_frame = isinstance(result, FrameResult)
        if (has_frame or self._showing) and self.heard:
            self.send(_markers(result))
        self._showing = has_frame


def _markers(result: Result) -> MarkerArray:
    markers = [Marker(header=result.header, action=Marker.DELETEALL)]
    for face in result.faces:
        if face.position_m:
            head = point_of(face.position_m)
            above = Point(x=head.x, y=head.y - _HEAD_M, z=head.z)
            label = _marker(result, face, "labels", Marker.TEXT_VIEW_FACING, above, _TEXT_M)
            label.text = face.label
            markers += [_marker(result, face, "heads", Marker.SPHERE, head, _HEAD_M), label]
    return MarkerArray(markers=markers)


def _marker(result: Result, face: Face, group: str, kind: int, at: Point, size_m: float) -> Marker:
    blue, green, red = (value / 255 for value in COLORS[face.status])
    marker = Marker(header=result.header, ns=group, id=face.track_id, type=kind)
    marker.pose.position, marker.color = at, ColorRGBA(r=red, g=green, b=blue, a=1.0)
    marker.scale = Vector3(x=size_m, y=size_m, z=size_m)
    return marker
