"""Greets people by name as they come into view. It needs only face_perception_msgs."""

from contextlib import suppress

import rclpy
from face_perception_msgs.msg import FaceEvent
from rclpy.executors import ExternalShutdownException


def greet(event: FaceEvent) -> None:
    if event.event == FaceEvent.IDENTIFIED:
        print(f"Hello, {event.name}!", flush=True)
    elif event.event == FaceEvent.LEFT and event.name:
        print(f"Goodbye, {event.name}.", flush=True)


rclpy.init()
node = rclpy.create_node("greeter")
node.create_subscription(FaceEvent, "faces/events", greet, 10)
with suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)
