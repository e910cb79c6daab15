"""Live sources, on an MJPEG camera that the test serves over loopback."""

import itertools
import json
import signal
import subprocess
import time
from contextlib import closing

import pytest

from face_perception.media.sources import VideoFile, open_source, without_secrets
from face_perception.media.webcam import cameras_found
from support import COMMAND, cli


@pytest.mark.parametrize(
    ("address", "printed"),
    [
        ("rtsp://admin:s3/c@ret@cam:554/main", "rtsp://cam:554/main"),
        ("http://cam/video?pwd=s3cret", "http://cam/video"),
        ("http://cam/video?pwd=s3@cret", "http://"),
        ("rtsp://cam/user=admin&password=s3cret&channel=1", "rtsp://cam/"),
    ],
)
def test_no_password_is_printed(address, printed):
    assert without_secrets(address) == printed


def test_a_slow_reader_gets_the_newest_frame(url):
    with closing(open_source(url).frames()) as frames:
        first = next(filter(None, frames))
        time.sleep(1)
        assert next(filter(None, frames)).number > first.number + 3


@pytest.mark.parametrize("fault", ["drops", "stalls"])
def test_a_stream_that_fails_is_opened_again(url, fault, caplog):
    with closing(open_source(f"{url}/{fault}").frames()) as frames:
        assert any(frame and frame.number > 45 for frame in itertools.islice(frames, 400))
    assert "opening it again" in caplog.text
    assert "s3cret" not in caplog.text


def test_enrolment_from_a_camera(url, tmp_path):
    done = cli("enroll", "Ada", "--camera", url, "--gallery", tmp_path / "g.db")
    assert "Enrolled Ada" in done.stdout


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


def test_the_cameras_found_are_listed_by_number_and_name(tmp_path):
    assert cameras_found(tmp_path) == "none"
    (tmp_path / "video2").mkdir()
    (tmp_path / "video2/name").write_text("HD Webcam\n")
    assert cameras_found(tmp_path) == "2 (HD Webcam)"
