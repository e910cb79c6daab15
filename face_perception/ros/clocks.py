"""Timers that go on when simulated time stands still, as it does when its source is missing."""

from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.timer import Timer


def steady_timer(node: Node, period_s: float, callback: Callable[[], None]) -> Timer:
    return node.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
