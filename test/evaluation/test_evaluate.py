"""`evaluate` from end to end, on a few people."""

import json
import shutil

import pytest

from face_perception.evaluation import protocols
from face_perception.evaluation.dissertation import chapter_3
from face_perception.settings import Settings
from support import cli, json_lines


def test_a_folder_of_people(data, tmp_path):
    for person in sorted(path for path in (data / "test/imm").iterdir() if path.is_dir())[:11]:
        shutil.copytree(person, tmp_path / "staff" / person.name, copy_function=shutil.copyfile)
    (tmp_path / "staff/notes.txt").write_text("not a photo")
    done = cli("evaluate", "--data", "staff", "--json", cwd=tmp_path)
    [figures], written = json_lines(done), tmp_path / "evaluation"
    assert "notes.txt: not a photo" in done.stderr
    assert figures == json.loads((written / "results.json").read_text())
    assert figures["people, 10 enrolled from 3"]["named %"] > 70
    assert figures["hog-bow-svm: people, 10 enrolled from 3"]["strangers named %"] <= 1
    assert figures["multi-HOG MSRS-MLPD"]["mirrored %"] > 50  # chance is 9
    assert figures["HOG-BOW from 3"]["mirrored % ±"] < 20
    assert "| single HOG |" in (written / "results.md").read_text()
    plots = {path.name for path in written.glob("*.png")}
    assert plots == {"accuracy_by_samples.png", "named_by_strangers_named.png"}


def test_the_detectors_of_chapters_2_and_3_learn_from_a_few_faces(data, monkeypatch):
    monkeypatch.setattr(protocols, "_CORE_FACES", 40)
    monkeypatch.setattr(chapter_3, "_ROTATIONS_DEG", (-20, 0))
    report = protocols.Evaluation(data / "test", Settings()).run(["eye-pair", "roll"], 0)
    figures = json.loads(report.as_json())
    pairs = [row["recall %"] for name, row in figures.items() if name.startswith("eye-pair by")]
    assert len(pairs) == 8
    assert min(pairs) > 60
    for feature in ("RBM", "HOG"):
        assert figures[f"imm, eyes by {feature}"]["roll within 2.5 degrees %"] > 65
        assert figures[f"aligned by {feature}"]["rotated %"] > 65
        assert max(report.plots["roll_error_by_rotation"].curves[feature][1]) < 8


@pytest.mark.parametrize("text", [None, "not XML"])
def test_an_eye_pair_cascade_that_is_none(data, tmp_path, text):
    if text:
        (tmp_path / "c.xml").write_text(text)
    options = ("--only", "eye-pair", "--eye-pair-cascade", "c.xml")
    assert "not a cascade" in cli("evaluate", "--data", data, *options, cwd=tmp_path, code=1).stderr
