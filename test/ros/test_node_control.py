"""The lifecycle, the parameters and the diagnostics."""

import pytest

from harness import (
    NODE,
    failed_start,
    image_message,
    node_and_peer,
    running_node,
    without_package,
)
from support import ADA, scene

from rosgraph_msgs.msg import Clock  # isort: skip


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    options = {"use_sim_time": "true", "env": without_package("hri_msgs")}
    with node_and_peer(tmp_path_factory.mktemp("control"), **options) as peer:
        yield peer


def test_by_default_it_tells_but_changes_nothing(shared):
    before = shared.gallery.read_bytes()
    [ada] = shared.call("list_people").people
    [face] = shared.call("identify", image=image_message(ADA)).faces
    assert (face.name, face.person_id, face.live_known) == ("Ada", ada.person_id, False)
    assert (ada.samples, ada.external_id, ada.expires) == (1, "", "")
    assert "depth topic" in shared.call("identify", image=image_message(ADA, 0, "32FC1")).message
    for refusal in (
        shared.call("forget", name="Ada"),
        shared.call("rename", old_name="Ada", new_name="Eve"),
        shared.call("enroll_photos", name="Eve"),
        shared.enroll(ADA, name="Ada"),
    ):
        assert not refusal.success
        assert "allow_gallery_edits" in refusal.message
    assert shared.gallery.read_bytes() == before


def test_parameters_change_while_it_runs_and_a_refusal_leaves_the_old_value(shared):
    assert shared.set("crop_size_px", 50).successful
    assert shared.set("presence_hold_s", 1).successful
    for name, value, reason in [
        ("crop_size_px", 5, "crop_size_px"),
        ("search_interval_s", float("nan"), "search_interval_s"),
        ("search_interval_s", "soon", "search_interval_s must be a number"),
        ("image_transport", "pigeon", "one of raw, compressed"),
        ("gallery", "other.db", "read-only"),
        ("gallery_server", "postgresql:///other", "read-only"),
        ("models_dir", "other", "read-only"),
        ("allow_gallery_edits", True, "read-only"),
        ("publish_ros4hri", True, "needs the package hri_msgs"),
    ]:
        before, refusal = shared.get(name), shared.set(name, value)
        assert not refusal.successful
        assert reason in refusal.reason
        assert shared.get(name) == before
    with shared.listening("faces/aligned"):
        assert shared.answers(ADA, ["faces/aligned"])[0].width == 50
    [described] = shared.call("describe_parameters", names=["min_face_px"]).descriptors
    assert "smallest face" in described.description
    assert described.integer_range[0].from_value == 24


def test_diagnostics_go_by_simulated_time_and_tell_of_each_fault(shared):
    clock, now = shared.node.create_publisher(Clock, "/clock", 1), Clock()
    timer = shared.node.create_timer(0.05, lambda: clock.publish(now))
    now.clock.sec = 10
    on_time = image_message(scene(ADA), 300)
    shared.send_until(on_time, lambda: "0.000" in [r.get("frame_age_s") for r in shared.reports()])
    health = shared.reported("working", on_time)
    assert (health["level"], health["gallery_size"], health["position_source"]) == (0, "1", "none")
    assert float(health["frame_age_s"]) == pytest.approx(0, abs=0.01)
    assert float(health["pipeline_ms"]) > 0
    now.clock.sec = 15
    stale = shared.reported("stale frames, or clocks apart: 5.0 s old", image_message(ADA, 300))
    assert stale["level"] == 1
    assert shared.reported("depth topic", image_message(ADA, 450, "32FC1"))["level"] >= 1
    saved = shared.gallery.read_bytes()
    shared.gallery.unlink()
    shared.gallery.write_text("not a gallery\n" * 99)
    assert shared.reported("not a database", image_message(ADA, 450))["level"] == 2
    shared.gallery.write_bytes(saved)
    assert shared.reported("working", image_message(ADA, 450))["level"] == 0
    shared.node.destroy_timer(timer)


def test_it_activates_itself_and_holds_no_subscription_while_inactive(shared):
    def subscriptions():
        topics = map(shared.node.resolve_topic_name, ("image", "camera_info", "depth/image"))
        return sum(map(shared.node.count_subscribers, topics))

    shared.listen("faces/events")
    shared.wait_until(lambda: subscriptions() == 3)
    assert (shared.state(), shared.names(ADA)) == ("active", ["Ada"])
    assert not shared.change_state("ACTIVATE")
    assert shared.change_state("DEACTIVATE")
    shared.wait_until(lambda: subscriptions() == 0)
    shared.wait_until(lambda: any(e.event == e.LEFT for e in shared.heard["faces/events"]))
    assert shared.change_state("CLEANUP")
    assert shared.call("list_people").message == "the node is not configured"
    assert shared.change_state("CONFIGURE", "ACTIVATE")
    assert shared.names(ADA) == ["Ada"]
    assert shared.change_state("ACTIVE_SHUTDOWN")
    shared.wait_until(lambda: subscriptions() == 0)


def test_without_autostart_it_waits_and_says_why_it_cannot_configure(peer, log, tmp_path):
    with running_node(log, autostart="false", models_dir=tmp_path):
        assert peer.state() == "unconfigured"
        assert not peer.change_state("CONFIGURE")
        assert peer.state() == "unconfigured"
    assert "cannot load the model" in log.read_text()


@pytest.mark.parametrize("parameter", ["min_face:=60", "min_face_px:=1", "search_interval_s:=.nan"])
def test_a_bad_parameter_is_refused_by_name(parameter):
    assert parameter.split(":")[0] in failed_start(NODE, parameter)


@pytest.mark.parametrize(("switch", "package"), [("vision_msgs",) * 2, ("tf", "tf2_msgs")])
def test_a_missing_package_is_named_at_the_start(switch, package):
    message = failed_start(NODE, f"publish_{switch}:=true", env=without_package(package))
    assert f"publish_{switch} needs the package {package}" in message
