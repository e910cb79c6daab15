"""Our cascade evaluator beside OpenCV's: the same cascade, settings and images, on one thread."""

import time
from collections.abc import Callable
from pathlib import Path

import cv2
from tables import print_table

from face_perception.detection.cascade import cascade_path
from face_perception.detection.search import CascadeSearch
from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.geometry import Box, clip_box
from face_perception.media.sources import VideoFile
from face_perception.threads import use_one_core
from face_perception.training.datasets import photos_in, read_gray

SCALE_STEP, MIN_NEIGHBORS = 1.1, 3
REPEATS = 3


def timed(detect: Callable[[Image], Array], gray: Image) -> tuple[float, set[Box]]:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        boxes = detect(gray)
        times.append(time.perf_counter() - start)
    return min(times), {clip_box(box, gray.shape) for box in boxes}


def compare(name: str, images: list[Image], min_size_px: int) -> list[object]:
    ours = CascadeSearch(min_size_px, SCALE_STEP, MIN_NEIGHBORS).boxes
    classifier = cv2.CascadeClassifier(str(cascade_path()))

    def theirs(gray: Image) -> Array:
        return classifier.detectMultiScale(gray, SCALE_STEP, MIN_NEIGHBORS, 0, (min_size_px,) * 2)

    our_s = their_s = same = total = 0
    for gray in images:
        (our_time, our_boxes), (their_time, their_boxes) = timed(ours, gray), timed(theirs, gray)
        our_s, their_s = our_s + our_time, their_s + their_time
        same += len(our_boxes & their_boxes)
        total += max(len(our_boxes), len(their_boxes))
    times_ms = [1000 * seconds / len(images) for seconds in (our_s, their_s)]
    return [name, min_size_px, *times_ms, their_s / our_s, f"{same} of {total}"]


def video_frames(path: Path, every: int) -> list[Image]:
    frames = (frame for frame in VideoFile(path).frames() if frame.number % every == 0)
    return [cv2.cvtColor(frame.bgr, cv2.COLOR_BGR2GRAY) for frame in frames]


def measure(test: Path) -> None:
    use_one_core()
    imm, lfw = (
        [read_gray(path) for path in photos_in(test / name)] for name in ("imm", "lfw_eyes")
    )
    videos = test / "videos"
    rows = [
        compare("`imm`, 640x480", imm[::2], 48),
        compare("`imm`, 640x480", imm[::8], 24),
        compare("`lfw_eyes`, 250x250", lfw[::2], 48),
        compare("`room_visitors`, 768x432", video_frames(videos / "room_visitors.mp4", 60), 48),
        compare("`crowd_1080p`", video_frames(videos / "crowd_1080p.mp4", 20), 48),
    ]
    print_table(["images", "from px", "ours, ms", "OpenCV, ms", "gain", "same boxes"], rows)
