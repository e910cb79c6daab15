"""What the window's keys and clicks do."""

import time
from collections.abc import Sequence

from face_perception.display.window import Key
from face_perception.enrollment.live import LiveEnrollment
from face_perception.errors import FacePerceptionError
from face_perception.face import Face
from face_perception.gallery.names import MAX_NAME_LENGTH
from face_perception.pipeline import Pipeline

_KEYS = "e enrol    f forget    s stages    space pause    p snapshot    q quit"
_ENROL, _FORGET = "e", "f"
_LEFT = "Nothing was stored: the face has left"
_MESSAGE_S = 4.0
_BYSTANDER_WIDTH = 0.7  # of the largest face: a narrower one is taken to be in the background


class Controls:
    """The state that the user changes. It draws nothing."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.quit = self.paused = self.stages = self.snapshot_wanted = False
        self.faces: Sequence[Face] = ()  # on the screen now
        self.picked: int | None = None  # the track of the face to enrol
        self.enrolling: LiveEnrollment | None = None
        self._asking: str | None = None  # the key whose prompt is open
        self._typed = self._message = ""
        self._message_until_s = 0.0

    @property
    def keys(self) -> str:
        if self._asking:
            return "Enter confirm    Esc cancel"
        return "Esc cancel" if self.enrolling else _KEYS

    @property
    def line(self) -> str:
        """The prompt, the hint or the latest message."""
        if self._asking:
            return f"{self._prompt()}: {self._typed[-40:]}_"
        if self.enrolling:
            return f"Learning {self.enrolling.name[:30]}: {self.enrolling.hint}"
        if time.monotonic() < self._message_until_s:
            return self._message
        return "Paused" if self.paused else ""

    @property
    def picked_face(self) -> Face | None:
        return next((face for face in self.faces if face.track_id == self.picked), None)

    def say(self, message: object) -> None:
        self._message, self._message_until_s = str(message), time.monotonic() + _MESSAGE_S

    def press(self, key: Key | str) -> None:
        letter = key.lower() if isinstance(key, str) else None
        if key is Key.CLOSE:
            self.quit = True
        elif self._asking:
            self._type(key)
        elif self.enrolling:
            self.quit |= letter == "q"
            if key is Key.ESCAPE:
                self._end_enrollment("Cancelled: nothing was stored")
        elif letter == _ENROL:
            face = self.picked_face or self._main_face()
            self._asking, self._typed, self.picked = letter, "", face.track_id if face else None
        elif letter == _FORGET:
            faces = [self.picked_face] if self.picked_face else self.faces
            self._asking, self._typed = letter, next((f.name for f in faces if f.name), "")
        else:
            self.quit |= letter == "q" or key is Key.ESCAPE
            self.paused ^= letter == " "
            self.stages ^= letter == "s"
            self.snapshot_wanted |= letter == "p"

    def pick(self, face: Face | None) -> None:
        """The user has clicked on a face, or on none."""
        if self.enrolling or (self._asking and face is None):
            return
        self.picked = face.track_id if face else None
        if face and not self._asking:
            self.say("Press e to enrol this face")

    def after_frame(self, faces: Sequence[Face]) -> None:
        self.faces = faces
        if live := self.enrolling:
            try:
                live.look()
                if live.done:
                    live.commit()
                    self._end_enrollment(f"Enrolled {live.name}")
            except FacePerceptionError as error:
                has_left = live.track_id not in self._pipeline.track_ids
                self._end_enrollment(_LEFT if has_left else f"Nothing was stored: {error}")

    def lose_picture(self) -> None:
        """Whoever is there when the camera comes back may be someone else."""
        self.faces = ()
        self._pipeline.end_tracks()
        if self.enrolling:
            self._end_enrollment("Nothing was stored: the camera gives no picture")

    def _prompt(self) -> str:
        if self._asking == _FORGET:
            return "Forget for good" if self._pipeline.gallery.path else "Forget for this run"
        return "Click a face, and enrol it as" if self.picked is None else "Enrol as"

    def _main_face(self) -> Face | None:
        """The one face in view, or the one that is clearly the nearest."""
        widest = max((max(face.box[2:]) for face in self.faces), default=0)
        near = [face for face in self.faces if max(face.box[2:]) >= _BYSTANDER_WIDTH * widest]
        return near[0] if len(near) == 1 else None

    def _type(self, key: Key | str) -> None:
        """The prompt stays open if the face leaves, or the rest of the name would act as keys."""
        if isinstance(key, str):
            self._typed = (self._typed + key)[:MAX_NAME_LENGTH]
        elif key is Key.BACKSPACE:
            self._typed = self._typed[:-1]
        elif key is Key.ESCAPE:
            self._asking = self.picked = None
        elif self._asking == _FORGET or self.picked is not None or not self.faces:
            asked, self._asking = self._asking, None
            try:
                if asked == _FORGET:
                    self._forget()
                else:
                    self._start_enrollment()
            except FacePerceptionError as error:
                self.say(error)

    def _forget(self) -> None:
        self._pipeline.gallery.forget(self._typed)
        self.say(f"Forgot {self._typed}")

    def _start_enrollment(self) -> None:
        if self.picked is None:
            self._end_enrollment("Nothing was stored: nobody is in view")
        elif self.picked not in self._pipeline.track_ids:
            self._end_enrollment(_LEFT)
        else:
            self.enrolling = self._pipeline.start_live_enrollment(self._typed, self.picked)
            self.paused = False

    def _end_enrollment(self, message: str) -> None:
        self.enrolling = self.picked = None
        self.say(message)
