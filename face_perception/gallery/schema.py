"""The tables of format 2, for SQLite and PostgreSQL, and the way there from format 1.

SQLite moves rows between pages as a table changes, and can leave old copies behind. But it never
moves the part of a long row that does not fit in the page, and it overwrites that part when the
row is deleted. So in the file a page of padding stands before all that is personal in a row, and
no index holds anything personal. Erasing someone then touches their own pages and no others.
"""

import secrets
import sqlite3
import time

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"FACE", "big")
PAGE_BYTES = 4096

_TABLES = (
    # One row. The token changes with each write. `server` and `synced` are set in a mirror.
    """CREATE TABLE face_gallery (
        format INTEGER NOT NULL, token TEXT, last_sample {integer} NOT NULL,
        server TEXT, synced {real})""",
    # `dropped` lists the digests of dropped samples, so that no import brings them back.
    """CREATE TABLE people (
        id TEXT PRIMARY KEY, revision TEXT NOT NULL DEFAULT '', expires {real}, {padding}
        name TEXT NOT NULL, external_id TEXT, dropped TEXT NOT NULL DEFAULT '')""",
    "CREATE INDEX people_by_expiry ON people (expires) WHERE expires IS NOT NULL",
    """CREATE TABLE samples (
        id {integer} PRIMARY KEY, person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        added {real}, {padding}
        digest {bytes} NOT NULL, points TEXT NOT NULL, source TEXT, picture {bytes} NOT NULL)""",
    "CREATE INDEX samples_by_person ON samples (person_id)",
    # The cache of embeddings, under the name that it has had since format 1.
    """CREATE TABLE descriptions (
        sample_id {integer} NOT NULL REFERENCES samples ON DELETE CASCADE, model TEXT NOT NULL,
        {padding} vector {bytes} NOT NULL, PRIMARY KEY (sample_id, model))""",
    # The random token tells two galleries apart whose logs have the same length.
    """CREATE TABLE log (
        number {integer} PRIMARY KEY, token TEXT NOT NULL, time {real} NOT NULL,
        action TEXT NOT NULL, person_id TEXT, origin TEXT NOT NULL, {padding} detail TEXT)""",
    "CREATE INDEX log_by_person ON log (person_id)",
    # Ids that are out of use: joined with their successor, or forgotten if they have none.
    "CREATE TABLE retired (id TEXT PRIMARY KEY, successor TEXT)",
    f"INSERT INTO face_gallery (format, last_sample) VALUES ({FORMAT}, 0)",
)
SERVER_TABLES = [
    table.format(integer="BIGINT", real="DOUBLE PRECISION", bytes="BYTEA", padding="")
    for table in _TABLES
]
_PADDING = f"padding BLOB DEFAULT (zeroblob({PAGE_BYTES})),"
_FILE_TABLES = [
    table.format(integer="INTEGER", real="REAL", bytes="BLOB", padding=_PADDING)
    for table in _TABLES
]

# Temporary views hide the tables of the same name, so a file of format 1 reads as format 2.
_FORMAT_1_VIEWS = {
    "face_gallery": "SELECT NULL token, NULL server, NULL synced",
    "people": "SELECT *, '' revision, NULL expires, NULL external_id, '' dropped FROM main.people",
    "samples": "SELECT *, NULL added, NULL source FROM main.samples",
    "log": "SELECT 0 number, '' token, 0 time, '' action, '' person_id, '' origin, '' detail "
    "WHERE 0",
    "retired": "SELECT '' id, '' successor WHERE 0",
}


def new_token() -> str:
    return secrets.token_bytes(8).hex()


def create_tables(connection: sqlite3.Connection) -> None:
    for statement in _FILE_TABLES:
        connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT}")


def show_as_format_2(connection: sqlite3.Connection) -> None:
    """For a file of format 1 that is only read: an export, or one on a full disk."""
    for name, query in _FORMAT_1_VIEWS.items():
        connection.execute(f"CREATE TEMP VIEW {name} AS {query}")


def migrate(connection: sqlite3.Connection) -> None:
    """From format 1, inside the caller's transaction."""
    tables = ("descriptions", "samples", "people")
    for table in tables:
        connection.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    create_tables(connection)
    connection.execute("INSERT INTO people (id, name) SELECT id, name FROM old_people")
    owned = "SELECT id FROM old_samples WHERE person_id IN (SELECT id FROM people)"
    # One sample at a time, so that the next one reuses its pages and the file hardly grows.
    for sample_id in connection.execute(owned).fetchall():
        for statement in (
            "INSERT INTO samples (id, person_id, digest, points, picture) "
            "SELECT id, person_id, digest, points, picture FROM old_samples WHERE id = ?",
            "INSERT INTO descriptions (sample_id, model, vector) "
            "SELECT sample_id, model, vector FROM old_descriptions WHERE sample_id = ?",
            "DELETE FROM old_samples WHERE id = ?",
        ):
            connection.execute(statement, sample_id)
    for table in tables:
        connection.execute(f"DROP TABLE old_{table}")
    connection.execute(
        "UPDATE face_gallery SET last_sample = (SELECT coalesce(max(id), 0) FROM samples)"
    )
    connection.execute(
        "INSERT INTO log (number, token, time, action, origin, detail) "
        "VALUES (1, ?, ?, 'upgrade', 'face_perception', 'from format 1')",
        (new_token(), time.time()),
    )
