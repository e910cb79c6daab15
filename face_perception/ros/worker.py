"""The one thread that takes the newest frame through the pipeline."""

import threading
import time

from rclpy.node import Node
from std_msgs.msg import Header

from face_perception.errors import ImageError
from face_perception.imaging.arrays import Array
from face_perception.pipeline import Pipeline
from face_perception.ros.camera import Arrival, CameraInputs
from face_perception.ros.enroll_action import EnrollAction
from face_perception.ros.health import SKIPPED, Health, Timing
from face_perception.ros.images import depth_of, pixels_of
from face_perception.ros.outputs import Outputs
from face_perception.ros.outputs.result import FrameResult, Result
from face_perception.tracking.tracker import MAX_GAP_S

_IDLE_STEP_S = 0.5
_MAX_DEPTH_OFFSET_S = 0.15  # enough for depth at 5 Hz, and a head moves little in that time


class Worker:
    """No error ends it: each is noted in `health`, and the next frame is taken."""

    def __init__(
        self,
        node: Node,
        inputs: CameraInputs,
        pipeline: Pipeline,
        outputs: Outputs,
        enroll: EnrollAction | None,
    ) -> None:
        self._inputs, self._pipeline, self._outputs = inputs, pipeline, outputs
        self._enroll = enroll
        self.health = Health(node)
        self._header = Header()  # of the last frame that was answered
        self._answered_s = self._idled_s = time.monotonic()

    def work(self, closing: threading.Event) -> None:
        self._end_visits()  # so that `people` has a message from the start
        while not closing.is_set():
            for step in (self._next_frame, self._idle):
                try:
                    step()
                except Exception as error:
                    self.health.skipped += 1
                    self.health.note_fault(SKIPPED, error)
        self._end_visits()

    def _next_frame(self) -> None:
        if (arrival := self._inputs.next_frame()) is None:
            return
        pipeline, health, taken_s = self._pipeline, self.health, time.monotonic()
        health.received += 1 + arrival.dropped
        health.dropped += arrival.dropped
        enrolling = self._enroll if self._enroll and self._enroll.going_on else None
        # The other recognizers, and the search for faces, use brightness alone.
        color = enrolling or pipeline.settings.recognizer == "sface" or self._outputs.wants_color
        frame, depth = pixels_of(arrival.image, gray=not color), self._depth(arrival)
        camera = self._inputs.calibration.camera(self._inputs.topic, frame.shape[:2])
        decoded_s = time.monotonic()
        faces = pipeline.track(frame, arrival.stamp_s, camera, depth)
        tracked_s, self._header = time.monotonic(), arrival.image.header
        self._outputs.publish(FrameResult(self._header, pipeline, faces, frame), health.note_fault)
        self._answered_s = done_s = time.monotonic()
        stages_s = decoded_s - taken_s, tracked_s - decoded_s, done_s - tracked_s
        health.timings.append(Timing(*stages_s, done_s - taken_s))
        health.answered, health.age_s = health.answered + 1, arrival.age_s
        health.position_source = "none" if not camera else "size" if depth is None else "depth"
        if enrolling:
            enrolling.sample()

    def _depth(self, arrival: Arrival) -> Array | None:
        """A frame is still answered when its depth image is of no use."""
        if arrival.depth is None:
            return None
        try:
            if abs(offset_s := arrival.depth_offset_s) > _MAX_DEPTH_OFFSET_S:
                raise ImageError(f"its stamp is {offset_s:.2f} s from the frame's")
            return depth_of(arrival.depth)
        except ImageError as error:
            self.health.note_fault("depth not used", error)
            return None

    def _idle(self) -> None:
        """Without frames, tracks end, visits run out, and changes to the gallery are still seen."""
        now_s = time.monotonic()
        if now_s - self._answered_s > MAX_GAP_S and now_s - self._idled_s >= _IDLE_STEP_S:
            self._idled_s = now_s
            self._pipeline.idle(now_s - self._answered_s)
            self._publish_without_frame()

    def _end_visits(self) -> None:
        self._pipeline.end_visits()
        self._publish_without_frame()

    def _publish_without_frame(self) -> None:
        self._outputs.publish(Result(self._header, self._pipeline, ()), self.health.note_fault)
