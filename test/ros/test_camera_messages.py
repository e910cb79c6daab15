"""Calibrations and depth images, with no node."""

import array

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from face_perception.errors import ImageError
from harness import Image, camera_info, image_message

from sensor_msgs.msg import RegionOfInterest  # isort: skip

from face_perception.ros.calibration import camera_of  # isort: skip
from face_perception.ros.images import depth_of  # isort: skip
from face_perception.ros.topics import is_rectified  # isort: skip

P = [400.0, 0.0, 300.0, -24.0, 0.0, 410.0, 250.0, 0.0, 0.0, 0.0, 1.0, 0.0]
D = [-0.3, 0.1, 0.0, 0.0, 0.0]


@pytest.mark.parametrize(
    ("topic", "rectified"),
    [
        ("/camera/image_rect", True),
        ("/camera/image_rect_color/compressed", True),
        ("/zed/rgb/color/rect/image", True),
        ("/camera/image_raw", False),
        ("/direct/image_corrected", False),
    ],
)
def test_the_topics_name_tells_whether_it_is_rectified(topic, rectified):
    assert is_rectified(topic) == rectified


@pytest.mark.parametrize(
    ("fields", "rectified", "focal_px", "distortion"),
    [
        ({"p": P}, False, (500, 500), (-0.3, 0.1)),
        ({"p": P}, True, (400, 410), ()),
        ({}, True, (500, 500), ()),
        ({"p": P, "k": [0.0] * 9}, False, (400, 410), ()),
    ],
)
def test_the_matrix_is_the_one_for_the_topic(fields, rectified, focal_px, distortion):
    camera = camera_of(camera_info(d=D, **fields), rectified, (480, 640))
    assert (camera.focal_px, camera.distortion) == (focal_px, distortion)


def test_an_uncalibrated_camera_is_refused():
    with pytest.raises(ImageError, match="focal"):
        camera_of(camera_info(k=[0.0] * 9), False, (480, 640))


@given(st.integers(0, 300), st.integers(0, 200), st.sampled_from([1, 2, 4]))
def test_a_part_or_a_reduction_of_the_picture_sees_the_same_rays(left, top, binning):
    part = RegionOfInterest(x_offset=left, y_offset=top, width=320, height=240)
    whole = camera_of(camera_info(d=D), False, (480, 640))
    cut = camera_of(camera_info(d=D, roi=part), False, (240 // binning, 320 // binning))
    pixels = np.array([[0.0, 0.0], [50.0, 30.0]])
    in_whole = (pixels + 0.5) * binning - 0.5 + (left, top)
    assert cut.rays(pixels) == pytest.approx(whole.rays(in_whole), abs=1e-3)


@pytest.mark.parametrize(("encoding", "kind"), [("16UC1", "u2"), ("32FC1", "f4")])
@pytest.mark.parametrize("order", "<>")
def test_depth_with_padded_rows_in_either_byte_order(encoding, kind, order):
    values = np.arange(300, 324).reshape(4, 6).astype(order + kind)
    image = image_message(values, encoding=encoding)
    image.width, image.is_bigendian = 5, int(order == ">")
    assert depth_of(image).dtype == kind
    assert np.array_equal(depth_of(image), values[:, :5])


@given(
    st.sampled_from(["16UC1", "32FC1", "bgr8"]),
    *[st.integers(0, 9) | st.just(2**32 - 1)] * 3,
    st.binary(max_size=60),
)
def test_any_depth_image_gives_an_array_or_a_clear_error(encoding, width, height, step, data):
    image = Image(encoding=encoding, width=width, height=height, step=step)
    image.data = array.array("B", data)
    try:
        outcome = depth_of(image).shape
    except ImageError as error:
        outcome = str(error)
    assert outcome == (height, width) or f"{width}x{height} {encoding} depth image" in outcome
