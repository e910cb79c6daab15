"""What the window's keys do."""

import time
from collections.abc import Sequence

from face_perception.display.window import Key
from face_perception.enrollment.live import TIMEOUT_S, LiveEnrollment
from face_perception.errors import FacePerceptionError
from face_perception.face import Face
from face_perception.gallery.names import MAX_NAME_LENGTH
from face_perception.pipeline import Pipeline

_KEYS = "e enrol    f forget    s stages    space pause    p snapshot    q quit"
_PROMPTS = {"e": "Enrol as", "f": "Forget for good"}
_MESSAGE_S = 4.0


class Controls:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.quit = self.paused = self.stages = self.snapshot_wanted = False
        self.enrolling: LiveEnrollment | None = None
        self._asking: str | None = None  # the key whose prompt is open
        self._typed = self._message = ""
        self._since_s = 0.0  # of the message, or of the enrolment

    @property
    def keys(self) -> str:
        if self._asking:
            return "Enter confirm    Esc cancel"
        return "Esc cancel" if self.enrolling else _KEYS

    @property
    def line(self) -> str:
        """The prompt, the hint or the latest message."""
        if self._asking:
            return f"{_PROMPTS[self._asking]}: {self._typed[-40:]}_"
        if self.enrolling:
            return f"Learning {self.enrolling.name[:30]}: {self.enrolling.hint}"
        if time.monotonic() - self._since_s < _MESSAGE_S:
            return self._message
        return "Paused" if self.paused else ""

    def say(self, message: object) -> None:
        self._message, self._since_s = str(message), time.monotonic()

    def press(self, key: Key | str, faces: Sequence[Face]) -> None:
        letter = key.lower() if isinstance(key, str) else None
        if key is Key.CLOSE:
            self.quit = True
        elif self._asking:
            self._type(key)
        elif self.enrolling:
            self.quit = letter == "q"
            if key is Key.ESCAPE:
                self._end_enrolment("Cancelled: nothing was stored")
        elif letter in _PROMPTS:
            in_view = next((face.name for face in faces if face.name), "")
            self._asking, self._typed = letter, in_view if letter == "f" else ""
        else:
            self.quit |= letter == "q" or key is Key.ESCAPE
            self.paused ^= letter == " "
            self.stages ^= letter == "s"
            self.snapshot_wanted |= letter == "p"

    def after_frame(self) -> None:
        if (live := self.enrolling) is None:
            return
        try:
            live.look()
            if live.done:
                live.commit()
                self._end_enrolment(f"Enrolled {live.name}")
            elif time.monotonic() - self._since_s > TIMEOUT_S:
                self._end_enrolment(f"Nothing was stored: {live.hint}")
        except FacePerceptionError as error:
            self._end_enrolment(f"Nothing was stored: {error}")

    def _type(self, key: Key | str) -> None:
        if isinstance(key, str):
            self._typed = (self._typed + key)[:MAX_NAME_LENGTH]
        elif key is Key.BACKSPACE:
            self._typed = self._typed[:-1]
        else:
            asked, self._asking = self._asking, None
            if key is Key.ENTER:
                self._confirm(asked)

    def _confirm(self, asked: str | None) -> None:
        try:
            if asked == "f":
                self._pipeline.gallery.forget(self._typed)
                self.say(f"Forgot {self._typed}")
            else:
                self.enrolling = self._pipeline.start_live_enrollment(self._typed)
                self.paused, self._since_s = False, time.monotonic()
        except FacePerceptionError as error:
            self.say(error)

    def _end_enrolment(self, message: str) -> None:
        self.enrolling = None
        self.say(message)
