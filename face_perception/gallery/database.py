"""The gallery's SQLite file: its format, its transactions and its errors."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from face_perception.errors import GalleryError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"FACE", "big")
_BUSY_TIMEOUT_S = 30
_SCHEMA = (
    "CREATE TABLE people (id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
    """CREATE TABLE samples (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        digest BLOB NOT NULL,
        points TEXT NOT NULL,
        picture BLOB NOT NULL,
        UNIQUE (person_id, digest))""",
    """CREATE TABLE descriptions (
        sample_id INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE,
        model TEXT NOT NULL,
        vector BLOB NOT NULL,
        PRIMARY KEY (sample_id, model))""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


class Database:
    """Follows the file at a path: it may appear, be replaced or be deleted while this is open.

    Without a file there is an empty gallery in memory, so that reading never creates one.
    """

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._file: tuple[int, int] | None = None
        self._changes = 0
        with self._connected():
            pass

    def revision(self) -> tuple[int, int]:
        """Differs after any change, by this process or another."""
        with self._connected() as connection:
            return self._changes, _pragma(connection, "data_version")

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as connection, connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._connected(create=True) as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            self._changes += 1

    def scrub(self) -> None:
        """Rewrite the file, since reshuffled pages can keep copies of deleted rows."""
        with self._connected() as connection:
            connection.execute("VACUUM")

    def copy_to(self, path: Path) -> None:
        """Into a new file, which its owner alone can read."""
        try:
            path.touch(mode=0o600, exist_ok=False)
        except OSError as error:
            raise GalleryError(f"cannot export to {path}: {error.strerror}") from error
        try:
            with self._connected() as connection, closing(sqlite3.connect(path)) as copy:
                connection.backup(copy)
        except BaseException:
            path.unlink()
            raise

    def close(self) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    @contextmanager
    def _connected(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                file = self._current_file(create)
                if self._connection is None or file != self._file:
                    self.close()
                    self._connection = _connect(self.path if file else None)
                    self._file = file
                    self._changes += 1
                yield self._connection
            except (sqlite3.Error, OSError) as error:
                cause = getattr(error, "strerror", None) or error
                raise GalleryError(f"cannot use the gallery {self.path}: {cause}") from error

    def _current_file(self, create: bool) -> tuple[int, int] | None:
        """The file's device and inode, or None while there is no gallery in it to read."""
        if self.path is None:
            return None
        if create and not self.path.exists():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        if status.st_size == 0 and self.path.is_file():
            if not create:
                return None
            self.path.chmod(0o600)
        return status.st_dev, status.st_ino


def _connect(path: Path | None) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path or ":memory:", timeout=_BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
    )
    try:
        for setting in ("foreign_keys = ON", "secure_delete = ON", "temp_store = MEMORY"):
            connection.execute(f"PRAGMA {setting}")
        with connection:
            # SQLite also counts no pages in a file of one byte, which is not ours to overwrite.
            is_new = _pragma(connection, "page_count") == 0 and not (path and path.stat().st_size)
            connection.execute("BEGIN IMMEDIATE" if is_new else "BEGIN")
            if is_new and _pragma(connection, "schema_version") == 0:
                for statement in _SCHEMA:
                    connection.execute(statement)
            elif path is not None:
                _check_format(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    if _pragma(connection, "application_id") != _APPLICATION_ID:
        raise GalleryError(f"{path} is not a face_perception gallery")
    if (found := _pragma(connection, "user_version")) != FORMAT:
        raise GalleryError(
            f"the gallery {path} has format {found}, and this version reads format {FORMAT}: "
            "upgrade face_perception"
        )
    expected = _pragma(connection, "page_count") * _pragma(connection, "page_size")
    if (size := path.stat().st_size) < expected:
        raise GalleryError(f"the gallery {path} is cut short: {size} of {expected} bytes")


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])
