"""Scenes, videos and processes that the tests share."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from face_perception.imaging.geometry import Similarity, rotation
from face_perception.media import portraits

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "face_perception"]

# Two people, each scaled to a face about 110 px wide.
ADA = portraits.astronaut()
GRACE = cv2.resize(portraits.grace_hopper(), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def unavailable(reason):
    """Skip, except under .ci/run, which must have everything."""
    if os.environ.get("FACE_PERCEPTION_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def placement(photo, x=320, y=240, degrees=0.0, scale=1.0):
    factor = rotation(degrees, scale)
    middle = complex(photo.shape[1], photo.shape[0]) / 2
    return Similarity(factor, complex(x, y) - factor * middle)


def scene(photo=None, onto=None, **where):
    """A 640x480 grey wall, or `onto`, with the photo on it."""
    canvas = np.full((480, 640, 3), 110, np.uint8) if onto is None else onto.copy()
    if photo is not None:
        matrix = placement(photo, **where).matrix
        cv2.warpAffine(
            photo, matrix, canvas.shape[1::-1], canvas, borderMode=cv2.BORDER_TRANSPARENT
        )
    return canvas


def pair(left, right):
    return scene(right, scene(left, x=160), x=480)


def write_video(path, frames, fps=30):
    writer = cv2.VideoWriter(
        str(path), cv2.VideoWriter.fourcc(*"MJPG"), fps, frames[0].shape[1::-1]
    )
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


def write_photo(path, bgr):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", bgr)[1].tobytes())
    return path


def cli(*arguments, code=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=400, **options
    )
    assert "Traceback" not in done.stderr
    assert done.returncode == code, done.stderr
    return done


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def readme_commands(program):
    """The words after `program`, for each line of the README's examples that starts with it."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    lines = [shlex.split(line, comments=True) for line in "".join(blocks).splitlines()]
    found = [words[1:] for words in lines if words[:1] == [program]]
    assert found
    return found
