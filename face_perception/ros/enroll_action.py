"""The `enroll` action. The worker takes the samples; a background thread reports and stores."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node

from face_perception.enrollment.live import SAMPLES_NEEDED, LiveEnrollment
from face_perception.errors import EnrollmentError
from face_perception.ros.background import Background
from face_perception.ros.logs import explain
from face_perception.ros.optional import action
from face_perception.ros.rclpy_internals import end_goal
from face_perception.ros.services import PipelineAccess

_FEEDBACK_S = 0.1


@dataclass
class _Session:
    live: LiveEnrollment
    failure: Exception | None = None


class EnrollAction:
    """Every goal is accepted, since a rejection could not say why."""

    def __init__(
        self,
        node: Node,
        pipeline: PipelineAccess,
        background: Background,
        is_active: Callable[[], bool],
    ) -> None:
        self._pipeline, self._background, self._is_active = pipeline, background, is_active
        self._logger = node.get_logger()
        self._busy = False
        self._session: _Session | None = None
        self._server = ActionServer(
            node,
            action.Enroll,
            "~/enroll",
            execute_callback=self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    @property
    def going_on(self) -> bool:
        return self._session is not None

    def sample(self) -> None:
        """On the worker's thread, after each frame."""
        if (session := self._session) and not session.failure:
            try:
                session.live.look()
            except Exception as error:
                session.failure = error

    def close(self) -> None:
        self._server.destroy()

    async def _execute(self, goal: Any) -> Any:
        try:
            if self._busy:
                raise EnrollmentError("another enrolment is going on")
            self._busy = True
            try:
                result = await self._background.run(self._enroll, goal)
            finally:
                self._busy, self._session = False, None
        except Exception as error:
            set_state = goal.canceled if goal.is_cancel_requested else goal.abort
            return end_goal(set_state, action.Enroll.Result(message=explain(error)))
        return end_goal(goal.succeed, result)

    def _start(self, wish: Any) -> _Session:
        pipeline = self._pipeline(editing=True)
        if not self._is_active():
            raise EnrollmentError("the node is not active")
        if not 0 <= wish.timeout_s < math.inf:
            raise EnrollmentError(f"timeout_s must be 0 or more, got {wish.timeout_s}")
        live = pipeline.start_live_enrollment(wish.name, wish.track_id or None, wish.force)
        live.set_details(wish.external_id, wish.expires)
        live.timeout_s = wish.timeout_s or live.timeout_s
        return _Session(live)

    def _enroll(self, goal: Any) -> Any:
        self._session = session = self._start(goal.request)
        live, gallery = session.live, self._pipeline().gallery
        while not self._finished(goal, session):
            feedback = action.Enroll.Feedback(
                samples=live.samples,
                samples_needed=SAMPLES_NEEDED,
                track_id=live.track_id or 0,
                hint=live.hint,
            )
            goal.publish_feedback(feedback)
            time.sleep(_FEEDBACK_S)
        added = live.commit()
        person_id = gallery.person(live.name).person_id
        self._logger.info(f"enrolled {person_id} from the camera, with {added} new samples")
        return action.Enroll.Result(success=True, person_id=person_id, samples=added)

    def _finished(self, goal: Any, session: _Session) -> bool:
        """Whether there are enough samples. Raises if there never will be."""
        if goal.is_cancel_requested:
            raise EnrollmentError("cancelled")
        if not self._is_active():
            raise EnrollmentError("the node is no longer active")
        if session.failure:
            raise session.failure
        session.live.check_time()
        return session.live.done
