"""The action and the services that see and change who is enrolled."""

import json
from contextlib import closing

import pytest

from face_perception import Gallery
from harness import Peer, image_message, running_node
from support import ADA, GRACE, pair, scene


def enrolled(path):
    return [person.name for person in Gallery(path).people()]


@pytest.fixture
def editable(peer, log, gallery_path):
    with running_node(log, gallery=gallery_path, allow_gallery_edits="true"):
        yield peer


def hears(peer, image, hint):
    peer.forget()
    peer.send_until(image, lambda: any(one.hint == hint for one in peer.heard["feedback"]))


def test_by_default_it_tells_but_changes_nothing(peer, log, gallery_path):
    before = gallery_path.read_bytes()
    with running_node(log, gallery=gallery_path):
        [ada] = peer.call("list_people").people
        [face] = peer.call("identify", image=image_message(ADA)).faces
        assert (face.name, face.person_id, ada.samples) == ("Ada", ada.person_id, 1)
        assert "depth topic" in peer.call("identify", image=image_message(ADA, 0, "32FC1")).message
        for refusal in (
            peer.call("forget", name="Ada"),
            peer.call("rename", old_name="Ada", new_name="Eve"),
            peer.enroll(image_message(GRACE), name="Grace"),
        ):
            assert not refusal.success
            assert "allow_gallery_edits" in refusal.message
    assert gallery_path.read_bytes() == before


def test_enrol_rename_and_forget(editable, gallery_path):
    peer, grace = editable, image_message(GRACE)
    goal = peer.start_enrollment(name="李明")
    hears(peer, image_message(pair(ADA, GRACE)), "two faces")
    assert peer.heard["faces/names"][-1].data == '["Ada"]'
    hears(peer, image_message(GRACE // 10), "more light")
    assert "another enrolment" in peer.enroll(None, name="Eve").message
    result = peer.result(goal.get_result_async(), grace).result
    assert result.success
    assert 0 < max(one.samples for one in peer.heard["feedback"]) <= 15
    [face] = peer.answers(grace)[0].faces
    assert (face.name, face.person_id) == ("李明", result.person_id)

    assert "already enrolled" in peer.call("rename", old_name="李明", new_name="Ada").message
    assert peer.call("rename", old_name="李明", new_name="=1+1").success
    assert json.loads(peer.answers(grace)[1].data) == ["=1+1"]
    assert peer.call("forget", name="=1+1").success
    assert peer.answers(grace)[1].data == "[]"
    assert enrolled(gallery_path) == ["Ada"]


def test_a_track_id_picks_one_of_two_faces(editable):
    both = image_message(pair(ADA, GRACE))
    [stranger] = [face for face in editable.answers(both)[0].faces if not face.name]
    assert editable.enroll(both, name="Grace", track_id=stranger.track_id).success
    assert sorted(json.loads(editable.answers(both)[1].data)) == ["Ada", "Grace"]


def test_an_enrolment_that_does_not_succeed_stores_nothing(editable, gallery_path):
    peer, grace, before = editable, image_message(GRACE), gallery_path.read_bytes()
    goal = peer.start_enrollment(name="Grace")
    peer.send_until(grace, lambda: any(one.samples >= 2 for one in peer.heard["feedback"]))
    peer.result(goal.cancel_goal_async())
    cancelled = peer.result(goal.get_result_async(), grace)
    assert (cancelled.status, cancelled.result.success) == (5, False)
    for image, wish, reason in [
        (scene(), {"name": "Grace", "timeout_s": 1.5}, "timed out with 0 of 15 samples: no face"),
        (ADA, {"name": "Eve"}, "already enrolled as 'Ada'"),
        (GRACE, {"name": "Grace", "track_id": 999}, "no track 999"),
        (GRACE, {"name": " "}, "a name must"),
        (GRACE, {"name": "Grace", "timeout_s": -1.0}, "timeout_s"),
    ]:
        peer.answers(image_message(image))
        assert reason in peer.enroll(image_message(image), **wish).message
    assert gallery_path.read_bytes() == before


def test_a_name_enrolled_through_one_node_is_recognised_by_another(tmp_path):
    shared, grace = (
        {"gallery": tmp_path / "g.db", "allow_gallery_edits": "true"},
        image_message(GRACE),
    )
    with (
        closing(Peer(namespace="head")) as head,
        closing(Peer(namespace="back")) as back,
        running_node(tmp_path / "head.log", "-r", "__ns:=/head", **shared),
        running_node(tmp_path / "back.log", "-r", "__ns:=/back", **shared),
    ):
        assert back.answers(grace)[1].data == "[]"
        assert head.enroll(grace, name="Grace").success
        assert back.answers(grace)[1].data == '["Grace"]'
