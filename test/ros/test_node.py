"""The node beside the library, and as a robot installs it."""

import json
import os
import re
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
import yaml

from face_perception import Gallery, Pipeline
from harness import (
    TOPICS,
    CameraInfo,
    camera_info,
    installed,
    node_and_peer,
    running_node,
    without_package,
)
from support import ADA, GRACE, ROOT, scene

# What rosdep cannot install, and what a node has no use for until it draws or decompresses.
NOT_INSTALLED = ("av", "pillow_heif", "psycopg", "pygame", "onnxruntime", "torch")
NOT_NEEDED = ("matplotlib", "PIL", "skimage", "sklearn")


def pixels(image):
    assert (image.encoding, image.step) == ("bgr8", 3 * image.width)
    return np.reshape(image.data, (image.height, image.width, 3))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """The installed executable and parameters, on a rectified topic, without those packages."""
    folder = tmp_path_factory.mktemp("installed")
    for name in NOT_INSTALLED:
        (folder / f"{name}.py").write_text("raise ImportError('not installed')")
    options = {
        "command": [installed("lib/face_perception/face_perception_node")],
        "env": os.environ | {"PYTHONPATH": f"{folder}{os.pathsep}{os.environ['PYTHONPATH']}"},
        "cwd": folder,
    }
    parameters = installed("share/face_perception/config/face_perception.yaml")
    arguments = ["--params-file", parameters, "-r", "image:=eye/image_rect_color"]
    with node_and_peer(folder, *arguments, **options) as peer:
        peer.start_camera(topic="eye/image_rect_color")
        yield peer


def test_the_topics_carry_what_the_library_finds(shared):
    frame = scene(GRACE, scene(ADA, x=180, degrees=9, scale=1.2), x=500)
    with Gallery(shared.gallery) as gallery:
        pipeline = Pipeline(gallery)
        tracked = [pipeline.track(frame, 1.5)[0] for _ in range(60)]  # the node may see any number
    expected, topics = tracked[-1], ["faces/names", "faces/crops", "faces/aligned"]
    with shared.listening(*topics):
        faces, names, crops, aligned = shared.answers(frame, ["faces", *topics])
        assert not shared.faces(scene())
        shared.wait_until(lambda: shared.heard["faces/names"][-1].data == "[]")

    ada, grace = faces.faces
    assert json.loads(names.data) == ["Ada"]
    assert (ada.status, ada.name, ada.person_id) == (ada.KNOWN, "Ada", expected.person_id)
    assert (grace.status, grace.name, grace.person_id) == (grace.UNKNOWN, "", "")
    box = ada.box.x_offset, ada.box.y_offset, ada.box.width, ada.box.height
    assert box == pytest.approx(expected.box, abs=2)
    eyes = np.array([(eye.x, eye.y) for eye in ada.eyes])
    assert eyes == pytest.approx(np.array(expected.eyes), abs=2)
    assert min(np.abs(eyes - face.eyes).max() for face in tracked) <= 1
    for angle in ("roll_deg", "yaw_deg", "pitch_deg"):
        assert min(abs(getattr(ada, angle) - getattr(face, angle)) for face in tracked) <= 1
    assert (ada.facing_camera, ada.covering) == (expected.facing_camera, "")
    assert [crop.track_id for crop in crops.crops] == [ada.track_id, grace.track_id]
    for image in (aligned, crops.crops[0].image):
        assert min(np.abs(pixels(image).astype(int) - face.crop).mean() for face in tracked) < 2


def test_a_rectified_topic_is_measured_with_p(shared):
    infos = shared.node.create_publisher(CameraInfo, "eye/camera_info", 1)

    def range_m(focal_px, unlike):
        p = [focal_px, 0.0, 319.5, 0.0, 0.0, focal_px, 239.5, 0.0, 0.0, 0.0, 1.0, 0.0]
        infos.publish(camera_info(p=p, d=[-0.3, 0.1, 0.0, 0.0, 0.0]))
        shared.wait_in_empty_room(10)
        z = shared.faces(scene(ADA))[0].position.z
        return z if abs(z - unlike) > 0.05 else None

    like_k = shared.wait_until(lambda: range_m(500.0, unlike=0))
    assert shared.wait_until(lambda: range_m(400.0, like_k)) == pytest.approx(
        0.8 * like_k, rel=0.02
    )


def test_it_loads_nothing_that_it_does_not_use_and_can_still_draw(shared):
    assert shared.names(ADA) == ["Ada"]
    loaded = Path(f"/proc/{shared.process.pid}/maps").read_text()
    assert "/numpy/" in loaded
    assert not [name for name in NOT_NEEDED if f"/{name}/" in loaded]
    with shared.listening("faces/debug_image"):
        assert shared.answers(ADA, ["faces/debug_image"])[0].width == ADA.shape[1]


def test_package_xml_names_every_ros_package_that_is_needed():
    sources = "".join(path.read_text() for path in ROOT.glob("face_perception/ros/**/*.py"))
    imported = set(re.findall(r"^ *from (\w+_(?:msgs|interfaces)|rclpy)\b", sources, re.M))
    named = {entry.text for entry in ET.parse(ROOT / "package.xml").iter("exec_depend")}
    assert {"rclpy", "sensor_msgs"} < imported <= named


def test_the_rviz_layout_shows_the_nodes_topics():
    layout = yaml.safe_load(
        installed("share/face_perception/config/face_perception.rviz").read_text()
    )
    displays = [one for one in layout["Visualization Manager"]["Displays"] if "Topic" in one]
    assert len(displays) == 3
    for display in displays:
        assert display["Class"].endswith("/" + TOPICS[display["Topic"]["Value"][1:]].__name__)


def test_without_its_messages_it_serves_the_standard_topics(peer, log, gallery_path):
    peer.listen("faces/names")
    with running_node(log, gallery=gallery_path, env=without_package("face_perception_msgs")):
        assert peer.answers(ADA, ["faces/names"])[0].data == '["Ada"]'
    assert log.read_text().count("colcon build --base-paths . interfaces") == 1


@pytest.mark.slow
def test_a_filmed_visit(visit, peer, log):
    gallery, enrolled, stranger = visit
    peer.listen("faces/aligned", "people/events")
    with running_node(log, gallery=gallery):
        peer.answers(enrolled[0], ["faces", "faces/aligned"])
        first = [face.name for bgr in enrolled for face in peer.faces(bgr)]
        second = [face.status for bgr in stranger for face in peer.faces(bgr)]
    assert len(first + second) >= 0.95 * len(enrolled + stranger)
    assert first.count("Ada") >= 0.95 * len(first)
    assert set(second) == {peer.heard["faces"][-1].faces[0].UNKNOWN}
    assert [e.name for e in peer.heard["people/events"] if e.event == e.ENTERED] == ["Ada"]

    pipeline, crops = Pipeline(), peer.heard["faces/aligned"][::10]
    rolls = [face.roll_deg for crop in crops for face in pipeline.identify(pixels(crop))]
    assert np.abs(rolls).mean() < 1
