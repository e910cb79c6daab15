"""Faces as vision_msgs detections."""

from typing import Any

from rclpy.node import Node

from face_perception.face import Face
from face_perception.ros.outputs.result import Result, Topic


def detections_topic(node: Node, vision: Any) -> Topic:
    def detection(result: Result, face: Face) -> Any:
        found = vision.Detection2D(header=result.header, id=str(face.track_id))
        x, y, width, height = map(float, face.box)
        found.bbox.center.position.x, found.bbox.center.position.y = x + width / 2, y + height / 2
        found.bbox.size_x, found.bbox.size_y = width, height
        if face.name:
            guess = vision.ObjectHypothesisWithPose()
            guess.hypothesis.class_id, guess.hypothesis.score = face.name, face.confidence
            guess.pose.pose.position = result.position(face) or guess.pose.pose.position
            found.results = [guess]
        return found

    def detections(result: Result) -> Any:
        found = [detection(result, face) for face in result.faces]
        return vision.Detection2DArray(header=result.header, detections=found)

    return Topic(node, vision.Detection2DArray, "faces/detections", detections)
