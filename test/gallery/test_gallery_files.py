"""Formats, damage, locks, and a file that is replaced while it is in use."""

import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from gallery_support import add, counts, eventually, execute, noise, stripes
from hypothesis import given
from hypothesis import strategies as st

from face_perception import FacePerceptionError, Gallery, Pipeline
from face_perception.enrollment.audit import audit_gallery
from face_perception.identification.index import GalleryIndex
from support import ADA, GRACE, ROOT

FIXTURES = ROOT / "test/galleries"


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    """A pipeline whose gallery knows Ada and Grace. Copy the file before changing it."""
    pipeline = Pipeline(Gallery(tmp_path_factory.mktemp("two") / "g.db"))
    pipeline.enroll("Ada", [ADA])
    pipeline.enroll("Grace", [GRACE])
    return pipeline


@pytest.mark.parametrize("number", [1, 2])
def test_a_gallery_of_each_format_opens_whole(number, tmp_path):
    path = shutil.copy(FIXTURES / f"format_{number}.db", tmp_path)
    ids = execute(path, "SELECT id FROM people ORDER BY name")
    with Gallery(path) as gallery:
        assert counts(gallery) == {"José": 2, "李明": 1}
        assert [(person.person_id,) for person in gallery.people()] == ids
        stored = [sample for person in gallery.people() for sample in gallery.samples(person)]
        assert len(Pipeline(gallery).index.snapshot().people) == 2
        assert add(gallery, "José", 1, 4) == 1
        gallery.verify()
    assert execute(path, "PRAGMA user_version") == [(2,)]
    for sample, stripe in zip(stored, (1, 2, 3), strict=True):
        assert np.array_equal(sample.picture, stripes(stripe).picture)
        assert sample.points == pytest.approx(stripes(stripe).points)


def test_format_2_keeps_details_sources_and_the_log(tmp_path):
    gallery = Gallery(shutil.copy(FIXTURES / "format_2.db", tmp_path))
    person = gallery.person("José")
    assert (person.external_id, person.expires.timestamp()) == ("MRN-1", 32_503_680_000)
    assert [sample.source for sample in gallery.samples(person)] == [
        "stripes_1.png",
        "stripes_2.png",
    ]
    assert [change.action for change in gallery.log()][-2:] == ["enroll", "forget"]


def test_an_export_of_format_1_is_imported_and_left_as_it_is(tmp_path):
    path, gallery = Path(shutil.copy(FIXTURES / "format_1.db", tmp_path)), Gallery()
    assert gallery.merge(path).new == ["José", "李明"]
    assert path.read_bytes() == (FIXTURES / "format_1.db").read_bytes()


def test_a_new_model_embeds_the_stored_pictures_again(gallery_path):
    execute(gallery_path, "UPDATE descriptions SET model = 'an older one', vector = x'00'")
    assert Pipeline(Gallery(gallery_path)).identify(ADA)[0].name == "Ada"
    assert execute(gallery_path, "SELECT count(*) FROM descriptions") == [(2,)]


@pytest.mark.parametrize(
    "vector",
    [
        "CAST(x'0000c07f' || substr(vector, 5) AS BLOB)",  # one NaN
        "substr(vector, 5)",
        "substr(vector, 2)",
        "zeroblob(length(vector))",
        "'text'",
    ],
)
def test_a_damaged_cache_is_made_again(two, vector, tmp_path):
    path = shutil.copy(two.gallery.path, tmp_path)
    query = "SELECT length(vector) FROM descriptions"
    execute(path, f"UPDATE descriptions SET vector = {vector} WHERE sample_id = 1")
    pipeline = Pipeline(Gallery(path))
    assert [pipeline.identify(photo)[0].name for photo in (ADA, GRACE)] == ["Ada", "Grace"]
    assert execute(path, query) == execute(two.gallery.path, query)
    assert pipeline.index.problem is None


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ("UPDATE people SET name = x'4142' WHERE name = 'Ada'", "gallery rename p"),
        ("UPDATE people SET name = CAST(x'ff' AS TEXT) WHERE name = 'Ada'", "gallery rename p"),
        ("UPDATE people SET expires = 'soon' WHERE name = 'Ada'", "gallery rename p"),
        ("UPDATE samples SET points = replace(points, '[[', '[[Infinity, 1], [')", "'Ada'"),
        ("UPDATE samples SET picture = substr(picture, 1, 30)", "'Ada' is damaged"),
    ],
)
def test_a_damaged_row_is_reported_and_the_others_are_named(two, damage, problem, tmp_path):
    pipeline = Pipeline(Gallery(shutil.copy(two.gallery.path, tmp_path)))
    execute(pipeline.gallery.path, "DELETE FROM descriptions WHERE sample_id = 1", damage)
    assert [pipeline.identify(photo)[0].name for photo in (ADA, GRACE)] == [None, "Grace"]
    assert problem in pipeline.index.problem
    assert audit_gallery(pipeline.index, 0.01).findings[0].kind in ("damaged", "few")
    if "rename" in problem:
        with pytest.raises(FacePerceptionError, match=problem):
            pipeline.gallery.people()
        pipeline.gallery.rename(two.gallery.person("Ada").person_id, "Ada")
        assert (pipeline.identify(ADA)[0].name, pipeline.index.problem) == ("Ada", None)


COLUMNS = {
    "people": "id revision expires name external_id dropped",
    "samples": "person_id added digest points source picture",
    "descriptions": "sample_id model vector",
    "log": "token time action person_id origin detail",
    "face_gallery": "token last_sample server synced",
}
cells = st.sampled_from([(t, column) for t, names in COLUMNS.items() for column in names.split()])
values = st.one_of(
    st.none(),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(),
    st.binary(max_size=40),
    st.text(max_size=20),
    st.sampled_from(["[" * 100_000, "[[1e999, 0]]", str([[10**400, 0]] * 5), str([[1, 1]] * 5)]),
)


@given(st.lists(st.tuples(cells, values), min_size=1, max_size=3), st.booleans())
def test_any_damaged_rows_give_a_result_or_a_clear_error(two, damages, cached):
    with tempfile.TemporaryDirectory() as folder:
        path = shutil.copy(two.gallery.path, folder)
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("DELETE FROM descriptions WHERE NOT ?", (cached,))
            for (table, column), value in damages:
                with suppress(sqlite3.IntegrityError):
                    connection.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = 1", (value,))
        with Gallery(path) as gallery:
            index = GalleryIndex(gallery, two.detector, two.index.recognizer)
            people, match = index.snapshot()
            assert "Grace" in [person.name for person in people]
            assert np.isfinite(
                match(two.index.embeddings(two.gallery.people()).popitem()[1][0])
            ).all()
            for use in (
                gallery.people,
                gallery.log,
                lambda: audit_gallery(index, 0.01),
                lambda: Gallery().restore(path),
                lambda: add(gallery, "Ada", 1),
                lambda: gallery.join("Ada", "Grace"),
                lambda: gallery.forget("Grace"),
            ):
                with suppress(FacePerceptionError):
                    use()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "malformed"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "cut short"),
        (lambda path: path.write_text("name,age\n" * 99), "not a database"),
        (lambda path: path.write_text("x"), "not a"),
        (lambda path: execute(path, "PRAGMA user_version = 3"), "format 3.*upgrade"),
        (lambda path: execute(path, "PRAGMA application_id = 0"), "not a face_perception gallery"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_as_it_is(pipeline, gallery_path, damage, message):
    damage(gallery_path)
    before = gallery_path.read_bytes()
    with pytest.raises(FacePerceptionError, match=message):
        add(Gallery(gallery_path), "Grace", 1)
    assert gallery_path.read_bytes() == before
    assert pipeline.identify(ADA)[0].name == "Ada"
    assert str(gallery_path) in pipeline.index.problem


@pytest.mark.parametrize("replace", [shutil.copyfile, shutil.move])
def test_a_replaced_file_is_read_again(two, replace, tmp_path):
    """The files have the same size, ids, names, counts and log. Only the faces have swapped."""
    pipeline = Pipeline(Gallery(shutil.copy(two.gallery.path, tmp_path)))
    other = shutil.copy(two.gallery.path, tmp_path / "other.db")
    execute(
        other,
        "UPDATE samples SET person_id = (SELECT id FROM people WHERE people.id != person_id)",
    )
    with Path(other).open("r+b") as file:  # SQLite's change counter is the same too
        file.write(pipeline.gallery.path.read_bytes()[:100])
    assert pipeline.identify(ADA)[0].name == "Ada"
    replace(other, pipeline.gallery.path)
    assert pipeline.identify(ADA)[0].name == "Grace"


def test_frames_go_on_while_another_process_holds_the_lock(pipeline):
    Gallery(pipeline.gallery.path).rename("Ada", "Ada L.")
    with closing(sqlite3.connect(pipeline.gallery.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        for wait in (False, True):
            assert pipeline.index.snapshot(wait).people[0].name == "Ada"
            assert "locked" in pipeline.index.problem
    assert pipeline.index.snapshot(wait=False).people[0].name == "Ada L."
    assert pipeline.index.problem is None


def test_the_index_reads_only_who_has_changed(two, tmp_path, monkeypatch):
    pipeline, read = Pipeline(Gallery(shutil.copy(two.gallery.path, tmp_path))), []
    original, before = pipeline.index.sample_embeddings, pipeline.index.snapshot()
    monkeypatch.setattr(
        pipeline.index, "sample_embeddings", lambda *what: read.extend(what[0]) or original(*what)
    )
    assert pipeline.index.snapshot() is before
    add(Gallery(pipeline.gallery.path), "Eve", 1)
    Gallery(pipeline.gallery.path).forget("Ada")
    assert {person.name for person in pipeline.index.snapshot().people} == {"Eve", "Grace"}
    assert [person.name for person in read] == ["Eve"]


def test_a_large_change_is_loaded_behind_the_frames(pipeline):
    rng, vector = np.random.default_rng(0), np.ones(4, np.float32)
    pipeline.gallery.add("Crowd", [(noise(rng, 8), vector) for _ in range(60)], "another model")
    assert len(pipeline.index.snapshot(wait=False).people) == 1
    eventually(lambda: len(pipeline.index.snapshot(wait=False).people) == 2)
