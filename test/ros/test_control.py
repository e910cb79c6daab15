"""The lifecycle, the parameters and the diagnostics."""

import pytest

from harness import image_message, running_node, without_package
from support import ADA, scene

from lifecycle_msgs.msg import Transition  # isort: skip
from lifecycle_msgs.srv import ChangeState, GetState  # isort: skip
from rcl_interfaces.srv import DescribeParameters  # isort: skip
from rosgraph_msgs.msg import Clock  # isort: skip


def change(peer, name):
    transition = Transition(id=getattr(Transition, f"TRANSITION_{name}"))
    return peer.call("change_state", ChangeState, transition=transition).success


def state(peer):
    return peer.call("get_state", GetState).current_state.label


def test_it_activates_itself_and_holds_no_subscription_while_inactive(peer, log, gallery_path):
    def subscriptions():
        return sum(map(peer.node.count_subscribers, ("/image", "/camera_info")))

    peer.listen("faces/events")
    with running_node(log, gallery=gallery_path):
        assert (state(peer), peer.answers(image_message(ADA))[1].data) == ("active", '["Ada"]')
        assert not change(peer, "ACTIVATE")
        assert change(peer, "DEACTIVATE")
        peer.wait_until(lambda: subscriptions() == 0)
        peer.wait_until(lambda: any(e.event == e.LEFT for e in peer.heard["faces/events"]))
        assert change(peer, "CLEANUP")
        assert peer.call("list_people").message == "the node is not configured"
        assert change(peer, "CONFIGURE")
        assert change(peer, "ACTIVATE")
        assert peer.answers(image_message(ADA))[1].data == '["Ada"]'
        assert change(peer, "ACTIVE_SHUTDOWN")
        peer.wait_until(lambda: subscriptions() == 0)


def test_without_autostart_it_waits_and_says_why_it_cannot_configure(peer, log, tmp_path):
    with running_node(log, autostart="false", models_dir=tmp_path):
        assert state(peer) == "unconfigured"
        assert not change(peer, "CONFIGURE")
        assert state(peer) == "unconfigured"
    assert "cannot load the model" in log.read_text()


def test_parameters_change_while_it_runs_and_a_refusal_leaves_the_old_value(peer, log):
    peer.listen("faces/aligned")
    with running_node(log, env=without_package("hri_msgs")):
        assert peer.set("crop_size_px", 50).successful
        assert peer.set("search_interval_s", 1).successful
        for name, value, reason in [
            ("crop_size_px", 5, "crop_size_px"),
            ("search_interval_s", float("nan"), "search_interval_s"),
            ("search_interval_s", "soon", "search_interval_s must be a number"),
            ("image_transport", "pigeon", "one of raw, compressed"),
            ("gallery", "other.db", "read-only"),
            ("models_dir", "other", "read-only"),
            ("allow_gallery_edits", True, "read-only"),
            ("publish_ros4hri", True, "needs the package hri_msgs"),
        ]:
            before, refusal = peer.get(name), peer.set(name, value)
            assert not refusal.successful
            assert reason in refusal.reason
            assert peer.get(name) == before
        assert peer.answers(image_message(ADA), ["faces/aligned"])[0].width == 50
        [embedded] = peer.call(
            "describe_parameters", DescribeParameters, names=["min_face_px"]
        ).descriptors
    assert "smallest face" in embedded.description
    assert embedded.integer_range[0].from_value == 24


def test_diagnostics_go_by_simulated_time_and_tell_of_each_fault(peer, log, gallery_path):
    clock, now = peer.node.create_publisher(Clock, "/clock", 1), Clock()
    peer.node.create_timer(0.05, lambda: clock.publish(now))
    peer.listen("/diagnostics")

    def expect(image, level, text):
        peer.send_until(image, lambda: text in peer.health()["message"])
        assert peer.health()["level"] >= level
        return peer.health()

    with running_node(log, gallery=gallery_path, use_sim_time="true"):
        now.clock.sec = 10
        health = expect(image_message(scene(ADA), 300), 0, "working")
        assert (health["level"], health["gallery_size"]) == (0, "1")
        assert float(health["frame_age_s"]) == pytest.approx(0, abs=0.01)
        assert float(health["pipeline_ms"]) > 0
        now.clock.sec = 15
        expect(image_message(ADA, 300), 1, "stale frames, or clocks apart: 5.0 s old")
        expect(image_message(ADA, 450, "32FC1"), 1, "depth topic")
        saved = gallery_path.read_bytes()
        gallery_path.unlink()
        gallery_path.write_text("not a gallery\n" * 99)
        expect(image_message(ADA, 450), 2, "not a database")
        gallery_path.write_bytes(saved)
        assert expect(image_message(ADA, 450), 0, "working")["level"] == 0
