"""The topics of standard types."""

import json

from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import String

from face_perception.ros.images import image_message
from face_perception.ros.outputs.result import Result, Topic


def names_topic(node: Node) -> Topic:
    return Topic(node, String, "faces/names", _names)


def image_topics(node: Node) -> list[Topic]:
    return [
        Topic(node, Image, "faces/aligned", _largest_crop),
        Topic(node, Image, "faces/debug_image", _debug_image, depth=2),
    ]


def _names(result: Result) -> String:
    names = [face.name for face in result.faces if face.name]
    return String(data=json.dumps(names, ensure_ascii=False))


def _largest_crop(result: Result) -> Image | None:
    return image_message(result.header, result.faces[0].crop) if result.faces else None


def _debug_image(result: Result) -> Image:
    from face_perception.display.drawing import annotated  # its fonts load only once someone looks

    picture = annotated(result.bgr, result.faces, rotate=result.settings.rotate)
    return image_message(result.header, picture)
