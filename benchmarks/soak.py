"""Runs the node with every output on and heard, and visitors on, while people come and go.

The camera's clock runs as fast as the node can follow, so an hour takes some minutes.

Usage: make soak [ARGS=MINUTES]
"""

import sys
import tempfile
from pathlib import Path

from tables import print_table

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("test", "test/ros")]
from hri_msgs import msg as hri

from harness import RATE_HZ, TOPICS, Image, Peer, memory_mb, node_and_peer
from made_up import talking
from support import ADA, GRACE, pair

# Each visit is 3 s in view and 12 s away, which is longer than the node holds or remembers anyone.
IN_VIEW_S, AWAY_S = 3, 12
STEP = 3  # every third frame of a 30 Hz camera
PARAMETERS = {
    "publish_vision_msgs": "true",
    "publish_ros4hri": "true",
    "search_interval_s": 0.2,
    "presence_hold_s": 5,
    "visitor_memory_s": 10,
}
FACE_TOPICS = {
    "roi": hri.NormalizedRegionOfInterest2D,
    "landmarks": hri.FacialLandmarks,
    "cropped": Image,
    "aligned": Image,
}


class Listener:
    """Hears every topic, and each face's topics for as long as that face is tracked."""

    def __init__(self, peer: Peer) -> None:
        self.peer, self.faces, self.tracks, self.visits = peer, {}, 0, 0
        peer.listen(*TOPICS, callback=lambda _: None)
        peer.listen("/humans/faces/tracked", callback=self.follow)
        peer.listen("people/events", callback=self.count)

    def count(self, event: object) -> None:
        self.visits += event.event == event.ENTERED

    def follow(self, tracked: hri.IdsList) -> None:
        node = self.peer.node
        for face_id in self.faces.keys() - set(tracked.ids):
            for subscription in self.faces.pop(face_id):
                node.destroy_subscription(subscription)
        for face_id in set(tracked.ids) - self.faces.keys():
            self.tracks += 1
            self.faces[face_id] = [
                node.create_subscription(kind, f"/humans/faces/{face_id}/{name}", lambda _: None, 1)
                for name, kind in FACE_TOPICS.items()
            ]


def soak(peer: Peer, minutes: int) -> list[list[object]]:
    listener, rows = Listener(peer), []
    times_s = [number / RATE_HZ for number in range(0, IN_VIEW_S * RATE_HZ, STEP)]
    visit = [pair(talking(ADA, at), talking(GRACE, at)) for at in times_s]
    peer.calibrate()
    for minute in range(1, minutes + 1):
        while peer.number < minute * 60 * RATE_HZ:
            for bgr in visit:
                peer.number += STEP - 1
                peer.faces(bgr)
            peer.wait_in_empty_room(AWAY_S)
            peer.forget()
        if minute % max(1, minutes // 6) == 0:
            peer.spin(1)  # for discovery to catch up
            name = "face_perception", peer.node.get_namespace()
            publishers = len(peer.node.get_publisher_names_and_types_by_node(*name))
            memory = f"{memory_mb(peer.process.pid, 'VmRSS'):.1f}"
            rows.append([minute, listener.tracks, listener.visits, memory, publishers])
    return rows


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, node_and_peer(Path(folder), **PARAMETERS) as peer:
        rows = soak(peer, int(sys.argv[1]) if sys.argv[1:] else 60)
    heading = ["minute", "tracks", "visits", "memory, MB", "publishers, with nobody in view"]
    print_table("The soak", heading, rows)
