"""The node in a process of its own, fed one face at 640x480 and 30 Hz by our camera node.

Beside it, the library alone on the same frames at the same pace, which leaves its caches as cold.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
from tables import print_table

from face_perception import Gallery, Pipeline
from face_perception.threads import use_one_core

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("test", "test/ros")]
from sensor_msgs.msg import CameraInfo

from harness import CAMERA, LARGE_FRAMES, NODE, Peer, cpu_seconds
from support import write_video

RATE_HZ, SECONDS = 30, 20


def library_alone(pipeline: Pipeline, frames: list[np.ndarray]) -> list[object]:
    times_ms, start_s, start_cpu_s = [], time.monotonic(), time.process_time()
    for number, bgr in enumerate(frames[: RATE_HZ * SECONDS], 1):
        began_s = time.perf_counter()
        pipeline.track(bgr, number / RATE_HZ)
        times_ms.append(1000 * (time.perf_counter() - began_s))
        time.sleep(max(0, start_s + number / RATE_HZ - time.monotonic()))
    load = 100 * (time.process_time() - start_cpu_s) / SECONDS
    return ["", np.mean(times_ms), np.percentile(times_ms, 99), "", load]


def through_the_node(video: Path, gallery: Path, transport: str, profile: dict) -> list[object]:
    peer, delays_ms = Peer(["faces/names", "/diagnostics"], camera=False), []
    peer.listen(
        "faces",
        callback=lambda faces: delays_ms.append(1000 * (time.time() - stamp_s(faces.header.stamp))),
    )
    peer.listen("camera_info", kind=CameraInfo)  # one comes with each frame sent
    options = ["-p", f"gallery:={gallery}", "-p", f"image_transport:={transport}"]
    node = subprocess.Popen([*NODE, "--ros-args", "--log-level", "warn", *options])
    peer.wait_until(lambda: peer.heard["/diagnostics"])
    source = ["--ros-args", "-p", f"source:={video}", "-p", "field_of_view_deg:=60"]
    camera = subprocess.Popen([*CAMERA, *source], env=os.environ | profile)
    try:
        peer.wait_until(lambda: min(len(delays_ms), len(peer.heard["camera_info"])) > RATE_HZ)
        delays_ms.clear()
        peer.forget()
        start_cpu_s = cpu_seconds(node.pid)
        peer.spin(SECONDS)
        load = 100 * (cpu_seconds(node.pid) - start_cpu_s) / SECONDS
        health = peer.health()
    finally:
        for process in (camera, node):
            process.terminate()
            process.wait()
        peer.close()
    answered = f"{len(delays_ms)} of {len(peer.heard['camera_info'])}"
    inside = [float(health[key]) for key in ("latency_ms", "latency_p99_ms")]
    return [answered, *inside, np.percentile(delays_ms, 99), load]


def stamp_s(stamp: object) -> float:
    return stamp.sec + stamp.nanosec / 1e9


def main(scenes: Path) -> None:
    use_one_core()
    pipeline = Pipeline(Gallery(scenes / "node.db"))
    for own in scenes.glob("people/*"):
        pipeline.enroll(own.name, [cv2.imread(str(path)) for path in own.iterdir()])
    frames = [cv2.imread(str(path)) for path in sorted((scenes / "1").iterdir())]
    video, gallery = write_video(scenes / "webcam.avi", frames, RATE_HZ), pipeline.gallery.path
    rows = [
        ["the library alone", *library_alone(pipeline, frames)],
        ["raw, large-frame profile", *through_the_node(video, gallery, "raw", LARGE_FRAMES)],
        ["raw, default profile", *through_the_node(video, gallery, "raw", {})],
        ["compressed", *through_the_node(video, gallery, "compressed", {})],
    ]
    heading = ["answered", "received to published, mean ms", "p99", "camera to listener, p99"]
    print_table(["", *heading, "% of a core"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
