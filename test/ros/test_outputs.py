"""Events, positions, pictures, and other packages' messages."""

import re
import subprocess
import sys

import numpy as np
import pytest

from face_perception import Status
from face_perception.display.colors import COLORS
from harness import NODE, Image, image_message, running_node, without_package
from support import ADA, GRACE, ROOT, cli, pair, scene

from hri_msgs import msg as hri  # isort: skip
from rclpy.qos import DurabilityPolicy, QoSProfile  # isort: skip
from sensor_msgs.msg import CameraInfo  # isort: skip
from vision_msgs.msg import Detection2DArray  # isort: skip

EMPTY = image_message(scene())


def test_events_and_the_greeter(peer, log, gallery_path, tmp_path):
    def events():
        return [(event.event, event.name) for event in peer.heard["faces/events"]]

    def visit(photo, count):
        peer.send_until(image_message(scene(photo)), lambda: len(events()) >= count)

    peer.listen("faces/events")
    greeter, said = [sys.executable, ROOT / "examples/greeter.py"], tmp_path / "greeter.log"
    with running_node(log, gallery=gallery_path), running_node(said, command=greeter):
        peer.wait_until(lambda: peer.node.count_subscribers("/faces/events") == 2)
        peer.answers(EMPTY)
        peer.spin(1)
        for photo, count in ((ADA, 2), (None, 3), (GRACE, 4), (None, 5), (ADA, 7)):
            visit(photo, count)
        cli("gallery", "forget", "Ada", "--gallery", gallery_path)
        visit(None, 8)
        peer.wait_until(lambda: said.read_text().count("Hello") == 2)
    arrived, named, left = (0, ""), (1, "Ada"), (2, "")
    assert events() == [arrived, named, (2, "Ada"), arrived, left, arrived, named, left]
    assert said.read_text().splitlines()[-3:] == ["Hello, Ada!", "Goodbye, Ada.", "Hello, Ada!"]


def test_position_markers_and_the_debug_image(peer, log, gallery_path):
    peer.listen("faces/markers", "faces/debug_image")
    frame = image_message(scene(ADA, x=420))
    with running_node(log, gallery=gallery_path):
        assert not peer.answers(frame)[0].faces[0].has_position
        # Sent once, and for a picture twice the frame's size.
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        k = [1000.0, 0.0, 639.5, 0.0, 1000.0, 479.5, 0.0, 0.0, 1.0]
        info = peer.node.create_publisher(CameraInfo, "camera_info", latched)
        info.publish(CameraInfo(width=1280, height=960, k=k))
        peer.send_until(frame, lambda: peer.heard["faces"][-1].faces[0].has_position)
        faces, markers, picture = peer.answers(
            frame, ["faces", "faces/markers", "faces/debug_image"]
        )
    [face], (clear, head, label) = faces.faces, markers.markers
    eyes, at = np.array([(eye.x, eye.y) for eye in face.eyes]), face.position
    assert at.z == pytest.approx(500 * 0.063 / np.hypot(*(eyes[1] - eyes[0])), rel=1e-3)
    assert 500 * np.array([at.x, at.y]) / at.z + (319.5, 239.5) == pytest.approx(
        eyes.mean(0), abs=0.1
    )
    assert (clear.action, label.text, head.header) == (clear.DELETEALL, "Ada", frame.header)
    assert head.pose.position.z == pytest.approx(at.z, rel=0.02)
    assert np.all(np.reshape(picture.data, (-1, 3)) == COLORS[Status.KNOWN], axis=1).sum() > 300


def test_vision_msgs(peer, log, gallery_path):
    peer.listen("faces/detections", kind=Detection2DArray)
    frame = image_message(pair(ADA, GRACE))
    with running_node(log, gallery=gallery_path, publish_vision_msgs="true"):
        faces, found = peer.answers(frame, ["faces", "faces/detections"])
        assert peer.set("publish_vision_msgs", False).successful
        peer.wait_until(lambda: not peer.node.count_publishers("/faces/detections"))
    assert (found.header, len(found.detections)) == (frame.header, 2)
    for face, detection in zip(faces.faces, found.detections, strict=True):
        assert detection.id == str(face.track_id)
        assert [one.hypothesis.class_id for one in detection.results] == [face.name][
            : len(face.name)
        ]
        assert detection.bbox.size_x == pytest.approx(face.box.width, abs=2)
        middle = face.box.x_offset + face.box.width / 2
        assert detection.bbox.center.position.x == pytest.approx(middle, abs=2)


def test_ros4hri(peer, log, gallery_path):
    tracked, matches, frame = (
        "/humans/faces/tracked",
        "/humans/candidate_matches",
        image_message(scene(ADA)),
    )
    peer.listen(tracked, kind=hri.IdsList)
    peer.listen(matches, kind=hri.IdsMatch)
    kinds = {
        "roi": hri.NormalizedRegionOfInterest2D,
        "landmarks": hri.FacialLandmarks,
        "cropped": Image,
        "aligned": Image,
    }
    with running_node(log, gallery=gallery_path):
        assert peer.set("publish_ros4hri", True).successful
        [face_id] = peer.answers(frame, [tracked])[0].ids
        topics = [f"/humans/faces/{face_id}/{name}" for name in kinds]
        for topic, kind in zip(topics, kinds.values(), strict=True):
            peer.listen(topic, kind=kind)
        faces, match, roi, points, *crops = peer.answers(frame, ["faces", matches, *topics])
        peer.send_until(EMPTY, lambda: not peer.heard[tracked][-1].ids)
        peer.wait_until(lambda: not any(map(peer.node.count_publishers, topics)))
        peer.wait_until(lambda: peer.heard[matches][-1].confidence == 0)
    [face] = faces.faces
    assert re.fullmatch(r"[a-z]\w+", face_id)
    assert (match.id1, match.id1_type, match.id2, match.id2_type) == (face_id, 2, face.person_id, 1)
    assert match.confidence > 0.9
    assert (roi.xmin * 640, roi.ymin * 480) == pytest.approx(
        (face.box.x_offset, face.box.y_offset), abs=2
    )
    assert points.landmarks[68].x * 640 == pytest.approx(face.eyes[0].x, abs=1.5)
    assert points.landmarks[48].x < points.landmarks[30].x < points.landmarks[54].x
    assert sum(point.c for point in points.landmarks) == 5
    assert {(crop.width, crop.height) for crop in crops} == {(128, 128)}


@pytest.mark.parametrize(("switch", "package"), [("vision_msgs",) * 2, ("ros4hri", "hri_msgs")])
def test_a_missing_package_is_named_at_the_start(switch, package):
    command = [*NODE, "--ros-args", "-p", f"publish_{switch}:=true"]
    done = subprocess.run(
        command, capture_output=True, text=True, env=without_package(package), timeout=60
    )
    assert done.returncode == 1
    assert f"needs the package {package}" in done.stderr.splitlines()[-1]
