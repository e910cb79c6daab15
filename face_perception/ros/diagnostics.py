"""What the node says of its own health."""

import time
from collections import deque
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from face_perception.errors import GalleryError
from face_perception.pipeline import Pipeline
from face_perception.ros.camera import CameraSubscriptions
from face_perception.tracking.tracker import MAX_GAP_S

PERIOD_S = 1.0
_STALE_S = 1.0
_MAX_DROPPED_SHARE = 0.2
_KEPT_TIMINGS = 1000

_OK, _WARN, _ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Timing(NamedTuple):
    """In seconds."""

    decode: float
    pipeline: float
    publish: float
    latency: float  # from receiving the frame to having published its faces


class Health:
    """Counts since the node was activated."""

    def __init__(self) -> None:
        self.received = self.dropped = self.answered = self.skipped = 0
        self.timings: deque[Timing] = deque(maxlen=_KEPT_TIMINGS)
        self.age_s: float | None = None
        self.error, self.error_s = "", -MAX_GAP_S

    def answer(self, timing: Timing, age_s: float | None) -> None:
        self.timings.append(timing)
        self.answered, self.age_s = self.answered + 1, age_s

    def skip(self, error: str) -> None:
        self.skipped, self.error, self.error_s = self.skipped + 1, error, time.monotonic()


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._before, self._before_s = (0, 0, 0), time.monotonic()

    def report_state(self, state: str) -> None:
        """Once, as the node stops working."""
        self._before, self._before_s = (0, 0, 0), time.monotonic()
        self._publish([(_WARN, state)], {})

    def report(self, health: Health, camera: CameraSubscriptions, pipeline: Pipeline) -> None:
        now_s, counts = time.monotonic(), (health.received, health.answered, health.dropped)
        received, answered, dropped = (a - b for a, b in zip(counts, self._before, strict=True))
        period_s, self._before, self._before_s = now_s - self._before_s, counts, now_s
        problems = []
        values: dict[str, object] = {
            "topic": camera.topic,
            "input_hz": f"{received / period_s:.1f}",
            "output_hz": f"{answered / period_s:.1f}",
            "frames_received": health.received,
            "frames_dropped": health.dropped,
            "frames_skipped": health.skipped,
            "frame_age_s": "no stamp" if health.age_s is None else f"{health.age_s:.3f}",
            **_stage_times(list(health.timings)),
        }
        try:
            values["gallery_size"] = len(pipeline.index.snapshot().people)
        except GalleryError as error:
            problems.append((_ERROR, str(error)))
        if not health.received or now_s - camera.heard_s > MAX_GAP_S:
            problems.append((_ERROR, f"no frames on {camera.topic}"))
        elif health.age_s is not None and abs(health.age_s) > _STALE_S:
            problems.append((_WARN, f"stale frames, or clocks apart: {health.age_s:.1f} s old"))
        if now_s - health.error_s < MAX_GAP_S:
            problems.append((_WARN if answered else _ERROR, f"frames skipped: {health.error}"))
        if dropped > _MAX_DROPPED_SHARE * received:
            problems.append((_WARN, f"too slow: dropped {dropped} of {received} frames"))
        self._publish(problems or [(_OK, "working")], values)

    def _publish(self, findings: list[tuple[bytes, str]], values: dict[str, object]) -> None:
        name = self._node.get_fully_qualified_name()
        status = DiagnosticStatus(
            level=max(level for level, _ in findings),
            name=name.lstrip("/"),
            message="; ".join(text for _, text in findings),
            hardware_id=name,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)


def _stage_times(timings: list[Timing]) -> dict[str, str]:
    if not timings:
        return {}
    columns = dict(zip(Timing._fields, zip(*timings, strict=True), strict=True))
    times = {f"{stage}_ms": sum(column) / len(column) for stage, column in columns.items()}
    times["latency_p99_ms"] = sorted(columns["latency"])[len(timings) * 99 // 100]
    return {key: f"{1000 * seconds:.2f}" for key, seconds in times.items()}
