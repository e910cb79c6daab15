"""Each kind of change to a gallery, with its entry in the log."""

import secrets
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable

from face_perception.errors import GalleryError
from face_perception.gallery.details import Details, as_time, expiry_s
from face_perception.gallery.directory import PERSON_ID, Directory, Person
from face_perception.gallery.names import clean_name
from face_perception.gallery.rows import digests_of, dropped_of, erase_people
from face_perception.gallery.sample import StoredSample
from face_perception.gallery.schema import new_token


class Editor:
    """Works inside one transaction. `directory` follows its changes."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        directory: Directory,
        origin: str,
        after_change: Callable[[], None] = lambda: None,
    ) -> None:
        self.connection = connection
        self.directory = directory.caught_up(connection).without_expired().copy()
        self._origin, self._after_change = origin, after_change

    def enroll(self, name: str, samples: Iterable[StoredSample], details: Details) -> int:
        """Returns how many of the samples are new."""
        person = self.directory.find(name) or self.create(clean_name(name))
        added = self.add_samples(person, samples, "enroll")
        self.set_details(person, details)
        return added

    def create(self, name: str, person_id: str = "") -> Person:
        """Under that id if it is free. The caller adds samples, which logs the new person."""
        query = "SELECT 1 FROM people WHERE id = :id UNION SELECT 1 FROM retired WHERE id = :id"
        while not PERSON_ID.fullmatch(person_id) or self._has(query, person_id):
            person_id = f"p{secrets.token_hex(4)}"
        self.connection.execute("INSERT INTO people (id, name) VALUES (?, ?)", (person_id, name))
        self.directory.read_again(self.connection, person_id)
        return self.directory.people[person_id]

    def add_samples(self, person: Person, samples: Iterable[StoredSample], action: str) -> int:
        """Those that the person does not have already."""
        known, sources = digests_of(self.connection, person.person_id), []
        for sample in samples:
            if sample.digest not in known:
                known.add(sample.digest)
                sources.append(sample.source)
                self._insert(person, sample)
        if sources:
            files = ", ".join(dict.fromkeys(filter(None, sources)))
            self._log(action, person.person_id, _count(len(sources)) + (files and f" from {files}"))
        return len(sources)

    def rename(self, person: Person, name: str, action: str = "rename") -> Person:
        """This also repairs a damaged row."""
        expires_s = person.expires and person.expires.timestamp()
        self._update(person, name=name, external_id=person.external_id, expires=expires_s)
        self._log(action, person.person_id, f"from {person.name} to {name}")
        return person._replace(name=name)

    def set_details(self, person: Person, details: Details) -> None:
        """An empty outside id removes the one that the person has."""
        external_id, expires = details
        if external_id is not None and (external_id or None) != person.external_id:
            if external_id and (owner := self.directory.with_external_id(external_id)):
                raise GalleryError(f"the id {external_id!r} belongs to {owner.name!r}")
            self._update(person, external_id=external_id or None)
            self._log("set", person.person_id, f"id {external_id or 'removed'}")
        if expires is not None and (at := as_time(expiry_s(expires))) != person.expires:
            self._update(person, expires=at and at.timestamp())
            when = at.isoformat(" ", "seconds") if at else "never"
            self._log("set", person.person_id, f"expires {when}")

    def drop(self, person: Person, sample_ids: Collection[int]) -> None:
        query = "SELECT id, digest FROM samples WHERE person_id = ?"
        digests = dict(self.connection.execute(query, (person.person_id,)))
        if unknown := [sample_id for sample_id in sample_ids if sample_id not in digests]:
            own = ", ".join(map(str, sorted(digests)))
            raise GalleryError(f"{person.name!r} has no sample {unknown[0]}, only {own}")
        if digests.keys() <= set(sample_ids):
            raise GalleryError(f"{person.name!r} would have no sample left: use 'gallery forget'")
        self.remove_samples(person, sample_ids, "drop")
        dropped = (digests[sample_id] for sample_id in sample_ids)
        self._remember_dropped(person, {one.hex() for one in dropped if isinstance(one, bytes)})

    def remove_samples(self, person: Person, sample_ids: Collection[int], action: str) -> None:
        self.connection.executemany("DELETE FROM samples WHERE id = ?", zip(sample_ids))
        self._log(action, person.person_id, f"removed sample {', '.join(map(str, sample_ids))}")

    def join(self, source: Person, target: Person) -> None:
        """The target keeps its name, id and expiry, and gains the samples."""
        if source == target:
            raise GalleryError(f"{source.name!r} cannot be merged with itself")
        if source.external_id and target.external_id:
            raise GalleryError(
                f"{source.name!r} has the id {source.external_id!r} and {target.name!r} has "
                f"{target.external_id!r}: if they are one person, remove an id with 'gallery set'"
            )
        moved = self.connection.execute(
            "UPDATE samples SET person_id = :target WHERE person_id = :source "
            "AND digest NOT IN (SELECT digest FROM samples WHERE person_id = :target)",
            {"source": source.person_id, "target": target.person_id},
        ).rowcount
        self._remember_dropped(target, dropped_of(self.connection, source.person_id))
        self._update(target, external_id=target.external_id or source.external_id)
        self._log("merge", target.person_id, f"{_count(moved)} from {source.name}")
        self.retire(source.person_id, "merge", target.person_id)

    def retire(self, person_id: str, action: str, successor: str | None = None) -> None:
        """Erase the person, and keep the id so that no import brings them back."""
        self.connection.execute("REPLACE INTO retired VALUES (?, ?)", (person_id, successor))
        self.remove(person_id, action)

    def expire(self, person_ids: Iterable[str]) -> None:
        for person_id in person_ids:
            self.retire(person_id, "expire")

    def remove(self, person_id: str, action: str) -> None:
        erase_people(self.connection, [person_id])
        self._log(action, person_id)

    def release(self, person_id: str) -> None:
        """Let an id that was joined with another be used again."""
        self.connection.execute("DELETE FROM retired WHERE id = ?", (person_id,))

    def _insert(self, person: Person, sample: StoredSample) -> None:
        execute = self.connection.execute
        execute("UPDATE face_gallery SET last_sample = last_sample + 1")
        sample_id = execute(
            "INSERT INTO samples (id, person_id, added, digest, points, source, picture) "
            "VALUES ((SELECT last_sample FROM face_gallery), ?, ?, ?, ?, ?, ?)",
            (person.person_id, *sample[1:-1]),
        ).lastrowid
        self.connection.executemany(
            "INSERT INTO descriptions (sample_id, model, vector) VALUES (?, ?, ?)",
            [(sample_id, *cached) for cached in sample.vectors.items()],
        )

    def _remember_dropped(self, person: Person, digests: set[str]) -> None:
        digests = digests | dropped_of(self.connection, person.person_id)
        self._update(person, dropped=" ".join(sorted(digests)))

    def _update(self, person: Person, **columns: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self.connection.execute(
            f"UPDATE people SET {assignments} WHERE id = ?", (*columns.values(), person.person_id)
        )

    def _log(self, action: str, person_id: str, detail: str | None = None) -> None:
        """Readers and mirrors learn from the log whom to read again, so each change needs this."""
        token = new_token()
        self.connection.execute("UPDATE people SET revision = ? WHERE id = ?", (token, person_id))
        self.connection.execute(
            "INSERT INTO log (token, time, action, person_id, origin, detail) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            (token, time.time(), action, person_id, self._origin, detail),
        )
        self.directory.read_again(self.connection, person_id)
        self._after_change()

    def _has(self, query: str, person_id: str) -> bool:
        return self.connection.execute(query, {"id": person_id}).fetchone() is not None


def _count(samples: int) -> str:
    return f"{samples} sample{'s' * (samples != 1)}"
