"""The node in a process of its own, at 640x480 and 30 Hz, and the cost of each of its features.

Beside it, the library alone on the same frames at the same pace, which leaves its caches as cold.
"""

import itertools
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from pathlib import Path
from subprocess import Popen

import cv2
import numpy as np
from tables import print_table

from face_perception import Camera, Gallery, Pipeline
from face_perception.imaging.geometry import box_view
from face_perception.imaging.warping import Frame
from face_perception.threads import use_one_core

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("test", "test/ros")]
from postgres import Postgres

from harness import (
    CAMERA,
    LARGE_FRAMES,
    RATE_HZ,
    CameraInfo,
    Image,
    Peer,
    camera_info,
    cpu_seconds,
    image_message,
    memory_mb,
    running_node,
    stamped,
)
from support import write_video

SECONDS, FEATURE_SECONDS = 6, 2
# For each feature: a parameter, its value, and the topics that someone listens to.
FEATURES = {
    "faces with positions": (None, None, []),
    "with `people`": (None, None, ["people", "people/events"]),
    "with `/tf`": ("publish_tf", True, ["/tf"]),
    "with visitors": ("visitor_memory_s", 600.0, []),
    "with depth": (None, None, []),
}


@contextmanager
def quiet_node(folder: Path, **options: object) -> Iterator[Popen]:
    """The harness prints a node's log as it ends, which must not get into the tables."""
    log = folder / f"{time.monotonic_ns()}.log"
    with ExitStack() as stack:
        process = stack.enter_context(running_node(log, **options))
        yield process
        with redirect_stdout(None):
            stack.close()


def library_alone(pipeline: Pipeline, frames: list[np.ndarray]) -> tuple[float, ...]:
    """The mean and 99th percentile of a frame's time in ms, and the share of a core in %."""
    times_ms, camera = [], Camera(camera_info().k)
    for number, bgr in enumerate(frames[:RATE_HZ]):
        pipeline.track(bgr, number / RATE_HZ - 1, camera)
    start_s, start_cpu_s = time.monotonic(), time.process_time()
    for number, bgr in enumerate(frames[RATE_HZ:], 1):
        began_s = time.perf_counter()
        pipeline.track(bgr, number / RATE_HZ, camera)
        times_ms.append(1000 * (time.perf_counter() - began_s))
        time.sleep(max(0, start_s + number / RATE_HZ - time.monotonic()))
    load = 100 * (time.process_time() - start_cpu_s) / (time.monotonic() - start_s)
    return np.mean(times_ms), np.percentile(times_ms, 99), load


def through_the_node(video: Path, gallery: Path, transport: str, profile: dict) -> list[object]:
    def note_delay(faces: object) -> None:
        stamp = faces.header.stamp
        delays_ms[stamp.sec, stamp.nanosec] = 1000 * (time.time() - stamp.sec - stamp.nanosec / 1e9)

    delays_ms, folder = {}, video.parent
    camera = {"command": CAMERA, "source": video, "field_of_view_deg": 65}
    with (
        closing(Peer(["/diagnostics"], camera=False)) as peer,
        quiet_node(folder, gallery=gallery, image_transport=transport) as node,
    ):
        peer.listen("faces", callback=note_delay)
        peer.listen("camera_info", kind=CameraInfo)  # one comes with each frame that is sent
        peer.wait_until(peer.reports)
        with quiet_node(folder, env=os.environ | profile, **camera):
            peer.wait_until(lambda: min(len(delays_ms), len(peer.heard["camera_info"])) > RATE_HZ)
            first = len(delays_ms)
            peer.forget()
            start_cpu_s = cpu_seconds(node.pid)
            peer.spin(SECONDS)
            load = 100 * (cpu_seconds(node.pid) - start_cpu_s) / SECONDS
            inside = [float(peer.reports()[-1][key]) for key in ("latency_ms", "latency_p99_ms")]
            sent = {(i.header.stamp.sec, i.header.stamp.nanosec) for i in peer.heard["camera_info"]}
            peer.spin(0.2)  # for the answers to the last frames
            answered = f"{len(sent & delays_ms.keys())} of {len(sent)}"
            peak_mb = memory_mb(node.pid, "VmHWM")
    return [
        answered,
        *inside,
        np.percentile(list(delays_ms.values())[first:], 99),
        round(peak_mb),
        load,
    ]


def ten_faces(pipeline: Pipeline, frames: list[np.ndarray]) -> list[np.ndarray]:
    square = box_view(pipeline.identify(frames[0])[0].points, 128, 1.6)
    heads = [Frame(bgr).color_view(square, (128, 128)) for bgr in frames]
    return [np.tile(np.pad(head, ((56, 56), (0, 0), (0, 0))), (2, 5, 1)) for head in heads]


def load_while_playing(
    peer: Peer, pid: int, frames: list[np.ndarray], depth: Image | None
) -> float:
    """The node's share of a core in %, after a second in which the tracks settle."""
    film, start_s = [image_message(bgr) for bgr in frames], time.monotonic()
    for number, image in enumerate(film):
        if number == RATE_HZ:
            start_cpu_s = cpu_seconds(pid)
        peer.number += 1
        if depth:
            peer.depth_camera.publish(stamped(depth, peer.number))
        peer.camera.publish(stamped(image, peer.number))
        peer.spin(start_s + (number + 1) / RATE_HZ - time.monotonic())
    return 100 * (cpu_seconds(pid) - start_cpu_s) / FEATURE_SECONDS


def features(gallery: Path, films: list[list[np.ndarray]]) -> list[list[object]]:
    rows = [[name] for name in FEATURES]
    wall = image_message(np.full((480, 640), 1000, np.uint16), encoding="16UC1")
    with closing(Peer()) as peer, quiet_node(gallery.parent, gallery=gallery) as node:
        peer.calibrate()
        for frames, row in itertools.product(films, rows):
            parameter, value, topics = FEATURES[row[0]]
            depth = wall if row[0] == "with depth" else None
            if depth:
                peer.depth_camera = peer.node.create_publisher(Image, "depth/image", 5)
                peer.spin(0.4)  # without frames, the node soon finds a new publisher
            if parameter:
                assert peer.set(parameter, value).successful
            with peer.listening(*topics):
                row.append(load_while_playing(peer, node.pid, frames, depth))
            if parameter:
                peer.set(parameter, type(value)())
            if depth:
                peer.node.destroy_publisher(peer.depth_camera)
            peer.wait_in_empty_room(100)
    return rows


def with_a_mirror(gallery: Path, films: list[list[np.ndarray]]) -> list[object]:
    """The same people, from a server. The server's own CPU time is not counted."""
    (folder := gallery.with_name("node_server")).mkdir()
    with Postgres(folder) as server:
        options = {"gallery": folder / "mirror.db", "gallery_server": server.url("postgres")}
        with Gallery(*options.values()) as mirror:
            mirror.merge(gallery)
        with closing(Peer()) as peer, quiet_node(folder, **options) as node:
            peer.calibrate()
            loads = [load_while_playing(peer, node.pid, frames, None) for frames in films]
    return ["with `gallery_server`", *loads]


def main(scenes: Path) -> None:
    use_one_core()
    pipeline = Pipeline(Gallery(scenes / "node.db"))
    for own in scenes.glob("people/*"):
        pipeline.enroll(own.name, [cv2.imread(str(path)) for path in own.iterdir()])
    paths = sorted((scenes / "1").iterdir())[: RATE_HZ * (SECONDS + 1)]
    frames = [cv2.imread(str(path)) for path in paths]
    video, gallery = write_video(scenes / "webcam.avi", frames, RATE_HZ), pipeline.gallery.path

    mean_ms, p99_ms, alone = library_alone(pipeline, frames)
    rows = [["the library alone", "", mean_ms, p99_ms, "", "", alone, 1.0]]
    for name, transport, profile in (
        ("raw, default profile", "raw", {}),
        ("raw, large-frame profile", "raw", LARGE_FRAMES),
        ("compressed", "compressed", {}),
    ):
        row = through_the_node(video, gallery, transport, profile)
        rows.append([name, *row, row[-1] / alone])
    times = ["taken to published, mean ms", "p99", "camera to listener, p99"]
    heading = ["", "answered", *times, "peak MB", "% of a core", "times the library's"]
    print_table("The node", heading, rows)

    short = frames[: RATE_HZ * (FEATURE_SECONDS + 1)]
    films = [short, ten_faces(pipeline, short)]
    rows = [*features(gallery, films), with_a_mirror(gallery, films)]
    print_table("The node's features", ["% of a core", "one face", "ten faces"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
