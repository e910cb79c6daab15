import math
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from face_perception import Camera, FacePerceptionError
from face_perception.alignment.landmarks import Landmarks
from face_perception.identification.location import Sensors, locate
from face_perception.imaging.depth import DepthImage
from face_perception.imaging.geometry import MEAN_FACE, Similarity, rotation
from made_up import depth_of, noisy
from support import ADA, scene

floats = partial(st.floats, allow_subnormal=False)
K = np.array([[500.0, 0, 320], [0, 500, 240], [0, 0, 1]])
LENSES = {
    "none": ("plumb_bob", [0, 0, 0, 0, 0]),
    "barrel": ("plumb_bob", [-0.35, 0.12, 0.001, -0.002, 0]),
    "rational": ("rational_polynomial", [0.5, -0.1, 0, 0, 0.01, 0.8, 0.02, 0.01]),
    "fisheye": ("equidistant", [0.05, -0.01, 0.002, 0]),
}


def face_at(x=320, y=240, roll=0, **pose):
    points = Similarity(rotation(roll, 30), complex(x, y))(MEAN_FACE)
    return Landmarks(points, 9.0, np.zeros(1), **pose)


def head_axes(face):
    """Forward, to the person's left, and up."""
    return Rotation.from_quat(locate(face, Sensors(Camera(K)), 0.063)[1]).as_matrix().T


@pytest.mark.parametrize(("model", "distortion"), LENSES.values(), ids=LENSES)
@given(x=floats(-0.55, 0.55), y=floats(-0.4, 0.3), z=floats(0.7, 3))
def test_a_projected_face_is_put_back_where_it_was(model, distortion, x, y, z):
    place = np.array([x * z, y * z, z])
    points = np.pad(0.063 * MEAN_FACE, ((0, 0), (0, 1))) + place
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    pixels = project(points[None], np.zeros(3), np.zeros(3), K, np.array(distortion, float))[0]
    face = Landmarks(pixels.reshape(5, 2), 9.0, np.zeros(1))
    found, _ = locate(face, Sensors(Camera(K, distortion, model)), 0.063)
    assert math.dist(found, place) < 0.02 * z


def test_a_projection_matrix_is_a_camera_too():
    assert Camera(np.column_stack([K, [-30, 0, 0]]).ravel().tolist()) == Camera(K, [0] * 5, "")


@given(x=floats(0, 640), y=floats(0, 480), roll=floats(-180, 180))
def test_a_face_that_looks_frontal_points_at_the_camera_wherever_it_is(x, y, roll):
    position = np.array(locate(face_at(x, y, roll), Sensors(Camera(K)), 0.063)[0])
    forward = head_axes(face_at(x, y, roll))[0]
    assert forward == pytest.approx(-position / np.linalg.norm(position), abs=1e-6)


@pytest.mark.parametrize(
    ("pose", "forward", "up"),
    [
        ({}, (0, 0, -1), (0, -1, 0)),
        ({"yaw_deg": 30}, (0.5, 0, -0.866), (0, -1, 0)),
        ({"pitch_deg": 30}, (0, -0.5, -0.866), (0, -0.866, 0.5)),
        ({"roll": 90, "yaw_deg": 30}, (0, 0.5, -0.866), (1, 0, 0)),
    ],
)
def test_the_heads_axes(pose, forward, up):
    assert head_axes(face_at(**pose))[::2] == pytest.approx(np.array([forward, up]), abs=0.03)


@pytest.mark.parametrize("kind", ["metres", "millimetres", "half size", "holes", "noise"])
def test_the_range_comes_from_depth(pipeline, kind):
    frame, rng = scene(ADA, x=450), np.random.default_rng(0)
    [face] = pipeline.identify(frame)
    metres = depth_of(face, frame.shape, 1.3)
    depth = {
        "metres": metres,
        "millimetres": np.rint(1000 * metres).astype(">u2"),
        "half size": metres[::2, ::2],
        "holes": np.where(rng.random(metres.shape) < 0.5, np.nan, metres),
        "noise": metres + rng.normal(0, 0.02, metres.shape),
    }[kind]
    [found] = pipeline.track(noisy(frame, rng), 0, Camera(K), depth)
    x, y = (np.mean(face.eyes, axis=0) - K[:2, 2]) * 1.3 / 500
    assert math.dist(found.position_m, (x, y, 1.3)) < 0.02


@pytest.mark.parametrize("value", [0, np.nan, np.inf, -1])
def test_without_readings_the_range_comes_from_the_size(value):
    depth = DepthImage(np.full((480, 640), value, np.float32), (480, 640))
    assert locate(face_at(), Sensors(Camera(K), depth), 0.063)[0][2] == pytest.approx(1.05)


def test_there_is_no_position_without_a_camera(pipeline):
    [face] = pipeline.identify(ADA)
    assert (face.position_m, face.orientation) == (None, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([np.zeros(9)], "focal lengths above 0"),
        ([K, [np.nan]], "finite"),
        ([[500, 500, 320, 240]], "3x3 or 3x4"),
        ([np.ones(6)], "3x3 or 3x4"),
        (["camera.yaml"], "3x3 or 3x4"),
        ([K, [], "omni"], "'omni' is not plumb_bob"),
        ([K, [0.1] * 5, "equidistant"], "at most 4"),
    ],
)
def test_a_bad_camera_is_refused(arguments, message):
    with pytest.raises(FacePerceptionError, match=message):
        Camera(*arguments)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"depth": np.zeros((9, 9), np.uint8)}, "uint16 millimetres"),
        ({"depth": np.zeros((9, 9, 3), np.float32)}, "one channel"),
        ({"depth": [[1.0]]}, "NumPy array"),
        ({"camera": K}, r"pass Camera\(matrix\)"),
    ],
)
def test_bad_depth_or_a_bare_matrix_is_refused(pipeline, extra, message):
    with pytest.raises(FacePerceptionError, match=message):
        pipeline.track(ADA, 0, **extra)
