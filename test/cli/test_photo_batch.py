import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from face_perception import FacePerceptionError, Gallery, Pipeline
from face_perception.cli import photo_batch
from face_perception.runtime import batch, forking
from support import ADA, COMMAND, cli, write_photo


@pytest.fixture(params=[True, False], ids=["processes", "threads"])
def forks(request, monkeypatch):
    for module in (batch, forking):
        monkeypatch.setattr(module, "core_count", lambda: 2)
    monkeypatch.setattr(photo_batch, "can_fork", lambda _: request.param)
    return request.param


def results(work, items, pipeline=None):
    return list(photo_batch.on_every_core(work, items, pipeline or Pipeline()))


def comes_true(condition, within_s):
    end_s = time.monotonic() + within_s
    while not condition() and time.monotonic() < end_s:
        time.sleep(0.01)
    return bool(condition())


def test_results_keep_their_order_when_early_jobs_are_slow(forks):
    def work(_, number):
        time.sleep(0.1 * (number == 0))
        return number, os.getpid()

    numbers, processes = zip(*results(work, range(30)), strict=True)
    assert numbers == tuple(range(30))
    assert (os.getpid() not in processes) == forks


@pytest.mark.usefixtures("forks")
@pytest.mark.parametrize(("room_for", "together"), [(1, False), (2, True)])
def test_large_photos_are_not_held_together(tmp_path, monkeypatch, room_for, together):
    monkeypatch.setattr(photo_batch, "MAX_PIXELS", room_for * ADA.size // 3)
    path = write_photo(tmp_path / "a.png", ADA)

    def sees_the_other(read, name):
        with read(path):
            (tmp_path / f"{name}.held").touch()
            seen = comes_true(lambda: len(list(tmp_path.glob("*.held"))) == 2, 0.3 + 10 * together)
            if not together:
                (tmp_path / f"{name}.held").unlink()
        return seen

    assert results(sees_the_other, "ab") == [together] * 2


@pytest.mark.usefixtures("forks")
def test_a_worker_sees_that_someone_was_forgotten_during_the_batch(tmp_path):
    pipeline = Pipeline(Gallery(tmp_path / "gallery.db"))
    pipeline.enroll("Ada", [ADA])
    names = photo_batch.on_every_core(
        lambda _, photo: pipeline.identify(photo)[0].name, [ADA] * 12, pipeline
    )
    assert next(names) == "Ada"
    pipeline.gallery.forget("Ada")
    assert list(names)[-1] is None


@pytest.mark.parametrize("forks", [True], indirect=True)
def test_a_killed_worker_ends_the_batch_with_a_clear_error(forks):
    with pytest.raises(FacePerceptionError, match="worker process was killed"):
        results(lambda *_: os.kill(os.getpid(), signal.SIGKILL), range(4))


def running_in_session(session):
    found = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, _, own_session, *_ = path.read_text().rpartition(") ")[2].split()
            found += state != "Z" and int(own_session) == session
    return found


def test_the_workers_end_with_a_killed_command(tmp_path):
    os.mkfifo(never_written := tmp_path / "pipe")
    photo = write_photo(tmp_path / "a.png", ADA)
    arguments = ["identify", photo, never_written, "--gallery", tmp_path / "gallery.db"]
    with subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, start_new_session=True
    ) as command:
        command.stdout.readline()
        processes = running_in_session(command.pid)
        command.kill()
    assert processes == 1 + 2 * forking.can_fork(2)
    assert comes_true(lambda: running_in_session(command.pid) == 0, 10)


def test_a_worker_reads_standard_input(tmp_path):
    photo = write_photo(tmp_path / "a.png", ADA)
    with photo.open("rb") as file:
        done = cli("identify", photo, "/dev/stdin", "--gallery", tmp_path / "g.db", stdin=file)
    assert done.stdout.splitlines() == [f"{photo}: unknown", "/dev/stdin: unknown"]
