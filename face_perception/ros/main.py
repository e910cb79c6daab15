"""The executables of the two nodes."""

import signal
import sys
from contextlib import closing
from importlib import import_module

from face_perception.errors import FacePerceptionError
from face_perception.runtime.process import silence_video_libraries, stop_request

_SPIN_S = 0.5


def main() -> None:
    _run("node", "FacePerceptionNode")


def camera_main() -> None:
    _run("camera_node", "CameraNode")


def _run(module: str, name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # no traceback out of the slow imports
    silence_video_libraries()
    try:
        import rclpy
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.signals import SignalHandlerOptions

        node_class = getattr(import_module(f"face_perception.ros.{module}"), name)
    except ImportError as error:
        sys.exit(f"Error: {error}: the node needs a sourced ROS 2 installation")

    # rclpy's own handlers would shut ROS down under the worker thread while it publishes.
    stop = stop_request()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        with closing(node_class()) as node:
            executor = SingleThreadedExecutor()
            executor.add_node(node)
            while not stop.is_set() and node.working:
                executor.spin_once(_SPIN_S)
            failed = not stop.is_set() and not getattr(node, "finished", False)
    except FacePerceptionError as error:
        sys.exit(f"Error: {error}")
    finally:
        rclpy.shutdown()
    sys.exit(int(failed))
