"""The names of a camera's topics, by image_transport's and image_proc's conventions."""

import re

from rclpy.node import Node


def beside_image(node: Node, name: str) -> str:
    """These topics go where `image` does, unless they are remapped too."""
    if node.resolve_topic_name(name) != node.resolve_topic_name(name, only_expand=True):
        return name
    image = node.resolve_topic_name("image")
    return (
        f"{image}/compressed"
        if name == "image/compressed"
        else f"{image.rpartition('/')[0]}/{name}"
    )


def is_rectified(topic: str) -> bool:
    """Only its name tells, as in `image_rect_color` or `rect/image`. No message does."""
    return bool({"rect", "rectified", "undistorted"} & set(re.split("[/_]", topic.lower())))
