"""Keeps the libraries' thread pools from spreading a live pipeline over every core."""

import cv2
from threadpoolctl import threadpool_limits


def use_one_core() -> None:
    use_cores(1)


def use_cores(count: int) -> None:
    """For the whole process, so the shells call it and the library does not."""
    cv2.setNumThreads(count)
    threadpool_limits(count)
