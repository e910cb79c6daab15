from types import SimpleNamespace

import pytest

from face_perception import FacePerceptionError
from face_perception.gallery import Person
from face_perception.tracking.clock import Clock
from face_perception.tracking.presence import Visits

ENROLLED = [Person("a", "Ada", 1)]
HOLD_S = 5


def face(live=True, **who):
    known = {"person_id": "a", "name": "Ada"} if not who else {"person_id": None, "name": None}
    place = {"track_id": 7, "position_m": (0, 0, 1), "facing_camera": True}
    return SimpleNamespace(
        **known, **place, **{"visitor_id": None} | who, external_id=None, live=live
    )


def events_of(seconds, stamps=None):
    """One frame a second: P is the person, n a face not yet live, x a picture, - nobody."""
    clock, events = Clock(), []
    visits = Visits(clock)
    faces = {"P": [face()], "n": [face(None)], "x": [face(False)], "-": []}
    faces |= {"v": [face(visitor_id="v")], "s": [face(visitor_id=None)]}
    for second, letter in enumerate(seconds):
        clock.tick(stamps[second] if stamps else second)
        visits.update(faces[letter], ENROLLED, HOLD_S)
        events += [(event.kind, second) for event in visits.events]
    return events


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        ("nPP-P----nP-------", [("entered", 1), ("left", 16)]),
        ("P------P", [("entered", 0), ("left", 6), ("entered", 7)]),
        ("P----nnP", [("entered", 0)]),
        ("nnxxxxxx", []),
        ("xxxP", [("entered", 3)]),
        ("Pnnxxxxx", [("entered", 0), ("left", 6)]),
        ("vv------", [("entered", 0), ("left", 7)]),
        ("ssssssss", []),
    ],
    ids=[
        "one visit of three tracks",
        "two visits",
        "back just in time",
        "a picture",
        "a still person",
        "a picture keeps nobody here",
        "a visitor",
        "a stranger who is not remembered",
    ],
)
def test_events(seconds, expected):
    assert events_of(seconds) == expected


def test_stamps_that_go_back_or_jump():
    assert events_of("PP-P-", [100, 101, 3, 4, 5]) == [("entered", 0)]
    assert events_of("P-", [100, 200]) == [("entered", 0), ("left", 1)]


def test_what_is_said_of_someone_through_a_visit():
    clock = Clock()
    visits = Visits(clock)
    for stamp_s, faces in [(100, [face()]), (101, [face()]), (102, [])]:
        clock.tick(stamp_s)
        visits.update(faces, ENROLLED, HOLD_S)
    [ada] = visits.people
    assert (ada.first_seen_s, ada.last_seen_s, ada.position_m) == (100, 101, (0, 0, 1))
    assert (ada.track_id, ada.facing_camera) == (None, False)
    visits.update([], [Person("a", "Eileen", 1, "P-17")], HOLD_S)
    assert [(person.name, person.external_id) for person in visits.people] == [("Eileen", "P-17")]
    assert visits.events == ()
    visits.update([], [], HOLD_S)
    assert (visits.people, [event.kind for event in visits.events]) == ((), ["left"])


def test_time_passes_once_while_the_camera_is_silent():
    clock = Clock()
    clock.tick(100)
    start_s = clock.now_s
    for seconds in (3, 4):
        clock.idle(seconds)
    assert (clock.now_s - start_s, clock.stamp_s) == pytest.approx((4, 104))
    assert not clock.tick(105)
    assert clock.now_s - start_s == pytest.approx(5)
    with pytest.raises(FacePerceptionError, match="0 or more"):
        clock.idle(float("nan"))
