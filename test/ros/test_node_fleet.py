"""The node as a mirror of a real PostgreSQL server."""

import time

from postgres import PASSWORD, Postgres

from face_perception import Gallery, Pipeline
from harness import compressed, image_message, node_and_peer
from support import ADA, GRACE

from rcl_interfaces.msg import Log, ParameterEvent  # isort: skip
from rclpy.qos import DurabilityPolicy, QoSProfile  # isort: skip


def test_it_follows_the_server_outlasts_it_and_keeps_its_password(tmp_path, peer):
    peer.listen("/parameter_events", kind=ParameterEvent, qos=1000)
    # With what was logged before the two had found each other.
    earlier_too = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    peer.listen("/rosout", kind=Log, qos=earlier_too)
    (tmp_path / "server").mkdir()
    with Postgres(tmp_path / "server") as server:
        url = server.url(server.new_database())
        with (
            node_and_peer(tmp_path, gallery_server=url, allow_gallery_edits="true") as robot,
            Gallery(tmp_path / "desk.db", url) as desk,
        ):
            assert robot.names(ADA) == []
            Pipeline(desk).enroll("Ada", [ADA], external_id="W-17")
            enrolled_s = time.monotonic()
            robot.wait_until(lambda: robot.faces(ADA)[0].external_id == "W-17")
            assert time.monotonic() - enrolled_s < 5  # 2 s, and room for a busy machine
            assert robot.call("enroll_photos", name="Grace", images=[compressed(GRACE)]).success
            robot.wait_until(lambda: len(desk.people()) == 2)
            assert float(robot.reported("working", image_message(ADA))["mirror_age_s"]) < 2

            server.stop()
            away = robot.reported("the mirror is not up to date", image_message(ADA))
            assert (away["level"], away["gallery_size"], robot.names(ADA)) == (1, "2", ["Ada"])
            refusal = robot.call("forget", name="Ada")
            assert (refusal.success, "Nothing was changed" in refusal.message) == (False, True)
            later = robot.reported("the mirror is not up to date", image_message(ADA))
            assert float(later["mirror_age_s"]) > float(away["mirror_age_s"])

            server.start()
            desk.forget("Ada")
            robot.wait_until(lambda: robot.names(ADA) == [])
            shown = robot.get("gallery_server")
            peer.wait_until(lambda: peer.heard["/rosout"])
            for _ in range(300):
                peer.executor.spin_once(0)
    assert shown.endswith(url.partition("@")[2])
    assert PASSWORD not in str([shown, away, refusal, peer.heard, robot.log.read_text()])
