"""The command line, from the start of Python to its exit, with ten people enrolled."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import cv2
from tables import print_table


def seconds(*arguments: object, repeats: int = 3, **environment: str) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        command = [sys.executable, "-m", "face_perception", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, env=os.environ | environment, text=True)
        times.append(time.perf_counter() - start)
        assert done.returncode in (0, 3), done.stderr
    return statistics.median(times)


def measure(test: Path, scenes: Path) -> None:
    gallery, large = ("--gallery", scenes / "ten.db"), scenes / "large.jpg"
    seconds("enroll", "--folder", scenes / "people", *gallery, repeats=1)
    photo = next((scenes / "people/0").iterdir())
    cv2.imwrite(str(large), cv2.resize(cv2.imread(str(photo)), (4000, 3000)))
    first = seconds("identify", photo, *gallery, repeats=1, NUMBA_CACHE_DIR=str(scenes / "cache"))
    everyone = ("enroll", "--folder", test / "lfw_150x7", "--gallery", scenes / "lfw.db")
    run = ("run", "--no-window", "--json", *gallery)
    rows = [
        ("`--help`", seconds("--help")),
        ("`identify`, one photo, the very first start", first),
        ("`identify`, one photo", seconds("identify", photo, *gallery, repeats=5)),
        ("`identify`, one photo of 12 megapixels", seconds("identify", large, *gallery)),
        ("`identify`, 240 photos of 640x480", seconds("identify", test / "imm", *gallery)),
        ("`enroll --folder`, 1,050 photos of 150 people", seconds(*everyone, repeats=1)),
        ("`run`, 765 frames of 400x300", seconds(*run, test / "videos/webcam_a_2.mp4")),
        ("`run`, the crowd at 1080p", seconds(*run, test / "videos/crowd_1080p.mp4", repeats=1)),
    ]
    print_table(["command", "seconds"], rows)
