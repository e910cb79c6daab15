import cv2
import numpy as np
import pytest

from face_perception import FacePerceptionError
from face_perception.detection import cascade
from face_perception.detection.search import CascadeSearch
from face_perception.imaging.geometry import clip_box
from face_perception.training.datasets import photos_in, read_gray
from support import ADA, GRACE, pair, scene

ORACLE = cv2.CascadeClassifier(str(cascade.cascade_path()))


def both(gray, size, step, neighbors):
    ours = CascadeSearch(size, step, neighbors).boxes(gray)
    theirs = ORACLE.detectMultiScale(gray, step, neighbors, minSize=(size, size))
    return {clip_box(box, gray.shape) for box in ours}, {tuple(box) for box in theirs}


@pytest.mark.parametrize("scale", [0.25, 0.4, 1.0])
@pytest.mark.parametrize(("size", "step"), [(20, 1.1), (24, 1.25)])
@pytest.mark.parametrize("neighbors", [0, 3])
def test_the_boxes_are_opencvs(scale, size, step, neighbors):
    gray = cv2.cvtColor(pair(ADA, GRACE), cv2.COLOR_BGR2GRAY)
    ours, theirs = both(cv2.resize(gray, None, fx=scale, fy=scale), size, step, neighbors)
    assert theirs
    assert ours == theirs


def test_a_bright_large_image_whose_integrals_wrap():
    wall = np.full((1500, 2000, 3), 255, np.uint8)
    gray = cv2.cvtColor(scene(GRACE, wall, x=1800, y=1300), cv2.COLOR_BGR2GRAY)
    ours, theirs = both(gray, 20, 1.3, 0)
    assert theirs
    assert ours == theirs


def test_the_boxes_are_opencvs_on_real_photos(data):
    results = [both(read_gray(path), 40, 1.1, 3) for path in photos_in(data / "test/lfw_eyes")]
    same = sum(len(ours & theirs) for ours, theirs in results)
    assert same >= 0.99 * sum(max(len(ours), len(theirs)) for ours, theirs in results) > 400


def test_every_feature_has_the_weights_that_the_evaluator_assumes():
    model = cascade.load_cascade()
    corners = np.reshape([model.corner_xs, model.corner_ys], (2, -1, 3, 4))
    areas = np.prod(corners[..., 3] - corners[..., 0], axis=0)
    assert np.array_equal(model.weights * (areas[:, 1] + areas[:, 2]), areas[:, 0])


def test_a_missing_cascade_says_what_to_install(monkeypatch):
    monkeypatch.setattr(cascade, "CASCADE_FILE", "absent.xml")
    with pytest.raises(FacePerceptionError, match="opencv-data"):
        cascade.cascade_path()
