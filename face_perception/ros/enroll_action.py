"""The `enroll` action. The worker gathers the looks; a timer reports, and ends the goal."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node
from rclpy.task import Future

from face_perception.enrollment.live import LOOKS_NEEDED, TIMEOUT_S, LiveEnrollment
from face_perception.errors import EnrollmentError, FacePerceptionError
from face_perception.ros.clocks import steady_timer
from face_perception.ros.optional import action
from face_perception.ros.services import PipelineAccess

_FEEDBACK_S = 0.1


@dataclass
class _Session:
    goal: Any
    live: LiveEnrollment
    deadline_s: float
    result: Future
    failure: str = ""


class EnrollAction:
    """Every goal is accepted, since a rejection could not say why."""

    def __init__(self, node: Node, pipeline: PipelineAccess, is_active: Callable[[], bool]) -> None:
        self._node, self._pipeline, self._is_active = node, pipeline, is_active
        self._session: _Session | None = None
        self._timer = steady_timer(node, _FEEDBACK_S, self._report)
        self._timer.cancel()
        self._server = ActionServer(
            node,
            action.Enroll,
            "~/enroll",
            execute_callback=self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def look(self) -> None:
        """On the worker's thread, after each frame."""
        if (session := self._session) and not session.failure:
            try:
                session.live.look()
            except FacePerceptionError as error:
                session.failure = str(error)

    def abort(self, reason: str) -> None:
        if session := self._session:
            self._end(session, session.goal.abort, message=reason)

    def close(self) -> None:
        self._server.destroy()

    async def _execute(self, goal: Any) -> Any:
        try:
            self._session = session = self._start(goal)
        except FacePerceptionError as error:
            goal.abort()
            return action.Enroll.Result(message=str(error))
        self._timer.reset()
        return await session.result

    def _start(self, goal: Any) -> _Session:
        pipeline, wish = self._pipeline(editing=True), goal.request
        if not self._is_active():
            raise EnrollmentError("the node is not active")
        if self._session:
            raise EnrollmentError("another enrolment is going on")
        if not 0 <= wish.timeout_s < math.inf:
            raise EnrollmentError(f"timeout_s must be 0 or more, got {wish.timeout_s}")
        live = pipeline.start_live_enrollment(wish.name, wish.track_id or None, wish.force)
        deadline_s = time.monotonic() + (wish.timeout_s or TIMEOUT_S)
        return _Session(goal, live, deadline_s, Future(executor=self._node.executor))

    def _report(self) -> None:
        if (session := self._session) is None:
            return
        goal, live = session.goal, session.live
        if goal.is_cancel_requested:
            self._end(session, goal.canceled, message="cancelled")
        elif session.failure:
            self.abort(session.failure)
        elif live.done:
            self._store(session)
        elif time.monotonic() > session.deadline_s:
            self.abort(f"timed out with {live.looks} of {LOOKS_NEEDED} samples: {live.hint}")
        else:
            progress = {"samples": live.looks, "samples_needed": LOOKS_NEEDED}
            feedback = action.Enroll.Feedback(
                track_id=live.track_id or 0, hint=live.hint, **progress
            )
            goal.publish_feedback(feedback)

    def _store(self, session: _Session) -> None:
        try:
            added = session.live.commit()
            person_id = self._pipeline().gallery.person(session.live.name).person_id
        except FacePerceptionError as error:
            self.abort(str(error))
        else:
            self._end(
                session, session.goal.succeed, success=True, person_id=person_id, samples=added
            )

    def _end(self, session: _Session, set_state: Callable[[], None], **result: Any) -> None:
        self._session = None
        self._timer.cancel()
        set_state()
        session.result.set_result(action.Enroll.Result(**result))
