"""Made-up samples, and ways into a gallery's file, that the gallery's tests share."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from face_perception.gallery import Sample
from face_perception.gallery.cache import Model, embeddings_of
from face_perception.gallery.details import Details
from face_perception.imaging.geometry import MEAN_FACE
from support import ROOT

POINTS = MEAN_FACE * 48 + (95.5, 78)


def stripes(number):
    picture = (np.arange(192 * 192 * 3).reshape(192, 192, 3) // 576 * number % 256).astype(np.uint8)
    return Sample(picture, POINTS, source=f"stripes_{number}.png")


def noise(rng, side=192):
    """At full size, its PNG is larger than a face's."""
    return Sample(rng.integers(0, 256, (side, side, 3), np.uint8), POINTS)


def add(gallery, name, *numbers, **details):
    embedded = [(stripes(n), np.full(4, n, np.float32)) for n in numbers]
    return gallery.add(name, embedded, "test", Details(**details))


def counts(gallery):
    return {person.name: person.samples for person in gallery.people()}


def numbers(gallery):
    """What `add` was given for each name, read from the cached embeddings."""
    found = embeddings_of(gallery.database, gallery.people(), Model("test", 4, None), 5)
    return {person.name: {int(one[0]) for one in own.values()} for person, own in found.items()}


def execute(path, *statements):
    with closing(sqlite3.connect(path)) as connection, connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def bytes_beside(path):
    """Of the file, and of its journal if it has one."""
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))


def eventually(condition, seconds=20):
    deadline_s = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


def in_new_python(function, *arguments):
    """Calls a test module's function in a new Python, for what forks or limits its process."""
    here = [str(Path(__file__).parent), str(ROOT / "test"), str(ROOT)]
    script = (
        f"import sys; sys.path[:0] = {here!r}; import {function.__module__} as tests; "
        f"tests.{function.__name__}(*sys.argv[1:])"
    )
    command = [sys.executable, "-B", "-c", script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout
