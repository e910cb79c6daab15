"""Cameras that differ, stop or outrun the node, and parts of the node that fail."""

import signal
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from harness import compressed, image_message, node_and_peer
from support import ADA, GRACE, scene

from rclpy.event_handler import PublisherEventCallbacks  # isort: skip
from rclpy.qos import qos_profile_sensor_data  # isort: skip
from sensor_msgs.msg import Image  # isort: skip

SLOW, BROKEN = ADA[:299], ADA[:298]
# A node with faults that a frame's height sets off, and that warns sooner.
FAULTY = """
import time
from rclpy.action.server import ServerGoalHandle
from face_perception.display import drawing
from face_perception.pipeline import Pipeline
from face_perception.ros import camera
from face_perception.ros.main import main

def track(self, frame, *rest, track=Pipeline.track):
    if len(frame) == 298:
        raise IndexError("a slip")
    time.sleep(0.2 * (len(frame) == 299))
    return track(self, frame, *rest)

def sending_at_once(set_state):
    # As rclpy 7.1.8, 7.1.9 and 9.1.4 do: the result given here, or else an empty one, is sent.
    def end(goal, response=None):
        set_state(goal)
        server = goal._action_server
        answer = server.action_type.Impl.GetResultService.Response(status=goal.status)
        answer.result = response or server.action_type.Result()
        future = server._result_futures[bytes(goal.goal_id.uuid)]
        future.set_result(answer)
        future.set_result = lambda _: None
    return end

for name in ("succeed", "abort", "canceled"):
    setattr(ServerGoalHandle, name, sending_at_once(getattr(ServerGoalHandle, name)))
Pipeline.track, drawing.annotated, camera._WARN_AFTER_S = track, lambda *_, **__: 1 / 0, 0.5
main()
"""


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    options = {"command": [sys.executable, "-c", FAULTY], "stop": signal.SIGTERM}
    folder, topics = tmp_path_factory.mktemp("faults"), ["faces/events"]
    with node_and_peer(folder, topics=topics, allow_gallery_edits="true", **options) as peer:
        yield peer


@pytest.fixture
def peer(faulty):
    faulty.start_camera()
    faulty.wait_in_empty_room(10)
    faulty.spin(0.05)
    faulty.forget()
    return faulty


@pytest.mark.parametrize("reliable", [True, False])
@pytest.mark.parametrize("camera_first", [True, False])
def test_either_kind_of_camera_is_heard_whenever_it_starts(peer, reliable, camera_first):
    peer.stop_camera()
    assert peer.change_state("DEACTIVATE")
    if camera_first:
        peer.start_camera(reliable)
    assert peer.change_state("ACTIVATE")
    if not camera_first:
        peer.start_camera(reliable)
    assert peer.faces(ADA)
    peer.start_camera(not reliable)
    assert peer.faces(ADA)


def test_the_node_takes_on_a_cameras_reliability_and_gives_it_no_cause_to_warn(peer):
    def is_reliable():
        asked = peer.node.get_subscriptions_info_by_topic(peer.node.resolve_topic_name("image"))
        return [info.qos_profile.reliability.name == "RELIABLE" for info in asked]

    peer.wait_until(lambda: is_reliable() == [True])
    peer.stop_camera()
    peer.wait_until(lambda: is_reliable() == [False])
    warnings = []
    events = PublisherEventCallbacks(incompatible_qos=warnings.append)
    peer.camera = peer.node.create_publisher(
        Image, "image", qos_profile_sensor_data, event_callbacks=events
    )
    assert peer.faces(ADA)
    assert not warnings


def test_a_camera_that_stops_or_has_another_topic(peer):
    room, events = peer.node.get_namespace(), peer.heard["faces/events"]
    assert peer.reported("working", image_message(ADA))["level"] == 0
    peer.start_camera(topic="elsewhere/image_raw")
    warning = (
        f"no frames on {room}/image. Image topics with a publisher: {room}/elsewhere/image_raw"
    )
    peer.wait_until(lambda: peer.log.read_text().count(warning) >= 2)
    assert peer.reported(f"no frames on {room}/image")["level"] == 2
    peer.wait_until(lambda: events[-1].event == events[-1].LEFT)
    assert [(event.event, event.name) for event in events] == [(0, ""), (1, "Ada"), (2, "Ada")]
    assert len({event.track_id for event in events}) == 1


def test_a_slow_pipeline_takes_the_newest_frame_and_counts_the_drops(peer):
    peer.stream([SLOW] * 60)
    assert len(peer.heard["faces"]) < 25
    assert any("too slow: dropped" in report["message"] for report in peer.reports())


def test_an_unexpected_error_costs_one_frame(peer):
    assert peer.reported("IndexError: a slip", image_message(BROKEN))["level"] >= 1
    assert peer.names(ADA) == ["Ada"]


def test_a_drawing_error_costs_one_topic(peer):
    with peer.listening("faces/debug_image", "faces/markers"):
        report = peer.reported("cannot publish faces/debug_image", image_message(ADA))
        assert peer.answers(ADA, ["faces", "faces/markers"])[0].faces[0].name == "Ada"
    assert "ZeroDivisionError" in report["message"]


def test_the_action_gives_its_true_result_where_rclpy_sends_one_at_once(peer):
    assert "Ada" in peer.enroll(ADA, name="Eve").message
    result = peer.enroll(GRACE, name="Grace")
    assert (result.success, result.samples > 0) == (True, True)
    assert peer.call("forget", name="Grace").success


def test_a_locked_gallery_stops_only_the_requests_that_need_it(peer):
    assert peer.call("enroll_photos", name="Grace", images=[compressed(GRACE)]).success
    with closing(sqlite3.connect(peer.gallery, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        forgetting, goal = peer.ask("forget", name="Grace"), peer.start_enrollment(name="Ada")
        peer.forget()
        while len(peer.reports()) < 3:
            asked_s = time.monotonic()
            assert peer.names(ADA) == ["Ada"]
            assert (peer.state(), time.monotonic() - asked_s < 2) == ("active", True)
            peer.spin(0.1)
        peer.result(goal.cancel_goal_async())
        assert not forgetting.done()
    assert peer.result(forgetting).success
    assert peer.names(GRACE) == []


def test_a_damaged_row_costs_one_person(peer):
    assert peer.call("enroll_photos", name="Grace", images=[compressed(GRACE)]).success
    with closing(sqlite3.connect(peer.gallery)) as other, other:
        other.execute("UPDATE people SET name = x'ff00' WHERE name = 'Grace'")
    assert peer.reported("is damaged", image_message(scene(ADA)))["level"] == 2
    assert (peer.names(scene(ADA)), peer.names(GRACE)) == (["Ada"], [])
