"""With two people enrolled, a photo needs a score of 5.3, and one view of a track 6.5."""

import pytest
from scripted import RATE, gallery, name_of, view

from face_perception.tracking.name_filter import NameFilter

CASES = {
    "one good view": ([{"A": 9}], "A"),
    "a view that would name a photo must be borne out": ([{"A": 6}] * 4, "??AA"),
    "weak views add up to nothing": ([{"A": 5}] * 30, "?" * 30),
    "one lucky view among poor ones": ([{"A": 1}] * 4 + [{"A": 9}, {"A": 1}], "??????"),
    "old views are forgotten": ([{"A": -50}] + [{"A": 9}] * 8, "????????A"),
    "the name outlasts views that say nothing": ([{"A": 9}] + [{"A": 0, "yaw": 80}] * 20, "A" * 21),
    "but not clear views that say no": ([{"A": 9}] + [{"A": -8}] * 4, "AA???"),
    "and unusable ones": ([{"A": 9}, {"flaw": "too dark"}, {"A": 9}], "AAA"),
    "an unusable view wins no name": ([{"A": 20, "flaw": "too dark"}, {"A": 1}], "!?"),
    "one view of someone else withholds it": ([{"A": 20}] * 4 + [{"B": 7}, {"A": 20}], "AAAA?A"),
    "two who fit alike": ([{"A": 9, "B": 8}], "~"),
    "one who fits far better": ([{"A": 15, "B": 8}], "A"),
}


@pytest.mark.parametrize(("scripts", "expected"), CASES.values(), ids=CASES)
def test_names_from_scores(scripts, expected):
    names, people = NameFilter(), gallery("AB")
    verdicts = [names.add(view(k / 10, **own), people, RATE) for k, own in enumerate(scripts)]
    assert "".join(name_of(verdict, people) for verdict in verdicts) == expected


def test_a_name_that_later_views_contradict_is_replaced_and_never_shown_on_them():
    names, people = NameFilter(), gallery("AB")
    names.add(view(A=7), people, RATE)
    shown = [name_of(names.add(view(k / 10, B=15), people, RATE), people) for k in range(1, 6)]
    assert "A" not in shown
    assert shown[-1] == "B"


@pytest.mark.parametrize(
    ("enrolled", "expected"),
    [("BA", "A"), ("A", "A"), ("BCDEFGHIJKLMNOPQRSA", "A"), ("B", "?"), ("", "?"), ("AZ", "?")],
    ids=["reordered", "another forgotten", "many added", "forgotten", "emptied", "a better fit"],
)
def test_a_gallery_change_while_the_head_is_turned_away(enrolled, expected):
    names, before, after = NameFilter(), gallery("AB"), gallery(enrolled)
    names.add(view(A=7, Z=12), before, RATE)
    for k in range(1, 10):
        names.add(profile := view(k / 2, A=1, yaw=90), before, RATE)
    assert name_of(names.verdict(profile, after, RATE), after) == expected
