import gc
import string

import numpy as np
import pytest
from scripted import FRAME_S, RATE, Film, Recognizer, gallery

from face_perception.identification.view import View
from face_perception.tracking import visitors
from face_perception.tracking.track import Track
from face_perception.tracking.visitors import Visitors

S, T = {"S": 20}, {"T": 20, "shot": 1}


class Lobby(Film):
    def __init__(self, memory_s=100):
        super().__init__()
        self.visitors, self.memory_s, self.named = Visitors(Recognizer()), memory_s, []

    def frame(self, *scripts):
        shown = super().frame(*scripts)
        self.named += self.visitors.update(self.tracks, self.memory_s, RATE, self.now_s)
        return shown

    def visit(self, *scripts, seconds=1.5, away_s=60):
        """The ids at the end of a visit that follows a time with nobody in view."""
        self.frame()
        self.now_s += away_s
        self.play((seconds, *scripts))
        return [track.findings.visitor_id for track in self.tracks]


def test_strangers_who_return_keep_their_own_ids():
    lobby = Lobby(memory_s=200)
    first, second = lobby.visit(S), lobby.visit(T)
    assert len({*first, *second} - {None}) == 2
    assert [lobby.visit(S, seconds=0), lobby.visit(T, seconds=0)] == [first, second]


@pytest.mark.parametrize(
    ("memory_s", "script"), [(0, S), (100, {"A": 20}), (100, S | {"flaw": "too dark"})]
)
def test_who_gets_no_id(memory_s, script):
    lobby = Lobby(memory_s)
    assert (lobby.visit(script, seconds=5), len(lobby.visitors)) == ([None], 0)


def test_a_slight_likeness_gets_another_id():
    lobby = Lobby()
    assert lobby.visit(S) != lobby.visit({"S": 4, "T": 20})


def test_two_faces_at_once_share_no_id():
    lobby = Lobby()
    lobby.visit(S)
    assert len(set(lobby.visit(S, S | {"x": 300})) - {None}) == 2


def test_the_memory_counts_from_when_they_leave():
    lobby = Lobby(memory_s=10)
    first = lobby.visit(S, seconds=15)
    assert lobby.visit(S, away_s=9) == first
    assert (lobby.visit(away_s=11), len(lobby.visitors)) == ([], 0)
    assert lobby.visit(S, away_s=0) not in (first, [None])


def test_turning_the_memory_off_forgets_everyone():
    lobby = Lobby()
    lobby.visit(S)
    lobby.memory_s = 0
    assert (lobby.visit(S, away_s=0), len(lobby.visitors)) == ([None], 0)


def test_an_enrolled_visitor_is_a_visitor_no_more():
    lobby, both = Lobby(), (S, T | {"x": 300})
    first, second = lobby.visit(*both)
    lobby.snapshot = gallery("ABS")
    assert lobby.play((1, *both)) == ["S1 ?2"]
    assert [track.visitor_id for track in lobby.tracks] == [None, second]
    assert (lobby.named, len(lobby.visitors)) == ([first], 1)


def test_a_full_memory_drops_whoever_left_first(monkeypatch):
    monkeypatch.setattr(visitors, "MAX_VISITORS", 5)
    lobby = Lobby(memory_s=1e4)
    ids = {name: lobby.visit({name: 20}) for name in string.ascii_uppercase[2:10]}
    assert len(lobby.visitors) == 5
    assert lobby.visit({"F": 20}) == ids["F"]
    assert lobby.visit({"E": 20}) != ids["E"]


@pytest.mark.slow
def test_an_hour_of_coming_and_going_leaves_memory_flat():
    """A scripted stranger every 6 s, at 5 frames a second."""
    lobby, rng, held = Lobby(memory_s=60), np.random.default_rng(0), []
    for visit in range(600):
        stranger = {string.ascii_uppercase[2 + visit % 24]: 20, "shot": visit % 100}
        for number in range(30):
            lobby.now_s += 0.2 - FRAME_S
            lobby.frame(*[stranger | {"x": rng.normal(100, 2)}] * (number < 15))
        if visit % 100 == 99:
            gc.collect()
            held.append(sum(isinstance(one, View | Track) for one in gc.get_objects()))
    assert 5 < len(lobby.visitors) <= 11
    assert max(held) <= held[0] + 5
