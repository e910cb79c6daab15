"""Damaged photos and compressed frames."""

import io
import struct
import subprocess
import sys
import tracemalloc
from contextlib import suppress

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from face_perception.errors import ImageError
from face_perception.media import photo_decoder
from face_perception.media.compressed_frames import decode_compressed
from face_perception.media.photos import read_photo
from support import ADA

pytestmark = pytest.mark.filterwarnings("ignore:::PIL")
RGB = PIL.Image.fromarray(cv2.resize(ADA, (48, 64))[..., ::-1])
ORIENTATION = 0x0112


def saved(kind, orientation=None, **options):
    if orientation:
        options["exif"] = PIL.Image.Exif()
        options["exif"][ORIENTATION] = orientation
    RGB.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def read(data):
    return read_photo(io.BytesIO(data))


def with_changes(data, changes):
    data = bytearray(data)
    for at, value in changes:
        data[at % len(data)] = value
    return bytes(data)


CHANGES = st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=6)


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 10))
def test_each_exif_orientation_in_strips_as_pillow_does_it_whole(monkeypatch, kind, orientation):
    monkeypatch.setattr(photo_decoder, "_STRIP_PIXELS", 500)
    upright = PIL.ImageOps.exif_transpose(PIL.Image.open(io.BytesIO(saved("PNG", orientation))))
    assert np.array_equal(read(saved(kind, orientation)), np.asarray(upright)[..., ::-1])


def test_a_turned_jpeg_whose_resolution_is_text():
    tags = [
        (ORIENTATION, 3, 1, b"\0\6\0\0"),
        (0x011A, 2, 3, b"72\0\0"),
        (0x0128, 3, 1, b"\0\2\0\0"),
    ]
    entries = b"".join(struct.pack(">HHI4s", *tag) for tag in tags)
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\3" + entries + bytes(4)
    assert np.array_equal(read(saved("JPEG", exif=exif)), read(saved("JPEG", 6)))


@settings(max_examples=150, deadline=2000)
@given(CHANGES)
def test_no_damage_to_the_exif_spoils_the_picture(changes):
    exif = PIL.Image.Exif()
    exif.update({ORIENTATION: 6, 0x011A: 72.0, 0x0128: 2, 0x010F: "Maker"})
    tags = with_changes(exif.tobytes()[6:], changes)
    found = read(saved("JPEG", exif=b"Exif\0\0" + tags))
    assert np.array_equal(np.sort(found, axis=None), np.sort(read(saved("JPEG")), axis=None))


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixels(progressive):
    whole = saved("JPEG", 6, progressive=progressive)
    for missing in (1, 2):
        assert np.array_equal(read(whole[:-missing]), read(whole))
    with pytest.raises(ImageError, match="truncated"):
        read(whole[:-60])


@pytest.mark.parametrize("tags", [{50706: b"\1\4\0\0"}, {254: 1}], ids=["DNG", "NEF"])
def test_a_raw_files_thumbnail_is_not_taken_for_the_photo(tags):
    with pytest.raises(ImageError, match="raw camera file"):
        read(saved("TIFF", tiffinfo=tags))


def test_pillows_warnings_are_left_alone():
    script = """
import warnings, face_perception.media.photos, face_perception.media.photo_decoder
print([rule for rule in warnings.filters if "PIL" in str(rule)])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_frame_is_turned_only_on_request(kind):
    data = saved(kind, 6)
    assert np.array_equal(decode_compressed(data), read(saved(kind)))
    assert np.array_equal(decode_compressed(memoryview(data), upright=True), read(data))
    gray = cv2.cvtColor(decode_compressed(data), cv2.COLOR_BGR2GRAY)
    assert np.abs(decode_compressed(data, gray=True).astype(int) - gray).mean() < 1


@pytest.mark.parametrize("kind", ["BMP", "GIF", "TIFF", "WEBP"])
def test_a_frame_in_another_format_is_refused(kind):
    with pytest.raises(ImageError, match="not a JPEG or a PNG"):
        decode_compressed(saved(kind))


def test_a_frame_that_claims_too_much_is_refused_by_its_header():
    data = bytearray(saved("JPEG"))
    at = data.index(b"\xff\xc0") + 5
    data[at : at + 4] = struct.pack(">HH", 12_000, 12_000)
    with pytest.raises(ImageError, match="12000x12000: the limit is 40,000,000 pixels"):
        decode_compressed(bytes(data))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP"])
@settings(max_examples=60, deadline=5000)
@given(CHANGES, st.integers(1, 200), st.booleans())
def test_any_damage_gives_a_picture_or_a_clear_error(kind, changes, kept_percent, in_header):
    data, max_pixels = saved(kind), 1_000_000
    split = 200 if in_header else len(data)
    data = (with_changes(data[:split], changes) + data[split:])[: len(data) * kept_percent // 100]
    tracemalloc.start()
    try:
        with suppress(ImageError):
            bgr = photo_decoder.decode_photo(io.BytesIO(data), max_pixels)
            assert (bgr.dtype, bgr.shape[2]) == (np.uint8, 3)
        assert tracemalloc.get_traced_memory()[1] < 30 * max_pixels
    finally:
        tracemalloc.stop()
