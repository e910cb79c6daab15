"""Frames as they come, through the running node."""

import array
from contextlib import closing

import cv2
import numpy as np
import pytest

from face_perception import Gallery, Pipeline
from harness import Peer, image_message, running_node
from support import ADA, GRACE, scene

from sensor_msgs.msg import CompressedImage  # isort: skip

FACE = ADA[:256, :240]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One node that knows Ada, for the tests that cannot harm it."""
    folder = tmp_path_factory.mktemp("shared")
    Pipeline(Gallery(folder / "g.db")).enroll("Ada", [ADA])
    with (
        running_node(folder / "log", "-r", "__ns:=/shared", gallery=folder / "g.db"),
        closing(Peer(["faces", "faces/names", "faces/aligned"], "shared")) as peer,
    ):
        peer.log = folder / "log"
        yield peer


def sees_ada(peer, image, in_colour=True):
    faces, crop = peer.answers(image, ["faces", "faces/aligned"])
    blue, _, red = np.reshape(crop.data, (128, 128, 3))[50:80, 40:90].mean(axis=(0, 1))
    return [face.name for face in faces.faces] == ["Ada"] and (red > blue + 20) == in_colour


def mosaic(pattern):
    raw = np.empty(FACE.shape[:2], np.uint8)
    for place, letter in enumerate(pattern):
        where = np.s_[place // 2 :: 2, place % 2 :: 2]
        raw[where] = FACE[(*where, "bgr".index(letter))]
    return raw


def encoded(encoding):
    y, u, v = cv2.split(cv2.cvtColor(FACE, cv2.COLOR_BGR2YUV))
    chroma = np.stack([u[:, ::2], v[:, ::2]], axis=2).reshape(y.shape)
    gray = cv2.cvtColor(FACE, cv2.COLOR_BGR2GRAY)
    pixels = {
        "rgb8": FACE[..., ::-1],
        "8UC3": FACE,
        "bgra8": cv2.cvtColor(FACE, cv2.COLOR_BGR2BGRA),
        "rgba8": cv2.cvtColor(FACE, cv2.COLOR_BGR2RGBA),
        "mono8": gray,
        "8UC1": gray,
        "mono16": gray.astype("<u2") * 4,
        "mono16 big": (gray.astype(int) * 4).astype(">u2"),
        "yuv422": np.dstack([chroma, y]),
        "yuv422_yuy2": np.dstack([y, chroma]),
        "nv21": np.vstack([y, np.dstack([v[::2, ::2], u[::2, ::2]]).reshape(-1, 240)]),
    }
    image = image_message(pixels[encoding] if encoding in pixels else mosaic(encoding[6:10]))
    image.encoding, image.height, image.is_bigendian = (
        encoding.split()[0],
        256,
        int("big" in encoding),
    )
    return image


@pytest.mark.parametrize(
    "encoding",
    [
        *("rgb8", "8UC3", "bgra8", "rgba8", "yuv422", "yuv422_yuy2", "nv21"),
        *("bayer_rggb8", "bayer_bggr8", "bayer_gbrg8", "bayer_grbg8"),
        *("mono8", "8UC1", "mono16", "mono16 big"),
    ],
)
def test_each_encoding_gives_the_same_face(shared, encoding):
    assert sees_ada(shared, encoded(encoding), not encoding.startswith(("mono", "8UC1")))


def test_padded_rows_and_a_change_of_size(shared):
    padded = image_message(np.pad(FACE.reshape(256, -1), ((0, 0), (0, 7))))
    padded.width = 240
    assert sees_ada(shared, padded)
    assert sees_ada(shared, image_message(scene(ADA)))


@pytest.mark.parametrize("numbers", [(0, 0), (900, 3)], ids=["zero", "back"])
def test_no_name_sticks_when_stamps_are_zero_or_go_back(shared, numbers):
    assert sees_ada(shared, image_message(scene(ADA), numbers[0]))
    assert shared.answers(image_message(scene(GRACE), numbers[1]))[1].data == "[]"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"encoding": "rgb8", "step": 480}, "needs a step of 720 or more, got 480"),
        ({"data": array.array("B", [0] * 99)}, "needs 184320 bytes, got 99"),
        ({"width": 0, "height": 0}, "a 0x0 bgr8 frame"),
        ({"encoding": "32FC1"}, "this looks like a depth topic"),
        ({"encoding": "hologram"}, "Supported: bgr8"),
    ],
)
def test_a_bad_frame_is_skipped_with_its_numbers(shared, fields, message):
    image = image_message(FACE)
    for name, value in fields.items():
        setattr(image, name, value)
    shared.send_until(image, lambda: message in shared.log.read_text())
    assert sees_ada(shared, image_message(FACE))
    assert shared.log.read_text().count(message) == 1


def test_compressed_frames(shared):
    def compressed(pixels, extension, embedded, cut=None):
        data = array.array("B", cv2.imencode(extension, pixels)[1].tobytes()[:cut])
        return CompressedImage(format=embedded, data=data)

    assert shared.set("image_transport", "compressed").successful
    shared.start_camera(kind=CompressedImage, topic="image/compressed")
    assert sees_ada(shared, compressed(FACE, ".jpg", "jpeg"))
    assert sees_ada(shared, compressed(FACE, ".png", "rgb8; png compressed bgr8"))
    assert sees_ada(shared, compressed(FACE[..., ::-1], ".png", "rgb8; png compressed rgb8"))
    assert sees_ada(shared, compressed(mosaic("rggb"), ".png", "bayer_rggb8; png compressed "))
    for image, message in (
        (compressed(FACE, ".jpg", "jpeg", cut=3000), "of 3000 bytes: image file is truncated"),
        (compressed(FACE, ".png", "16UC1; compressedDepth png"), "png': this looks like a depth"),
    ):
        shared.send_until(image, lambda text=message: text in shared.log.read_text())
    assert shared.set("image_transport", "raw").successful
    shared.start_camera()
    assert sees_ada(shared, image_message(FACE))
