import os
import shutil
import subprocess
import sys

import cv2
import pytest

from face_perception import Gallery, Pipeline
from face_perception.media.sources import VideoFile
from support import (
    ADA,
    COMMAND,
    GRACE,
    ROOT,
    cli,
    json_lines,
    pair,
    scene,
    write_photo,
    write_video,
)


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "hall.avi", [scene(ADA, degrees=k) for k in range(15)])


def test_the_demo_names_one_portrait_and_not_the_other():
    done = cli("demo", "--json")
    frames = json_lines(done)
    assert "portraits" in done.stderr
    assert "without a window" in done.stderr
    for frame in frames:
        left, right = sorted(frame["faces"], key=lambda face: face["box"])
        assert (left["name"], right["status"]) == ("Eileen Collins", "unknown")
    assert max(face["roll_deg"] for frame in frames for face in frame["faces"]) > 20


def test_enroll_list_and_identify_with_the_default_gallery(tmp_path):
    options = {"env": os.environ | {"XDG_DATA_HOME": str(tmp_path)}}
    cli("enroll", "李明", write_photo(tmp_path / "a.png", ADA), **options)
    [person] = json_lines(cli("gallery", "list", "--json", **options))
    assert (person["name"], person["samples"]) == ("李明", 1)
    photo = write_photo(tmp_path / "b.png", pair(ADA, GRACE))
    [line] = json_lines(cli("identify", photo, "--json", **options))
    assert line["source"] == str(photo)
    assert {face["person_id"] for face in line["faces"]} == {person["person_id"], None}
    assert " ".join(line["faces"][0]) == (
        "track_id box eye_pair eyes roll_deg status reason person_id name nearest confidence"
    )


def test_a_folder_with_stray_files(tmp_path):
    folder, gallery = tmp_path / "staff", tmp_path / "g.db"
    write_photo(folder / "Ada" / "1.png", ADA)
    write_photo(folder / "Grace.png", GRACE)
    for name, text in (("empty.jpg", ""), ("notes.txt", "a note\n" * 999), (".DS_Store", "x")):
        (folder / "Ada" / name).write_text(text)
    write_photo(folder / "Nobody" / "wall.png", scene())
    write_photo(folder / "Twin.png", ADA[:, ::-1])
    (folder / "Vacant").mkdir()
    for new in "10":
        done = cli("enroll", "--folder", folder, "--gallery", gallery, code=3)
        rows, errors = [row.split() for row in done.stdout.splitlines()[1:]], done.stderr
        assert rows == [["Ada", new, "1"], ["Grace", new, "1"]]
        assert "wall.png: no face found" in errors
        assert "Twin.png: this face is already enrolled as 'Ada'" in errors
        assert "Vacant: an empty folder" in errors
        assert "empty.jpg: not a photo" in errors
        assert "notes.txt: not a photo" in errors
        assert ".DS_Store" not in errors
    assert cli("gallery", "list", "--gallery", gallery).stdout == "Ada\t1\nGrace\t1\n"


def test_crops_of_photos_with_one_name_do_not_overwrite_each_other(tmp_path):
    write_photo(tmp_path / "in/a/1.png", ADA)
    write_photo(tmp_path / "in/b/1.png", GRACE)
    config = tmp_path / "c.yaml"
    config.write_text("crop_size_px: 50\nmin_face_px: 900")
    crops = tmp_path / "out"
    cli("identify", tmp_path / "in", "--crops", crops, "--config", config, "--min-face-px", 60)
    assert [cv2.imread(str(path)).shape for path in crops.iterdir()] == [(50, 50, 3)] * 2


def test_run_answers_every_frame_and_records_it(video, tmp_path):
    gallery, record, crops = tmp_path / "g.db", tmp_path / "out.mp4", tmp_path / "crops"
    cli("enroll", "Ada", video, "--gallery", gallery)
    flags = ["--no-window", "--json", "--record", record, "--crops", crops, "--gallery", gallery]
    lines = json_lines(cli("run", video, *flags))
    assert [(line["frame"], line["faces"][0]["name"]) for line in lines] == [
        (k, "Ada") for k in range(15)
    ]
    assert lines[-1]["stamp_s"] == pytest.approx(14 / 30, abs=1e-3)
    assert len(list(VideoFile(record).frames())) == len(list(crops.iterdir())) == 15


def test_the_source_is_not_recorded_over(video):
    before = video.read_bytes()
    assert "being read" in cli("run", video, "--record", video, code=1).stderr
    assert video.read_bytes() == before


def test_a_closed_pipe_ends_it_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "demo", "--json", "--no-window"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read().endswith(b"stranger.\n")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["run", "absent.mp4"], 1, "absent.mp4: no such file"),
        (["run", "97"], 1, "cannot open camera 97"),
        (["identify", "absent.jpg"], 1, "absent.jpg: No such file"),
        (["identify", "x", "--min-face-px", "1"], 1, "min_face_px must be from"),
        (["identify", "x", "--config", "absent.yaml"], 1, "absent.yaml: No such file"),
        (["enroll", "Ada"], 2, "NAME PATH"),
        (["gallery", "forget", "Bob"], 1, "nobody is enrolled as 'Bob'"),
        (["train", "--data", "."], 1, "no photos in landmarks"),
        (["evaluate", "--data", ".", "--output", "."], 1, "no photos in"),
        (["gallery", "import", "absent.db"], 1, "there is no gallery"),
        (["gallery", "export", "copy.db"], 1, "nobody is enrolled"),
    ],
)
def test_a_mistake_is_explained(arguments, code, message, tmp_path):
    assert message in cli(*arguments, code=code, cwd=tmp_path).stderr


def test_help_loads_no_heavy_library():
    script = (
        "import sys, face_perception.cli.main; print({'cv2', 'numba', 'numpy'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("name", ["José", "李明", "O'Neil", "007", "../x", "=1+1"])
def test_a_name_stays_text(name, tmp_path):
    work, photo = tmp_path / "work", write_photo(tmp_path / "a.png", ADA)
    Pipeline(Gallery(work / "g.db")).enroll(name, [ADA])
    options = ("--gallery", "g.db", "--crops", "crops", "--json")
    assert json_lines(cli("identify", photo, *options, cwd=work))[0]["faces"][0]["name"] == name
    assert {path.name for path in tmp_path.rglob("*")} == {
        "work",
        "a.png",
        "g.db",
        "crops",
        "a_1.png",
    }


def test_a_recording_is_upright_when_the_camera_is_not(tmp_path):
    sideways = write_video(tmp_path / "in.avi", [scene(ADA, degrees=-90)] * 3)
    flags = ("--rotate", 90, "--no-window", "--json", "--record", tmp_path / "out.avi")
    assert json_lines(cli("run", sideways, *flags))[0]["faces"][0]["roll_deg"] < -80
    assert next(VideoFile(tmp_path / "out.avi").frames()).bgr.shape == (640, 480, 3)


def test_with_nowhere_to_keep_compiled_code_it_says_that_it_compiles_and_works(tmp_path):
    """A file stands where each cache folder would go, which stops root as well."""
    package = shutil.copytree(
        ROOT / "face_perception",
        tmp_path / "face_perception",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for source in package.rglob("__init__.py"):
        source.with_name("__pycache__").touch()
    home = package / "__pycache__"
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    done = cli("demo", "--no-window", cwd=tmp_path, env=environment)
    assert "Eileen Collins, unknown" in done.stdout
    assert done.stderr.count("Compiling for this processor") == 1
