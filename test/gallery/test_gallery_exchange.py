"""Export, import, restore and erase."""

import pytest
from gallery_support import add, counts, execute, numbers

from face_perception import FacePerceptionError, Gallery, Pipeline
from support import ADA, GRACE, scene


def exported(gallery, path):
    gallery.export(path)
    return path


def gallery_of(path, **photos):
    pipeline = Pipeline(Gallery(path))
    for name, photo in photos.items():
        pipeline.enroll(name, [photo])
    return pipeline.gallery


def test_a_person_moves_to_another_robot_with_her_ids(command, gallery_path, tmp_path):
    file, there = tmp_path / "ada.faces", gallery_of(tmp_path / "there.db", Grace=GRACE)
    ada = Gallery(gallery_path).set_details("Ada", "MRN-1", "14d")
    command("gallery", "export", file, "--gallery", gallery_path)
    assert file.stat().st_mode & 0o777 == 0o600
    for outcome in ("new", "joined with Ada"):
        assert outcome in command("gallery", "import", file, "--gallery", there.path).lines[1]
    assert counts(there) == {"Ada": 1, "Grace": 1}
    assert there.person("Ada")[:5] == ada[:5]
    assert Pipeline(there).identify(ADA)[0].person_id == ada.person_id


def test_an_export_replaces_no_file(command, gallery_path):
    before = gallery_path.read_bytes()
    done = command("gallery", "export", gallery_path, "--gallery", gallery_path, code=1)
    assert "File exists" in done.said
    assert gallery_path.read_bytes() == before


def test_people_who_share_a_picture_are_joined_by_id_and_else_by_name(tmp_path):
    here = Gallery(tmp_path / "here.db")
    add(here, "Ada", 7)
    there = Gallery(exported(here, tmp_path / "there.db"))
    here.rename("Ada", "Ada L.")
    add(here, "Grace", 5)
    # Eve's stripes count as blurred, so no chance likeness to other stripes can refuse her.
    for name, own in {"Ada": (2,), "grace": (5, 6), "Eve": (1,)}.items():
        add(there, name, *own)
    # By chance, Eve has the id that Grace has here.
    ids = here.person("Grace").person_id, there.person("Eve").person_id
    for table, column in (("samples", "person_id"), ("people", "id")):
        execute(there.path, f"UPDATE {table} SET {column} = '{ids[0]}' WHERE {column} = '{ids[1]}'")
    imported = here.merge(there.path)
    assert (imported.new, imported.joined) == (["Eve"], {"Ada": "Ada L.", "grace": "Grace"})
    assert (imported.added, here.merge(here.path).added, here.merge(there.path).added) == (3, 0, 0)
    assert numbers(here) == {"Ada L.": {7, 2}, "Eve": {1}, "Grace": {5, 6}}


def test_a_namesake_is_joined_only_if_the_face_is_the_same(gallery_path, tmp_path):
    here = Gallery(gallery_path)
    same = gallery_of(tmp_path / "same.db", ada=scene(ADA, degrees=9))
    other = gallery_of(tmp_path / "other.db", Ada=GRACE)
    assert here.merge(same.path).joined == {"ada": "Ada"}
    assert here.merge(other.path).kept_apart == {"Ada": "Ada (2)"}
    assert here.merge(other.path).joined == {"Ada": "Ada (2)"}
    assert counts(here) == {"Ada": 2, "Ada (2)": 1}
    assert Pipeline(here).identify(GRACE)[0].name == "Ada (2)"


def test_a_known_face_under_another_name_needs_force(command, gallery_path, tmp_path):
    other = gallery_of(tmp_path / "other.db", Augusta=scene(ADA, degrees=9), Grace=GRACE)
    arguments = "gallery", "import", other.path, "--gallery", gallery_path
    assert "Augusta: this face is already enrolled as 'Ada'" in command(*arguments, code=3).said
    assert list(counts(Gallery(gallery_path))) == ["Ada", "Grace"]
    command(*arguments, "--force")
    assert list(counts(Gallery(gallery_path))) == ["Ada", "Augusta", "Grace"]


def test_an_old_export_brings_back_nobody_and_nothing(tmp_path):
    here, elsewhere = Gallery(tmp_path / "here.db"), Gallery(tmp_path / "elsewhere.db")
    for name, own in {"Ada": (1, 2), "Augusta": (3,), "Grace": (4, 5), "Eve": (6,)}.items():
        add(here, name, *own)
    add(elsewhere, "Eve", 6, 7)  # with an id of her own
    old = exported(here, tmp_path / "old.db")
    here.merge(elsewhere.path)
    here.join("Augusta", "Ada")
    here.drop("Grace", [5])
    assert here.merge(old).joined["Augusta"] == "Ada"
    here.forget("Ada")
    here.forget("Eve")
    assert here.merge(old).forgotten == ["Ada", "Augusta", "Eve"]
    assert here.merge(elsewhere.path).forgotten == ["Eve"]
    assert numbers(here) == {"Grace": {4}}

    third = Gallery()
    third.merge(here.path)
    assert third.merge(old).forgotten == ["Ada", "Augusta", "Eve"]
    add(here, "Ada", 1)
    assert numbers(here) == {"Ada": {1}, "Grace": {4}}


@pytest.mark.parametrize("verb", ["import", "restore"])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "there is no gallery"),
        (lambda path: path.write_text("name,age\n" * 99), "not a database"),
        (lambda path: execute(path, "UPDATE samples SET picture = x'00' WHERE id = 2"), "damaged"),
        (lambda path: execute(path, "UPDATE samples SET points = '[]' WHERE id = 2"), "damaged"),
        (lambda path: execute(path, "UPDATE people SET name = name || char(27)"), "damaged"),
    ],
)
def test_a_bad_file_changes_nothing(command, tmp_path, verb, damage, message):
    here, other = Gallery(tmp_path / "here.db"), Gallery(tmp_path / "other.db")
    add(here, "Ada", 3)
    add(other, "Eve", 1)
    add(other, "Grace", 2)
    damage(other.path)
    assert message in command("gallery", verb, other.path, "--gallery", here.path, code=1).said
    assert counts(here) == {"Ada": 1}


def test_restore_undoes_every_change_but_a_forgetting(command, tmp_path):
    gallery = Gallery(tmp_path / "g.db")
    for name, own in {"Ada": (1, 2), "Augusta": (3,), "Grace": (4, 5), "Eve": (6,)}.items():
        add(gallery, name, *own, external_id=name if name == "Grace" else None)
    backup, before = exported(gallery, tmp_path / "backup.db"), gallery.people()
    gallery.join("Augusta", "Ada")
    gallery.drop("Grace", [5])
    gallery.set_details("Grace", "", "1h")
    gallery.set_details("Ada", "Grace")
    gallery.rename("Grace", "Augusta")
    gallery.forget("Eve")
    add(gallery, "Newcomer", 7)
    done = command("gallery", "restore", backup, "--gallery", gallery.path)
    assert "Restored 3 people" in done.said
    assert "Left out 1 person" in done.said
    assert numbers(gallery) == {"Ada": {1, 2}, "Augusta": {3}, "Grace": {4, 5}}
    assert [p[:5] for p in gallery.people()] == [p[:5] for p in before if p.name != "Eve"]


@pytest.mark.parametrize("kept_bytes", [0, 20_000, -100])
def test_restore_replaces_a_damaged_gallery(command, tmp_path, kept_bytes):
    gallery = Gallery(tmp_path / "g.db")
    add(gallery, "Ada", 1)
    backup = exported(gallery, tmp_path / "backup.db")
    gallery.path.write_bytes(gallery.path.read_bytes()[:kept_bytes])
    command("gallery", "restore", backup, "--gallery", gallery.path)
    assert counts(gallery) == {"Ada": 1}
    assert gallery.path.stat().st_mode & 0o777 == 0o600


def test_restore_and_erase_leave_another_kind_of_file_alone(command, tmp_path):
    backup, thesis = Gallery(tmp_path / "backup.db"), tmp_path / "thesis.txt"
    add(backup, "Ada", 1)
    thesis.write_text("Chapter 1\n" * 99)
    for words in (["restore", backup.path], ["erase"]):
        done = command("gallery", *words, "--gallery", thesis, code=1)
        assert "not a face_perception gallery" in done.said
    assert thesis.read_text() == "Chapter 1\n" * 99


def test_erase_reaches_a_running_pipeline(command, pipeline):
    command("gallery", "erase", "--gallery", pipeline.gallery.path)
    assert not pipeline.gallery.path.exists()
    assert pipeline.identify(ADA)[0].name is None
    with pytest.raises(FacePerceptionError, match="nobody"):
        pipeline.gallery.forget("Ada")
