"""Kills, rival writers and a full disk."""

import itertools
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

from test_gallery import add, counts

from face_perception import Gallery
from support import ROOT

FULL_DISK = """
import itertools, resource, signal, sys
from test_gallery import Gallery, add
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
gallery = Gallery(sys.argv[1])
for number in itertools.count():
    add(gallery, f"p{number}", 1, 2, 3)
    print(f"p{number}", flush=True)
"""


def python(script, *arguments):
    command = [sys.executable, "-B", "-c", script, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT / "test", capture_output=True, text=True, timeout=300)


def write_until_killed(path, prefix):
    gallery = Gallery(path)
    for number in itertools.count():
        name = f"{prefix}-{number}"
        add(gallery, f"passing {name}", 1, 2, 3)
        if number % 3 == 1:
            gallery.forget(f"passing {name}")
        else:
            gallery.rename(f"passing {name}", name)
            os.write(1, f"{name}\n".encode())


def kill_writers(path, rounds):
    """In a process of its own, which forks so that each writer starts at once."""
    rng, journals = random.Random(0), 0
    for round_ in range(rounds):
        writers = []
        for side in "ab":
            if not (pid := os.fork()):
                write_until_killed(path, f"{round_}{side}")
            writers.append(pid)
        for pid in writers:
            time.sleep(rng.uniform(0.005, 0.05))
            os.kill(pid, signal.SIGKILL)
            assert os.waitpid(pid, 0)[1] == signal.SIGKILL
        journals += Path(f"{path}-journal").exists()
    assert journals, "no kill came during a write"


def test_200_kills_of_two_writers_lose_nothing(tmp_path):
    path = tmp_path / "g.db"
    done = python(f"from test_gallery_writes import *; kill_writers({str(path)!r}, 100)")
    assert (done.returncode, done.stderr) == (0, "")
    with Gallery(path) as gallery:
        gallery.verify()
        stored = counts(gallery)
    assert set() < set(done.stdout.split()) <= set(stored)
    assert set(stored.values()) == {3}


def test_a_full_disk_is_an_error_that_loses_nothing(tmp_path):
    done = python(FULL_DISK, tmp_path / "g.db")
    assert "GalleryError: cannot use the gallery" in done.stderr
    assert counts(Gallery(tmp_path / "g.db")) == dict.fromkeys(done.stdout.split(), 3) != {}
