"""What is arranged once for the whole process."""

import atexit
import gc
import logging
import os
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_LARGEST_REUSED_BLOCK = 16 << 20  # bytes: a 1080p frame has 6 million


def silence_video_libraries() -> None:
    """Before OpenCV is imported. Their messages repeat ours, and can hold a stream's password."""
    logging.getLogger("libav").setLevel(logging.CRITICAL + 1)
    logging.getLogger("PIL").setLevel(logging.CRITICAL + 1)
    # Pillow warns from a size below our limit, and of flaws in tags that do no harm.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


def reuse_large_blocks() -> None:
    """Once glibc has freed a large block, it keeps blocks up to that size: see mallopt(3).

    Else each frame gets fresh pages from the kernel, which can cost more than finding its faces.
    """
    bytes(_LARGEST_REUSED_BLOCK)


def return_photo_memory() -> None:
    """Before Pillow is imported. glibc would keep its usual blocks, once for each thread."""
    os.environ.setdefault("PILLOW_BLOCK_SIZE", "64m")


def exit_promptly() -> None:
    """Skips Python's last garbage collections, which take a third of a second with Numba loaded."""
    atexit.register(gc.freeze)


def stop_request() -> threading.Event:
    """Set by SIGINT and SIGTERM, so that a loop can end between two frames."""
    stop = threading.Event()
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: stop.set())
    return stop


@contextmanager
def stopped_by_signals() -> Iterator[threading.Event]:
    """`stop_request` for the length of a block. The signals then get their old handlers back."""
    handlers = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    try:
        yield stop_request()
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
