"""The embeddings of stored samples: read from the file's cache, or made and put there."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from face_perception.errors import GalleryError
from face_perception.gallery.database import Database
from face_perception.gallery.directory import Person
from face_perception.gallery.rows import samples_of
from face_perception.gallery.sample import Sample, embedding_from, vector_bytes
from face_perception.imaging.arrays import Embedding

_PEOPLE_A_TRANSACTION = 500  # a writer waits for some tens of milliseconds at most
_CACHED = (
    "SELECT id, vector FROM samples LEFT JOIN descriptions ON sample_id = id AND model = ? "
    "WHERE person_id = ? ORDER BY id"
)
# The digest must match too, since the file may have been replaced meanwhile.
_STORE = (
    "REPLACE INTO descriptions (sample_id, model, vector) "
    "SELECT id, ?, ? FROM samples WHERE id = ? AND digest = ?"
)

# By sample id, in the order of enrolment. A damaged sample has None.
SampleEmbeddings = dict[int, Embedding | None]


class Model(NamedTuple):
    """What the gallery needs to know of a recognizer."""

    key: str
    size: int
    embed: Callable[[Sample], Embedding]


def embeddings_of(
    database: Database, people: Sequence[Person], model: Model, wait_s: float
) -> dict[Person, SampleEmbeddings]:
    found: dict[Person, SampleEmbeddings] = {}
    for start in range(0, len(people), _PEOPLE_A_TRANSACTION):
        batch, made = people[start : start + _PEOPLE_A_TRANSACTION], []
        with database.reading(wait_s) as connection:
            for person in batch:
                rows = connection.execute(_CACHED, (model.key, person.person_id))
                found[person] = {key: embedding_from(vector, model.size) for key, vector in rows}
        for person in batch:
            if missing := {key for key, embedding in found[person].items() if embedding is None}:
                with database.reading(wait_s) as connection:
                    samples = samples_of(connection, person.person_id)
                for sample in samples:
                    if sample.sample_id in missing:
                        with suppress(GalleryError):
                            vector = vector_bytes(model.embed(sample.decoded()))
                            found[person][sample.sample_id] = embedding_from(vector, model.size)
                            made.append((model.key, vector, sample.sample_id, sample.digest))
        if made:
            # A gallery that is read-only, full or locked works without its cache.
            with suppress(GalleryError), database.writing(wait_s, create=False) as connection:
                connection.executemany(_STORE, made)
    return found
