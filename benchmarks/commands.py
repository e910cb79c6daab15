"""The command line, from the start of Python to its exit, with ten people enrolled."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import cv2
from tables import print_table

SOME_INPUT_FAILED = 3  # the exit status of a batch in which a photo is refused
LARGEST_PHOTO = (14080, 10560)  # 149 megapixels, just under the limit


class Cost(NamedTuple):
    seconds: float
    memory_mb: float


def cost(*arguments: object, cores: int = 2, repeats: int = 1, **environment: str) -> Cost:
    """Of the middle run by time."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    timed = ["taskset", "-c", allowed, sys.executable, Path(__file__).with_name("timed.py")]
    command, costs = [*timed, sys.executable, "-m", "face_perception", *map(str, arguments)], []
    for _ in range(repeats):
        done = subprocess.run(command, capture_output=True, env=os.environ | environment, text=True)
        if done.returncode not in (0, SOME_INPUT_FAILED):
            raise RuntimeError(done.stderr)
        costs.append(Cost(*map(float, done.stdout.split())))
    return sorted(costs)[repeats // 2]


def measure(test: Path, scenes: Path, gallery: Path) -> None:
    ten, photo = ("--gallery", gallery), next((scenes / "people/0").iterdir())
    bgr, large, huge = cv2.imread(str(photo)), scenes / "large.jpg", scenes / "huge"
    cv2.imwrite(str(large), cv2.resize(bgr, (4000, 3000)))
    huge.mkdir()
    cv2.imwrite(str(huge / "0.jpg"), cv2.resize(bgr, LARGEST_PHOTO))
    for name in ("1.jpg", "2.jpg"):
        (huge / name).hardlink_to(huge / "0.jpg")
    one, run = ("identify", photo, *ten), ("run", "--no-window", "--json", *ten)
    rows = {
        "`--help`": cost("--help", repeats=3),
        "`identify`, the very first start, which compiles the kernels": cost(
            *one, NUMBA_CACHE_DIR=str(scenes / "cache")
        ),
        "`identify`, one photo": cost(*one, repeats=3),
        "`identify`, one photo of 12 megapixels": cost("identify", large, *ten),
        "`identify`, three photos of 149 megapixels": cost(
            "identify", huge, *ten, COUNT_WORKERS="1"
        ),
        "`run`, 765 frames of 400x300": cost(*run, test / "videos/webcam_a_2.mp4"),
        "`run`, the crowd at 1080p": cost(*run, test / "videos/crowd_1080p.mp4"),
    }
    print_table("Commands", ["", "seconds", "peak MB"], [[k, *own] for k, own in rows.items()])

    people, rows_by_cores = test / "lfw_150x7", []
    for title, arguments in (
        ("`identify`, 765 photos of 640x480", lambda _: ("identify", scenes / "1", *ten)),
        (
            "`enroll --folder`, 1,050 photos of 150 people",
            lambda cores: ("enroll", "--folder", people, "--gallery", scenes / f"lfw_{cores}.db"),
        ),
    ):
        single, double = (cost(*arguments(cores), cores=cores).seconds for cores in (1, 2))
        rows_by_cores.append([title, single, double, single / double])
    print_table("Batches", ["", "one core, s", "two cores, s", "gain"], rows_by_cores)
