"""The gallery's SQLite file: its transactions, its errors, and copying and erasing it."""

import sqlite3
import stat
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from face_perception.errors import GalleryError
from face_perception.gallery import schema

LOCK_WAIT_S = 30.0  # longer than any change but a large import
_APPLICATION_ID_AT = slice(68, 72)  # in SQLite's file header
_SETTINGS = ("foreign_keys = ON", "secure_delete = ON", "temp_store = MEMORY")


class DamagedGalleryError(GalleryError):
    """The file's content is at fault, and not a lock, the disk or a permission."""


class Stamp(NamedTuple):
    """What the file system says of the file. It differs after a write, `cp` or `mv`."""

    inode: tuple[int, int]
    size: int
    changed_ns: int


class Database:
    """Follows the file at a path: it may appear, be replaced or be deleted at any time.

    Each transaction has a connection of its own, so nothing of an earlier file is remembered, and
    no thread waits for another one's connection. Reading never creates or changes the file.
    With no path, the gallery is in memory.
    """

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._memory = None if path else _empty_gallery()
        self._memory_lock = threading.RLock()
        self._memory_writes = 0

    def stamp(self) -> Stamp | None:
        """None while there is no file, or an empty one."""
        if self.path is None:
            return Stamp((0, 0), self._memory_writes, 0)
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            raise self._explained(error) from error
        if not stat.S_ISREG(status.st_mode):
            raise GalleryError(f"cannot use the gallery {self.path}: it is not a file")
        inode = status.st_dev, status.st_ino
        return Stamp(inode, status.st_size, status.st_ctime_ns) if status.st_size else None

    @contextmanager
    def reading(self, wait_s: float = LOCK_WAIT_S) -> Iterator[sqlite3.Connection]:
        with self._connected(wait_s) as connection, connection:
            connection.execute("BEGIN")
            found = self._format(connection)
            if found == 1:
                schema.show_as_format_2(connection)
            if found is None:  # a kill cut the first write short
                with closing(_empty_gallery()) as empty:
                    yield empty
            else:
                yield connection

    @contextmanager
    def writing(
        self, wait_s: float = LOCK_WAIT_S, create: bool = True
    ) -> Iterator[sqlite3.Connection]:
        """One transaction. Before it, the file is made or brought to the present format."""
        with self._connected(wait_s, create) as connection, connection:
            with connection:
                connection.execute("BEGIN")
                found = self._format(connection)
            connection.execute("BEGIN IMMEDIATE")
            if found != schema.FORMAT:
                _prepare(connection)
            yield connection
            connection.execute("UPDATE face_gallery SET token = ?", (schema.new_token(),))
            self._memory_writes += 1

    def upgrade(self) -> None:
        """Migrate a file of format 1 now. One that cannot be written can still be read."""
        with self.reading() as connection:
            if _pragma(connection, "user_version") == schema.FORMAT:
                return
        with suppress(GalleryError), self.writing(create=False):
            pass

    def verify(self) -> None:
        with self.reading() as connection:
            [verdict] = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise DamagedGalleryError(f"the gallery {self.path} is damaged: {verdict}")

    def copy_to(self, other: "Database") -> None:
        """The copy is a gallery of its own, even if this one is a mirror."""
        with self.reading() as source, other._connected(LOCK_WAIT_S, create=True) as target:
            source.backup(target)
        with other.writing() as connection:
            connection.execute("UPDATE face_gallery SET server = NULL, synced = NULL")

    def erase(self) -> None:
        """Delete the file, damaged or not, and the journal that a kill may have left beside it."""
        assert self.path
        path = self.path.resolve()
        try:
            if self.stamp() and not _has_our_header(path):
                raise GalleryError(f"{self.path} is not a face_perception gallery: move it away")
            with self._connected(LOCK_WAIT_S) as connection:
                try:
                    connection.execute("BEGIN EXCLUSIVE")  # so that no write is under way
                except sqlite3.DatabaseError as error:
                    if isinstance(error, sqlite3.OperationalError):
                        raise
                Path(f"{path}-journal").unlink(missing_ok=True)
                path.unlink(missing_ok=True)
        except OSError as error:
            raise self._explained(error) from error

    def erase_if_damaged(self) -> bool:
        """So that a backup can take its place."""
        try:
            self.verify()
        except DamagedGalleryError:
            self.erase()
            return True
        return False

    @contextmanager
    def _connected(self, wait_s: float, create: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            if self.path is None:
                if not self._memory_lock.acquire(timeout=wait_s):
                    raise sqlite3.OperationalError("database is locked")
                try:
                    assert self._memory
                    yield self._memory
                finally:
                    self._memory_lock.release()
            elif self.stamp() or (create and _create(self.path)):
                with closing(_connect(f"{self.path.as_uri()}?mode=rw", wait_s)) as connection:
                    yield connection
            else:
                with closing(_empty_gallery()) as connection:
                    yield connection
        except (sqlite3.Error, OSError, UnicodeError) as error:
            raise self._explained(error) from error

    def _format(self, connection: sqlite3.Connection) -> int | None:
        """None for an empty file. Call it in a transaction, so that no writer resizes the file."""
        pages, found = _pragma(connection, "page_count"), _pragma(connection, "user_version")
        if self.path is None or not connection.execute("PRAGMA database_list").fetchone()[2]:
            return found
        # SQLite also counts no pages in a file of one byte, which is not ours to overwrite.
        if (size := self.path.stat().st_size) == 0:
            return None
        if _pragma(connection, "application_id") != schema.APPLICATION_ID:
            raise GalleryError(f"{self.path} is not a face_perception gallery")
        if found not in (1, schema.FORMAT):
            raise GalleryError(
                f"the gallery {self.path} has format {found}, and this version reads formats 1 "
                f"and {schema.FORMAT}: upgrade face_perception"
            )
        if size < (expected := pages * _pragma(connection, "page_size")):
            raise DamagedGalleryError(
                f"the gallery {self.path} is cut short: {size} of {expected} bytes"
            )
        return found

    def _explained(self, error: Exception) -> GalleryError:
        cause = getattr(error, "strerror", None) or error
        message = f"cannot use the gallery {self.path or 'in memory'}: {cause}"
        if type(error) is sqlite3.DatabaseError:
            return DamagedGalleryError(message)
        return GalleryError(message)


def _create(path: Path) -> bool:
    """An empty file that its owner alone can read."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.chmod(0o600)
    return True


def _prepare(connection: sqlite3.Connection) -> None:
    """Commits the tables on their own, so that a refused change does not undo a migration."""
    # Another process may have done it while this one waited for the lock.
    if (found := _pragma(connection, "user_version")) != schema.FORMAT:
        (schema.migrate if found else schema.create_tables)(connection)
        connection.execute("UPDATE face_gallery SET token = ?", (schema.new_token(),))
        connection.commit()
        connection.execute("BEGIN IMMEDIATE")


def _connect(uri: str, wait_s: float) -> sqlite3.Connection:
    connection = sqlite3.connect(
        uri, timeout=wait_s, isolation_level=None, check_same_thread=False, uri=True
    )
    # Broken text then spoils one row, and not every query that meets it.
    connection.text_factory = lambda text: text.decode(errors="surrogateescape")
    for setting in (*_SETTINGS, f"page_size = {schema.PAGE_BYTES}"):
        connection.execute(f"PRAGMA {setting}")
    return connection


def _empty_gallery() -> sqlite3.Connection:
    connection = _connect(":memory:", 0)
    schema.create_tables(connection)
    return connection


def _has_our_header(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(_APPLICATION_ID_AT.stop)
    return int.from_bytes(header[_APPLICATION_ID_AT], "big") == schema.APPLICATION_ID


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA main.{name}").fetchone()[0])
