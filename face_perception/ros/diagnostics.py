"""What the node says of its own health."""

import threading
import time
from collections.abc import Iterator

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from face_perception.pipeline import Pipeline
from face_perception.ros.camera import CameraInputs
from face_perception.ros.health import SKIPPED, Health, Timing
from face_perception.tracking.tracker import MAX_GAP_S

_PERIOD_S = 1.0
_STALE_S = 1.0
_MAX_DROPPED_SHARE = 0.2

_OK, _WARN, _ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
_Finding = tuple[bytes, str]


class DiagnosticsTopic:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def report_state(self, state: str) -> None:
        """Once, as the node stops working."""
        self.publish([(_WARN, state)], {})

    def publish(self, findings: list[_Finding], values: dict[str, object]) -> None:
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


class Monitor:
    """Reports each second. It has a thread of its own, and waits for no frame, request or lock."""

    def __init__(
        self, topic: DiagnosticsTopic, health: Health, inputs: CameraInputs, pipeline: Pipeline
    ) -> None:
        self._topic, self._health, self._inputs, self._pipeline = topic, health, inputs, pipeline
        self._counts, self._counted_s = (0, 0, 0), time.monotonic()

    def watch(self, closing: threading.Event) -> None:
        while not closing.wait(_PERIOD_S):
            try:
                self._report()
            except Exception as error:
                self._health.note_fault("cannot report", error)

    def _report(self) -> None:
        health, mirror = self._health, self._pipeline.gallery.mirror
        now_s, counts = time.monotonic(), (health.received, health.answered, health.dropped)
        received, answered, dropped = (a - b for a, b in zip(counts, self._counts, strict=True))
        period_s, self._counts, self._counted_s = now_s - self._counted_s, counts, now_s
        values: dict[str, object] = {
            "topic": self._inputs.topic,
            "input_hz": f"{received / period_s:.1f}",
            "output_hz": f"{answered / period_s:.1f}",
            "frames_received": health.received,
            "frames_dropped": health.dropped,
            "frames_skipped": health.skipped,
            "frame_age_s": "no stamp" if health.age_s is None else f"{health.age_s:.3f}",
            "position_source": health.position_source,
            "gallery_size": len(self._pipeline.index.last_people),
            **_stage_times(list(health.timings)),
        }
        if mirror:
            values |= {"gallery_server": mirror.address, "mirror_age_s": f"{mirror.age_s:.1f}"}
        findings = [*self._gallery_findings(), *self._frame_findings(answered)]
        if dropped > _MAX_DROPPED_SHARE * received:
            findings.append((_WARN, f"too slow: dropped {dropped} of {received} frames"))
        self._topic.publish(findings or [(_OK, "working")], values)

    def _gallery_findings(self) -> Iterator[_Finding]:
        if problem := self._pipeline.index.problem:
            yield _ERROR, problem
        if (mirror := self._pipeline.gallery.mirror) and (problem := mirror.problem):
            yield _WARN, f"the mirror is not up to date: {problem}"

    def _frame_findings(self, answered: int) -> Iterator[_Finding]:
        health, inputs = self._health, self._inputs
        if not health.received or time.monotonic() - inputs.heard_s > MAX_GAP_S:
            yield _ERROR, f"no frames on {inputs.topic}"
        elif health.age_s is not None and abs(health.age_s) > _STALE_S:
            yield _WARN, f"stale frames, or clocks apart: {health.age_s:.1f} s old"
        for what, text in health.recent_faults().items():
            yield _ERROR if what == SKIPPED and not answered else _WARN, text


def _stage_times(timings: list[Timing]) -> dict[str, str]:
    if not timings:
        return {}
    columns = dict(zip(Timing._fields, zip(*timings, strict=True), strict=True))
    times = {f"{stage}_ms": sum(column) / len(column) for stage, column in columns.items()}
    times["latency_p99_ms"] = sorted(columns["latency"])[len(timings) * 99 // 100]
    return {key: f"{1000 * seconds:.2f}" for key, seconds in times.items()}
