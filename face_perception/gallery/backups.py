"""Reads an exported gallery, and makes another gallery the same as it."""

import os
from pathlib import Path
from typing import NamedTuple

from face_perception.errors import GalleryError
from face_perception.gallery.database import Database
from face_perception.gallery.details import Details
from face_perception.gallery.directory import Directory, Person
from face_perception.gallery.editor import Editor
from face_perception.gallery.rows import final_id, samples_of
from face_perception.gallery.sample import StoredSample


class Restored(NamedTuple):
    """What `Gallery.restore` did."""

    people: int
    forgotten: int  # people in the backup who have been forgotten since, and were left out


class Backup:
    """A gallery file of any format. It is only read, and refused if any of it is damaged."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        self._database = Database(self.path)
        if not self._database.stamp():
            raise GalleryError(f"there is no gallery at {self.path}")
        self._database.verify()
        with self._database.reading() as connection:
            directory = Directory.read(connection).without_expired()
            retired = (str(row[0]) for row in connection.execute("SELECT id FROM retired"))
            self.forgotten_ids = [one for one in retired if not final_id(connection, one)]
        if damage := directory.describe_damage():
            raise GalleryError(f"{self.path}: {damage}")
        self.people = sorted(directory.people.values(), key=lambda person: person.name)
        for person in self.people:
            for sample in self.samples(person):
                try:
                    sample.decoded()
                except GalleryError as error:
                    raise GalleryError(f"{self.path}: {error}") from error

    def samples(self, person: Person) -> list[StoredSample]:
        with self._database.reading() as connection:
            return samples_of(connection, person.person_id)

    def pass_on_forgotten(self, editor: Editor) -> None:
        """So that an even older export cannot bring them here. Nobody here is removed."""
        for person_id in self.forgotten_ids:
            unknown = final_id(editor.connection, person_id) == person_id
            if unknown and person_id not in editor.directory.people:
                editor.retire(person_id, "forget")


def restore(editor: Editor, backup: Backup) -> Restored:
    """Only what differs from the backup is changed."""
    wanted = {p.person_id: p for p in backup.people if final_id(editor.connection, p.person_id)}
    for person_id, person in list(editor.directory.people.items()):
        if person_id not in wanted:
            editor.remove(person_id, "restore")
        elif person.external_id != wanted[person_id].external_id:
            editor.set_details(person, Details(""))  # someone else may need this id
    for person in wanted.values():
        if samples := backup.samples(person):
            _restore_person(editor, person, samples)
    backup.pass_on_forgotten(editor)
    return Restored(len(editor.directory.people), len(backup.people) - len(wanted))


def _restore_person(editor: Editor, wanted: Person, samples: list[StoredSample]) -> None:
    editor.release(wanted.person_id)
    person = editor.directory.people.get(wanted.person_id)
    person = person or editor.create(wanted.name, wanted.person_id)
    if person.name != wanted.name:
        editor.rename(person, wanted.name, "restore")
    kept = {(sample.digest, sample.points, sample.picture) for sample in samples}
    own = samples_of(editor.connection, person.person_id)
    if others := [s.sample_id for s in own if (s.digest, s.points, s.picture) not in kept]:
        editor.remove_samples(person, others, "restore")
    editor.add_samples(person, samples, "restore")
    editor.set_details(person, Details(wanted.external_id, wanted.expires or "never"))
