import resource
from contextlib import closing

import av
import numpy as np
import pytest

from face_perception.errors import ImageError
from face_perception.media.recorder import Recorder
from face_perception.media.sources import VideoFile
from support import ADA


def record(path, stamps, fps=30, picture=ADA, **options):
    with closing(Recorder(path, fps, **options)) as recorder:
        for stamp_s in stamps:
            recorder.write(picture, stamp_s)


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".MOV", ".mkv", ".avi"])
def test_an_odd_rate_and_a_gap_play_back_as_they_came(tmp_path, suffix):
    stamps = np.array([0, 1, 2, 120]) / 119.873
    record(path := tmp_path / f"a{suffix}", 5 + stamps, 119.873)
    frames = list(VideoFile(path).frames())
    assert [frame.stamp_s for frame in frames] == pytest.approx(stamps, abs=1e-3)
    assert np.abs(frames[-1].bgr.astype(int) - ADA).mean() < 6
    assert path.stat().st_mode & 0o777 == 0o600


def test_an_mp4_is_what_browsers_play_even_from_odd_sides(tmp_path):
    record(tmp_path / "a.mp4", [0], picture=ADA[:99, :77])
    with av.open(str(tmp_path / "a.mp4")) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == (
            "h264",
            "yuv420p",
            78,
            100,
        )


def test_a_file_is_replaced_only_when_that_is_asked(tmp_path):
    (path := tmp_path / "a.mp4").write_text("precious")
    with pytest.raises(ImageError, match="it exists"):
        record(path, [0])
    assert path.read_text() == "precious"
    record(path, [0], replace=True)
    assert len(list(VideoFile(path).frames())) == 1
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "message"), [("x.jpg", r"must end in \.mp4"), ("absent/a.mp4", "No such file")]
)
def test_a_bad_name_is_refused_before_the_first_frame(tmp_path, name, message):
    with pytest.raises(ImageError, match=message):
        Recorder(tmp_path / name, 30)
    assert not list(tmp_path.iterdir())


def test_no_frames_leave_no_file(tmp_path):
    record(tmp_path / "a.mp4", [])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".avi"])
@pytest.mark.parametrize("frames", [1, 70])
def test_a_full_disk_is_reported(tmp_path, suffix, frames):
    (path := tmp_path / f"a{suffix}").symlink_to("/dev/full")
    with pytest.raises(ImageError, match="No space left on device"):
        record(path, np.arange(frames) / 30, replace=True)


def test_what_was_written_before_the_disk_filled_still_plays(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        with pytest.raises(ImageError, match="File too large"):
            record(tmp_path / "a.mp4", range(999), fps=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(list(VideoFile(tmp_path / "a.mp4").frames())) > 4
