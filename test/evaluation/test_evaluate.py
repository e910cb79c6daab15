"""`evaluate` from end to end, on a few people."""

import json
import shutil

import pytest
from click.testing import CliRunner

from face_perception.cli.commands.evaluate import evaluate
from face_perception.errors import FacePerceptionError
from face_perception.evaluation import protocols
from face_perception.evaluation.dissertation import chapter_3
from face_perception.evaluation.opencv_cascades import installed_cascade, read_cascade
from face_perception.settings import Settings
from support import cli, json_lines


def copy_people(data, folder, count):
    for person in sorted(path for path in (data / "test/imm").iterdir() if path.is_dir())[:count]:
        shutil.copytree(person, folder / person.name, copy_function=shutil.copyfile)


@pytest.mark.slow
def test_a_folder_of_people(data, tmp_path):
    copy_people(data, tmp_path / "staff", 11)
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


def test_runs_into_one_folder_keep_each_others_results(data, tmp_path):
    copy_people(data, tmp_path / "staff", 2)
    written = tmp_path / "out"

    def run(*options):
        folders = ["--data", tmp_path / "staff", "--output", written]
        return CliRunner().invoke(evaluate, [*map(str, folders), "--json", *options])

    first = json.loads(run("--only", "naming").output.splitlines()[0])
    run("--only", "enrollment", "--recognizer", "multi-hog-mmd")
    run("--only", "enrollment")
    kept, page = json.loads((written / "results.json").read_text()), written / "results.md"
    assert kept.keys() - first.keys() == {"people photos", "multi-hog-mmd: people photos"}
    assert kept["people, 1 enrolled from 3"] == first["people, 1 enrolled from 3"]
    assert "(accuracy_by_samples.png)" in page.read_text()

    (written / "tables.json").write_text("[1")
    before = page.read_bytes()
    assert "tables.json" in str(run("--only", "enrollment").exception)
    assert page.read_bytes() == before


@pytest.mark.slow
def test_the_detectors_of_chapters_2_and_3_learn_from_a_few_faces(data, monkeypatch):
    monkeypatch.setattr(protocols, "_CORE_FACES", 40)
    monkeypatch.setattr(chapter_3, "_ROTATIONS_DEG", (-20, 0))
    report = protocols.Evaluation(data / "test", Settings()).run(["eye-pair", "roll"], 0)
    figures = json.loads(report.as_json())
    pairs = [row["recall %"] for name, row in figures.items() if name.startswith("eye-pair by")]
    assert len(pairs) == 7 + bool(installed_cascade("eye"))
    assert figures["eye-pair by RBM"]["published recall %"] == 95
    assert min(pairs) > 60
    for feature in ("RBM", "HOG"):
        assert figures[f"imm, eyes by {feature}"]["roll within 2.5 degrees %"] > 65
        assert figures[f"aligned by {feature}"]["rotated %"] > 55  # chance is 2.5
        assert max(report.plots["roll_error_by_rotation"].curves[feature][1]) < 8


@pytest.mark.parametrize("text", [None, "not XML"])
def test_an_eye_pair_cascade_that_is_none(tmp_path, text):
    if text:
        (tmp_path / "c.xml").write_text(text)
    with pytest.raises(FacePerceptionError, match=r"c\.xml is not a cascade|use OpenCV 4"):
        read_cascade(tmp_path / "c.xml")
