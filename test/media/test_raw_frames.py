from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from face_perception import FacePerceptionError
from face_perception.media.raw_frames import decode_frame

Y, U, V = 81, 90, 240
RED_4X4 = {
    "bgr8": [0, 0, 255] * 16,
    "8UC3": [0, 0, 255] * 16,
    "rgb8": [255, 0, 0] * 16,
    "bgra8": [0, 0, 255, 9] * 16,
    "rgba8": [255, 0, 0, 9] * 16,
    "yuv422": [U, Y, V, Y] * 8,
    "yuv422_yuy2": [Y, U, Y, V] * 8,
    "nv21": [Y] * 16 + [V, U] * 4,
    "bayer_rggb8": [255, 0, 255, 0, 0, 0, 0, 0] * 2,
    "bayer_grbg8": [0, 255, 0, 255, 0, 0, 0, 0] * 2,
    "bayer_gbrg8": [0, 0, 0, 0, 255, 0, 255, 0] * 2,
    "bayer_bggr8": [0, 0, 0, 0, 0, 255, 0, 255] * 2,
}


@pytest.mark.parametrize("encoding", RED_4X4)
def test_red_stays_red(encoding):
    data = bytes(RED_4X4[encoding])
    step = 4 if encoding == "nv21" else len(data) // 4
    bgr = decode_frame(data, encoding, (4, 4), step, False)
    assert bgr == pytest.approx(np.full((4, 4, 3), (0, 0, 255)), abs=2)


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
        ("yuv422", (3, 2), 6, "3x2"),
        ("32FC1", (2, 2), 8, "this looks like a depth topic"),
        ("cmyk", (2, 2), 8, "Supported: bgr8"),
    ],
)
def test_a_bad_frame_is_refused_with_its_numbers(encoding, size, step, message):
    with pytest.raises(FacePerceptionError, match=message):
        decode_frame(bytes(48), encoding, size, step, False)


@pytest.mark.parametrize("encoding", [*RED_4X4, "mono8", "mono16"])
@given(st.integers(0, 6), st.integers(0, 6), st.integers(0, 30), st.integers(0, 200))
def test_any_header_is_decoded_or_refused(encoding, width, height, step, length):
    with suppress(FacePerceptionError):
        bgr = decode_frame(bytes(length), encoding, (width, height), step, False)
        assert (bgr.shape, bgr.dtype) == ((height, width, 3), np.uint8)
