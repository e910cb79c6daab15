"""The time stamps of a video file, and the pace at which it plays."""

import time

_JUMP_S = 1.0  # a step back that is longer than this is not a matter of frame order
_SMALLEST_STEP_S = 0.001
_LONGEST_WAIT_S = 10.0  # a damaged time stamp must not hold a playing file for hours


class FileClock:
    """Turns a file's times into stamps that start at 0 and always rise. Pauses are kept."""

    def __init__(self, fps: float) -> None:
        self._frame_s = 1 / fps
        self._last_s = -self._frame_s
        self._origin_s: float | None = None  # the file's time at stamp 0
        self._former_origin_s: float | None = None

    def stamp_s(self, time_s: float | None) -> float:
        """For the next frame. `time_s` is None if the file gives it no time."""
        expected_s = self._last_s + self._frame_s
        if time_s is None:
            self._last_s = expected_s
            return expected_s
        former_s = self._former_origin_s
        if former_s is not None and abs(time_s - former_s - expected_s) < _JUMP_S:
            self._origin_s, self._former_origin_s = former_s, None  # only a stray frame jumped back
        elif self._origin_s is None or time_s - self._origin_s < self._last_s - _JUMP_S:
            # The first frame, or the first of a clip that was joined on.
            self._origin_s, self._former_origin_s = time_s - expected_s, self._origin_s
        self._last_s = max(time_s - self._origin_s, self._last_s + _SMALLEST_STEP_S, 0.0)
        return self._last_s


class Pace:
    """Plays a file at its own speed. After a delay it goes on from there, and does not hurry."""

    def __init__(self) -> None:
        self._stamp_s: float | None = None
        self._due_s = 0.0

    def due_s(self, stamp_s: float) -> float:
        """When to show the frame with this stamp, on the clock of `time.monotonic`."""
        step_s = 0.0 if self._stamp_s is None else min(stamp_s - self._stamp_s, _LONGEST_WAIT_S)
        self._stamp_s, self._due_s = stamp_s, max(self._due_s + step_s, time.monotonic())
        return self._due_s
