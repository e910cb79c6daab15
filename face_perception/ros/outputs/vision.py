"""Faces as vision_msgs detections."""

from typing import Any

from rclpy.node import Node

from face_perception.face import Face
from face_perception.ros.outputs.geometry import point_of, quaternion_of
from face_perception.ros.outputs.result import Result
from face_perception.ros.outputs.topic import FrameTopic


def detections_topic(node: Node, vision: Any) -> FrameTopic:
    def detection(result: Result, face: Face) -> Any:
        found = vision.Detection2D(header=result.header, id=str(face.track_id))
        x, y, width, height = map(float, face.box)
        found.bbox.center.position.x, found.bbox.center.position.y = x + width / 2, y + height / 2
        found.bbox.size_x, found.bbox.size_y = width, height
        if face.name or face.position_m:  # only a result has room for a pose
            found.results = [hypothesis(face)]
        return found

    def hypothesis(face: Face) -> Any:
        guess = vision.ObjectHypothesisWithPose()
        if face.name:
            guess.hypothesis.class_id, guess.hypothesis.score = face.name, float(face.confidence)
        if face.position_m and face.orientation:
            guess.pose.pose.position = point_of(face.position_m)
            guess.pose.pose.orientation = quaternion_of(face.orientation)
        return guess

    def detections(result: Result) -> Any:
        found = [detection(result, face) for face in result.faces]
        return vision.Detection2DArray(header=result.header, detections=found)

    return FrameTopic(node, vision.Detection2DArray, "faces/detections", detections)
