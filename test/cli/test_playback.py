"""The `run` and `demo` commands, without a window."""

import json
import signal
import subprocess
from pathlib import Path

import cv2
import pytest
from clips import INTERLACED, damage, write_clip

from face_perception import Pipeline
from face_perception.media.sources import VideoFile
from support import ADA, COMMAND, scene, write_video

FRAMES = [scene(ADA, degrees=k / 2) for k in range(30)]


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "hall.avi", FRAMES[:15])


def test_the_demo_names_one_portrait_and_not_the_other(command):
    done = command("demo", "--json")
    assert "portraits" in done.said
    assert "without a window" in done.said
    for frame in done.json:
        left, right = sorted(frame["faces"], key=lambda face: face["box"])
        assert (left["name"], right["status"]) == ("Eileen Collins", "unknown")
    assert max(face["roll_deg"] for frame in done.json for face in frame["faces"]) > 20


def test_run_answers_every_frame_and_records_it(command, video):
    command("enroll", "Ada", video)
    lines = command("run", video, "--json", "--record", "out.mp4", "--crops", "crops").json
    assert [(line["frame"], line["faces"][0]["name"]) for line in lines] == [
        (k, "Ada") for k in range(15)
    ]
    assert lines[-1]["stamp_s"] == pytest.approx(14 / 30, abs=1e-3)
    assert len(list(VideoFile(Path("out.mp4")).frames())) == 15
    assert [Path(line["faces"][0]["crop"]) for line in lines] == sorted(Path("crops").iterdir())


def test_an_interlaced_clip_with_wide_pixels_and_a_pause_is_named(command, gallery_path):
    squeezed = [cv2.resize(frame, (320, 480), interpolation=cv2.INTER_AREA) for frame in FRAMES[:4]]
    clip = write_clip(Path("a.mkv"), squeezed, "libx264", [0, 1, 251, 252], 2, INTERLACED)
    lines = command("run", clip, "--json", "--gallery", gallery_path).json
    assert [(line["stamp_s"], line["faces"][0]["name"]) for line in lines] == [
        (stamp_s, "Ada") for stamp_s in (0, 0.04, 10.04, 10.08)
    ]


def test_a_damaged_video_is_played_to_its_end_with_a_warning(command):
    done = command("run", damage(write_clip(Path("a.mp4"), FRAMES)), "--json", code=3)
    assert done.json[-1]["stamp_s"] == 29 / 25
    assert "a.mp4: the video is damaged after 0." in done.said


def test_no_error_in_a_frame_or_its_drawing_ends_the_run(command, video, monkeypatch):
    track = Pipeline.track
    monkeypatch.setattr(Pipeline, "track", lambda *given: track(*given) if given[2] else 1 / 0)
    monkeypatch.setattr("face_perception.display.drawing.annotated", lambda *_: [][0])
    done = command("run", video, "--json", "--record", "out.mp4", code=3)
    assert [line["frame"] for line in done.json] == list(range(1, 15))
    assert done.said.count("could not process a frame: ZeroDivisionError") == 1
    assert done.said.count("could not draw on the recording: IndexError") == 1
    assert len(list(VideoFile(Path("out.mp4")).frames())) == 14


def test_a_recording_replaces_a_file_only_on_request_and_never_the_source(command, video):
    before = video.read_bytes()
    assert "being read" in command("run", video, "--record", video, "--overwrite", code=1).said
    assert video.read_bytes() == before
    Path("old.mp4").write_text("precious")
    assert "Add --overwrite" in command("run", video, "--record", "old.mp4", code=1).said
    assert Path("old.mp4").read_text() == "precious"
    command("run", video, "--record", "old.mp4", "--overwrite")
    assert len(list(VideoFile(Path("old.mp4")).frames())) == 15


def test_a_full_disk_fails_the_recording(command, video):
    Path("full.mp4").symlink_to("/dev/full")
    done = command("run", video, "--record", "full.mp4", "--overwrite", code=1)
    assert "cannot record to full.mp4: No space left on device" in done.said


def test_a_recording_is_upright_when_the_camera_is_not(command):
    sideways = write_video(Path("in.avi"), [scene(ADA, degrees=-90)] * 3)
    lines = command("run", sideways, "--rotate", 90, "--json", "--record", "out.avi").json
    assert lines[0]["faces"][0]["roll_deg"] < -80
    assert next(VideoFile(Path("out.avi")).frames()).bgr.shape == (640, 480, 3)


def test_enrolment_from_a_camera(command, url):
    done = command("enroll", "Ada", "--camera", url)
    assert "Enrolled Ada" in done.lines[-1]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_quietly_with_a_playable_recording(url, gallery_path, tmp_path, stop):
    record = tmp_path / "out.mp4"
    command = [*COMMAND, "run", f"{url}/?pwd=s3cret", "--json", "--record", record]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*command, "--no-window", "--gallery", gallery_path], **pipes) as process:
        output = [process.stdout.readline() for _ in range(10)]
        process.send_signal(stop)
        output += process.stdout.readlines()
    assert process.returncode == 0
    assert json.loads(output[9])["faces"][0]["name"] == "Ada"
    assert not any("s3cret" in line or "Traceback" in line for line in output)
    assert len(list(VideoFile(record).frames())) >= 5
