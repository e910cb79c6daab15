"""Copies changes between the server and a mirror, in either direction.

The target's log is the start of the source's. The source's later entries are copied, and each
person whom they name is made the same as in the source.
"""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from face_perception.gallery.rows import Tables, erase_people, head_of

BATCH = 100  # people or log entries: about 20 MB of pictures
_LOG = "number, token, time, action, person_id, origin, detail"
_PEOPLE = "id, revision, expires, name, external_id, dropped"
_SAMPLES = "id, person_id, added, digest, points, source, picture"
_VECTORS = "sample_id, model, vector"


def copy_changes(source: Tables, target: Tables, to_mirror: bool) -> bool:
    """One batch. Returns whether there may be more."""
    query = f"SELECT {_LOG} FROM log WHERE number > ? ORDER BY number LIMIT {BATCH}"
    entries = list(source.execute(query, head_of(target)[:1]))
    if entries:
        _insert(target, "log", _LOG, entries)
        copy_people(source, target, sorted({entry[4] for entry in entries} - {None}), to_mirror)
        [last_sample] = source.execute("SELECT last_sample FROM face_gallery")
        target.execute("UPDATE face_gallery SET last_sample = ?", last_sample)
    return len(entries) == BATCH


def copy_people(source: Tables, target: Tables, ids: Sequence[str], to_mirror: bool) -> None:
    """A mirror takes nobody who has expired, even if the server has not erased them yet."""
    people = _select(source, f"{_PEOPLE} FROM people WHERE id", ids)
    if to_mirror:
        people = [row for row in people if row[2] is None or row[2] > time.time()]
    present = [row[0] for row in people]
    erase_people(target, sorted(set(ids) - set(present)))
    updates = ", ".join(f"{column} = excluded.{column}" for column in _PEOPLE.split(", ")[1:])
    _insert(target, "people", _PEOPLE, people, f"ON CONFLICT (id) DO UPDATE SET {updates}")

    wanted, held = (
        set(_select(tables, "id, person_id FROM samples WHERE person_id", present))
        for tables in (source, target)
    )
    # A new sample is deleted first as well, since it may have moved here from another person.
    target.executemany("DELETE FROM samples WHERE id = ?", [row[:1] for row in wanted ^ held])
    new = sorted(row[0] for row in wanted - held)
    for start in range(0, len(new), 3 * BATCH):
        batch = new[start : start + 3 * BATCH]
        _insert(
            target, "samples", _SAMPLES, _select(source, f"{_SAMPLES} FROM samples WHERE id", batch)
        )
        vectors = _select(source, f"{_VECTORS} FROM descriptions WHERE sample_id", batch)
        _insert(target, "descriptions", _VECTORS, vectors)

    target.executemany("DELETE FROM retired WHERE id = ?", list(zip(ids)))
    _insert(target, "retired", "id, successor", _select(source, "* FROM retired WHERE id", ids))


def _select(tables: Tables, query: str, keys: Sequence[object]) -> list[Any]:
    """`query` ends with the column that must hold one of the keys."""
    return list(tables.execute(f"SELECT {query} IN ({_marks(keys)})", keys)) if keys else []


def _insert(tables: Tables, table: str, columns: str, rows: list[Any], clause: str = "") -> None:
    marks = _marks(columns.split(","))
    tables.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks}) {clause}", rows)


def _marks(values: Iterable[object]) -> str:
    return ", ".join("?" for _ in values)
