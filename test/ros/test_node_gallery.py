"""The action and the services that see and change who is enrolled."""

import json
from contextlib import closing
from datetime import datetime, timedelta, timezone

import cv2
import pytest

from face_perception import Gallery, Pipeline
from harness import Peer, compressed, image_message, node_and_peer, running_node
from support import ADA, GRACE, pair, scene


@pytest.fixture(scope="module")
def editable(tmp_path_factory):
    with node_and_peer(tmp_path_factory.mktemp("gallery"), allow_gallery_edits="true") as peer:
        yield peer


@pytest.fixture
def peer(editable):
    """Each test starts with Ada alone, and an empty room."""
    with Gallery(editable.gallery) as gallery:
        for person in gallery.people():
            if person.name != "Ada":
                gallery.forget(person.name)
    editable.wait_until(lambda: not editable.names(GRACE))
    editable.wait_in_empty_room(10)
    return editable


def enrolled(peer):
    return {person.name: person for person in peer.call("list_people").people}


def hears(peer, bgr, hint):
    peer.forget()
    peer.wait_until(lambda: peer.faces(bgr) and hint in [f.hint for f in peer.heard["feedback"]])


def comes_to_name(peer, bgr, *names):
    """A change is taken in beside the frames, so it may show a few frames later."""
    peer.wait_until(lambda: peer.names(bgr) == sorted(names))


def test_enrol_rename_and_forget(peer):
    goal = peer.start_enrollment(name="李明", external_id="W-17", expires="12h")
    hears(peer, pair(ADA, GRACE), "two faces")
    assert peer.names(pair(ADA, GRACE)) == ["Ada"]
    hears(peer, GRACE // 10, "more light")
    assert "another enrolment" in peer.enroll(GRACE // 10, name="Eve").message
    result = peer.finish(goal, GRACE).result
    assert result.success
    assert 0 < max(one.samples for one in peer.heard["feedback"]) <= 15
    comes_to_name(peer, GRACE, "李明")
    [face] = peer.faces(GRACE)
    assert (face.person_id, face.external_id) == (result.person_id, "W-17")
    left = datetime.fromisoformat(enrolled(peer)["李明"].expires) - datetime.now(timezone.utc)
    assert timedelta(hours=11) < left <= timedelta(hours=12)
    with Gallery(peer.gallery) as gallery:
        blue, _, red = cv2.mean(gallery.samples(gallery.person("李明"))[0].picture)[:3]
    assert abs(red - blue) > 1, "the samples are stored in colour"

    assert "already enrolled" in peer.call("rename", old_name="李明", new_name="Ada").message
    assert peer.call("rename", old_name="李明", new_name="=1+1").success
    comes_to_name(peer, GRACE, "=1+1")
    assert peer.call("forget", name="=1+1").success
    comes_to_name(peer, GRACE)
    assert list(enrolled(peer)) == ["Ada"]

    with Gallery(peer.gallery) as gallery:
        origins = [one.origin for one in gallery.log() if one.person_id == result.person_id]
    assert len(origins) >= 3
    assert all(f"node {peer.node.get_namespace()}/face_perception" in one for one in origins)
    logged = peer.log.read_text()
    assert all(f"{did} {result.person_id}" in logged for did in ("enrolled", "renamed", "forgot"))
    assert "李明" not in logged


def test_a_track_id_picks_one_of_two_faces(peer):
    both = pair(ADA, GRACE)
    [stranger] = [face for face in peer.faces(both) if not face.name]
    assert peer.enroll(both, name="Grace", track_id=stranger.track_id).success
    comes_to_name(peer, both, "Ada", "Grace")


def test_an_enrolment_that_does_not_succeed_stores_nothing(peer):
    before = peer.gallery.read_bytes()
    peer.forget()
    goal = peer.start_enrollment(name="Grace")
    peer.wait_until(lambda: peer.faces(GRACE) and any(f.samples for f in peer.heard["feedback"]))
    peer.result(goal.cancel_goal_async())
    cancelled = peer.result(goal.get_result_async())
    assert (cancelled.status, cancelled.result.success) == (5, False)
    for bgr, wish, reason in [
        (scene(), {"name": "Grace", "timeout_s": 0.8}, "timed out with 0 of 15 samples: no face"),
        (ADA, {"name": "Eve"}, "already enrolled as 'Ada'"),
        (GRACE, {"name": "Ada"}, "not look like"),
        (GRACE, {"name": "Grace", "track_id": 999_999}, "no track 999999"),
        (GRACE, {"name": " "}, "name"),
        (GRACE, {"name": "Grace", "timeout_s": -1.0}, "timeout_s"),
        (GRACE, {"name": "Grace", "expires": "soon"}, "soon"),
    ]:
        peer.faces(bgr)
        assert reason in peer.enroll(bgr, **wish).message
    silent = peer.start_enrollment(name="Grace", timeout_s=0.2)
    assert "no frames" in peer.result(silent.get_result_async()).result.message
    peer.forget()
    stopped = peer.start_enrollment(name="Grace")
    peer.wait_until(lambda: peer.heard["feedback"])  # or the goal may start after the deactivation
    assert peer.change_state("DEACTIVATE")
    assert "no longer active" in peer.result(stopped.get_result_async()).result.message
    assert peer.change_state("ACTIVATE")
    assert peer.gallery.read_bytes() == before


def test_enrolling_from_photos(peer):
    photos = [compressed(b"not a photo"), compressed(GRACE, ".png", "png"), compressed(scene())]
    answer = peer.call("enroll_photos", name="Grace", images=photos, external_id="B 7")
    assert (answer.success, answer.samples, list(answer.refused)) == (True, 1, [0, 2])
    assert "image 0: not a JPEG or a PNG; image 2: no face" in answer.message
    comes_to_name(peer, GRACE, "Grace")
    grace = enrolled(peer)["Grace"]
    assert (grace.person_id, grace.external_id) == (answer.person_id, "B 7")
    for name, images, reason in [
        ("Eve", [compressed(ADA)], "'Ada'"),
        ("Eve", [], "none was given"),
        ("unknown", photos, "unknown"),
    ]:
        refusal = peer.call("enroll_photos", name=name, images=images)
        assert (refusal.success, reason in refusal.message) == (False, True), refusal.message
    assert list(enrolled(peer)) == ["Ada", "Grace"]


def test_someone_who_expires_is_no_longer_named_and_is_erased(peer):
    photos = [compressed(GRACE)]
    assert peer.call("enroll_photos", name="Short Stay", images=photos, expires="3s").success
    comes_to_name(peer, GRACE, "Short Stay")
    comes_to_name(peer, GRACE)
    peer.wait_until(lambda: b"Short Stay" not in peer.gallery.read_bytes())


def test_someone_enrolled_by_another_process_is_named(peer):
    with Gallery(peer.gallery) as gallery:
        Pipeline(gallery).enroll("李明", [GRACE])
    with peer.listening("faces/names"):
        names = peer.heard["faces/names"]
        peer.send_until(image_message(GRACE), lambda: names and names[-1].data != "[]")
    assert json.loads(names[-1].data) == ["李明"]


def test_a_name_enrolled_through_one_node_is_recognised_by_another(peer, log):
    with closing(Peer()) as back, running_node(log, gallery=peer.gallery):
        assert back.names(GRACE) == []
        assert peer.enroll(GRACE, name="Grace").success
        comes_to_name(back, GRACE, "Grace")
