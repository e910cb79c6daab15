"""Who is enrolled, held in memory and kept in step with the file."""

import difflib
import math
import re
import sqlite3
import time
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from face_perception.errors import GalleryError
from face_perception.gallery.database import Database, Stamp
from face_perception.gallery.details import as_time
from face_perception.gallery.names import is_intact, name_key
from face_perception.gallery.rows import NO_HEAD, Head, continues, head_of, state_of

PERSON_ID = re.compile("p[0-9a-f]{8}")  # fit for a topic's name
# Two writes can get the same time from the file system, whose clock may tick only every 2 s.
_STAMP_SETTLES_S = 2.0
_PEOPLE = (
    "SELECT id, name, (SELECT count(*) FROM samples WHERE person_id = people.id), "
    "external_id, expires, revision FROM people"
)


class Person(NamedTuple):
    """Someone who is enrolled."""

    person_id: str  # random, and the same after a rename
    name: str
    samples: int
    external_id: str | None = None  # such as a patient number
    expires: datetime | None = None
    revision: str = ""  # differs after each change to this person


@dataclass(eq=False)
class Directory:
    """Everyone at one moment. Change only a `copy`, since other threads read this one."""

    people: dict[str, Person] = field(default_factory=dict)  # by id, without the expired
    damaged: set[str] = field(default_factory=set)  # the ids of rows that cannot be trusted
    expiries_s: dict[str, float] = field(default_factory=dict)  # until the rows are erased
    head: Head = NO_HEAD
    history: object = field(default_factory=object)  # another once the file has been replaced
    _next_expiry_s: float = math.inf
    _ids_by_key: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def read(cls, connection: sqlite3.Connection) -> "Directory":
        directory = cls(head=head_of(connection))
        directory._add(connection.execute(_PEOPLE))
        return directory

    def copy(self) -> "Directory":
        return replace(
            self,
            people=dict(self.people),
            damaged=set(self.damaged),
            expiries_s=dict(self.expiries_s),
            _ids_by_key=dict(self._ids_by_key),
        )

    def caught_up(self, connection: sqlite3.Connection) -> "Directory":
        """Reads only the people whom the log names since `head`."""
        if (head := head_of(connection)) == self.head:
            return self
        if self.head == NO_HEAD or not continues(connection, self.head):
            return self.read(connection)
        directory = self.copy()
        query = "SELECT DISTINCT person_id FROM log NOT INDEXED WHERE number > ?"
        for [person_id] in connection.execute(query, self.head[:1]).fetchall():
            directory.read_again(connection, person_id)
        directory.head = head
        return directory

    def read_again(self, connection: sqlite3.Connection, person_id: str) -> None:
        self._remove(person_id)
        self.expiries_s.pop(person_id, None)
        self._add(connection.execute(f"{_PEOPLE} WHERE id = ?", (person_id,)))

    def without_expired(self) -> "Directory":
        if (now_s := time.time()) < self._next_expiry_s:
            return self
        directory = self.copy()
        for person_id, at_s in self.expiries_s.items():
            if at_s <= now_s:
                directory._remove(person_id)
        coming = (at_s for at_s in self.expiries_s.values() if at_s > now_s)
        directory._next_expiry_s = min(coming, default=math.inf)
        return directory

    def namesakes(self, name: str) -> list[Person]:
        """Those with this name in any spelling. Only an older gallery holds more than one."""
        return [self.people[person_id] for person_id in self._ids_by_key.get(name_key(name), ())]

    def find(self, name: str) -> Person | None:
        """By name in any spelling, or by person id."""
        if not isinstance(name, str):
            raise GalleryError(f"a name must be text, got {name!r}")
        found, typed = self.namesakes(name), unicodedata.normalize("NFC", name.strip())
        found = [person for person in found if person.name == typed] or found
        if len(found) > 1:
            choices = " or ".join(f"{person.name!r} ({person.person_id})" for person in found)
            raise GalleryError(f"{name!r} could be {choices}: give the exact name, or the id")
        return found[0] if found else self.people.get(typed)

    def person(self, name: str) -> Person:
        if person := self.find(name):
            return person
        key = name_key(name)
        close = [other for other in self._ids_by_key if key in other.split()][:3]
        close = close or difflib.get_close_matches(key, self._ids_by_key)
        names = " or ".join(repr(self.namesakes(other)[0].name) for other in close)
        hint = f": did you mean {names}?" if close else ""
        raise GalleryError(f"nobody is enrolled as {name!r}{hint}")

    def with_external_id(self, external_id: str) -> Person | None:
        return next((p for p in self.people.values() if p.external_id == external_id), None)

    def describe_damage(self) -> str | None:
        if not self.damaged:
            return None
        first = min(self.damaged)
        return (
            f"the row of person {first!r} in the gallery is damaged: repair it with "
            f"'gallery rename {first} NAME', or 'gallery forget {first}'"
        )

    def _add(self, rows: Iterable[Any]) -> None:
        for person_id, name, samples, external_id, expires_s, revision in rows:
            expires = None if expires_s is None else as_time(expires_s)
            if not (
                isinstance(person_id, str)
                and PERSON_ID.fullmatch(person_id)
                and is_intact(name)
                and (external_id is None or is_intact(external_id))
                and (expires_s is None or expires)
            ):
                name = person_id = person_id if is_intact(person_id) else ascii(person_id)
                external_id = external_id if is_intact(external_id) else None
                self.damaged.add(person_id)
            if expires:
                self.expiries_s[person_id] = expires_s
                self._next_expiry_s = min(self._next_expiry_s, expires_s)
            self._remove_name(person_id)
            self.people[person_id] = Person(
                person_id, name, samples, external_id, expires, revision
            )
            key = name_key(name)
            self._ids_by_key[key] = (*self._ids_by_key.get(key, ()), person_id)

    def _remove(self, person_id: str) -> None:
        self.damaged.discard(person_id)
        self._remove_name(person_id)

    def _remove_name(self, person_id: str) -> None:
        if person := self.people.pop(person_id, None):
            key = name_key(person.name)
            if others := tuple(other for other in self._ids_by_key.pop(key) if other != person_id):
                self._ids_by_key[key] = others


class _Reading(NamedTuple):
    directory: Directory
    stamp: Stamp | None = None
    token: str | None = None
    settled: bool = False  # any later write is sure to change the stamp


class DirectoryReader:
    """While nothing changes, `current` costs one `stat` of the file and takes no lock."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._last = _Reading(Directory())

    def current(self, wait_s: float) -> Directory:
        """It is another object only after a change."""
        last = self._last
        if not last.settled or self._database.stamp() != last.stamp:
            last = self._last = self._read(last, wait_s)
        if (directory := last.directory.without_expired()) is not last.directory:
            self._last = last._replace(directory=directory)
        return directory

    def read_all_again(self) -> None:
        """After a change that the log does not show."""
        self._last = _Reading(Directory())

    def _read(self, last: _Reading, wait_s: float) -> _Reading:
        before = self._database.stamp()
        with self._database.reading(wait_s) as connection:
            token = state_of(connection).token
            stamp = self._database.stamp()
            same_file = stamp and last.stamp and stamp.inode == last.stamp.inode
            if (stamp, token) == (last.stamp, last.token):
                directory = last.directory
            elif same_file and token != last.token:
                directory = last.directory.caught_up(connection)
            else:  # another file, or one that another program has changed
                directory = Directory.read(connection)
        old = stamp is None or abs(time.time() - stamp.changed_ns / 1e9) > _STAMP_SETTLES_S
        return _Reading(directory, stamp, token, settled=old and stamp == before)
