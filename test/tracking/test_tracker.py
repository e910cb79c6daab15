"""A and B are enrolled, and S and T are strangers. "A1" is the name A on the first track."""

import itertools

import pytest
from scripted import Film, gallery

A, B, S = {"A": 20}, {"B": 20, "shot": 1}, {"S": 20, "shot": 2}


def dissolve(first, second, steps=30):
    """No step is abrupt, and each is very like the one before."""
    return [(0, {first: 20 * (1 - k / steps), second: 20 * k / steps}) for k in range(steps + 1)]


def turn(yaws):
    """In jumps. The gallery knows only the front, and each view is like its neighbours alone."""
    axes = "ACDEFGHI"
    return [
        (0.15, {"yaw": 15 * k, "shot": k, axes[k]: 14, axes[k + 1]: 14} if k else A | {"C": 14})
        for k in yaws
    ]


CASES = {
    "a still face": ([(3, A)], ["A1"]),
    "a turn to the profile and back": (turn([*range(7), *range(6, -1, -1)]), ["A1"]),
    "a smooth turn to a profile that matches nothing": (
        [(1, A), (3, {"P": 20, "yaw": 80}), (1, A)],
        ["A1"],
    ),
    "a mask that is put on": (
        [(1, A), (3, {"A": 5, "M": 20, "covering": "mask", "shot": 1})],
        ["A1"],
    ),
    "sudden blur": ([(1, A), (3, {"A": 5, "P": 20, "weight": 0.2, "shot": 1}), (1, A)], ["A1"]),
    "a jump to a profile that only its outline links": (
        [(1, A), (2, {"P": 20, "yaw": 80, "flaw": "turned away", "shot": 1, "head": 0}), (1, A)],
        ["A1"],
    ),
    "a cut from one profile to another": (
        [(1, A), (1, {"P": 1, "yaw": 80}), (0.5, {"Q": 1, "yaw": 80, "shot": 1})],
        ["A1", "?1"],
    ),
    "a clear stranger with the same outline": ([(1, A), (1, S | {"head": 0})], ["A1", "?2"]),
    "a cut to a stranger": ([(1, A), (1, S)], ["A1", "?2"]),
    "a cut to someone known": ([(1, A), (1, B)], ["A1", "B2"]),
    "one frame of someone else": ([(1, A), (0, B), (1, A)], ["A1", "B2", "A1"]),
    "a cut to a masked stranger": ([(1, A), (2, S | {"covering": "mask"})], ["A1", "?1", "?2"]),
    "a cut to a blur, and back": ([(1, A), (0.5, S | {"weight": 0.2}), (1, A)], ["A1", "?1", "A1"]),
    "hidden for two seconds": ([(1, A), (2,), (1, A)], ["A1", "", "A1"]),
    "hidden, and back elsewhere": ([(1, S), (2,), (1, S | {"x": 500})], ["?1", "", "?1"]),
    "hidden for too long": ([(1, A), (3,), (1, A)], ["A1", "", "A2"]),
    "someone else steps out": ([(1, A), (0.5,), (1, {"S": 20})], ["A1", "", "?2"]),
    "a profile steps out": ([(1, A), (0.5,), (0.5, S | {"yaw": 80})], ["A1", "", "?1"]),
    "two who swap places between frames": (
        [(1, A, S | {"x": 300}), (1, A | {"x": 300}, S)],
        ["A1 ?2"],
    ),
    "a dissolve into a stranger": ([(1, A), *dissolve("A", "S"), (1, {"S": 20})], ["A1", "?2"]),
    "a dissolve into a masked stranger": (
        [
            (1, A),
            *[(0, own | {"covering": "mask"}) for _, own in dissolve("A", "S")[14:]],
            (0.5, {"S": 20, "covering": "mask"}),
        ],
        ["A1", "?1"],
    ),
    "a stranger who was named from afar comes near": (
        [(1, {"A": 7, "S": 20, "weight": 0.3}), (3, {"A": -3, "S": 20})],
        ["A1", "?1"],
    ),
    "a dissolve over ten seconds": ([(1, A), *dissolve("A", "S", 300)], ["A1", "?2"]),
}


@pytest.mark.parametrize(("steps", "expected"), CASES.values(), ids=CASES)
def test_tracks_and_names_from_scores(steps, expected):
    assert Film().play(*steps) == expected


def test_a_name_that_was_won_in_a_dissolve_does_not_go_back_to_the_stranger():
    film = Film()
    assert film.play((1, {"S": 20}), *dissolve("S", "A"), (1, A))[-1].startswith("A")
    assert film.play(*dissolve("A", "S"))[-1].startswith("?")


def test_a_gallery_change_embeds_nothing_and_disturbs_no_other_track():
    film, profile, stranger = Film("A"), {"P": 20, "yaw": 80}, S | {"x": 300}
    assert film.play((1, A, stranger), (1.2, profile, stranger)) == ["A1 ?2"]
    film.snapshot = gallery("SBA")
    assert (film.frame(profile, stranger), film.embeddings[-1]) == ("A1 S2", 0)
    film.snapshot = gallery("A")
    assert film.frame(profile, stranger) == "A1 ?2"


def test_five_steady_faces_are_embedded_one_a_frame_and_twice_a_second():
    film = Film("ABCDE")
    film.play((3, *({name: 20, "x": 200 * k} for k, name in enumerate("ABCDE"))))
    assert (film.embeddings[0], max(film.embeddings[1:])) == (5, 1)
    assert sum(film.embeddings[30:]) == 5 * 4


def test_no_track_id_is_used_twice():
    films = [Film(), Film()]
    for film in films:
        film.frame(A)
    assert films[0].tracker.track_ids.isdisjoint(films[1].tracker.track_ids)


@pytest.mark.parametrize(
    ("yaws", "changes"), [([19, 25] * 30, 0), ([0] * 9 + [45] * 9 + [0] * 9, 2)]
)
def test_facing_camera_follows_a_turn_and_not_jitter(yaws, changes):
    film, facing = Film(), []
    for yaw in yaws:
        film.frame(A | {"yaw": yaw})
        facing.append(film.tracks[0].facing_camera)
    assert facing[0]
    assert sum(a != b for a, b in itertools.pairwise(facing)) == changes


@pytest.mark.parametrize(("x", "live"), [(110, True), (500, None)])
def test_a_track_that_comes_back_elsewhere_may_be_a_picture(x, live):
    film = Film()
    film.frame(A)
    film.tracks[0].liveness.live = True
    assert film.play((1,), (0, A | {"x": x})) == ["", "A1"]
    assert film.tracks[0].liveness.live is live
