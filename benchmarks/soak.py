"""Runs the node for minutes with every output on and heard, while people come and go.

Usage: make soak [ARGS=MINUTES]
"""

import itertools
import sys
import tempfile
import time
from pathlib import Path

from tables import print_table

from face_perception import Gallery, Pipeline

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("test", "test/ros")]
from hri_msgs import msg as hri
from sensor_msgs.msg import CameraInfo
from vision_msgs.msg import Detection2DArray

from harness import TOPICS, Image, Peer, image_message, running_node
from support import ADA, GRACE, pair, scene

RATE_HZ = 30
OTHER_TOPICS = {
    "faces/detections": Detection2DArray,
    "/humans/candidate_matches": hri.IdsMatch,
}
FACE_TOPICS = {
    "roi": hri.NormalizedRegionOfInterest2D,
    "landmarks": hri.FacialLandmarks,
    "cropped": Image,
    "aligned": Image,
}


class Listener:
    """Hears each face's topics for as long as that face is tracked."""

    def __init__(self) -> None:
        self.peer, self.faces, self.tracks = Peer([]), {}, 0
        for topic, kind in (TOPICS | OTHER_TOPICS).items():
            self.peer.listen(topic, kind=kind, callback=lambda _: None)
        self.peer.listen("/humans/faces/tracked", kind=hri.IdsList, callback=self.follow)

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


def soak(minutes: int, pid: int) -> None:
    listener, rows, numbers = Listener(), [], itertools.count(1)
    peer, calibration = (
        listener.peer,
        CameraInfo(k=[500.0, 0.0, 320.0, 0.0, 500.0, 240.0, 0.0, 0.0, 1.0]),
    )
    info = peer.node.create_publisher(CameraInfo, "camera_info", 1)
    visit = [pair(ADA, GRACE)] * RATE_HZ + [scene()] * RATE_HZ
    for minute in range(1, minutes + 1):
        end_s = time.monotonic() + 60
        while time.monotonic() < end_s:
            info.publish(calibration)
            for bgr in visit:
                peer.camera.publish(image_message(bgr, next(numbers)))
                peer.spin(1 / RATE_HZ)
        memory_kb = Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]
        publishers = peer.node.get_publisher_names_and_types_by_node("face_perception", "/")
        rows.append([minute, listener.tracks, f"{int(memory_kb) / 1024:.1f}", len(publishers)])
    peer.close()
    print_table(["minute", "tracks so far", "memory, MB", "publishers, with nobody in view"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        gallery, outputs = (
            Path(folder, "g.db"),
            {"publish_vision_msgs": "true", "publish_ros4hri": "true"},
        )
        Pipeline(Gallery(gallery)).enroll("Ada", [ADA])
        with running_node(Path(folder, "log"), gallery=gallery, **outputs) as node:
            soak(int(sys.argv[1]) if sys.argv[1:] else 10, node.pid)
