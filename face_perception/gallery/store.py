"""People, their samples, and the cached descriptions of those."""

import os
import re
import secrets
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from face_perception.errors import GalleryError
from face_perception.gallery.database import Database
from face_perception.gallery.names import clean_name
from face_perception.gallery.sample import Sample, StoredSample
from face_perception.imaging.arrays import Array

_ID = re.compile("p[0-9a-f]{8}")
_VECTOR_TYPE = "<f4"
_CACHE_DESCRIPTION = "INSERT OR IGNORE INTO descriptions SELECT id, ?, ? FROM samples WHERE id = ?"
_ADD_SAMPLE = "INSERT OR IGNORE INTO samples VALUES (NULL, ?, ?, ?, ?)"
_SAMPLES = "SELECT digest, points, picture FROM samples"


class Person(NamedTuple):
    person_id: str
    name: str
    samples: int
    external_id: str | None = None  # such as a patient number


class Merged(NamedTuple):
    new: list[str]  # names
    joined: dict[str, str]  # the name here, by the name in the other gallery
    added: int  # samples


class Gallery:
    """One SQLite file, made at the first enrolment. With no path, it lives in memory."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = None if path is None else Path(path).expanduser().absolute()
        self._database = Database(self.path)

    def __enter__(self) -> "Gallery":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def revision(self) -> object:
        """A value that differs after any change, by this process or another."""
        return self._database.revision()

    def people(self) -> list[Person]:
        """Everyone, in order of name."""
        with self._database.reading() as connection:
            rows = connection.execute(
                "SELECT id, name, (SELECT count(*) FROM samples WHERE person_id = people.id) "
                "FROM people ORDER BY name"
            )
            return [Person(*row) for row in rows]

    def person(self, name: str) -> Person:
        name = clean_name(name)
        if not (found := [person for person in self.people() if person.name == name]):
            raise GalleryError(f"nobody is enrolled as {name!r}")
        return found[0]

    def samples(self, person: Person) -> list[Sample]:
        """In the order of their enrolment."""
        with self._database.reading() as connection:
            rows = _samples_of(connection, person.person_id)
        return [Sample.decoded(row, self.path) for row in rows]

    def add(self, name: str, embedded: Sequence[tuple[Sample, Array]], model: str) -> int:
        """Store all the samples or none, and return how many the person did not have already."""
        name = clean_name(name)
        if not embedded:
            return 0
        rows = [(sample.encoded(), _vector_bytes(vector)) for sample, vector in embedded]
        added = 0
        with self._database.writing() as connection:
            person_id = _id_named(connection, name) or _add_person(connection, name, _new_id())
            for row, vector in rows:
                cursor = connection.execute(_ADD_SAMPLE, (person_id, *row))
                if cursor.rowcount:
                    connection.execute(_CACHE_DESCRIPTION, (model, vector, cursor.lastrowid))
                    added += 1
        return added

    def rename(self, old: str, new: str) -> None:
        person_id, new = self.person(old).person_id, clean_name(new)
        with self._database.writing() as connection:
            if _id_named(connection, new) not in (None, person_id):
                raise GalleryError(f"someone else is already enrolled as {new!r}")
            connection.execute("UPDATE people SET name = ? WHERE id = ?", (new, person_id))

    def forget(self, name: str) -> None:
        """Erase the person's name, pictures and descriptions from the file."""
        person_id = self.person(name).person_id
        with self._database.writing() as connection:
            connection.execute("DELETE FROM people WHERE id = ?", (person_id,))
        self._database.scrub()

    def verify(self) -> None:
        """Read all of the file, and raise if any of it is damaged."""
        with self._database.reading() as connection:
            [verdict] = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise GalleryError(f"the gallery {self.path} is damaged: {verdict}")

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write a copy, which is a gallery too. A file that exists is never replaced."""
        self._database.copy_to(Path(path).expanduser().absolute())

    def merge(self, path: str | os.PathLike[str]) -> Merged:
        """Take in all of another gallery, or nothing. Ids survive, and so do the names here."""
        new, joined, added = [], {}, 0
        with Gallery(path) as other:
            if not (other.path and other.path.is_file() and other.path.stat().st_size):
                raise GalleryError(f"there is no gallery at {other.path}")
            with self._database.writing() as connection, other._database.reading() as source:
                for their_id, name in source.execute("SELECT id, name FROM people ORDER BY name"):
                    name, rows = clean_name(name), _samples_of(source, their_id)
                    if found := _counterpart(connection, their_id, name, rows):
                        person_id, joined[name] = found
                    else:
                        person_id = _add_person(connection, name, their_id)
                        new.append(name)
                    for row in rows:
                        Sample.decoded(row, other.path)  # so that no damage is taken in
                        added += connection.execute(_ADD_SAMPLE, (person_id, *row)).rowcount
        return Merged(new, joined, added)

    def embeddings(
        self, people: Sequence[Person], model: str, embed: Callable[[Sample], Array]
    ) -> dict[Person, Array]:
        """A row for each sample. Those that `model` has not embedded yet are made and cached."""
        query = (
            "SELECT id, vector FROM samples LEFT JOIN descriptions "
            "ON sample_id = id AND model = ? WHERE person_id = ?"
        )
        with self._database.reading() as connection:
            cached = {p: dict(connection.execute(query, (model, p.person_id))) for p in people}
        found, fresh = {}, []
        for person, vectors in cached.items():
            for sample_id in [key for key, vector in vectors.items() if vector is None]:
                if sample := self._sample(sample_id):
                    vectors[sample_id] = _vector_bytes(embed(sample))
                    fresh.append((model, vectors[sample_id], sample_id))
            if rows := [vectors[key] for key in sorted(vectors) if vectors[key]]:
                found[person] = np.frombuffer(bytearray().join(rows), _VECTOR_TYPE).reshape(
                    len(rows), -1
                )
        if fresh:
            # A read-only gallery works without its cache.
            with suppress(GalleryError), self._database.writing() as connection:
                connection.executemany(_CACHE_DESCRIPTION, fresh)
        return found

    def _sample(self, sample_id: int) -> Sample | None:
        """None if another process has just forgotten it."""
        with self._database.reading() as connection:
            row = connection.execute(f"{_SAMPLES} WHERE id = ?", (sample_id,)).fetchone()
        return Sample.decoded(StoredSample(*row), self.path) if row else None


def _samples_of(connection: sqlite3.Connection, person_id: str) -> list[StoredSample]:
    rows = connection.execute(f"{_SAMPLES} WHERE person_id = ? ORDER BY id", (person_id,))
    return list(map(StoredSample._make, rows))


def _id_named(connection: sqlite3.Connection, name: str) -> str | None:
    found = connection.execute("SELECT id FROM people WHERE name = ?", (name,)).fetchone()
    return found[0] if found else None


def _new_id() -> str:
    return f"p{secrets.token_hex(4)}"


def _add_person(connection: sqlite3.Connection, name: str, person_id: str) -> str:
    """Under that id, unless it is taken, or could not be part of a topic's name."""
    taken = "SELECT 1 FROM people WHERE id = ?"
    while not _ID.fullmatch(str(person_id)) or connection.execute(taken, (person_id,)).fetchone():
        person_id = _new_id()
    connection.execute("INSERT INTO people VALUES (?, ?)", (person_id, name))
    return person_id


def _counterpart(
    connection: sqlite3.Connection, their_id: str, name: str, samples: Sequence[StoredSample]
) -> tuple[str, str] | None:
    """The id and name here of another gallery's person: by their id, or else by their name.

    Two people can draw one id by chance, so they must share a picture as well.
    """
    query = (
        "SELECT digest, name FROM samples JOIN people ON people.id = person_id WHERE person_id = ?"
    )
    digests = {sample.digest for sample in samples}
    for digest, own_name in connection.execute(query, (their_id,)).fetchall():
        if digest in digests:
            return their_id, own_name
    person_id = _id_named(connection, name)
    return (person_id, name) if person_id else None


def _vector_bytes(vector: Array) -> bytes:
    return vector.astype(_VECTOR_TYPE).tobytes()
