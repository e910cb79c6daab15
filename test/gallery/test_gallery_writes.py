"""Kills, several writers and a full disk."""

import itertools
import os
import random
import resource
import shutil
import signal
import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from gallery_support import add, counts, execute, in_new_python, noise

from face_perception import FacePerceptionError, Gallery
from face_perception.gallery import schema
from face_perception.gallery.database import Database
from support import ROOT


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


def kill_writers(path):
    """It forks, so that each writer starts at once."""
    rng, journals = random.Random(0), 0
    for round_ in range(100):
        writers = []
        for side in "ab":
            if not (pid := os.fork()):
                write_until_killed(path, f"{round_}{side}")
            writers.append(pid)
        for pid in writers:
            time.sleep(rng.uniform(0.005, 0.08))
            os.kill(pid, signal.SIGKILL)
            assert os.waitpid(pid, 0)[1] == signal.SIGKILL
        journals += Path(f"{path}-journal").exists()
    assert journals, "no kill came during a write"


@pytest.mark.slow
def test_200_kills_of_two_writers_lose_nothing(tmp_path):
    confirmed = in_new_python(kill_writers, tmp_path / "g.db").split()
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.verify()
        stored = counts(gallery)
    assert set() < set(confirmed) <= set(stored)
    assert set(stored.values()) == {3}


@contextmanager
def files_end_at(size):
    """As on a full disk, no write gets past this many bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_is_an_error_that_loses_nothing(tmp_path):
    gallery, stored = Gallery(tmp_path / "g.db"), {}

    def fill():
        for number in range(100):
            stored[f"p{number}"] = add(gallery, f"p{number}", 1, 2, 3)

    with files_end_at(300_000), pytest.raises(FacePerceptionError, match="cannot use the gallery"):
        fill()
    assert counts(Gallery(gallery.path)) == stored != {}


def test_what_forget_says_on_a_full_disk_is_true(tmp_path):
    gallery, outcomes = Gallery(tmp_path / "g.db"), set()
    for name in ("Ada", "Grace", "Eve"):
        add(gallery, name, 1, 2, 3)
    for size in range(0, gallery.path.stat().st_size + 60_000, 20_000):
        path = shutil.copy(gallery.path, tmp_path / f"{size}.db")
        try:
            with files_end_at(size):
                forgotten = bool(Gallery(path).forget("Grace"))
        except FacePerceptionError:
            forgotten = False
        assert ("Grace" not in counts(Gallery(path))) == forgotten
        outcomes.add(forgotten)
    assert outcomes == {False, True}


def forget_until_killed(path, name):
    """Dies with the file half written, as a kill during the commit leaves it."""
    if not (pid := os.fork()):
        with Gallery(path).editing() as editor:
            editor.connection.execute("PRAGMA cache_size = 1")
            editor.retire(editor.directory.person(name).person_id, "forget")
            os.kill(os.getpid(), signal.SIGKILL)
    os.waitpid(pid, 0)


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    """A folder with a gallery whose `forget` was killed, and a backup; and each one's picture."""
    folder, rng, traces = tmp_path_factory.mktemp("killed"), np.random.default_rng(0), {}
    gallery = Gallery(folder / "g.db")
    for number in range(30):
        sample, vector = noise(rng), rng.random(128, np.float32)
        gallery.add(f"p{number}", [(sample, vector)], "test")
        picture = sample.encoded({}).picture
        traces[f"p{number}"] = picture[50:80], picture[50_000:50_030], vector[:8].tobytes()
        if number == 19:
            gallery.export(folder / "backup.db")
    in_new_python(forget_until_killed, gallery.path, "p7")
    return folder, traces


def test_forget_touches_the_pages_of_one_person(killed):
    folder, traces = killed
    journal = (folder / "g.db-journal").read_bytes()
    assert [name for name, own in traces.items() if any(one in journal for one in own)] == ["p7"]


def test_erase_takes_the_journal_too(killed, tmp_path):
    folder = shutil.copytree(killed[0], tmp_path / "copy")
    Database(folder / "g.db").erase()
    assert [path.name for path in folder.iterdir()] == ["backup.db"]


def test_restore_after_a_kill(killed, tmp_path):
    folder = shutil.copytree(killed[0], tmp_path / "copy")
    gallery = Gallery(folder / "g.db")
    assert gallery.restore(folder / "backup.db") == (20, 0)
    gallery.verify()
    assert counts(gallery) == counts(Gallery(folder / "backup.db"))
    assert killed[1]["p25"][1] not in gallery.path.read_bytes()


@pytest.fixture
def format_1(tmp_path):
    """With enough pictures that SQLite writes to the file before the migration ends."""
    path = Path(shutil.copy(ROOT / "test/galleries/format_1.db", tmp_path))
    [(person_id,)] = execute(path, "SELECT id FROM people WHERE name = '李明'")
    rng = np.random.default_rng(0)
    with closing(sqlite3.connect(path)) as connection, connection:
        for row in (noise(rng).encoded({}) for _ in range(40)):
            values = person_id, row.digest, row.points, row.picture
            connection.execute("INSERT INTO samples VALUES (NULL, ?, ?, ?, ?)", values)
    return path


def migrate_until_killed(path):
    migrate = schema.migrate
    for steps in (30, 3000, 6000):  # of SQLite's virtual machine

        def doomed(connection, steps=steps):
            left = itertools.count(steps, -1)
            connection.set_progress_handler(lambda: next(left) < 0 and os.kill(os.getpid(), 9), 1)
            migrate(connection)

        if not (pid := os.fork()):
            schema.migrate = doomed
            Gallery(path)
            os._exit(0)
        assert os.waitpid(pid, 0)[1] == signal.SIGKILL


def test_the_migration_survives_a_kill(format_1):
    pictures = execute(format_1, "SELECT id, person_id, picture FROM samples")
    before = format_1.read_bytes()
    in_new_python(migrate_until_killed, format_1)
    assert format_1.read_bytes() != before
    assert counts(Gallery(format_1)) == {"José": 2, "李明": 41}
    assert execute(format_1, "SELECT id, person_id, picture FROM samples") == pictures


def test_on_a_full_disk_format_1_is_read_as_it_is(format_1):
    with files_end_at(format_1.stat().st_size):
        gallery = Gallery(format_1)
        assert counts(gallery) == {"José": 2, "李明": 41}
        assert len(gallery.samples(gallery.person("José"))) == 2
        with pytest.raises(FacePerceptionError, match="cannot use the gallery"):
            gallery.forget("José")
    assert execute(format_1, "PRAGMA user_version") == [(1,)]
    gallery.forget("José")
    assert counts(gallery) == {"李明": 41}
