"""The one thread that takes the newest frame through the pipeline."""

import threading
import time
from typing import Any, NamedTuple

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo

from face_perception.errors import FacePerceptionError
from face_perception.pipeline import Pipeline
from face_perception.ros.diagnostics import Health, Timing
from face_perception.ros.enroll_action import EnrollAction
from face_perception.ros.images import pixels_of
from face_perception.ros.outputs import Outputs
from face_perception.ros.outputs.result import Result
from face_perception.runtime.newest import Newest
from face_perception.tracking.tracker import MAX_GAP_S

_POLL_S = 0.2
_REPEAT_ERRORS_S = 5.0


class _Arrival(NamedTuple):
    image: Any
    info: CameraInfo | None
    at_s: float
    age_s: float | None  # by the node's clock, which may be simulated; None without a stamp


class Worker:
    def __init__(
        self, node: Node, pipeline: Pipeline, outputs: Outputs, enroll: EnrollAction | None
    ) -> None:
        self._node, self._pipeline, self._outputs, self._enroll = node, pipeline, outputs, enroll
        self.health = Health()
        self._frames: Newest[_Arrival] = Newest()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, name="face_perception")
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def offer(self, image: Any, info: CameraInfo | None) -> None:
        stamp_s = _stamp_s(image)
        age_s = self._node.get_clock().now().nanoseconds / 1e9 - stamp_s if stamp_s else None
        self._frames.put(_Arrival(image, info, time.monotonic(), age_s))
        self.health.received += 1
        self.health.dropped = self._frames.dropped

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _work(self) -> None:
        answered_s = time.monotonic()
        while not self._closing.is_set():
            if (arrival := self._frames.take(_POLL_S)) and self._answered(arrival):
                answered_s = time.monotonic()
            elif time.monotonic() - answered_s > MAX_GAP_S:
                self._end_tracks()
        self._end_tracks()

    def _answered(self, arrival: _Arrival) -> bool:
        pipeline, image, started_s = self._pipeline, arrival.image, time.monotonic()
        try:
            bgr = pixels_of(image)
            decoded_s = time.monotonic()
            faces = pipeline.track(bgr, _stamp_s(image) or arrival.at_s)  # some drivers set none
        except FacePerceptionError as error:
            self._node.get_logger().error(
                f"frame skipped: {error}", throttle_duration_sec=_REPEAT_ERRORS_S
            )
            self.health.skip(str(error))
            return False
        tracked_s = time.monotonic()
        context = pipeline.track_ids, pipeline.index.last_people, arrival.info, pipeline.settings
        self._outputs.publish(Result(image.header, bgr, faces, *context))
        done_s = time.monotonic()
        stages_s = decoded_s - started_s, tracked_s - decoded_s, done_s - tracked_s
        self.health.answer(Timing(*stages_s, done_s - arrival.at_s), arrival.age_s)
        if self._enroll:
            self._enroll.look()
        return True

    def _end_tracks(self) -> None:
        self._pipeline.end_tracks()
        self._outputs.end_tracks()


def _stamp_s(image: Any) -> float:
    return float(image.header.stamp.sec + image.header.stamp.nanosec / 1e9)
