"""What the worker counts and notices, for the diagnostics."""

import math
import time
from collections import deque
from typing import NamedTuple

from rclpy.node import Node

from face_perception.ros.logs import explain

SKIPPED = "frames skipped"
_KEPT_TIMINGS = 1000
_FAULT_SHOWN_S = 2.0  # two reports
_REPEAT_IN_LOG_S, _NEW_IN_LOG_S = 5.0, 0.5
_MAX_FAULT_LENGTH = 500  # a fault may quote text from a message


class Timing(NamedTuple):
    """In seconds."""

    decode: float
    pipeline: float
    publish: float
    latency: float  # from taking the frame to having published its faces


class Health:
    """Since the node was activated. The worker writes it, and any thread may read it."""

    def __init__(self, node: Node) -> None:
        self._logger = node.get_logger()
        self.received = self.dropped = self.answered = self.skipped = 0
        self.timings: deque[Timing] = deque(maxlen=_KEPT_TIMINGS)
        self.age_s: float | None = None
        self.position_source = "none"
        # A text and its time, by what failed.
        self._faults: dict[str, tuple[str, float]] = {}
        self._logged: dict[str, tuple[str, float]] = {}

    def note_fault(self, what: str, error: Exception) -> None:
        """A fault that repeats with every frame is logged only now and then."""
        now_s, text = time.monotonic(), f"{what}: {explain(error)}"[:_MAX_FAULT_LENGTH]
        self._faults[what] = text, now_s
        logged_text, logged_s = self._logged.get(what, ("", -math.inf))
        if now_s - logged_s >= (_REPEAT_IN_LOG_S if text == logged_text else _NEW_IN_LOG_S):
            self._logger.error(text)
            self._logged[what] = text, now_s

    def recent_faults(self) -> dict[str, str]:
        """The text of each, by what failed."""
        oldest_s = time.monotonic() - _FAULT_SHOWN_S
        return {what: text for what, (text, at_s) in self._faults.copy().items() if at_s > oldest_s}
