"""`Gallery`: the one way to read and change who is enrolled."""

import getpass
import os
import socket
import threading
import time
import weakref
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from face_perception.errors import GalleryError
from face_perception.gallery.backups import Backup, Restored, restore
from face_perception.gallery.database import LOCK_WAIT_S, Database
from face_perception.gallery.details import Details, as_time
from face_perception.gallery.directory import Directory, DirectoryReader, Person
from face_perception.gallery.editor import Editor
from face_perception.gallery.mirror import Mirror
from face_perception.gallery.names import clean_name
from face_perception.gallery.rows import erase_people, expired_ids, samples_of, state_of
from face_perception.gallery.sample import Sample, StoredSample
from face_perception.imaging.arrays import Embedding
from face_perception.settings import Settings

if TYPE_CHECKING:
    from face_perception.enrollment.importing import Imported

_UPKEEP_INTERVAL_S = 0.5  # a change on the server must reach a running robot within 2 s


class Change(NamedTuple):
    """One entry of the log. Of someone who was forgotten, only the id is left."""

    time: datetime | None
    action: str
    person_id: str | None
    name: str | None  # as it is now
    detail: str | None
    origin: str


class Gallery:
    """One SQLite file, made at the first enrolment. With no path, it lives in memory.

    With `server`, a PostgreSQL URL, the server holds the people and the file is its mirror.
    The mirror is brought up to date before this returns, unless `wait` is false. `origin` goes
    into the log with each change. Any threads and processes may use a gallery at once.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        server: str = "",
        origin: str = "library",
        wait: bool = True,
    ) -> None:
        self.path = None if path is None else Path(path).expanduser().absolute()
        self.origin, self._server_url = origin, server
        self.database = Database(self.path)
        self.database.upgrade()
        self._reader = DirectoryReader(self.database)
        self.mirror = Mirror(self.database, self._reader, server) if server else None
        self._closed, self._upkeep_started = threading.Event(), threading.Lock()
        self.upkeep_lock = threading.Lock()  # whoever holds it pauses the gallery's thread
        if wait:
            self.refresh()
        if self.mirror:
            self._start_upkeep()

    @classmethod
    def from_settings(
        cls, settings: Settings, origin: str = "library", wait: bool = True
    ) -> "Gallery":
        """The file and the server that the settings name."""
        gallery = cls(settings.gallery_path, settings.gallery_server, origin, wait)
        gallery._start_upkeep()  # another process may enrol someone who expires
        return gallery

    def __enter__(self) -> "Gallery":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        if self.mirror:
            self.mirror.close()

    def directory(self, wait_s: float = LOCK_WAIT_S) -> Directory:
        """Everyone as of now. It is another object only after a change."""
        directory = self._reader.current(wait_s)
        if directory.expiries_s:
            self._start_upkeep()
        return directory

    def people(self) -> list[Person]:
        """Everyone, in order of name."""
        directory = self.directory()
        if damage := directory.describe_damage():
            raise GalleryError(damage)
        return sorted(directory.people.values(), key=lambda person: person.name)

    def person(self, name: str) -> Person:
        """By name, whatever its case and spacing, or by person id."""
        return self.directory().person(name)

    def samples(self, person: Person) -> list[Sample]:
        """In the order of their enrolment."""
        return [row.decoded() for row in self.stored_samples(person)]

    def stored_samples(self, person: Person) -> list[StoredSample]:
        """Not decoded, so that damaged ones are listed too."""
        with self.database.reading() as connection:
            return samples_of(connection, person.person_id)

    def log(self) -> list[Change]:
        """Every change, the oldest first."""
        people = self.directory().people
        query = "SELECT time, action, person_id, detail, origin FROM log ORDER BY number"
        with self.database.reading() as connection:
            rows = connection.execute(query).fetchall()
        return [
            Change(as_time(at_s), action, key, people[key].name if key in people else None, *rest)
            for at_s, action, key, *rest in rows
        ]

    def add(
        self,
        name: str,
        embedded: Sequence[tuple[Sample, Embedding]],
        model: str,
        details: Details | None = None,
    ) -> int:
        """Store all the samples or none, unchecked, and return how many of them are new."""
        if not self.directory().find(name):
            clean_name(name)
            if not embedded:
                return 0
        rows = [sample.encoded({model: embedding}) for sample, embedding in embedded]
        with self.editing() as editor:
            if not rows:
                editor.directory.person(name)  # they may have been forgotten meanwhile
            return editor.enroll(name, rows, details or Details())

    def rename(self, old: str, new: str) -> Person:
        new = clean_name(new)
        with self.editing(old) as editor:
            person = editor.directory.person(old)
            if others := [one for one in editor.directory.namesakes(new) if one != person]:
                raise GalleryError(
                    f"someone else is already enrolled as {others[0].name!r}: "
                    "if they are one person, use 'gallery merge'"
                )
            return editor.rename(person, new)

    def set_details(
        self, name: str, external_id: str | None = None, expires: datetime | str | None = None
    ) -> Person:
        """None leaves a detail as it is. An empty id and the expiry "never" remove one."""
        details = Details.checked(external_id, expires)
        with self.editing(name) as editor:
            person = editor.directory.person(name)
            editor.set_details(person, details if external_id != "" else Details("", expires))
            return editor.directory.people[person.person_id]

    def drop(self, name: str, sample_ids: Collection[int]) -> Person:
        """Erase some of a person's samples."""
        with self.editing(name) as editor:
            person = editor.directory.person(name)
            editor.drop(person, sorted(set(sample_ids)))
            return editor.directory.people[person.person_id]

    def join(self, source: str, target: str) -> Person:
        """Move the samples of one name to another. The faces are not compared."""
        with self.editing(source) as editor:
            kept = editor.directory.person(target)
            editor.join(editor.directory.person(source), kept)
            return editor.directory.people[kept.person_id]

    def forget(self, name: str) -> Person:
        """Erase the person's name, pictures and embeddings. Only their random id is kept."""
        with self.editing(name) as editor:
            person = editor.directory.person(name)
            editor.retire(person.person_id, "forget")
            return person

    def verify(self) -> None:
        """Read all of the file, and raise if any of it is damaged."""
        self.database.verify()

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write a copy, which is a gallery too. A file that exists is never replaced."""
        path = Path(path).expanduser().absolute()
        try:
            path.touch(mode=0o600, exist_ok=False)
        except OSError as error:
            raise GalleryError(f"cannot export to {path}: {error.strerror}") from error
        try:
            self.database.copy_to(Database(path))
        except BaseException:
            path.unlink()
            raise

    def temporary_copy(self) -> "Gallery":
        """A gallery in memory that starts with the same people."""
        copy = Gallery(origin=self.origin)
        self.database.copy_to(copy.database)
        return copy

    def merge(
        self, path: str | os.PathLike[str], force: bool = False, settings: Settings | None = None
    ) -> "Imported":
        """Take in the people of another gallery. `settings` choose who compares their faces."""
        from face_perception.enrollment.importing import import_people

        backup, settings = Backup(path), settings or Settings()
        self.refresh()
        if not (self.mirror and self.mirror.has_unsent_people):
            return import_people(self, backup, settings, force)
        with Gallery(None, self._server_url, self.origin) as fresh_mirror:
            imported = import_people(fresh_mirror, backup, settings, force)
        self.refresh()
        return imported

    def restore(self, path: str | os.PathLike[str] | Backup) -> Restored:
        """Become the same as a backup, but without those who have been forgotten since."""
        backup = path if isinstance(path, Backup) else Backup(path)
        with self.editing() as editor:
            return restore(editor, backup)

    def refresh(self) -> None:
        """Sync the mirror and erase the expired now. A thread does this too, while it is needed."""
        overdue_on_server = self.mirror is not None and self.mirror.sync()
        # Nobody is named after their expiry, so a gallery that cannot be written can wait.
        with suppress(GalleryError):
            if overdue_on_server or (self._holds_expired() and not self._mirrored_server()):
                with self.editing():
                    pass
        with suppress(GalleryError):
            if self._holds_expired() and self._mirrored_server():  # it does not wait for a server
                with self.database.writing(create=False) as connection:
                    erase_people(connection, expired_ids(connection, time.time()))

    @contextmanager
    def editing(self, name: str | None = None) -> Iterator[Editor]:
        """One transaction, which starts by erasing the expired. `name` is whom it is about."""
        directory, origin = self.directory(), f"{self.origin} ({_user_and_host()})"
        if self.mirror:
            with self.mirror.changing() as (connection, expired):
                editor = Editor(connection, directory, origin, self.mirror.server.keep_alive)
                editor.expire(expired)
                yield editor
            return
        if server := self._mirrored_server():
            raise GalleryError(
                f"{self.path} is a mirror of {server}: set gallery_server to change it, "
                "or use 'gallery export' to make a gallery of its own"
            )
        if name is not None:
            directory.person(name)  # so that a mistake neither makes the file nor waits for it
        with self.database.writing() as connection:
            editor = Editor(connection, directory, origin)
            editor.expire(expired_ids(connection, time.time()))
            yield editor

    def _holds_expired(self) -> bool:
        if not self.directory().expiries_s:
            return False
        with self.database.reading() as connection:
            return bool(expired_ids(connection, time.time()))

    def _mirrored_server(self) -> str | None:
        if self.mirror:
            return self.mirror.address
        with self.database.reading() as connection:
            return state_of(connection).server

    def _start_upkeep(self) -> None:
        if self._upkeep_started.acquire(blocking=False):
            arguments = weakref.ref(self), self._closed
            threading.Thread(target=_upkeep, args=arguments, name="gallery", daemon=True).start()


def _upkeep(reference: "weakref.ref[Gallery]", closed: threading.Event) -> None:
    """Ends when the gallery is closed, or is no longer used by anyone."""
    while not closed.wait(_UPKEEP_INTERVAL_S) and (gallery := reference()):
        with gallery.upkeep_lock:
            gallery.refresh()
        if closed.is_set():
            gallery.close()  # a sync kept the connection open
        del gallery


def _user_and_host() -> str:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        user = str(os.getuid())
    return f"{user}@{socket.gethostname()}"
