"""The lifecycle node, which ties the camera, the worker and the outputs to the pipeline."""

from contextlib import ExitStack, closing
from typing import Any

from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from face_perception.errors import FacePerceptionError
from face_perception.gallery import Gallery
from face_perception.pipeline import Pipeline
from face_perception.ros import optional
from face_perception.ros.background import Background
from face_perception.ros.camera import CameraInputs
from face_perception.ros.diagnostics import DiagnosticsTopic, Monitor
from face_perception.ros.enroll_action import EnrollAction
from face_perception.ros.logs import forward_warnings
from face_perception.ros.loop_thread import LoopThread
from face_perception.ros.outputs import Outputs
from face_perception.ros.parameters import declare_settings
from face_perception.ros.rclpy_internals import answer_wrong_transitions
from face_perception.ros.services import Services
from face_perception.ros.worker import Worker
from face_perception.runtime.compiling import announce_compiling
from face_perception.threads import use_cores

_SUCCESS, _FAILURE = TransitionCallbackReturn.SUCCESS, TransitionCallbackReturn.FAILURE


class FacePerceptionNode(LifecycleNode):
    """Configuring it loads the pipeline, and activating it starts the frames."""

    def __init__(self) -> None:
        super().__init__("face_perception")
        self._pipeline: Pipeline | None = None
        self._inputs: CameraInputs | None = None  # while it is active
        self._threads: tuple[LoopThread, ...] = ()
        self._while_active = ExitStack()
        self._settings = declare_settings(self, self._change_settings)
        self._outputs = Outputs(self, self._settings)
        self._diagnostics = DiagnosticsTopic(self)
        self._background = Background(self)
        self._enroll: EnrollAction | None = None
        if optional.msg is None:
            self.get_logger().warning(optional.OWN_PACKAGE_MISSING)
        else:
            Services(self, self._access, self._background)
            self._enroll = EnrollAction(
                self, self._access, self._background, lambda: self._inputs is not None
            )
        answer_wrong_transitions(self)
        forward_warnings(self)
        announce_compiling(self.get_logger().info)
        if self._settings.autostart:
            self._load()  # here, so that a failure ends the process with its cause
            self.trigger_configure()
            self.trigger_activate()

    @property
    def working(self) -> bool:
        """False if one of its threads has died."""
        threads = self._threads
        return all(thread.is_alive() for thread in threads) or threads is not self._threads

    def close(self) -> None:
        self.on_deactivate(None)
        self._background.close()
        self.on_cleanup(None)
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
        pipeline, keep = self._access(), self._while_active.enter_context
        self._inputs = inputs = keep(closing(CameraInputs(self, self._settings.image_transport)))
        worker = Worker(self, inputs, pipeline, self._outputs, self._enroll)
        monitor = Monitor(self._diagnostics, worker.health, inputs, pipeline)
        self._threads = (
            keep(closing(LoopThread("frames", worker.work))),
            keep(closing(LoopThread("diagnostics", monitor.watch))),
        )
        self.get_logger().info(f"ready on {inputs.topic}, with the gallery {pipeline.gallery.path}")
        return _SUCCESS

    def on_deactivate(self, _: Any) -> TransitionCallbackReturn:
        self._inputs, self._threads = None, ()
        self._while_active.close()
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
        origin = f"node {self.get_fully_qualified_name()}"
        with ExitStack() as on_failure:
            gallery = Gallery.from_settings(self._settings, origin=origin, wait=False)
            pipeline = Pipeline(on_failure.enter_context(gallery), self._settings)
            pipeline.warm_up()
            on_failure.pop_all()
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
        if self._inputs:
            self._inputs.transport = settings.image_transport
        self._settings = settings
