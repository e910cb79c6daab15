"""What the shells arrange for their whole process."""

import atexit
import gc
import os
import signal
import threading


def silence_video_libraries() -> None:
    """Before OpenCV is imported. Their messages repeat ours, and can hold a stream's password."""
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


def exit_promptly() -> None:
    """Skips Python's last garbage collections, which take a third of a second with Numba loaded."""
    atexit.register(gc.freeze)


def stop_request() -> threading.Event:
    """Set by SIGINT and SIGTERM, so that a loop can end between two frames."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop
