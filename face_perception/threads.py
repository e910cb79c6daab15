"""Keeps the libraries' thread pools from spreading a live pipeline over every core."""

import cv2
from threadpoolctl import threadpool_limits


def use_one_core() -> None:
    use_cores(1)


def use_cores(count: int) -> None:
    """It holds for the whole process, so the commands and nodes call it, not the library."""
    cv2.setNumThreads(count)
    threadpool_limits(count)
