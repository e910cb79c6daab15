"""What all commands share: errors, start-up and the default gallery."""

import os
import shutil
import subprocess
import sys

import pytest

from face_perception import Gallery, Pipeline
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
)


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
        "track_id box eye_pair eyes roll_deg yaw_deg pitch_deg facing_camera covering status "
        "reason person_id name external_id nearest confidence live visitor_id"
    )


def test_a_folder_with_stray_files(command, tmp_path):
    folder, gallery = tmp_path / "staff", tmp_path / "g.db"
    write_photo(folder / "Ada" / "1.png", ADA)
    write_photo(folder / "Grace.png", GRACE)
    for name, text in (("empty.jpg", ""), ("notes.txt", "a note\n" * 999), (".DS_Store", "x")):
        (folder / "Ada" / name).write_text(text)
    write_photo(folder / "Nobody" / "wall.png", scene())
    write_photo(folder / "Twin.png", ADA[:, ::-1])
    (folder / "Vacant").mkdir()
    for new in "10":
        done = command("enroll", "--folder", folder, "--gallery", gallery, code=3)
        rows, errors = [row.split() for row in done.lines[1:]], done.said
        assert rows == [["Ada", new, "1"], ["Grace", new, "1"]]
        assert "wall.png: no face found" in errors
        assert "Twin.png: this face is already enrolled as 'Ada'" in errors
        assert "Vacant: an empty folder" in errors
        assert "empty.jpg: not a photo" in errors
        assert "notes.txt: not a photo" in errors
        assert ".DS_Store" not in errors
    assert command("gallery", "list", "--gallery", gallery).lines == ["Ada\t1", "Grace\t1"]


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
        (["run", "absent.mp4", "--record", "x.jpg"], 1, "x.jpg: the name must end in .mp4"),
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
def test_a_mistake_is_explained(command, arguments, code, message):
    assert message in command(*arguments, code=code).said


def test_a_photo_from_compiled_kernels_loads_only_what_it_uses(gallery_path, tmp_path):
    photo = write_photo(tmp_path / "a.png", ADA)
    cli("identify", photo, "--gallery", gallery_path)  # compiles what the fixture has not
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = cli("identify", photo, "--gallery", gallery_path, env=environment)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numba" in loaded
    unused = {"av", "matplotlib", "pillow_heif", "pygame", "scipy.linalg", "sklearn", "tqdm"}
    assert not loaded & unused


def test_help_loads_no_heavy_library():
    script = (
        "import sys, face_perception.cli.main; print({'cv2', 'numpy', 'yaml'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("name", ["José", "李明", "O'Neil", "007", "../x", "=1+1"])
def test_a_name_stays_text(command, name, tmp_path):
    photo = write_photo(tmp_path / "a.png", ADA)
    with Gallery("g.db") as gallery:
        Pipeline(gallery).enroll(name, [ADA])
    options = ("--gallery", "g.db", "--crops", "out", "--annotate", "out", "--json")
    assert command("identify", photo, *options).json[0]["faces"][0]["name"] == name
    files = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {"a.png", "work/g.db", "work/out/a.png", "work/out/a_1.png"}


@pytest.mark.slow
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
