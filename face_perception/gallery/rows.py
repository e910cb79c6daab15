"""Queries that the file and the server share."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from face_perception.gallery.sample import StoredSample

Head = tuple[int, str]  # the number and the token of a log's last entry
NO_HEAD: Head = (0, "")


class Tables(Protocol):
    """An open transaction, in SQLite or PostgreSQL. A parameter is written as a question mark."""

    def execute(self, query: str, values: Sequence[Any] = ..., /) -> Iterable[Any]: ...

    def executemany(self, query: str, rows: Sequence[Any], /) -> object: ...


class State(NamedTuple):
    """The one row of the table face_gallery."""

    token: str | None = None
    server: str | None = None
    synced_s: float | None = None


def state_of(tables: Tables) -> State:
    rows = tables.execute("SELECT token, server, synced FROM face_gallery")
    return State(*next(iter(rows), ()))


def head_of(tables: Tables) -> Head:
    rows = tables.execute("SELECT number, token FROM log ORDER BY number DESC LIMIT 1")
    head: Head = next(iter(rows), NO_HEAD)
    return head


def continues(tables: Tables, head: Head) -> bool:
    """Whether this log goes on from that entry, so that its later entries say what has changed."""
    query = "SELECT 1 FROM log WHERE number = ? AND token = ?"
    return head == NO_HEAD or bool(list(tables.execute(query, head)))


def expired_ids(tables: Tables, now_s: float) -> list[str]:
    return [row[0] for row in tables.execute("SELECT id FROM people WHERE expires <= ?", (now_s,))]


def final_id(tables: Tables, person_id: str) -> str | None:
    """The id that stands for this one now, after any joining. None if they were forgotten."""
    seen = set()
    while person_id not in seen:
        seen.add(person_id)
        for [successor] in tables.execute(
            "SELECT successor FROM retired WHERE id = ?", (person_id,)
        ):
            if successor is None:
                return None
            person_id = successor
    return person_id


def digests_of(tables: Tables, person_id: str) -> set[bytes]:
    query = "SELECT digest FROM samples WHERE person_id = ?"
    return {row[0] for row in tables.execute(query, (person_id,))}


def dropped_of(tables: Tables, person_id: str) -> set[str]:
    """The digests of the person's dropped samples, as hexadecimal text."""
    rows = tables.execute("SELECT dropped FROM people WHERE id = ?", (person_id,))
    return {digest for [dropped] in rows for digest in str(dropped).split()}


def samples_of(tables: Tables, person_id: str) -> list[StoredSample]:
    """In the order of their enrolment."""
    query = (
        "SELECT id, added, digest, points, source, picture FROM samples "
        "WHERE person_id = ? ORDER BY id"
    )
    vectors = "SELECT model, vector FROM descriptions WHERE sample_id = ?"
    return [
        StoredSample._make((*row, dict(tables.execute(vectors, row[:1]))))
        for row in list(tables.execute(query, (person_id,)))
    ]


def erase_people(tables: Tables, person_ids: Sequence[str]) -> None:
    """Their samples and embeddings go with them, and the log keeps nothing but their ids."""
    ids = [(person_id,) for person_id in person_ids]
    tables.executemany("DELETE FROM people WHERE id = ?", ids)
    tables.executemany("UPDATE log SET detail = NULL WHERE person_id = ? AND detail > ''", ids)
