"""The executables of the two nodes."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from typing import Any

from face_perception.errors import FacePerceptionError
from face_perception.runtime.process import (
    reuse_large_blocks,
    silence_video_libraries,
    stop_request,
)

_CHECK_S = 0.2


def main() -> None:
    _run("node", "FacePerceptionNode")


def camera_main() -> None:
    _run("camera_node", "CameraNode")


def _run(module: str, name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # no traceback out of the slow imports
    silence_video_libraries()
    reuse_large_blocks()
    try:
        import rclpy
        from rclpy.signals import SignalHandlerOptions

        node_class = getattr(import_module(f"face_perception.ros.{module}"), name)
    except ImportError as error:
        sys.exit(f"Error: {error}: the node needs a sourced ROS 2 installation")

    # rclpy's own handlers would shut ROS down under the worker thread while it publishes.
    stop = stop_request()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        with closing(node_class()) as node, _spinning(node):
            while node.working and not stop.is_set():
                time.sleep(_CHECK_S)
            failed = not stop.is_set() and not getattr(node, "finished", False)
    except FacePerceptionError as error:
        sys.exit(f"Error: {error}")
    finally:
        rclpy.shutdown()
    sys.exit(int(failed))


@contextmanager
def _spinning(node: Any) -> Iterator[None]:
    """The executor has a thread of its own, so that it need not wake to look for a signal."""
    from rclpy.executors import SingleThreadedExecutor

    from face_perception.ros.logs import explain

    executor, ending = SingleThreadedExecutor(), threading.Event()
    executor.add_node(node)

    def spin() -> None:
        while not ending.is_set():
            try:
                executor.spin_once()
            except Exception as error:  # such as an answer to a client that has gone
                node.get_logger().error(explain(error), throttle_duration_sec=5)

    thread = threading.Thread(target=spin, name="executor")
    thread.start()
    try:
        yield
    finally:
        ending.set()
        executor.create_task(lambda: None)  # waking alone would not end spin_once
        thread.join()
        executor.shutdown()  # else its finalizer can fail at exit, with a traceback
