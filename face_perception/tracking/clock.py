"""The time that tracks and visits are measured in."""

import math

from face_perception.errors import ImageError

MAX_GAP_S = 2.0  # frames that are further apart than this share no track
_UNSTAMPED_FRAME_S = 1 / 30


class Clock:
    """Follows the frames' time stamps, but always moves on, even where they stand or go back."""

    def __init__(self) -> None:
        self.now_s = 0.0
        self.stamp_s = 0.0  # the same moment in the frames' own time
        self._frame_s, self._frame_stamp_s = 0.0, math.nan

    def tick(self, stamp_s: float) -> bool:
        """Move to a new frame, and say whether it follows on from the last one."""
        if not math.isfinite(stamp_s):
            raise ImageError(f"a frame's time stamp must be a finite number, got {stamp_s}")
        elapsed_s = stamp_s - self._frame_stamp_s
        # A jump of more than a day outlasts every setting, and a larger one would cost precision.
        step_s = min(elapsed_s, 1e5) if elapsed_s > 0 else _UNSTAMPED_FRAME_S
        self.now_s = self._frame_s = max(self.now_s, self._frame_s + step_s)
        self.stamp_s = self._frame_stamp_s = stamp_s
        return 0 <= elapsed_s <= MAX_GAP_S

    def idle(self, since_frame_s: float) -> None:
        """Move to so long after the last frame."""
        if not 0 <= since_frame_s < math.inf:
            raise ImageError(
                f"the time since the last frame must be 0 or more, got {since_frame_s}"
            )
        step_s = max(0.0, self._frame_s + since_frame_s - self.now_s)
        self.now_s += step_s
        self.stamp_s += step_s
