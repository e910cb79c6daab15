"""Mirrors of a real PostgreSQL server."""

import itertools
import logging
import os
import random
import re
import shlex
import signal
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress

import pytest
from gallery_support import add, bytes_beside, counts, eventually, execute, in_new_python, numbers
from postgres import PASSWORD, Postgres, Relay

from face_perception import FacePerceptionError, Gallery, Pipeline, Settings
from face_perception.gallery import replication
from support import ADA, GRACE, ROOT, write_photo

TABLES = {
    "people": "id, revision, expires, name, external_id, dropped",
    "samples": "id, person_id, added, digest, points, source, picture",
    "log": "number, token, time, action, person_id, origin, detail",
    "retired": "id, successor",
}


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def relay(postgres):
    with closing(Relay(postgres.port)) as relay:
        yield relay


@pytest.fixture
def robot(postgres, database, tmp_path):
    """Opens a mirror by name."""
    opened = []

    def open_mirror(name, database=database, **route):
        opened.append(Gallery(tmp_path / f"{name}.db", postgres.url(database, **route)))
        return opened[-1]

    yield open_mirror
    for gallery in opened:
        gallery.close()


def assert_same(postgres, database, *galleries):
    for table, columns in TABLES.items():
        query = f"SELECT {columns} FROM {table} ORDER BY 1"
        for gallery in galleries:
            assert execute(gallery.path, query) == postgres.execute(database, query)


def test_every_change_reaches_a_running_mirror(postgres, database, robot, monkeypatch):
    monkeypatch.setattr(replication, "BATCH", 2)
    desk, running = robot("desk"), robot("running")
    for name, own in {"Ada": (1, 2), "Augusta": (2, 3), "Grace": (4, 5), "Eve": (6,)}.items():
        add(desk, name, *own)
    running.rename("Grace", "李明")  # whether or not it has heard of her yet
    desk.join("Augusta", "Ada")
    desk.drop("李明", [6])
    desk.set_details("Ada", "MRN-1", "14d")
    desk.forget("Eve")
    eventually(lambda: running.people() == desk.people())
    assert numbers(running) == {"Ada": {1, 2, 3}, "李明": {4}}
    assert (running.mirror.problem, running.mirror.age_s < 20) == (None, True)
    assert_same(postgres, database, desk, running, robot("new"))


def test_someone_enrolled_at_the_desk_is_named_by_a_robot(command, postgres, database, tmp_path):
    url, photo = postgres.url(database), write_photo(tmp_path / "a.png", ADA)
    settings = Settings(gallery=tmp_path / "robot.db", gallery_server=url)
    with Gallery.from_settings(settings) as gallery:
        pipeline = Pipeline(gallery)
        command("enroll", "Ada", photo, "--id", "MRN-1", "--gallery-server", url)
        eventually(lambda: pipeline.identify(ADA)[0].external_id == "MRN-1")
    flags = "--gallery-server", url, "--gallery", tmp_path / "new.db"
    assert command("identify", photo, "--json", *flags).json[0]["faces"][0]["name"] == "Ada"
    assert PASSWORD not in "".join(command("gallery", "check", "--json", *flags).lines)
    assert PASSWORD.encode() not in bytes_beside(tmp_path / "new.db")


def test_a_robot_that_was_away_goes_on_and_then_catches_up(robot, relay):
    desk, away = robot("desk"), robot("away", port=relay.port)
    add(desk, "Adalberta", 1)
    eventually(away.people)
    relay.state = "cut"
    eventually(lambda: away.mirror.problem)
    desk.forget("Adalberta")
    with pytest.raises(FacePerceptionError, match=r"cannot reach the gallery server.*Nothing was"):
        add(away, "Grace", 2)
    restarted = robot("away", port=relay.port)
    assert counts(restarted) == {"Adalberta": 1}
    assert 0 < restarted.mirror.age_s < 100
    assert PASSWORD not in restarted.mirror.problem + restarted.mirror.address
    relay.state = "open"
    eventually(lambda: not away.people() and not away.mirror.problem)
    assert b"Adalberta" not in bytes_beside(away.path)


def test_a_server_that_stops_answering_is_noticed(robot, relay):
    gallery = robot("robot", port=relay.port)
    relay.state = "frozen"
    eventually(lambda: gallery.mirror.problem)
    assert gallery.mirror.age_s > 1
    relay.state = "open"
    eventually(lambda: not gallery.mirror.problem)


def test_a_file_with_people_of_its_own_says_how_to_send_them_up(
    command, postgres, database, robot, gallery_path
):
    Pipeline(robot("desk")).enroll("Grace", [GRACE])
    server = "--gallery-server", postgres.url(database)
    done = command("gallery", "list", "--gallery", gallery_path, *server)
    assert done.lines == ["Ada\t1"]
    command("gallery", "forget", "Ada", "--gallery", gallery_path, *server, code=1)
    advice = re.search("face-perception (gallery import .*)", done.said)[1]
    command(*shlex.split(advice), *server)
    done = command("gallery", "list", "--gallery", gallery_path, *server)
    assert (done.lines, done.said) == (["Ada\t1", "Grace\t1"], "")
    assert counts(robot("new")) == {"Ada": 1, "Grace": 1}


def test_a_server_restored_from_a_backup_loses_nobody(postgres, database, robot):
    first = robot("robot")
    add(first, "Ada", 1)
    first.close()
    eventually(lambda: first.close() or first.mirror.server._connection is None)
    backup = postgres.new_database(template=database)
    add(robot("robot"), "Grace", 2)
    add(robot("desk", backup), "Eve", 3)
    moved = Gallery(first.path.with_name("moved.db"))
    Gallery(first.path).export(moved.path)
    moved = robot("moved", backup)
    assert "(Grace)" in moved.mirror.problem
    moved.merge(moved.path, force=True)  # made-up samples all look alike
    assert (list(counts(moved)), moved.mirror.problem) == (["Ada", "Eve", "Grace"], None)


def test_a_mirror_is_not_changed_without_its_server_but_its_export_is(robot, tmp_path):
    mirror = robot("robot")
    add(mirror, "Ada", 1)
    with pytest.raises(FacePerceptionError, match="is a mirror of postgresql://admin@"):
        Gallery(mirror.path).forget("Ada")
    mirror.export(tmp_path / "own.db")
    assert Gallery(tmp_path / "own.db").forget("Ada").name == "Ada"


def test_the_documented_role_can_only_read(postgres, database, robot):
    desk = robot("desk")
    add(desk, "Grace", 2)
    blocks = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/fleet.md").read_text(), re.S)
    [role] = [block for block in blocks if "GRANT SELECT" in block]
    postgres.execute(database, role.replace("...", PASSWORD))
    reader = robot("reader", user="face_robot")
    with pytest.raises(FacePerceptionError, match="too few rights"):
        reader.forget("Grace")
    add(desk, "Ada", 1)
    eventually(lambda: list(counts(reader)) == ["Ada", "Grace"])


def test_expiry_erases_someone_on_the_server_and_in_a_mirror_that_is_away(
    postgres, database, robot, relay
):
    desk, away = robot("desk"), robot("away", port=relay.port)
    add(desk, "Grace", 2)
    add(away, "Adalberta", 1, expires="2s")
    relay.state = "cut"
    eventually(lambda: postgres.execute(database, "SELECT name FROM people") == [("Grace",)])
    eventually(lambda: b"Adalberta" not in bytes_beside(away.path))
    relay.state = "open"
    eventually(lambda: away.log()[-1].action == "expire")
    assert_same(postgres, database, away, robot("new"))


def test_a_robot_with_a_wrong_clock_erases_nobody_for_good(postgres, database, robot, monkeypatch):
    gallery = robot("robot")
    add(gallery, "Ada", 1, expires="1h")
    with monkeypatch.context() as wrong:
        later_s = time.time() + 7200
        wrong.setattr("time.time", lambda: later_s)
        gallery.refresh()
        assert execute(gallery.path, "SELECT id FROM people") == []
    assert postgres.execute(database, "SELECT name FROM people") == [("Ada",)]
    assert counts(robot("robot")) == {"Ada": 1}


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://admin:s3c/ret@127.0.0.1:{port}/postgres",
        "postgresql://admin:s3c@ret@127.0.0.1:{port}/postgres",
        "postgresql://admin:s3c%ret@127.0.0.1:{port}/postgres",
        "postgresql://admin:s3cret@127.0.0.1:{port}/postgres",
        "postgresql://admin@127.0.0.1:{port}/postgres?password=s3cret",
        "mysql://admin:s3cret@127.0.0.1:{port}/postgres",
    ],
)
def test_no_mistake_shows_the_password(command, postgres, url):
    flags = "--gallery-server", url.format(port=postgres.port)
    said = command("gallery", "forget", "Ada", *flags, code=1).said
    assert "gallery server" in said or "gallery_server" in said
    assert not re.search("s3c|ret@|ret\\b", said)


def write_until_killed(path, url, prefix):
    gallery = Gallery(path, url, wait=False)
    for number in itertools.count():
        name = f"{prefix}-{number}"
        with suppress(FacePerceptionError):
            add(gallery, f"passing {name}", 1, 2, 3)
            if number % 3 == 1:
                gallery.forget(f"passing {name}")
                os.write(1, f"gone:{name}\n".encode())
            else:
                gallery.rename(f"passing {name}", name)
                os.write(1, f"{name}\n".encode())


def kill_a_fleet(folder, url, rounds):
    """Two writers and three more mirrors, each in a process that is killed again and again."""
    logging.getLogger("psycopg").setLevel(logging.ERROR)  # it warns of each lost connection
    rng = random.Random(0)
    for round_ in range(int(rounds)):
        children = []
        for name in "abcde":
            if not (pid := os.fork()):
                if name in "ab":
                    write_until_killed(f"{folder}/{name}.db", url, f"{round_}{name}")
                with Gallery(f"{folder}/{name}.db", url):
                    signal.pause()
            children.append(pid)
        for pid in rng.sample(children, len(children)):
            time.sleep(rng.uniform(0.02, 0.25))
            os.kill(pid, signal.SIGKILL)
            assert os.waitpid(pid, 0)[1] == signal.SIGKILL


@pytest.mark.slow
def test_five_mirrors_and_two_writers_end_up_the_same(postgres, database, robot, relay, tmp_path):
    running, rng = [robot(name, port=relay.port) for name in "fg"], random.Random(0)
    with ThreadPoolExecutor() as pool:
        url = postgres.url(database, port=relay.port)
        fleet = pool.submit(in_new_python, kill_a_fleet, tmp_path, url, 25)
        for trouble in itertools.count():
            if wait([fleet], rng.uniform(0.5, 1.5)).done:
                break
            if trouble % 4 == 3:
                postgres.stop()
                postgres.start()
            else:
                relay.state = "cut"
                time.sleep(0.1)
                relay.state = "open"
    assert trouble > 4
    said, mirrors = fleet.result().split(), [*running, *map(robot, "abcde")]
    eventually(lambda: all(one.people() == mirrors[-1].people() for one in running))
    assert_same(postgres, database, *mirrors)
    stored = counts(mirrors[0])
    assert set() < {name for name in said if "gone:" not in name} <= set(stored)
    assert not any(name.replace("gone:", "passing ") in stored for name in said if ":" in name)
    assert set(stored.values()) == {3}
