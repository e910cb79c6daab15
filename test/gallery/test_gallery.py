import shutil
import sqlite3
import tempfile
import unicodedata
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from face_perception import FacePerceptionError, Gallery, Pipeline
from face_perception.gallery import Sample
from face_perception.imaging.geometry import MEAN_FACE
from support import ADA, ROOT

NAMES = ["José", "李明", "O'Neil", "007", "../x", "=1+1", "x'); DROP TABLE people; --"]


def stripes(number):
    picture = (np.arange(192 * 192 * 3).reshape(192, 192, 3) // 576 * number % 256).astype(np.uint8)
    return Sample(picture, MEAN_FACE * 48 + (95.5, 78))


def add(gallery, name, *numbers):
    return gallery.add(name, [(stripes(n), np.full(4, n, np.float32)) for n in numbers], "test")


def counts(gallery):
    return {person.name: person.samples for person in gallery.people()}


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


names = st.sampled_from(NAMES)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["add", "add", "rename", "forget"]), names, names, st.integers(1, 3)
        )
    )
)
def test_any_edits_read_back_as_made(edits):
    expected = {}
    with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder, "g.db")) as gallery:
        for edit, name, other, number in edits:
            if edit == "add":
                add(gallery, name, number)
                expected.setdefault(name, set()).add(number)
            elif name not in expected or (edit == "rename" and other in expected.keys() - {name}):
                with pytest.raises(FacePerceptionError):
                    gallery.rename(name, other) if edit == "rename" else gallery.forget(name)
            elif edit == "rename":
                gallery.rename(name, other)
                expected[other] = expected.pop(name)
            else:
                gallery.forget(name)
                del expected[name]
        with Gallery(gallery.path) as reopened:
            assert expected == {
                person.name: set(vectors[:, 0])
                for person, vectors in reopened.embeddings(reopened.people(), "test", None).items()
            }


def test_one_name_however_it_is_typed():
    gallery = Gallery()
    add(gallery, "José", 1)
    add(gallery, f" {unicodedata.normalize('NFD', 'José')} ", 2)
    assert counts(gallery) == {"José": 2}


@pytest.mark.parametrize("name", ["", "  ", "x" * 201, "a\nb", "\x1b[2J", "\udcff", 7])
def test_what_is_no_name(name):
    with pytest.raises(FacePerceptionError, match="a name must"):
        add(Gallery(), name, 1)


def test_the_file_is_made_by_the_first_enrolment_for_its_owner_alone(tmp_path):
    path = tmp_path / "new" / "g.db"
    with Gallery(path) as reader, Gallery(path) as writer:
        assert counts(reader) == {}
        assert not path.parent.exists()
        add(writer, "Ada", 1)
        assert path.stat().st_mode & 0o777 == 0o600
        assert counts(reader) == {"Ada": 1}
        path.unlink()
        assert counts(reader) == {}


def test_forget_leaves_none_of_their_bytes(gallery_path):
    [(picture,)] = execute(gallery_path, "SELECT picture FROM samples")
    [(vector,)] = execute(gallery_path, "SELECT vector FROM descriptions")
    traces = [picture[20_000:20_040], vector[1000:1040], b"Adalberta"]
    with Gallery(gallery_path) as gallery:
        gallery.rename("Ada", "Adalberta")
        add(gallery, "Grace", 1)
        assert all(trace in gallery_path.read_bytes() for trace in traces)
        gallery.forget("Adalberta")
        left = b"".join(path.read_bytes() for path in gallery_path.parent.iterdir())
        assert not any(trace in left for trace in traces)
        assert counts(gallery) == {"Grace": 1}


def test_a_new_model_describes_the_stored_pictures_again(gallery_path):
    execute(gallery_path, "UPDATE descriptions SET model = 'an older one', vector = x'00'")
    assert Pipeline(Gallery(gallery_path)).identify(ADA)[0].name == "Ada"
    assert execute(gallery_path, "SELECT count(*) FROM descriptions") == [(2,)]


def test_a_gallery_of_format_1_opens_whole(tmp_path):
    with Gallery(shutil.copy(ROOT / "test/galleries/format_1.db", tmp_path)) as gallery:
        assert counts(gallery) == {"José": 2, "李明": 1}
        stored = [sample for person in gallery.people() for sample in gallery.samples(person)]
        assert len(Pipeline(gallery).index.snapshot().people) == 2
    for sample, number in zip(stored, (1, 2, 3), strict=True):
        assert np.array_equal(sample.picture, stripes(number).picture)
        assert sample.points == pytest.approx(stripes(number).points)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "malformed"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "cut short"),
        (lambda path: path.write_text("name,age\n" * 99), "not a database"),
        (lambda path: path.write_text("x"), "not a"),
        (lambda path: execute(path, "PRAGMA user_version = 2"), "format 2.*upgrade"),
        (lambda path: execute(path, "PRAGMA application_id = 0"), "not a face_perception gallery"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_as_it_is(gallery_path, damage, message):
    damage(gallery_path)
    before = gallery_path.read_bytes()
    with pytest.raises(FacePerceptionError, match=message):
        add(Gallery(gallery_path), "Grace", 1)
    assert gallery_path.read_bytes() == before


def test_two_people_who_draw_one_id_stay_apart(monkeypatch):
    draws = iter(["00000000", "00000000", "00000001"])
    monkeypatch.setattr("secrets.token_hex", lambda _: next(draws))
    gallery = Gallery()
    add(gallery, "Ada", 1)
    add(gallery, "Grace", 2)
    assert [person.person_id for person in gallery.people()] == ["p00000000", "p00000001"]
