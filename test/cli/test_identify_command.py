import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from face_perception import Pipeline, Status
from face_perception.display.colors import COLORS
from support import ADA, COMMAND, GRACE, cli, pair, write_photo


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*.*"))


def test_crops_keep_the_folders_and_a_second_run_replaces_them(command):
    write_photo(Path("in/a/1.png"), pair(ADA, GRACE))
    write_photo(Path("in/b/1.png"), GRACE)
    Path("c.yaml").write_text("crop_size_px: 50\nmin_face_px: 900")
    for flags, side in ((["--config", "c.yaml", "--min-face-px", 60], 50), ([], 128)):
        lines = command("identify", "in", "--crops", "in/out", "--json", *flags).json
        paths = [face["crop"] for line in lines for face in line["faces"]]
        assert paths == ["in/out/a/1_1.png", "in/out/a/1_2.png", "in/out/b/1_1.png"]
        assert [cv2.imread(path).shape for path in paths] == [(side, side, 3)] * 3
        assert len(files_in("in/out")) == 3
    assert Path(paths[0]).stat().st_mode & 0o777 == 0o600
    write_photo(Path("in/a/1.png"), ADA)
    command("identify", "in", "--crops", "in/out")
    assert files_in("in/out") == ["a/1_1.png", "b/1_1.png"]


def test_crops_of_other_photos_with_the_same_name_are_kept(command):
    for name in ("monday/1.png", "monday/1.jpg", "tuesday/1.png"):
        write_photo(Path(name), ADA)
    for folder in ("monday", "tuesday", "monday"):
        command("identify", folder, "--crops", "out")
    assert files_in("out") == ["1_1-2.png", "1_1-3.png", "1_1.png"]


def test_annotate_writes_each_picture_with_its_names(command, gallery_path):
    write_photo(Path("in/party/1.png"), pair(ADA, GRACE))
    write_photo(Path("in/scan.tiff"), ADA)
    lines = command("identify", "in", "--annotate", "out", "--json", "--gallery", gallery_path).json
    assert [line["annotated"] for line in lines] == ["out/party/1.png", "out/scan.jpg"]
    picture = cv2.imread("out/party/1.png")
    for half, status in ((picture[:, :320], Status.KNOWN), (picture[:, 320:], Status.UNKNOWN)):
        assert (half == COLORS[status]).all(axis=2).sum() > 500


def test_annotate_never_replaces_the_original(command):
    before = write_photo(Path("in/1.png"), ADA).read_bytes()
    for _ in range(2):
        command("identify", "in", "--annotate", "in")
    assert Path("in/1.png").read_bytes() == before
    assert files_in("in") == ["1-2.png", "1.png"]


def test_no_photo_and_no_saving_error_ends_the_batch(command, monkeypatch):
    for name in ("a.png", "b/1.png", "d.png"):
        write_photo(Path("in", name), GRACE if name == "a.png" else ADA)
    Path("in/c.png").write_text("not a photo")
    Path("out").mkdir()
    Path("out/b").touch()  # where a folder should go
    identify = Pipeline.identify
    monkeypatch.setattr(
        Pipeline,
        "identify",
        lambda self, bgr: 1 / 0 if bgr.shape == GRACE.shape else identify(self, bgr),
    )
    done = command("identify", "in", "--crops", "out", code=3)
    assert done.lines == ["in/b/1.png: unknown", "in/d.png: unknown"]
    for message in ("a.png: ZeroDivisionError", "cannot write out/b", "c.png: not a photo"):
        assert message in done.said
    assert files_in("out") == ["d_1.png"]


@pytest.mark.slow
def test_a_folder_of_the_largest_photos_takes_under_one_and_a_half_gigabytes(tmp_path):
    cli("identify", write_photo(tmp_path / "small.png", ADA))  # compiles what is not cached
    large = np.full((10_575, 14_100), 110, np.uint8)
    large[:300, :250] = cv2.cvtColor(ADA, cv2.COLOR_BGR2GRAY)
    (folder := tmp_path / "large").mkdir()
    cv2.imwrite(str(folder / "a.jpg"), cv2.cvtColor(large, cv2.COLOR_GRAY2BGR))
    shutil.copy(folder / "a.jpg", folder / "b.jpg")
    # A small process starts it, since a child's peak counts its parent's memory at the fork.
    script = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
    command = [sys.executable, "-c", script, *COMMAND, "identify", folder]
    *lines, peak_kib = subprocess.check_output(command, text=True).splitlines()
    assert len(lines) == 2
    assert int(peak_kib) * 1024 < 1.5e9
