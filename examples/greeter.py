"""Greets each person once a visit, and never a picture. It needs only face_perception_msgs."""

import rclpy
from face_perception_msgs.msg import PresenceEvent


def greet(event: PresenceEvent) -> None:
    name = event.name or "visitor"  # there are visitors only with the parameter visitor_memory_s
    if event.event == PresenceEvent.ENTERED:
        print(f"Hello, {name}!", flush=True)
    else:
        print(f"Goodbye, {name}.", flush=True)


rclpy.init()
node = rclpy.create_node("greeter")
node.create_subscription(PresenceEvent, "people/events", greet, 100)
try:
    rclpy.spin(node)
except KeyboardInterrupt:
    pass
except Exception:
    if rclpy.ok():  # after a signal has shut ROS down, the call that was under way may fail
        raise
