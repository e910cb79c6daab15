"""One person a name, and one name a person, on scripted scores."""

import itertools

import numpy as np
import pytest

from face_perception.enrollment.screening import Claim, screen
from face_perception.gallery import Person
from face_perception.identification.index import NOBODY, Snapshot

FACES = "abcd"


class Letters:
    """A recognizer of letters: the same letter scores 20, and another one 0."""

    def template(self, embeddings):
        return embeddings.mean(axis=0)

    def matcher(self, templates):
        return lambda embedding: 20 * np.array(templates) @ embedding


def faces(letters):
    return np.eye(len(FACES))[[FACES.index(letter) for letter in letters]]


def screened(offered, enrolled, ordered=False):
    """For each name, a letter for each photo that is kept, and a mark for each refusal."""
    people = [Person(name, name, len(letters)) for name, letters in enrolled.items()]
    templates = [Letters().template(faces(letters)) for letters in enrolled.values()]
    snapshot = Snapshot(people, Letters().matcher(templates)) if people else NOBODY
    claims = [
        Claim(name, [faces(letter) for letter in letters], ordered=ordered)._replace(
            **({"stored": faces(enrolled[name]), "person_id": name} if name in enrolled else {})
        )
        for name, letters in offered.items()
    ]
    marks = {"already enrolled": ">", "also filed": "=", "not look like": "x", "different": "?"}
    return {
        name: "".join(
            next(mark for text, mark in marks.items() if text in str(refusals[number]))
            if number in refusals
            else letter
            for number, letter in enumerate(letters)
        )
        for (name, letters), refusals in zip(
            offered.items(), screen(Letters(), claims, snapshot, 0.01), strict=True
        )
    }


@pytest.mark.parametrize(
    ("enrolled", "offered", "result"),
    [
        ({}, {"Ann": "aaa", "Bea": "b"}, {"Ann": "aaa", "Bea": "b"}),
        ({}, {"Ann": "baa"}, {"Ann": "xaa"}),
        ({}, {"Ann": "ab"}, {"Ann": "??"}),
        ({}, {"Ann": "ab", "Bea": "bbb"}, {"Ann": "a>", "Bea": "bbb"}),
        ({}, {"Ann": "ab", "Bea": "b"}, {"Ann": "a>", "Bea": "b"}),
        ({}, {"Ann": "aaabb", "Bea": "b"}, {"Ann": "aaa>>", "Bea": "b"}),
        ({}, {"Ann": "abb", "Bea": "bbb"}, {"Ann": "a>>", "Bea": "bbb"}),
        ({}, {"Ann": "aab", "Bea": "bba"}, {"Ann": "aa>", "Bea": "bb>"}),
        ({}, {"Ann": "ac", "Bea": "bc"}, {"Ann": "a=", "Bea": "b="}),
        ({}, {"Ann": "aa", "Anne": "aa"}, {"Ann": "==", "Anne": "=="}),
        ({}, {"Ann": "aa", "Anne": "aaa"}, {"Ann": ">>", "Anne": "aaa"}),
        ({"Ann": "a"}, {"Ann": "bbba"}, {"Ann": "xxxa"}),
        ({"Ann": "a"}, {"Eve": "aaa"}, {"Eve": ">>>"}),
        ({"Ann": "a"}, {"Ann": "bbb", "Bea": "b"}, {"Ann": ">>>", "Bea": "b"}),
        ({"Ann": "a", "Bea": "b"}, {"Ann": "ab"}, {"Ann": "a>"}),
        ({"Ann": "a", "Twin": "a"}, {"Twin": "a"}, {"Twin": "a"}),
    ],
)
def test_who_keeps_which_photos_in_any_order(enrolled, offered, result):
    for order in itertools.permutations(offered):
        assert screened({name: offered[name] for name in order}, enrolled) == result


def test_of_two_people_in_a_list_of_photos_the_first_is_meant():
    assert screened({"Pat": "ba"}, {}, ordered=True) == {"Pat": "bx"}


class Table:
    """A recognizer whose embeddings are row numbers in a table of scores."""

    is_cosine = True

    def __init__(self, scores):
        self._scores = scores

    def template(self, embeddings):
        return embeddings[:, 0]

    def matcher(self, templates):
        return lambda face: np.array([self._scores[face[0], rows].mean() for rows in templates])


@pytest.mark.parametrize(
    ("among_stored", "new_photo", "refused"),
    [(15, 1, True), (15, 4, False), (5, 1, False), (5, -2, True)],
)
def test_close_samples_ask_more_of_a_new_photo_than_varied_ones(among_stored, new_photo, refused):
    scores, rows = np.full((4, 4), among_stored), np.arange(4)[:, None]
    scores[3] = scores[:, 3] = new_photo
    claim = Claim("Pat", [rows[3:]], stored=rows[:3])
    assert bool(screen(Table(scores), [claim], NOBODY, 0.01)[0]) == refused


@pytest.mark.parametrize(
    ("others", "with_others", "own", "refused"),
    [
        (60, -3.0, 1.0, False),
        (60, 1.5, 1.0, True),  # others fit better, as they do when all are from one room
        (60, -3.0, -1.0, True),
        (20, -3.0, 1.0, True),  # too few to tell
    ],
)
def test_a_large_folder_shows_how_alike_two_photos_must_be(others, with_others, own, refused):
    scores, rows = np.full((others + 2,) * 2, with_others), np.arange(others + 2)[:, None, None]
    scores[0, 1] = scores[1, 0] = own
    claims = [Claim("Pat", list(rows[:2]), ordered=False)]
    claims += [Claim(str(row.item()), [row]) for row in rows[2:]]
    assert len(screen(Table(scores), claims, NOBODY, 0.01)[0]) == 2 * refused
