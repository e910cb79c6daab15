"""Frames as they come, through the running node."""

import array
import io
import struct

import cv2
import numpy as np
import PIL.Image
import pytest

from harness import CompressedImage, compressed, image_message, node_and_peer
from support import ADA, GRACE, scene

FACE = ADA[:256, :240]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with node_and_peer(tmp_path_factory.mktemp("frames")) as peer:
        yield peer


def sees_ada(peer, image, in_colour=True):
    """First as the node decodes it when no picture is wanted, and then with a crop."""
    peer.number += 300  # a gap, so that no track goes on
    names = peer.names(image)
    with peer.listening("faces/aligned"):
        faces, crop = peer.answers(image, ["faces", "faces/aligned"])
    blue, _, red = np.reshape(crop.data, (128, 128, 3))[50:80, 40:90].mean(axis=(0, 1))
    return (
        names == [face.name for face in faces.faces] == ["Ada"] and (red > blue + 20) == in_colour
    )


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
        "rgb16": FACE[..., ::-1].astype("<u2") * 257,
        "bgr16 big": (FACE.astype(int) * 16).astype(">u2"),
        "bayer_rggb16": mosaic("rggb").astype("<u2") * 4,
        "nv12": np.vstack([y, np.dstack([u[::2, ::2], v[::2, ::2]]).reshape(-1, 240)]),
        "nv24": np.vstack([y, np.dstack([u, v]).reshape(-1, 240)]),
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
        *("nv12", "nv24", "rgb16", "bgr16 big", "bayer_rggb16"),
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
    for photo, number, name in zip((ADA, GRACE), numbers, ("Ada", ""), strict=True):
        image = image_message(scene(photo), number)
        image.header.frame_id = f"{name} at {number}"

        def answers(header=image.header):
            return [one.faces for one in shared.heard["faces"] if one.header == header]

        names = [face.name for faces in shared.send_until(image, answers) for face in faces]
        assert set(names) == {name}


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
    for _ in range(3):
        shared.camera.publish(image)
        shared.spin(0.02)
    assert shared.names(FACE) == ["Ada"]
    assert shared.log.read_text().count(message) == 1


def saved(kind, **options):
    file = io.BytesIO()
    PIL.Image.fromarray(FACE[..., ::-1]).save(file, kind, **options)
    return file.getvalue()


def turned_jpeg():
    """Its EXIF asks for a quarter turn, and has text where XResolution should be."""
    tags = struct.pack("<HHIHH", 274, 3, 1, 6, 0) + struct.pack("<HHI4s", 282, 2, 4, b"abc\0")
    return saved("JPEG", exif=b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4))


def oversized_jpeg():
    jpeg = saved("JPEG")
    return jpeg.replace(struct.pack(">BHH", 8, 256, 240), struct.pack(">BHH", 8, 12000, 12000), 1)


class TestCompressed:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def _transport(cls, shared):
        assert shared.set("image_transport", "compressed").successful
        shared.start_camera(kind=CompressedImage, topic="image/compressed")
        yield
        assert shared.set("image_transport", "raw").successful
        shared.start_camera()
        assert shared.names(FACE) == ["Ada"]

    @pytest.mark.parametrize(
        ("pixels", "extension", "label"),
        [
            (FACE, ".jpg", "jpeg"),
            (FACE, ".png", "rgb8; png compressed bgr8"),
            (FACE[..., ::-1], ".png", "rgb8; png compressed rgb8"),
            (mosaic("rggb"), ".png", "bayer_rggb8; png compressed "),
        ],
    )
    def test_each_format_gives_the_same_face(self, shared, pixels, extension, label):
        assert sees_ada(shared, compressed(pixels, extension, label))

    def test_a_frame_is_not_turned_by_its_exif_however_damaged(self, shared):
        [face] = shared.faces(compressed(turned_jpeg()))
        assert (face.name, abs(face.roll_deg) < 10) == ("Ada", True)

    @pytest.mark.parametrize(
        ("data", "label", "message"),
        [
            (saved("JPEG")[:3000], "jpeg", "of 3000 bytes"),
            (saved("PNG"), "16UC1; compressedDepth png", "png': this looks like a depth"),
            (saved("TIFF"), "tiff", "not a JPEG or a PNG"),
            (oversized_jpeg(), "jpeg", "too large"),
        ],
        ids=["cut", "depth", "tiff", "oversized"],
    )
    def test_a_bad_one_is_skipped(self, shared, data, label, message):
        shared.send_until(compressed(data, label=label), lambda: message in shared.log.read_text())
        assert shared.names(compressed(FACE)) == ["Ada"]
