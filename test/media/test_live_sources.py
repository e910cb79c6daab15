"""Live sources, on an MJPEG camera that the test serves over loopback."""

import itertools
import time
import traceback
from contextlib import closing

import pytest

from face_perception.errors import ImageError
from face_perception.media import sources
from face_perception.media.sources import open_source, without_secrets
from face_perception.media.webcam import cameras_found
from stream_camera import SLOW_START_S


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
        time.sleep(0.5)
        assert next(filter(None, frames)).number > first.number + 3


@pytest.mark.parametrize("fault", ["drops", "stalls", "slow"])
def test_a_stream_that_fails_is_opened_again(url, fault, caplog, monkeypatch):
    monkeypatch.setattr(sources, "_STALL_S", SLOW_START_S / 2)
    monkeypatch.setattr(sources, "_REOPEN_PAUSE_S", 0.1)
    with closing(open_source(f"{url}/{fault}").frames()) as frames:
        assert any(frame and frame.number > 45 for frame in itertools.islice(frames, 400))
    assert "opening it again" in caplog.text
    assert "s3cret" not in caplog.text


def test_a_stream_that_cannot_be_opened_says_why(url):
    with closing(open_source(f"{url}/dies").frames()) as frames:
        next(filter(None, frames))
        with pytest.raises(ImageError, match=r"cannot open http://127.*/dies: .*5XX") as raised:
            open_source(f"{url}/dies")
    assert "s3cret" not in "".join(traceback.format_exception(raised.value))


def test_the_cameras_found_are_listed_by_number_and_name(tmp_path):
    assert cameras_found(tmp_path) == "none"
    (tmp_path / "video2").mkdir()
    (tmp_path / "video2/name").write_text("HD Webcam\n")
    assert cameras_found(tmp_path) == "2 (HD Webcam)"
