"""Greets each person once a visit, and never a picture. It needs only face_perception_msgs."""

from contextlib import suppress

import rclpy
from face_perception_msgs.msg import PresenceEvent
from rclpy.executors import ExternalShutdownException


def greet(event: PresenceEvent) -> None:
    name = event.name or "visitor"  # there are visitors only with the parameter visitor_memory_s
    if event.event == PresenceEvent.ENTERED:
        print(f"Hello, {name}!", flush=True)
    else:
        print(f"Goodbye, {name}.", flush=True)


rclpy.init()
node = rclpy.create_node("greeter")
node.create_subscription(PresenceEvent, "people/events", greet, 100)
with suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)
