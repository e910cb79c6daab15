"""The lifecycle node, which ties the camera, the worker and the outputs to the pipeline."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from face_perception.errors import FacePerceptionError
from face_perception.gallery import Gallery
from face_perception.pipeline import Pipeline
from face_perception.ros import diagnostics, optional
from face_perception.ros.camera import CameraSubscriptions
from face_perception.ros.clocks import steady_timer
from face_perception.ros.enroll_action import EnrollAction
from face_perception.ros.outputs import Outputs
from face_perception.ros.parameters import declare_settings
from face_perception.ros.services import create_services
from face_perception.ros.worker import Worker
from face_perception.runtime.compiling import announce_compiling
from face_perception.threads import use_cores

_SUCCESS, _FAILURE = TransitionCallbackReturn.SUCCESS, TransitionCallbackReturn.FAILURE


class FacePerceptionNode(LifecycleNode):
    def __init__(self) -> None:
        super().__init__("face_perception")
        self._pipeline: Pipeline | None = None
        self._worker: Worker | None = None
        self._camera: CameraSubscriptions | None = None
        self._while_active = ExitStack()
        self._settings = declare_settings(self, self._change_settings)
        self._outputs = Outputs(self, self._settings)
        self._diagnostics = diagnostics.Diagnostics(self)
        self._enroll: EnrollAction | None = None
        if optional.msg is None:
            self.get_logger().warning(optional.OWN_PACKAGE_MISSING)
        else:
            create_services(self, self._access)
            self._enroll = EnrollAction(self, self._access, lambda: self._worker is not None)
        self._survive_wrong_transitions()
        announce_compiling(self.get_logger().info)
        if self._settings.autostart:
            self._load()  # here, so that a failure ends the process with its cause
            self.trigger_configure()
            self.trigger_activate()

    @property
    def working(self) -> bool:
        """False if one of its threads has died."""
        return all(part.alive for part in (self._worker, self._camera) if part)

    def close(self) -> None:
        self.on_shutdown(None)
        if self._enroll:
            self._enroll.close()
        self.destroy_node()

    def on_configure(self, _: Any) -> TransitionCallbackReturn:
        try:
            self._pipeline = self._pipeline or self._load()
        except FacePerceptionError as error:
            self.get_logger().error(f"cannot configure: {error}")
            self._diagnostics.report_state(f"unconfigured: {error}")
            return _FAILURE
        return _SUCCESS

    def on_activate(self, _: Any) -> TransitionCallbackReturn:
        pipeline, stack = self._access(), self._while_active
        self._worker = worker = Worker(self, pipeline, self._outputs, self._enroll)
        stack.callback(worker.close)
        self._camera = camera = CameraSubscriptions(
            self, self._settings.image_transport, worker.offer
        )
        stack.callback(camera.close)
        timer = steady_timer(
            self,
            diagnostics.PERIOD_S,
            lambda: self._diagnostics.report(worker.health, camera, pipeline),
        )
        stack.callback(self.destroy_timer, timer)
        self.get_logger().info(f"ready on {camera.topic}, with the gallery {pipeline.gallery.path}")
        return _SUCCESS

    def on_deactivate(self, _: Any) -> TransitionCallbackReturn:
        self._while_active.close()
        self._worker = self._camera = None
        if self._enroll:
            self._enroll.abort("the node is no longer active")
        self._diagnostics.report_state("inactive")
        return _SUCCESS

    def on_cleanup(self, _: Any) -> TransitionCallbackReturn:
        if self._pipeline:
            self._pipeline.gallery.close()
        self._pipeline = None
        return _SUCCESS

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    on_error = on_shutdown

    def _load(self) -> Pipeline:
        use_cores(self._settings.threads)
        pipeline = Pipeline(Gallery(self._settings.gallery_path), self._settings)
        pipeline.warm_up()
        self._pipeline = pipeline
        return pipeline

    def _access(self, editing: bool = False) -> Pipeline:
        if editing and not self._settings.allow_gallery_edits:
            raise FacePerceptionError(
                "the gallery is read-only from ROS: start the node with allow_gallery_edits:=true"
            )
        if self._pipeline is None:
            raise FacePerceptionError("the node is not configured")
        return self._pipeline

    def _change_settings(self, values: dict[str, Any]) -> None:
        settings = self._settings.changed_live(values)
        self._outputs.use(settings)
        if self._pipeline:
            self._pipeline.change_settings(**values)
        if self._camera:
            self._camera.transport = settings.image_transport
        self._settings = settings

    def _survive_wrong_transitions(self) -> None:
        """rclpy raises out of the executor when asked, say, to activate an active node."""
        service = next(s for s in self.services if s.srv_name.endswith("/change_state"))
        change_state: Callable[[Any, Any], Any] = service.callback

        def guarded(request: Any, response: Any) -> Any:
            try:
                return change_state(request, response)
            except RuntimeError as error:
                self.get_logger().warning(f"no such transition from this state: {error}")
                return response

        service.callback = guarded
