"""Presence, positions, pictures, and other packages' messages."""

import math
import re
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from face_perception import Pipeline, Status
from face_perception.display.colors import COLORS
from harness import (
    CENTRE_PX,
    FOCAL_PX,
    LATCHED,
    RATE_HZ,
    Image,
    String,
    compressed,
    image_message,
    node_and_peer,
    running_node,
)
from made_up import depth_of, talking
from support import ADA, GRACE, ROOT, pair, scene

from hri_msgs import msg as hri  # isort: skip
from sensor_msgs.msg import JointState  # isort: skip

TRACKED, MATCHES = "/humans/faces/tracked", "/humans/candidate_matches"
ENTERED, LEFT = 0, 1


def ada(seconds):
    return scene(talking(ADA, seconds))


def grace(seconds):
    return scene(talking(GRACE, seconds))


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def rotation(quaternion):
    return Rotation.from_quat([*xyz(quaternion), quaternion.w])


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder, topics = tmp_path_factory.mktemp("outputs"), ["faces/events", "people/events"]
    with node_and_peer(folder, topics=topics, allow_gallery_edits="true") as peer:
        assert not peer.faces(ADA)[0].has_position
        peer.calibrate()
        yield peer


@pytest.fixture
def peer(shared):
    shared.wait_in_empty_room(100)
    shared.spin(0.1)
    shared.forget()
    return shared


@pytest.fixture
def switch(peer):
    """Sets a parameter for one test."""
    before = {}

    def set_for_now(name, value):
        before.setdefault(name, peer.get(name))
        assert peer.set(name, value).successful

    yield set_for_now
    for name, value in before.items():
        assert peer.set(name, value).successful


def heard(peer, topic, count, *fields):
    peer.wait_until(lambda: len(peer.heard[topic]) >= count)
    peer.spin(0.05)  # for any that are too many
    return [tuple(getattr(one, field) for field in fields) for one in peer.heard[topic]]


def example(peer, name, log):
    command = [sys.executable, ROOT / "examples" / name]
    return running_node(log, "-r", f"__ns:={peer.node.get_namespace()}", command=command)


def test_each_track_arrives_is_identified_and_leaves(peer):
    assert peer.call(
        "enroll_photos", name="Bea", images=[compressed(GRACE)], external_id="7"
    ).success
    peer.wait_until(lambda: peer.names(scene(GRACE)) == ["Bea"])
    assert peer.call("forget", name="Bea").success
    peer.wait_until(lambda: not peer.names(scene(GRACE)))
    for photo in (ADA, GRACE):
        peer.wait_in_empty_room(10)
        peer.faces(scene(photo))
    peer.wait_in_empty_room(10)
    arrived, left = (0, "", ""), (2, "", "")
    assert heard(peer, "faces/events", 8, "event", "name", "external_id") == [
        *(arrived, (1, "Bea", "7"), left),
        *(arrived, (1, "Ada", ""), (2, "Ada", "")),
        *(arrived, left),
    ]


def test_the_greeter_greets_a_person_once_and_a_picture_never(peer, log):
    with example(peer, "greeter.py", log) as greeter:
        while "Goodbye" not in log.read_text():  # until the greeter has started, and is heard
            assert greeter.poll() is None
            peer.play(ada, 1.5)
            peer.wait_in_empty_room(31)
            peer.spin(0.3)
        earlier = log.read_text()
        peer.forget()
        [picture] = peer.play(lambda _: scene(ADA), 2.5)
        assert (picture.name, picture.live_known, picture.live) == ("Ada", True, False)
        peer.wait_in_empty_room(5)
        assert not peer.heard["people/events"]
        for away_s in (0.8, 0.8, 10):
            [face] = peer.play(ada, 1.5)
            assert (face.name, face.live_known, face.live) == ("Ada", True, True)
            peer.wait_in_empty_room(away_s)
        peer.play(ada, 1.5)
        peer.wait_in_empty_room(31)
        peer.wait_until(lambda: "Goodbye" in log.read_text().removeprefix(earlier))
    assert log.read_text().removeprefix(earlier).splitlines() == ["Hello, Ada!", "Goodbye, Ada."]
    assert heard(peer, "people/events", 2, "event", "name") == [(ENTERED, "Ada"), (LEFT, "Ada")]


def test_a_late_subscriber_has_who_is_here_at_once(peer):
    started_s = peer.number / RATE_HZ
    peer.play(ada, 2)
    with peer.listening("people", qos=LATCHED):
        assert [one.name for one in peer.wait_until(lambda: peer.heard["people"])[0].people] == [
            "Ada"
        ]
        faces, people = peer.answers(ada(0), ["faces", "people"])
        [away] = peer.answers(scene(), ["people"])[0].people
    [face], [here] = faces.faces, people.people
    for field in ("person_id", "track_id", "face_id", "position", "has_position", "facing_camera"):
        assert getattr(here, field) == getattr(face, field)
    first_s, last_s = (t.sec + t.nanosec / 1e9 for t in (here.first_seen, here.last_seen))
    assert started_s < first_s < last_s == pytest.approx((peer.number - 1) / RATE_HZ, abs=1e-5)
    assert (away.track_id, away.face_id, away.position) == (0, "", here.position)


def test_a_visit_ends_when_the_camera_stops_or_the_node_is_deactivated(peer, switch):
    switch("presence_hold_s", 1.0)
    peer.play(ada, 2)
    assert heard(peer, "people/events", 2, "event") == [(ENTERED,), (LEFT,)]
    peer.play(ada, 2)
    assert peer.change_state("DEACTIVATE")
    assert heard(peer, "people/events", 4, "event")[2:] == [(ENTERED,), (LEFT,)]
    with peer.listening("people", qos=LATCHED):
        assert not peer.wait_until(lambda: peer.heard["people"])[0].people
    assert peer.change_state("ACTIVATE")
    peer.wait_until(lambda: peer.faces(ADA)[0].has_position)


def test_a_visitor_who_returns_has_the_same_id(peer, switch):
    assert not peer.play(grace, 2)[0].visitor_id
    switch("visitor_memory_s", 600.0)
    ids = []
    for _ in range(2):
        peer.wait_in_empty_room(60)
        ids.append(peer.play(grace, 2.5)[0].visitor_id)
    assert ids[0] == ids[1] != ""
    events = heard(peer, "people/events", 3, "event", "name", "visitor_id")
    assert events == [(kind, "", ids[0]) for kind in (ENTERED, LEFT, ENTERED)]


def test_position_markers_and_the_debug_image(peer):
    topics = ["faces/markers", "faces/debug_image"]
    with peer.listening(*topics):
        faces, markers, picture = peer.answers(scene(ADA, x=420), ["faces", *topics])
    [face], (clear, head, label) = faces.faces, markers.markers
    eyes, at = np.array([(eye.x, eye.y) for eye in face.eyes]), xyz(face.position)
    assert at[2] == pytest.approx(FOCAL_PX * 0.063 / math.dist(*eyes), rel=0.1)
    assert FOCAL_PX * at[:2] / at[2] + CENTRE_PX == pytest.approx(eyes.mean(0), abs=0.5)
    assert (clear.action, label.text, head.header) == (clear.DELETEALL, "Ada", faces.header)
    assert head.pose.position == face.position
    assert np.all(np.reshape(picture.data, (-1, 3)) == COLORS[Status.KNOWN], axis=1).sum() > 300


def test_made_up_depth_gives_the_range_and_bad_depth_costs_no_frame(peer):
    frame = scene(ADA)
    [seen], by_size = Pipeline().identify(frame), peer.faces(frame)[0].position.z
    peer.depth_camera = peer.node.create_publisher(Image, "depth/image", 5)
    metres = depth_of(seen, frame.shape, by_size + 0.1)
    millimetres = (1000 * depth_of(seen, frame.shape, by_size - 0.1)).astype("<u2")[::2, ::2]

    def comes_to(range_m, depth):
        peer.wait_until(lambda: abs(peer.faces(frame, depth=depth)[0].position.z - range_m) < 0.02)

    comes_to(by_size + 0.1, image_message(metres, encoding="32FC1"))
    comes_to(by_size - 0.1, image_message(millimetres, encoding="16UC1"))
    comes_to(by_size, image_message(frame))
    assert "depth image: the encoding must be" in peer.log.read_text()
    assert peer.reported("depth not used: its stamp", image_message(frame, 1))["level"] == 1
    peer.node.destroy_publisher(peer.depth_camera)


def test_the_head_follows_the_nearest_person_and_not_a_nearer_picture(peer, log):
    def room(seconds):
        wall = scene(talking(ADA, seconds), x=130, y=150, scale=0.8)
        wall = scene(talking(GRACE, seconds), wall, x=530, y=120, scale=0.6)
        return scene(GRACE[20:220, 30:230], wall, x=340, y=350, scale=1.2)

    with peer.listening("head/goal", kind=JointState), example(peer, "head_follower.py", log):
        peer.play(room, 2.5)
        faces, goal = peer.answers(room(0), ["faces", "head/goal"])
    picture, near, far = sorted(faces.faces, key=lambda face: face.position.z)
    assert (picture.live, near.live, far.live, near.name) == (False, True, True, "Ada")
    pan, tilt = goal.position
    forward, left, up = Rotation.from_euler("ZY", [pan, tilt]).apply([1, 0, 0])
    at = xyz(near.position)
    assert [-left, -up, forward] == pytest.approx(at / np.linalg.norm(at))


def test_vision_msgs(peer, switch):
    switch("publish_vision_msgs", True)
    with peer.listening("faces/detections"):
        faces, found = peer.answers(pair(ADA, GRACE), ["faces", "faces/detections"])
    assert sorted(face.name for face in faces.faces) == ["", "Ada"]
    for face, detection in zip(faces.faces, found.detections, strict=True):
        [result] = detection.results
        assert (detection.id, result.hypothesis.class_id) == (str(face.track_id), face.name)
        assert result.hypothesis.score == pytest.approx(face.confidence * bool(face.name))
        assert result.pose.pose.position == face.position
        assert detection.bbox.size_x == face.box.width
        assert detection.bbox.center.position.x == face.box.x_offset + face.box.width / 2
    switch("publish_vision_msgs", False)
    topic = peer.node.resolve_topic_name("faces/detections")
    peer.wait_until(lambda: not peer.node.count_publishers(topic))


@pytest.mark.parametrize("parameter", ["publish_tf", "publish_ros4hri"])
def test_the_face_and_gaze_frames_have_rep_155s_axes(peer, switch, parameter):
    switch(parameter, True)
    with peer.listening("/tf"):
        faces, frames = peer.answers(scene(ADA, y=300), ["faces", "/tf"])
    [face], (head, gaze) = faces.faces, frames.transforms
    assert (head.header, head.child_frame_id) == (faces.header, f"face_{face.face_id}")
    assert (gaze.header.stamp, gaze.header.frame_id) == (faces.header.stamp, head.child_frame_id)
    assert gaze.child_frame_id == f"gaze_{face.face_id}"
    assert xyz(head.transform.translation) == pytest.approx(xyz(face.position), abs=0.01)
    assert not xyz(gaze.transform.translation).any()
    forward, left, up = rotation(head.transform.rotation).apply(np.eye(3))
    assert (forward[2] < -0.9, up[1] < -0.9) == (True, True)
    looking = rotation(head.transform.rotation) * rotation(gaze.transform.rotation)
    assert looking.apply(np.eye(3)) == pytest.approx(np.array([-left, -up, forward]))


def test_ros4hri_faces(peer, switch):
    kinds = {
        "roi": hri.NormalizedRegionOfInterest2D,
        "landmarks": hri.FacialLandmarks,
        "cropped": Image,
        "aligned": Image,
    }
    switch("publish_ros4hri", True)
    with peer.listening(TRACKED):
        [face_id] = peer.answers(scene(ADA), [TRACKED])[0].ids
        topics = [f"/humans/faces/{face_id}/{name}" for name in kinds]
        for topic, kind in zip(topics, kinds.values(), strict=True):
            peer.listen(topic, kind=kind)
        faces, roi, points, *crops = peer.answers(scene(ADA), ["faces", *topics])
        peer.wait_in_empty_room(5)
        assert not peer.answers(scene(), [TRACKED])[0].ids
    peer.wait_until(lambda: not any(map(peer.node.count_publishers, topics)))
    [face] = faces.faces
    assert re.fullmatch(r"[a-z]\w+", face_id)
    assert face.face_id == face_id
    assert (roi.xmin * 640, roi.ymin * 480) == pytest.approx((face.box.x_offset, face.box.y_offset))
    assert points.landmarks[68].x * 640 == pytest.approx(face.eyes[0].x, abs=1)
    assert points.landmarks[48].x < points.landmarks[30].x < points.landmarks[54].x
    assert sum(point.c for point in points.landmarks) == 5
    assert {(crop.width, crop.height, crop.encoding) for crop in crops} == {(128, 128, "bgr8")}


def test_ros4hri_matches_and_names_a_person_but_not_a_picture(peer, switch):
    switch("publish_ros4hri", True)
    with peer.listening(MATCHES):
        peer.play(lambda _: scene(ADA), 2.5)
        peer.wait_in_empty_room(5)
        assert not peer.heard[MATCHES]
        [face] = peer.play(ada, 2)
        match = peer.wait_until(lambda: peer.heard[MATCHES])[-1]
        topic = f"/humans/persons/{face.person_id}/name"
        peer.listen(topic, kind=String, qos=LATCHED)
        for old, new in (("Ada", "Zoë"), ("Zoë", "Ada")):
            peer.wait_until(
                lambda n=old: peer.faces(ada(0)) and String(data=n) in peer.heard[topic]
            )
            assert peer.call("rename", old_name=old, new_name=new).success
        peer.wait_in_empty_room(31)
        peer.wait_until(lambda: peer.heard[MATCHES][-1].confidence == 0)
    assert (match.id1, match.id1_type) == (face.face_id, match.FACE)
    assert (match.id2, match.id2_type) == (face.person_id, match.PERSON)
    assert match.confidence > 0.9
    peer.wait_until(lambda: not peer.node.count_publishers(topic))


def test_a_face_id_is_never_used_again(peer):
    ids = set()
    for _ in range(2):
        assert peer.change_state("DEACTIVATE", "CLEANUP", "CONFIGURE", "ACTIVATE")
        ids.add(peer.faces(ADA)[0].face_id)
    assert len(ids) == 2
