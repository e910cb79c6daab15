import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from face_perception.imaging import geometry
from face_perception.imaging.geometry import MEAN_FACE, Similarity, rotation
from face_perception.imaging.warping import Frame, Pyramid

coordinates = st.floats(-2000, 2000)
angles = st.floats(-179, 179)
transforms = st.builds(
    Similarity,
    st.builds(rotation, angles, st.floats(0.1, 300)),
    st.builds(complex, coordinates, coordinates),
)
boxes = st.tuples(coordinates, coordinates, st.floats(1, 900), st.floats(1, 900)).map(np.array)


@given(transforms)
def test_a_fit_recovers_the_transform(transform):
    fitted = Similarity.fit(MEAN_FACE, transform(MEAN_FACE))
    assert fitted.matrix == pytest.approx(transform.matrix, abs=1e-6)


@given(transforms, transforms)
def test_inverse_product_and_matrix_agree(first, second):
    assert first.inverse(first(MEAN_FACE)) == pytest.approx(MEAN_FACE, abs=1e-6)
    assert (second @ first)(MEAN_FACE) == pytest.approx(second(first(MEAN_FACE)), abs=1e-6)
    assert np.c_[MEAN_FACE, np.ones(5)] @ first.matrix.T == pytest.approx(
        first(MEAN_FACE), abs=1e-6
    )


@given(angles)
def test_roll_is_the_angle_turned(degrees):
    assert geometry.roll_deg(Similarity(rotation(degrees))(MEAN_FACE)) == pytest.approx(degrees)


def test_clockwise_on_screen_is_positive():
    assert geometry.roll_deg(np.array([[0, 0], [10, 10]])) == 45


@given(boxes)
def test_a_clipped_box_lies_in_the_image(box):
    x, y, width, height = geometry.clip_box(box, (480, 640))
    assert 0 <= x <= x + width <= 640
    assert 0 <= y <= y + height <= 480


@given(boxes)
def test_the_face_that_fills_a_box_has_that_box(box):
    box[3] = box[2]
    window = Similarity(box[2], complex(*geometry.box_centre(box)))
    points = (window @ geometry.BOX_FRAMING.inverse)(MEAN_FACE)
    assert geometry.face_box(points) == pytest.approx(box, abs=1e-6)


@pytest.mark.parametrize(
    ("other", "ratio"),
    [((0, 0, 20, 10), 1), ((10, 0, 20, 10), 0.5), ((0, 0, 10, 5), 0.5), ((30, 30, 5, 5), 0)],
)
def test_overlapping_windows_ratio(other, ratio):
    assert geometry.overlap(np.array([0, 0, 20, 10]), np.array(other)) == pytest.approx(ratio)


@given(angles, st.floats(0.5, 9))
def test_a_view_puts_a_spot_where_the_transform_says(degrees, scale):
    y, x = np.mgrid[:400, :400]
    spot = (255 * np.exp(-((x - 210) ** 2 + (y - 190) ** 2) / (8 * scale**2 + 8))).astype(np.uint8)
    to_image = Similarity(rotation(degrees, scale), 210 + 190j) @ Similarity(1, -17 - 14j)
    view = Pyramid(spot).view(to_image, (35, 29)).astype(float)
    centre = [np.average(axis, weights=view) for axis in np.mgrid[:29, :35]]
    assert centre == pytest.approx([14, 17], abs=0.1)


NOISE = np.random.default_rng(0).integers(256, size=(701, 903, 3), dtype=np.uint8)
places = st.builds(complex, st.floats(-100, 1000), st.floats(-100, 800))


@given(st.lists(st.tuples(angles, st.floats(0.5, 12), places), min_size=1, max_size=6))
def test_a_colour_frames_views_are_those_of_its_whole_grey_copy(views):
    frame, whole = Frame(NOISE), Pyramid(cv2.cvtColor(NOISE, cv2.COLOR_BGR2GRAY))
    for degrees, scale, place in views:
        for step in (0, 3 + 2j):  # the second view may fit into the part that the first one made
            to_image = Similarity(rotation(degrees, scale), place + scale * step)
            own, wanted = (one.view(to_image, (20, 14)) for one in (frame.gray, whole))
            assert cv2.absdiff(own, wanted).max() <= 1
    assert np.array_equal(frame.gray.image, whole.image)
