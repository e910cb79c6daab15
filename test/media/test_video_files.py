import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from clips import INTERLACED, damage, set_display_matrix, write_clip
from hypothesis import given, settings
from hypothesis import strategies as st

from face_perception.errors import ImageError, NotAVideoError
from face_perception.media.sources import VideoFile
from support import ADA

PICTURE = cv2.resize(ADA, (160, 192), interpolation=cv2.INTER_AREA)
MOVING = [np.roll(PICTURE, 3 * k, axis=1) for k in range(40)]


def frames_of(path):
    video = VideoFile(path)
    frames = list(video.frames())
    assert video.damage is None
    return frames


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi", "a.h264", "a:b 100%d.mov"])
def test_every_frame_comes_in_order_with_its_stamp(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    frames = frames_of(write_clip(Path(name), MOVING[:12]))
    assert [frame.stamp_s for frame in frames] == pytest.approx(np.arange(12) / 25)
    assert max(difference(frame.bgr, MOVING[frame.number]) for frame in frames) < 5


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.mpg", "mpeg2video")])
def test_interlaced_video_has_no_combing(tmp_path, name, codec):
    fields = [np.roll(PICTURE, 8 * k, axis=1) for k in range(20)]
    woven = [field.copy() for field in fields[::2]]
    for frame, later in zip(woven, fields[1::2], strict=True):
        frame[1::2] = later[1::2]
    frames = frames_of(write_clip(tmp_path / name, woven, codec, options=INTERLACED))
    assert [frame.stamp_s for frame in frames] == pytest.approx(np.arange(10) / 25)
    nearest_field = min(difference(frames[5].bgr, field) for field in fields[10:12])
    assert nearest_field < difference(woven[5], fields[10]) / 2


def test_a_pause_in_the_time_stamps_is_kept(tmp_path):
    path = write_clip(tmp_path / "a.mkv", MOVING[:4], ticks=[0, 1, 251, 252])
    assert [frame.stamp_s for frame in frames_of(path)] == pytest.approx([0, 0.04, 10.04, 10.08])


def test_wide_pixels_are_made_square(tmp_path):
    path = write_clip(tmp_path / "a.mp4", [cv2.resize(PICTURE, (80, 192))], pixel_aspect=2)
    assert difference(frames_of(path)[0].bgr, PICTURE) < 7


@pytest.mark.parametrize(
    ("matrix", "quarter_turns"), [((0, 1, -1, 0), 1), ((-1, 0, 0, -1), 2), ((0, -1, 1, 0), 3)]
)
def test_a_phones_video_is_upright(tmp_path, matrix, quarter_turns):
    path = write_clip(tmp_path / "a.mp4", [np.rot90(PICTURE, quarter_turns).copy()] * 2)
    set_display_matrix(path, *matrix)
    assert difference(frames_of(path)[1].bgr, PICTURE) < 5


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_damage_is_passed_over_and_reported(tmp_path, name):
    path = damage(write_clip(tmp_path / name, MOVING))
    decodable = 0
    with av.open(str(path)) as container:
        for packet in container.demux():
            with suppress(av.FFmpegError):
                decodable += len(packet.decode())
    video = VideoFile(path)
    frames = list(video.frames())
    assert 25 <= len(frames) == decodable < 40
    assert frames[-1].stamp_s == pytest.approx(39 / 25)
    assert difference(frames[-1].bgr, MOVING[-1]) < 5
    assert "damaged after 0." in video.damage


def test_a_file_that_is_cut_short_is_reported_each_time(tmp_path):
    path = write_clip(tmp_path / "a.mkv", MOVING)
    os.truncate(path, path.stat().st_size // 2)
    for video in (VideoFile(path), VideoFile(path)):
        assert list(video.frames())
        assert video.damage


def test_a_title_in_an_old_encoding(tmp_path):
    path = write_clip(tmp_path / "a.avi", MOVING[:2])
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Zoë ".encode("cp1252")))
    assert len(frames_of(path)) == 2


@pytest.mark.parametrize("name", ["notes.txt", "a.mp4", "a.jpg"])
@pytest.mark.parametrize("text", ["", "a note\n" * 999], ids=["empty", "text"])
def test_what_is_no_video(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(NotAVideoError, match=f"{name}: not a video"):
        VideoFile(tmp_path / name)


@pytest.fixture(scope="module", params=["a.mp4", "a.mkv", "a.ts", "a.avi"])
def small_clip(request, tmp_path_factory):
    small = [frame[:32, :32].copy() for frame in MOVING[:8]]
    return write_clip(tmp_path_factory.mktemp("clips") / request.param, small, options=INTERLACED)


@settings(deadline=5000)
@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=20))
def test_any_damage_gives_rising_stamps_or_a_clear_error(small_clip, changes):
    data = bytearray(small_clip.read_bytes())
    for at, value in changes:
        data[at % len(data)] = value
    (path := small_clip.with_stem("damaged")).write_bytes(data)
    with suppress(ImageError):
        stamps = [frame.stamp_s for frame in VideoFile(path).frames()]
        assert stamps[0] == 0
        assert np.all(np.diff(stamps) > 0)


def test_without_pyav_the_modules_load_and_a_file_says_what_to_install():
    script = """
import sys
sys.modules["av"] = None
from face_perception.media import compressed_frames, photos, recorder, sources
print("PIL" in sys.modules)
sources.open_source(sys.executable)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "False\n"
    assert done.stderr.endswith("run 'pip install av' or 'apt install python3-av'\n")
