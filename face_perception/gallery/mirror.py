"""Keeps a robot's gallery file the same as the fleet's server."""

import math
import shlex
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from face_perception.errors import GalleryError
from face_perception.gallery.database import Database
from face_perception.gallery.directory import Directory, DirectoryReader
from face_perception.gallery.replication import BATCH, copy_changes, copy_people
from face_perception.gallery.rows import (
    Head,
    continues,
    digests_of,
    dropped_of,
    expired_ids,
    final_id,
    head_of,
    state_of,
)
from face_perception.gallery.server import Server, ServerError

_CHECKPOINT_S = 60.0  # how often the time of the last sync is written: flash memory wears out
_SERVER_NOW = "extract(epoch FROM now())::float8"
_NAMES_SHOWN = 5


class UnsentPeopleError(GalleryError):
    """The file holds people whom the server lacks, so it cannot become a mirror yet."""


class Mirror:
    """`address`, `age_s` and `problem` may be read from any thread, and never wait."""

    def __init__(self, database: Database, reader: DirectoryReader, url: str) -> None:
        self._database, self._reader, self.server = database, reader, Server(url)
        self.address = self.server.address  # without the password
        self.problem: str | None = None  # why the last sync failed
        self.has_unsent_people = False
        self._lock = threading.Lock()
        self._checked_s = -math.inf
        self._refusal: tuple[tuple[Head, Head], str] | None = None
        with database.reading() as connection:
            synced_s = state_of(connection).synced_s
        self._synced_s = synced_s if isinstance(synced_s, float) else -math.inf

    @property
    def age_s(self) -> float:
        """The time since the file was last known to be the same as the server."""
        return max(0.0, time.time() - self._synced_s)

    def sync(self) -> bool:
        """Bring the file up to date, or set `problem`.

        Returns whether the server holds expired people whom this role could erase.
        """
        with self._lock:
            try:
                self._catch_up()
                [(overdue,)] = self.server.execute(
                    f"SELECT EXISTS (SELECT 1 FROM people WHERE expires <= {_SERVER_NOW}) "
                    "AND has_table_privilege('people', 'DELETE')"
                )
            except GalleryError as error:
                self.problem = str(error)
                return False
            return bool(overdue)

    @contextmanager
    def changing(self) -> Iterator[tuple[sqlite3.Connection, list[str]]]:
        """Gives the file to change, and the ids that have expired by the server's clock.

        The server commits first. If the file then fails to, the next sync makes up for it.
        """
        with self._lock:
            stored = False
            try:
                self._catch_up()
                with self._database.writing() as connection:
                    with self.server.writing():
                        self._check_history(connection)
                        while copy_changes(self.server, connection, to_mirror=True):
                            pass
                        [(now_s,)] = self.server.execute(f"SELECT {_SERVER_NOW}")
                        yield connection, expired_ids(self.server, now_s)
                        while copy_changes(connection, self.server, to_mirror=False):
                            pass
                    stored = True
            except ServerError as error:
                raise ServerError(f"{error}. Nothing was changed") from None
            except GalleryError as error:
                if stored:
                    lag = f"the server has the change, but this mirror lacks it: {error}"
                    raise GalleryError(lag) from error
                raise

    def close(self) -> None:
        """A sync that is under way keeps its connection until the mirror is collected."""
        if self._lock.acquire(blocking=False):
            self.server.close()
            self._lock.release()

    def _catch_up(self) -> None:
        self.server.connect()
        started_s = time.time()
        with self._database.reading() as connection:
            own_head, state = head_of(connection), state_of(connection)
        heads = own_head, head_of(self.server)
        if self._refusal and self._refusal[0] == heads:
            raise UnsentPeopleError(self._refusal[1])
        checkpoint = time.monotonic() - self._checked_s > _CHECKPOINT_S
        more = checkpoint or heads[0] != heads[1] or state.server != self.address
        # A transaction for each batch, so that readers get their turn and a kill loses little.
        while more:
            with self._database.writing() as connection, self.server.reading():
                try:
                    self._check_history(connection)
                except UnsentPeopleError as error:
                    self._refusal, self.has_unsent_people = (heads, str(error)), True
                    raise
                more = copy_changes(self.server, connection, to_mirror=True)
                recovered = checkpoint and not more and self._copy_missing(connection)
                more = more or recovered
                connection.execute("UPDATE face_gallery SET server = ?", (self.address,))
                if not more:
                    connection.execute("UPDATE face_gallery SET synced = ?", (started_s,))
            if recovered:
                self._reader.read_all_again()
        if checkpoint:
            self._checked_s = time.monotonic()
        self._synced_s, self.problem, self.has_unsent_people = started_s, None, False

    def _copy_missing(self, connection: sqlite3.Connection) -> bool:
        """Those who were erased here as expired while this robot's clock was wrong."""
        query = "SELECT id FROM people WHERE expires > ?"
        here, there = (set(t.execute(query, (time.time(),))) for t in (connection, self.server))
        missing = sorted(row[0] for row in there - here)
        copy_people(self.server, connection, missing[:BATCH], to_mirror=True)
        return bool(missing)

    def _check_history(self, connection: sqlite3.Connection) -> None:
        """A file with a history of its own is emptied, but only if the server has all of it."""
        if continues(self.server, head_of(connection)):
            return
        people = Directory.read(connection).without_expired().people
        if unsent := [p.name for p in people.values() if self._is_unsent(connection, p.person_id)]:
            names = ", ".join(sorted(unsent)[:_NAMES_SHOWN]) + ", ..." * (
                len(unsent) > _NAMES_SHOWN
            )
            file = shlex.quote(str(self._database.path))
            raise UnsentPeopleError(
                f"{file} holds people or samples that the gallery server {self.address} lacks "
                f"({names}), so it is not used as a mirror yet. Send them up, with the same "
                f"gallery_server: face-perception gallery import {file} --gallery {file}"
            )
        for table in ("people", "log", "retired"):
            connection.execute(f"DELETE FROM {table}")

    def _is_unsent(self, connection: sqlite3.Connection, person_id: str) -> bool:
        if (id_there := final_id(self.server, person_id)) is None:
            return False
        lacking = digests_of(connection, person_id) - digests_of(self.server, id_there)
        dropped = dropped_of(self.server, id_there) if lacking else set()
        return any(not isinstance(one, bytes) or one.hex() not in dropped for one in lacking)
