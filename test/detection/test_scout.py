"""The scout's kernels against a slow statement, and its geometry against known faces."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from face_perception.detection import ferns
from face_perception.detection.scout import SCALE_STEP, Ferns, Levels
from face_perception.imaging.geometry import box_centre
from face_perception.imaging.warping import Frame, Pyramid
from support import ADA, placement, scene


@given(st.integers(15, 70), st.integers(15, 70), st.sampled_from(range(-270, 91, 30)))
def test_every_window_gets_its_ferns_score(height, width, degrees):
    rng = np.random.default_rng(height * width)
    gray = rng.integers(0, 256, (height, width), np.uint8)
    points = rng.integers(len(ferns.DISC), size=(70, 6)).astype(np.uint16)
    leaves = rng.integers(-127, 128, (70, 8), np.int8)
    levels = Levels(Pyramid(gray), 20 / SCALE_STEP**0.5)  # the first level is the image itself
    windows, scores, _ = Ferns(points, leaves, np.array([-30_000, -30_000])).hits(levels, degrees)
    first = windows[:, 0] == 0
    assert first.sum() == ((height - 7) // 2) * ((width - 7) // 2)
    padded, offsets = np.pad(gray, 11, "edge"), ferns.turned_disc(degrees)[points] + 1
    for (x, y, _), score in zip(
        levels.places(windows[first]).astype(int), scores[first], strict=True
    ):
        pixels = padded[y + offsets[..., 1], x + offsets[..., 0]]
        reached = (pixels[:, ::2] > pixels[:, 1::2]) @ [4, 2, 1]
        assert score * 128 == leaves[np.arange(70), reached].astype(int).sum()


@pytest.mark.parametrize(("degrees", "scale"), [(-85, 0.6), (-40, 1.0), (10, 1.6), (65, 0.8)])
def test_the_best_hint_has_the_faces_place_size_and_tilt(pipeline, degrees, scale):
    [face], frame = pipeline.identify(ADA), Frame(scene(ADA, degrees=degrees, scale=scale))
    tilts = dict.fromkeys(range(-90, 91, 30), 0.0)
    factor, centre = pipeline.detector.scout.hints(Levels(frame.gray, 48), tilts, 5)[0].to_image
    [expected] = placement(ADA, degrees=degrees, scale=scale)(box_centre(np.array([face.box])))
    assert abs(centre - complex(*expected)) < 0.08 * abs(factor)
    assert abs(factor) == pytest.approx(face.box[2] * scale, rel=0.15)
    assert np.angle(factor, deg=True) == pytest.approx(degrees + face.roll_deg, abs=16)
