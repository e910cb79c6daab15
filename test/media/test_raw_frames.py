from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from face_perception import FacePerceptionError
from face_perception.media.raw_frames import ENCODINGS, decode_frame

Y, U, V = 81, 90, 240
RED_4X4 = {
    "bgr8": [0, 0, 255] * 16,
    "8UC3": [0, 0, 255] * 16,
    "rgb8": [255, 0, 0] * 16,
    "bgra8": [0, 0, 255, 9] * 16,
    "rgba8": [255, 0, 0, 9] * 16,
    "yuv422": [U, Y, V, Y] * 8,
    "yuv422_yuy2": [Y, U, Y, V] * 8,
    "nv12": [Y] * 16 + [U, V] * 4,
    "nv21": [Y] * 16 + [V, U] * 4,
    "nv24": [Y] * 16 + [U, V] * 16,
    "bayer_rggb8": [255, 0, 255, 0, 0, 0, 0, 0] * 2,
    "bayer_grbg8": [0, 255, 0, 255, 0, 0, 0, 0] * 2,
    "bayer_gbrg8": [0, 0, 0, 0, 255, 0, 255, 0] * 2,
    "bayer_bggr8": [0, 0, 0, 0, 0, 255, 0, 255] * 2,
}


@pytest.mark.parametrize("encoding", RED_4X4)
def test_red_stays_red(encoding):
    data = bytes(RED_4X4[encoding])
    step = 4 if encoding.startswith("nv") else len(data) // 4
    bgr = decode_frame(data, encoding, (4, 4), step, False)
    assert bgr == pytest.approx(np.full((4, 4, 3), (0, 0, 255)), abs=2)
    gray = decode_frame(data, encoding, (4, 4), step, False, gray=True)
    assert gray == pytest.approx(np.full((4, 4), 76), abs=1)


@pytest.mark.parametrize("encoding", [name for name in RED_4X4 if name.endswith("8")])
@pytest.mark.parametrize("order", "<>")
def test_twelve_bits_of_red_stay_red(encoding, order):
    data = (np.array(RED_4X4[encoding]) * 16).astype(f"{order}u2").tobytes()
    bgr = decode_frame(data, encoding.replace("8", "16"), (4, 4), len(data) // 4, order == ">")
    assert np.array_equal(bgr, np.full((4, 4, 3), (0, 0, 255)))


def test_padded_nv24():
    data = bytes([Y, Y, 0] * 2 + [U, V, U, V, 0, 0] * 2)
    bgr = decode_frame(data, "nv24", (2, 2), 3, False)
    assert bgr == pytest.approx(np.full((2, 2, 3), (0, 0, 255)), abs=2)


@given(
    arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9), st.just(3))), st.integers(0, 7)
)
def test_row_padding_is_dropped(bgr, padding):
    height, width, _ = bgr.shape
    rows = np.pad(bgr.reshape(height, -1), ((0, 0), (0, padding)), constant_values=77)
    assert np.array_equal(
        decode_frame(rows.tobytes(), "bgr8", (width, height), rows.shape[1], False), bgr
    )


@pytest.mark.parametrize("order", "<>")
def test_ten_bits_in_mono16_fill_the_range(order):
    data = np.array([0, 341, 1023], f"{order}u2").tobytes()
    assert decode_frame(data, "mono16", (3, 1), 6, order == ">")[0, :, 0].tolist() == [0, 85, 255]


@pytest.mark.parametrize(
    ("encoding", "size", "step", "message"),
    [
        ("rgb8", (4, 2), 8, "step of 12 or more, got 8"),
        ("rgb8", (4, 9), 12, "needs 108 bytes, got 48"),
        ("rgb8", (0, 0), 0, "0x0"),
        ("mono8", (9000, 9000), 9000, "the limit is 40,000,000 pixels"),
        ("yuv422", (3, 2), 6, "3x2"),
        ("32FC1", (2, 2), 8, "this looks like a depth topic"),
        ("cmyk", (2, 2), 8, "Supported: bgr8"),
    ],
)
def test_a_bad_frame_is_refused_with_its_numbers(encoding, size, step, message):
    with pytest.raises(FacePerceptionError, match=message):
        decode_frame(bytes(48), encoding, size, step, False)


@pytest.mark.parametrize("encoding", ENCODINGS)
@given(st.integers(0, 6), st.integers(0, 6), st.integers(0, 50), st.integers(0, 900), st.booleans())
def test_any_header_is_decoded_or_refused(encoding, width, height, step, length, gray):
    with suppress(FacePerceptionError):
        image = decode_frame(bytes(length), encoding, (width, height), step, False, gray)
        assert (image.shape, image.dtype) == ((height, width, 3)[: 3 - gray], np.uint8)
