"""The window's keys and clicks, on the real pipeline but with no window."""

import itertools

import pytest

from face_perception import Pipeline
from face_perception.cli.controls import Controls
from face_perception.display.window import Key
from support import ADA, GRACE, pair, scene


class Room:
    def __init__(self):
        self.pipeline = Pipeline()
        self.controls = Controls(self.pipeline)
        self._stamps = itertools.count(0, 0.1)

    def show(self, frame, seconds=0.3):
        for _ in range(round(seconds * 10)):
            self.controls.after_frame(self.pipeline.track(frame, next(self._stamps)))

    def type(self, text):
        for letter in text:
            self.controls.press(Key.ENTER if letter == "\n" else letter)

    def name_of(self, photo):
        return self.pipeline.identify(photo)[0].name


@pytest.fixture
def room():
    return Room()


@pytest.mark.parametrize("newcomer_comes", ["before Enter", "after Enter"])
@pytest.mark.parametrize("empty_s", [0.2, 3])
def test_a_newcomer_is_not_stored_under_the_name_of_someone_who_left(room, newcomer_comes, empty_s):
    room.show(scene(ADA))
    room.type("eAd")
    room.show(scene(), empty_s)
    if newcomer_comes == "before Enter":
        room.show(scene(GRACE))
    room.type("a q\n")
    room.show(scene(GRACE), 4)
    assert room.controls.line == "Nothing was stored: the face has left"
    assert not room.pipeline.gallery.people()
    assert not room.controls.quit


def test_enrolment_keeps_to_its_face_when_another_joins(room):
    room.show(scene(ADA, x=160))
    room.type("eAda")
    room.show(pair(ADA, GRACE))
    room.type("\n")
    room.show(pair(ADA, GRACE), 4)
    assert (room.name_of(ADA), room.name_of(GRACE)) == ("Ada", None)


def test_of_two_faces_the_user_must_pick_one(room):
    room.show(pair(ADA, GRACE))
    room.type("eGrace\n")
    assert room.controls.line == "Click a face, and enrol it as: Grace_"
    room.controls.pick(max(room.controls.faces, key=lambda face: face.box))
    room.type("\n")
    room.show(pair(ADA, GRACE), 4)
    assert (room.name_of(ADA), room.name_of(GRACE)) == (None, "Grace")


def test_with_nobody_in_view_nobody_is_enrolled(room):
    room.show(scene())
    room.type("eAda\n")
    assert room.controls.line == "Nothing was stored: nobody is in view"
    assert room.controls.enrolling is None


def test_a_lost_picture_cancels_the_enrolment(room):
    room.show(scene(ADA))
    room.type("eAda\n")
    room.controls.lose_picture()
    assert room.controls.line == "Nothing was stored: the camera gives no picture"
    room.show(scene(ADA), 4)
    assert not room.pipeline.gallery.people()
