"""Export, import and check."""

import cv2
import pytest
from test_gallery import add, counts, execute

from face_perception import FacePerceptionError, Gallery, Pipeline
from support import ADA, GRACE, cli, json_lines, scene, write_photo


def test_a_person_moves_to_another_robot_with_her_id(gallery_path, tmp_path):
    file, there = tmp_path / "ada.faces", tmp_path / "there.db"
    Pipeline(Gallery(there)).enroll("Grace", [GRACE])
    cli("gallery", "export", file, "--gallery", gallery_path)
    assert file.stat().st_mode & 0o777 == 0o600
    for outcome in ("new", "joined with Ada"):
        assert outcome in cli("gallery", "import", file, "--gallery", there).stdout
    assert counts(Gallery(there)) == {"Ada": 1, "Grace": 1}
    [face] = Pipeline(Gallery(there)).identify(ADA)
    assert face.person_id == Gallery(gallery_path).person("Ada").person_id


def test_an_export_replaces_no_file(gallery_path):
    before = gallery_path.read_bytes()
    done = cli("gallery", "export", gallery_path, "--gallery", gallery_path, code=1)
    assert "File exists" in done.stderr
    assert gallery_path.read_bytes() == before


def test_people_are_joined_by_id_and_else_by_name(tmp_path):
    here = Gallery(tmp_path / "here.db")
    add(here, "Ada", 1)
    here.export(tmp_path / "there.db")
    there = Gallery(tmp_path / "there.db")
    here.rename("Ada", "Ada L.")
    add(here, "Grace", 5)
    for name, numbers in {"Ada": (2,), "Grace": (5, 6), "Eve": (7,)}.items():
        add(there, name, *numbers)
    # By chance, Eve has the id that Grace has here.
    for table, column in (("samples", "person_id"), ("people", "id")):
        ids = here.person("Grace").person_id, there.person("Eve").person_id
        execute(
            there.path, "UPDATE {0} SET {1} = '{2}' WHERE {1} = '{3}'".format(table, column, *ids)
        )
    assert here.merge(there.path) == (["Eve"], {"Ada": "Ada L.", "Grace": "Grace"}, 3)
    assert here.merge(here.path).added == 0
    assert counts(here) == {"Ada L.": 2, "Eve": 1, "Grace": 2}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "there is no gallery"),
        (lambda path: path.write_text("name,age\n" * 99), "not a database"),
        (lambda path: execute(path, "UPDATE samples SET picture = x'00' WHERE id = 2"), "damaged"),
        (lambda path: execute(path, "UPDATE samples SET points = '[]' WHERE id = 2"), "damaged"),
        (lambda path: execute(path, "UPDATE people SET name = name || char(27)"), "a name must"),
    ],
)
def test_a_bad_file_imports_nobody(gallery_path, tmp_path, damage, message):
    with Gallery(tmp_path / "other.db") as other:
        add(other, "Eve", 1)
        add(other, "Grace", 2)
    damage(other.path)
    with pytest.raises(FacePerceptionError, match=message):
        Gallery(gallery_path).merge(other.path)
    assert counts(Gallery(gallery_path)) == {"Ada": 1}


def test_check_finds_the_confusable_the_poor_and_the_named_stranger(pipeline, tmp_path):
    gallery = ("--gallery", pipeline.gallery.path)
    pipeline.enroll("Ada", [scene(ADA, degrees=d) for d in (10, 20)])
    clean = cli("gallery", "check", *gallery).stdout
    assert "Nobody is confusable.\n\nNobody needs better samples." in clean

    pipeline.enroll("Twin", [ADA[:, ::-1], cv2.GaussianBlur(GRACE, (0, 0), 4)], force=True)
    write_photo(tmp_path / "visitors/1.png", scene(ADA, scale=0.8))
    write_photo(tmp_path / "visitors/2.png", scene())
    arguments = ("gallery", "check", *gallery, "--strangers", tmp_path / "visitors")
    [report] = json_lines(cli(*arguments, "--json"))
    assert report["confusable"] == [["Ada", "Twin"]]
    advice = " ".join(text for name, text in report["advice"] if name == "Twin")
    assert all(text in advice for text in ("has 2 of", "sample 2 is blurred", "samples: 1, 2."))
    assert (report["own_tried"], report["strangers_tried"], report["strangers_named"]) == (5, 5, 4)
    assert "given a name: 1 of 1" in cli(*arguments).stdout


def test_check_with_nobody_enrolled(tmp_path):
    assert "0 enrolled" in cli("gallery", "check", "--gallery", tmp_path / "g.db").stdout
