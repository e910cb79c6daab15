"""The connection to a fleet's PostgreSQL server."""

import os
import re
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from face_perception.errors import GalleryError
from face_perception.gallery import schema
from face_perception.settings import without_password

# At most one "@", and it ends the password. Otherwise libpq would take a part of the password for
# the host or the database, and show it in its messages.
_URL = re.compile(r"postgres(ql)?://([^@/]*@)?[^@]*")
_DEFAULTS = {"connect_timeout": 3, "application_name": "face_perception", "client_encoding": "utf8"}
# How long an answer may take: to a small question, and inside a transaction, where it may carry
# a hundred people's pictures over a slow network.
_ANSWER_S, _TRANSFER_S = 3.0, 120.0
_LOCK_WAIT_S = 30
_SILENT_WRITER_S = 10  # then the server takes the lock back from a writer who has vanished
_SETUP_LOCK = schema.APPLICATION_ID  # the number of an advisory lock


class ServerError(GalleryError):
    """The gallery server cannot be reached, or it refuses."""


class Server:
    """Connects when it is first used, and again after a failure. For one thread at a time."""

    def __init__(self, url: str) -> None:
        try:
            import psycopg
        except ImportError as error:
            cure = "pip install 'face_perception[fleet]', or apt install python3-psycopg"
            raise GalleryError(f"gallery_server needs psycopg: {cure}") from error
        self._psycopg = psycopg
        self._options = _DEFAULTS | self._parsed(url.strip())
        self.address = without_password(url.strip())
        self._connection: Any = None
        self._socket: socket.socket | None = None
        self._answer_s, self._asked_s = _ANSWER_S, 0.0

    def connect(self) -> None:
        """Make sure of a connection that works. The first use sets up the tables."""
        if self._connection is not None:
            with suppress(ServerError):
                self.execute("SELECT 1")
                return
        with self._explaining():
            self._connection = self._psycopg.connect(**self._options, autocommit=True)
            self._socket = socket.socket(fileno=os.dup(self._connection.fileno()))
        try:
            self._set_up()
        except GalleryError:
            self.close()
            raise

    def close(self) -> None:
        for end in (self._connection, self._socket):
            if end is not None:
                end.close()
        self._connection = self._socket = None

    def execute(self, query: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._cursor() as cursor:
            cursor.execute(query.replace("?", "%s"), values or None)
            return list(cursor.fetchall()) if cursor.description else []

    def executemany(self, query: str, rows: Sequence[Any]) -> None:
        if rows:
            with self._cursor() as cursor:
                cursor.executemany(query.replace("?", "%s"), rows)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Every query in it sees the same moment."""
        with self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"):
            yield
            self.execute("COMMIT")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The fleet has one writer at a time, so that its log has one order."""
        with self._transaction("BEGIN ISOLATION LEVEL READ COMMITTED"):
            self.execute(f"SET LOCAL lock_timeout = '{_LOCK_WAIT_S}s'")
            self.execute(f"SET LOCAL idle_in_transaction_session_timeout = '{_SILENT_WRITER_S}s'")
            self.execute("SELECT 1 FROM face_gallery FOR UPDATE")
            yield
            try:
                self.execute("COMMIT")
            except ServerError as error:
                doubt = "The change may have been stored all the same: see 'gallery log'"
                raise GalleryError(f"{error}. {doubt}") from error

    def keep_alive(self) -> None:
        """Call it now and then during a long change."""
        if time.monotonic() - self._asked_s > _SILENT_WRITER_S / 5:
            self.execute("SELECT 1")

    def _parsed(self, url: str) -> dict[str, Any]:
        if _URL.fullmatch(url):
            with suppress(self._psycopg.Error, ValueError):  # its message would show the URL
                return dict(self._psycopg.conninfo.conninfo_to_dict(url))
        raise GalleryError(
            "gallery_server must be like postgresql://user:password@host/database. "
            "In a user or password, write @ as %40, / as %2F and % as %25"
        )

    def _set_up(self) -> None:
        exists = (
            "SELECT 1 FROM pg_class WHERE relname = 'face_gallery' AND pg_table_is_visible(oid)"
        )
        if not self.execute(exists):
            with self._transaction("BEGIN ISOLATION LEVEL READ COMMITTED"):
                self.execute(f"SELECT 1 FROM pg_advisory_xact_lock({_SETUP_LOCK})")
                for statement in () if self.execute(exists) else schema.SERVER_TABLES:
                    self.execute(statement)
                self.execute("COMMIT")
        if (found := self.execute("SELECT format FROM face_gallery")) != [(schema.FORMAT,)]:
            raise ServerError(
                f"the gallery server {self.address} has format {found[0][0] if found else 0}, "
                f"and this version needs format {schema.FORMAT}: upgrade face_perception"
            )

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        self.execute(begin)
        self._answer_s = _TRANSFER_S
        try:
            yield
        except BaseException:
            self.close()  # which rolls back, even if the server does not answer
            raise
        finally:
            self._answer_s = _ANSWER_S

    @contextmanager
    def _cursor(self) -> Iterator[Any]:
        """libpq would wait for ever for a server that has frozen, so a timer cuts the line."""
        self._asked_s = time.monotonic()
        timer = threading.Timer(self._answer_s, _cut, [self._socket])
        timer.daemon = True
        timer.start()
        try:
            with self._explaining(), self._connection.cursor(binary=True) as cursor:
                yield cursor
        finally:
            timer.cancel()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (self._psycopg.Error, OSError, UnicodeError) as error:
            self.close()
            cause = " ".join(str(error).partition("\n")[0].split())
            errors = self._psycopg.errors
            if isinstance(error, errors.InsufficientPrivilege | errors.ReadOnlySqlTransaction):
                problem = f"this role has too few rights on the gallery server {self.address}"
            elif isinstance(error, self._psycopg.OperationalError):
                problem = f"cannot reach the gallery server {self.address}"
            else:
                problem = f"cannot use the gallery server {self.address}"
            raise ServerError(f"{problem}: {cause}") from None


def _cut(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
