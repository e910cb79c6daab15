"""The topics of standard types."""

import json

from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import String

from face_perception.ros.images import image_message
from face_perception.ros.outputs.result import FrameResult, Result
from face_perception.ros.outputs.topic import FrameTopic, PictureTopic


def names_topic(node: Node) -> FrameTopic:
    return FrameTopic(node, String, "faces/names", _names)


def image_topics(node: Node) -> list[FrameTopic]:
    return [
        PictureTopic(node, Image, "faces/debug_image", _debug_image, depth=2),
        PictureTopic(node, Image, "faces/aligned", _largest_crop),
    ]


def _names(result: Result) -> String:
    names = [face.name for face in result.faces if face.name]
    return String(data=json.dumps(names, ensure_ascii=False))


def _largest_crop(result: Result) -> Image | None:
    return image_message(result.header, result.faces[0].crop) if result.faces else None


def _debug_image(result: FrameResult) -> Image:
    from face_perception.display.drawing import annotated  # its fonts load only once someone looks

    picture = annotated(result.pixels, result.faces, rotate=result.pipeline.settings.rotate)
    return image_message(result.header, picture)
