"""Names, changes, the log and expiry."""

import re
import shutil
import tempfile
import time
import unicodedata
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from gallery_support import add, bytes_beside, counts, eventually, execute, numbers
from hypothesis import given
from hypothesis import strategies as st

from face_perception import FacePerceptionError, Gallery, Pipeline, Settings
from face_perception.gallery import clean_name
from face_perception.gallery.details import Details, expiry_s
from face_perception.gallery.names import name_key
from face_perception.gallery.sample import StoredSample
from support import ADA, ROOT

NAMES = ["José", "李明", "O'Neil", "007", "../x", "=1+1", "x'); DROP TABLE people; --"]
names = st.sampled_from(NAMES)
edits = st.sampled_from(["add", "add", "rename", "forget", "join", "drop"])


@given(st.lists(st.tuples(edits, names, names, st.integers(1, 3)), max_size=15))
def test_any_edits_read_back_as_made(steps):
    expected = {}
    with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder, "g.db")) as gallery:
        reader = Gallery(gallery.path)
        for edit, name, other, number in steps:
            if edit == "add":
                add(gallery, name, number)
                expected.setdefault(name, set()).add(number)
            elif name not in expected:
                with pytest.raises(FacePerceptionError, match="nobody"):
                    gallery.forget(name)
            elif edit == "forget":
                gallery.forget(name)
                del expected[name]
            elif edit == "drop" and len(expected[name]) > 1:
                first = gallery.samples(gallery.person(name))[0]
                gallery.drop(name, [first.sample_id])
                expected[name].remove(int(first.source[-5]))
            elif other not in expected.keys() - {name}:
                gallery.rename(name, other)
                expected[other] = expected.pop(name)
            elif edit == "join":
                gallery.join(name, other)
                expected[other] |= expected.pop(name)
            else:
                with pytest.raises(FacePerceptionError, match="already enrolled"):
                    gallery.rename(name, other)
            assert numbers(reader) == expected
        assert numbers(Gallery(gallery.path)) == expected


@pytest.mark.parametrize(
    "spelling",
    [
        unicodedata.normalize("NFD", " José O'Neil "),
        "josé  o'neil",
        "JOSÉ\u00a0O\u2019NEIL",
        "\ufeffJosé O'Neil\u200e",
    ],
)
def test_one_name_however_it_is_typed(spelling):
    gallery = Gallery()
    add(gallery, "José O'Neil", 1)
    add(gallery, spelling, 2)
    assert counts(gallery) == {"José O'Neil": 2}


@pytest.mark.parametrize(
    "name",
    [
        *("", "  ", "x" * 201, "a\nb", "\x1b[2J", "\udcff", 7),
        *("unknown", " Ambiguous", "\u200b", "\u3164", "\u200d", "Ann\u202e", "a.jpg", "1.MP4"),
    ],
)
def test_what_is_no_name(name):
    with pytest.raises(FacePerceptionError, match="a name must"):
        add(Gallery(), name, 1)


@given(st.text(max_size=12))
def test_any_text_is_refused_or_found_again(text):
    gallery = Gallery()
    try:
        name = clean_name(text)
    except FacePerceptionError:
        with pytest.raises(FacePerceptionError):
            add(gallery, text, 1)
    else:
        add(gallery, text, 1)
        assert (gallery.person(text).name, name_key(name)) == (name, name_key(text))


def test_a_joiner_stays_in_a_persian_name():
    assert "\u200c" in clean_name("\u0639\u0644\u06cc\u200c\u0631\u0636\u0627")


@pytest.mark.parametrize("typed", ["Bob Smyth", "bob"])
def test_a_near_miss_suggests_the_name_and_forgets_nobody(typed):
    gallery = Gallery()
    add(gallery, "Bob Smith", 1)
    with pytest.raises(FacePerceptionError, match="did you mean 'Bob Smith'"):
        gallery.forget(typed)
    assert gallery.forget("bob smith").name == "Bob Smith"


def test_two_spellings_in_an_older_gallery_stay_two(tmp_path):
    path = shutil.copy(ROOT / "test/galleries/format_1.db", tmp_path)
    execute(path, "UPDATE people SET name = iif(name = 'José', 'Ada L', 'ada  l')")
    gallery = Gallery(path)
    add(gallery, "ada  l", 7)
    assert counts(gallery) == {"Ada L": 2, "ada  l": 2}
    with pytest.raises(FacePerceptionError, match="could be"):
        gallery.forget("ADA L")
    gallery.join("ada  l", "Ada L")
    assert counts(gallery) == {"Ada L": 4}


def test_the_file_is_made_by_the_first_enrolment_for_its_owner_alone(tmp_path):
    path = tmp_path / "new" / "g.db"
    with Gallery(path) as reader, Gallery(path) as writer:
        with pytest.raises(FacePerceptionError, match="nobody"):
            writer.forget("Ada")
        assert counts(reader) == {}
        assert not path.parent.exists()
        add(writer, "Ada", 1)
        assert path.stat().st_mode & 0o777 == 0o600
        assert counts(reader) == {"Ada": 1}
        path.unlink()
        assert counts(reader) == {}


def test_forget_leaves_none_of_their_bytes_however_the_pages_were_shuffled(tmp_path):
    """Rows of many sizes come and go, which makes SQLite move them between pages."""
    gallery, rng, traces = Gallery(tmp_path / "g.db"), np.random.default_rng(0), {}
    with gallery.editing() as editor:
        for number in range(1500):
            mark = f"<{number:04d}>"
            text = mark * rng.integers(1, 30)
            row = StoredSample(
                0, 0.0, mark.encode(), text, mark, text.encode(), {"m": text.encode()}
            )
            editor.enroll(f"First {mark}", [row], Details(mark))
            traces[mark] = editor.rename(editor.directory.person(f"First {mark}"), text)
        for mark in rng.permutation(list(traces))[300:]:
            editor.retire(traces.pop(mark).person_id, "forget")
    gallery.forget(traces.popitem()[1].name)
    assert set(re.findall(rb"<\d{4}>", bytes_beside(gallery.path))) == set(map(str.encode, traces))


def test_the_log_keeps_only_the_id_of_someone_forgotten(tmp_path):
    gallery = Gallery(tmp_path / "g.db", origin="ward desk")
    add(gallery, "Adalberta", 1, external_id="MRN-4471")
    add(gallery, "Adalbertha", 2, 3)
    gallery.drop("Adalbertha", [3])
    gallery.join("Adalbertha", "Adalberta")
    person_id = gallery.rename("Adalberta", "Adalberta King").person_id
    log = gallery.log()
    assert " ".join(change.action for change in log) == "enroll set enroll drop merge merge rename"
    assert log[0].detail == "1 sample from stripes_1.png"
    assert (log[-1].name, log[-1].origin[:11]) == ("Adalberta King", "ward desk (")
    assert abs(log[-1].time.timestamp() - time.time()) < 60
    gallery.forget("Adalberta King")
    assert gallery.log()[-1][1:3] == ("forget", person_id)
    assert {(change.name, change.detail) for change in gallery.log()} == {(None, None)}
    assert not any(trace in bytes_beside(gallery.path) for trace in (b"Adalb", b"MRN", b"stripes"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda gallery: gallery.drop("Ada", [1, 3]), "no sample 3, only 1, 2"),
        (lambda gallery: gallery.drop("Ada", [1, 2]), "no sample left"),
        (lambda gallery: gallery.join("Ada", "ada"), "with itself"),
        (lambda gallery: gallery.join("Ada", "Grace"), "has the id '1'"),
        (lambda gallery: gallery.rename("Ada", "grace"), "already enrolled as 'Grace'"),
        (lambda gallery: add(gallery, "Eve", 4, external_id="2"), "belongs to 'Grace'"),
        (lambda gallery: gallery.set_details("Ada", expires="2001-01-01"), "between now and"),
        (lambda gallery: gallery.set_details("Ada", expires="9" * 400 + "d"), "between now and"),
        (lambda gallery: gallery.set_details("Ada", expires="2127-02-30"), "must be like"),
    ],
)
def test_a_refused_change_changes_nothing(change, message):
    gallery = Gallery()
    add(gallery, "Ada", 1, 2, external_id="1")
    add(gallery, "Grace", 3, external_id="2")
    before = gallery.people(), gallery.log()
    with pytest.raises(FacePerceptionError, match=message):
        change(gallery)
    assert (gallery.people(), gallery.log()) == before


def test_the_forms_of_an_expiry():
    for text, seconds in {"8s": 8, "30m": 1800, "12h": 43_200, "14d": 1_209_600}.items():
        assert expiry_s(text) == pytest.approx(time.time() + seconds, abs=5)
    assert expiry_s("2127-03-01") == datetime(2127, 3, 1).timestamp()
    assert expiry_s("2100-01-01T00:00Z") == 4_102_444_800


def test_details_can_be_changed_and_removed():
    gallery, soon = Gallery(), (datetime.now() + timedelta(days=1)).astimezone()
    add(gallery, "Ada", 1, external_id="1", expires=soon)
    assert gallery.set_details("Ada", "2")[3:5] == ("2", soon)
    assert gallery.set_details("Ada", "", "never")[3:5] == (None, None)


def test_someone_who_has_expired_is_not_named_even_before_they_are_erased(pipeline, monkeypatch):
    pipeline.gallery.close()  # ends the thread that would erase her
    pipeline.gallery.set_details("Ada", "MRN-1", "1h")
    assert pipeline.identify(ADA)[0].external_id == "MRN-1"
    later_s = time.time() + 3601
    monkeypatch.setattr("time.time", lambda: later_s)
    assert pipeline.identify(ADA)[0].name is None
    assert b"MRN-1" in bytes_beside(pipeline.gallery.path)
    assert Gallery(pipeline.gallery.path).log()[-1].action == "expire"
    assert b"MRN-1" not in bytes_beside(pipeline.gallery.path)


def test_an_idle_process_erases_someone_whom_another_gave_an_expiry(tmp_path):
    path = tmp_path / "g.db"
    with Gallery.from_settings(Settings(gallery=path)) as running:
        other = Gallery(path)
        other.close()
        add(other, "Adalberta", 1, expires="1s")
        add(other, "Grace", 2)
        eventually(lambda: "expire" in [change.action for change in other.log()])
        assert b"Adalberta" not in bytes_beside(path)
        assert counts(running) == {"Grace": 1}


def test_a_temporary_copy_writes_nothing_back(gallery_path):
    copy = Gallery(gallery_path).temporary_copy()
    add(copy, "Grace", 1)
    assert (counts(copy), counts(Gallery(gallery_path))) == ({"Ada": 1, "Grace": 1}, {"Ada": 1})
    assert Pipeline(copy).identify(ADA)[0].name == "Ada"


def test_two_people_who_draw_one_id_stay_apart(monkeypatch):
    draws = iter(["00000000", "00000000", "00000001"])
    monkeypatch.setattr("secrets.token_hex", lambda _: next(draws))
    gallery = Gallery()
    add(gallery, "Ada", 1)
    add(gallery, "Grace", 2)
    assert [person.person_id for person in gallery.people()] == ["p00000000", "p00000001"]
