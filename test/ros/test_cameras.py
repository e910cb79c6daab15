"""Cameras that differ, stop or outrun the node."""

import signal
import sys
from contextlib import closing

import pytest

from harness import Peer, image_message, running_node
from support import ADA

SLOWED = """
import time
from face_perception.pipeline import Pipeline
from face_perception.ros.main import main
track = Pipeline.track
Pipeline.track = lambda *arguments: time.sleep(0.2) or track(*arguments)
main()
"""


@pytest.mark.parametrize("reliable", [True, False])
@pytest.mark.parametrize("camera_first", [True, False])
def test_either_kind_of_camera_is_heard_whenever_it_starts(log, reliable, camera_first):
    with closing(Peer(camera=False)) as peer:
        if camera_first:
            peer.start_camera(reliable)
        with running_node(log, stop=signal.SIGTERM):
            if not camera_first:
                peer.wait_until(lambda: peer.node.count_subscribers("/image"))
                peer.start_camera(reliable)
            assert peer.answers(image_message(ADA))[0].faces
            peer.start_camera(not reliable)
            assert peer.answers(image_message(ADA))[0].faces


def test_a_wrong_topic_and_a_camera_that_stops(peer, log):
    peer.start_camera(topic="elsewhere/image_raw")
    peer.listen("/diagnostics", "faces/events")

    def said(text):
        return lambda: peer.health()["message"] == text

    with running_node(log, "-r", "image:=cam"):
        warning = "no frames on /cam. Image topics with a publisher: /elsewhere/image_raw"
        peer.wait_until(lambda: log.read_text().count(warning) >= 2)
        peer.wait_until(said("no frames on /cam"))
        assert peer.health()["level"] == 2
        peer.start_camera(topic="cam")
        peer.send_until(image_message(ADA), said("working"))
        peer.wait_until(lambda: len(peer.heard["faces/events"]) == 2)
        peer.wait_until(said("no frames on /cam"))
    arrived, left = peer.heard["faces/events"]
    assert (arrived.event, left.event, left.track_id) == (left.ARRIVED, left.LEFT, arrived.track_id)


def test_a_slow_pipeline_takes_the_newest_frame_and_counts_the_drops(peer, log):
    peer.listen("/diagnostics")
    with running_node(log, command=[sys.executable, "-c", SLOWED]):
        peer.answers(image_message(ADA))
        peer.spin(0.5)
        peer.forget()
        peer.stream([ADA] * 75)
    numbers = [int(faces.header.frame_id.split()[1]) for faces in peer.heard["faces"]]
    assert numbers[-1] == 74
    assert len(numbers) < 30
    statuses = [report.status[0] for report in peer.heard["/diagnostics"]]
    assert any("too slow: dropped" in status.message for status in statuses)
