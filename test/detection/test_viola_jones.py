import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from face_perception.detection.viola_jones import (
    WINDOW_PX,
    cascade_window,
    haar_value,
    integral_image,
)
from face_perception.imaging.geometry import Similarity
from face_perception.imaging.warping import Frame
from support import ADA, GRACE

edges = st.lists(st.integers(0, WINDOW_PX), min_size=2, max_size=2, unique=True).map(sorted)
rectangles = st.builds(lambda xs, ys: [xs[0], ys[0], xs[1], ys[1]], edges, edges)


@given(rectangles, rectangles, st.booleans())
def test_a_haar_feature_is_the_difference_of_two_means(first, second, mirrored):
    gray = np.random.default_rng(0).integers(0, 256, (WINDOW_PX, WINDOW_PX), np.uint8)
    pixels = ((gray - gray.mean()) / gray.std())[:, :: -1 if mirrored else 1]
    means = [pixels[top:bottom, left:right].mean() for left, top, right, bottom in (first, second)]
    value = haar_value(integral_image(gray), np.array([first, second], np.int16), mirrored)
    assert value == pytest.approx(means[0] - means[1], abs=2e-3)


@pytest.mark.parametrize("photo", [ADA, GRACE], ids=["ada", "grace"])
def test_the_cascade_takes_a_face_and_not_what_is_beside_it(pipeline, photo):
    [face], frame = pipeline.observe(photo), Frame(photo).gray
    on, beside = (
        pipeline.detector.cascade.log_odds(cascade_window(frame, face.landmarks.window @ off))
        for off in (Similarity(1), Similarity(1, 0.6 + 0.7j))
    )
    assert on > 0.5 > beside
