"""Takes in the people of another gallery, with one person a name and one name a person."""

import itertools
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from face_perception.detection.detector import FaceDetector
from face_perception.enrollment.screening import Claim, one_person, screen
from face_perception.errors import GalleryError
from face_perception.gallery import Gallery, Person, clean_name
from face_perception.gallery.backups import Backup
from face_perception.gallery.details import Details
from face_perception.gallery.editor import Editor
from face_perception.gallery.names import MAX_NAME_LENGTH
from face_perception.gallery.rows import digests_of, dropped_of, final_id
from face_perception.gallery.sample import StoredSample, embedding_from, vector_bytes
from face_perception.identification.index import GalleryIndex
from face_perception.imaging.arrays import Embeddings
from face_perception.recognition.catalog import load_recognizer
from face_perception.settings import Settings

_ROOM_FOR_A_NUMBER = 8  # letters, at the end of a namesake's name


@dataclass
class Imported:
    """What became of each person. The keys are their names in the other gallery."""

    new: list[str] = field(default_factory=list)
    joined: dict[str, str] = field(default_factory=dict)  # with this person here
    kept_apart: dict[str, str] = field(default_factory=dict)  # a namesake, under this name
    refused: dict[str, str] = field(default_factory=dict)  # for this reason
    forgotten: list[str] = field(default_factory=list)  # here, so they were not taken in
    added: int = 0  # samples


@dataclass
class _Plan:
    """For one person of the other gallery."""

    person: Person
    joins: str | None = None  # the id of a person here
    is_namesake: bool = False
    embeddings: Embeddings | None = None


def import_people(gallery: Gallery, backup: Backup, settings: Settings, force: bool) -> Imported:
    """The faces are compared first, so that the gallery is locked only while rows are copied."""
    run = _Import(gallery, backup, settings, force)
    plans = [plan for person in backup.people if (plan := run.plan(person))]
    with gallery.editing() as editor:
        for plan in plans:
            run.carry_out(editor, plan)
        backup.pass_on_forgotten(editor)
    return run.result


class _Import:
    def __init__(self, gallery: Gallery, backup: Backup, settings: Settings, force: bool) -> None:
        self._gallery, self._backup, self._settings, self._force = gallery, backup, settings, force
        self._directory = gallery.directory()
        self.result = Imported()

    @cached_property
    def _index(self) -> GalleryIndex:
        settings = self._settings
        detector = FaceDetector.load(settings.models_path, settings)
        return GalleryIndex(self._gallery, detector, load_recognizer(settings))

    def plan(self, person: Person) -> _Plan | None:
        """None for someone who is not taken in."""
        samples, directory = self._backup.samples(person), self._directory
        namesakes = sorted(directory.namesakes(person.name), key=lambda p: p.name != person.name)
        if person.external_id and (owner := directory.with_external_id(person.external_id)):
            namesakes = [owner]
        with self._gallery.database.reading() as connection:
            if (own_id := final_id(connection, person.person_id)) is None:
                self.result.forgotten.append(person.name)
                return None
            if own_id != person.person_id and own_id in directory.people:
                return _Plan(person, own_id)
            # Two people can draw one id by chance, so they must share a picture as well.
            digests = {sample.digest for sample in samples}
            for other_id in (own_id, *(namesake.person_id for namesake in namesakes)):
                dropped = dropped_of(connection, other_id) & {one.hex() for one in digests}
                if dropped or digests & digests_of(connection, other_id):
                    return _Plan(person, other_id)
        try:
            return self._plan_by_face(person, samples, namesakes) if samples else None
        except GalleryError as error:
            self.result.refused[person.name] = str(error)
            return None

    def carry_out(self, editor: Editor, plan: _Plan) -> None:
        theirs, result = plan.person, self.result
        person_id = final_id(editor.connection, plan.joins or theirs.person_id)
        if person_id is None:  # just now
            result.forgotten.append(theirs.name)
            return
        if person := editor.directory.people.get(person_id) if plan.joins else None:
            result.joined[theirs.name] = person.name
            is_free = theirs.person_id not in editor.directory.people
            if is_free and final_id(editor.connection, theirs.person_id) == theirs.person_id:
                editor.retire(theirs.person_id, "import", person_id)
        else:
            person = editor.create(self._free_name(editor, plan), theirs.person_id)
            if person.name == theirs.name:
                result.new.append(theirs.name)
            else:
                result.kept_apart[theirs.name] = person.name
            editor.set_details(person, Details(None, theirs.expires))
        if theirs.external_id and not (
            person.external_id or editor.directory.with_external_id(theirs.external_id)
        ):
            editor.set_details(person, Details(theirs.external_id))
        samples = self._backup.samples(theirs)
        if plan.embeddings is not None:  # they are cached, so that no robot computes them again
            for sample, embedding in zip(samples, plan.embeddings, strict=False):
                sample.vectors[self._index.recognizer.key] = vector_bytes(embedding)
        dropped = dropped_of(editor.connection, person.person_id)
        wanted = [sample for sample in samples if sample.digest.hex() not in dropped]
        result.added += editor.add_samples(person, wanted, "import")

    def _plan_by_face(
        self, person: Person, samples: list[StoredSample], namesakes: list[Person]
    ) -> _Plan:
        index, embeddings = self._index, self._embeddings(samples)
        for namesake, stored in index.embeddings(namesakes).items():
            ids = {person.external_id, namesake.external_id} - {None}
            same_face = one_person(index.recognizer, embeddings, stored)
            if self._force or (same_face and len(ids) < 2):
                return _Plan(person, namesake.person_id, embeddings=embeddings)
            if person.external_id and person.external_id == namesake.external_id:
                raise GalleryError(
                    f"the id {person.external_id!r} belongs to {namesake.name!r}, who has another "
                    "face: change one of the ids, or use force if they are one person"
                )
        clean_name(person.name)
        claim, rate = Claim(person.name, [embeddings]), self._settings.max_stranger_rate
        [refusals] = screen(index.recognizer, [claim], index.snapshot(), rate)
        # A match means nothing for pictures that were forced in with a mask, or with no clear face.
        flaws = (index.observe(sample.decoded()).quality.enrollment_flaw for sample in samples)
        if refusals and not self._force and not all(flaws):
            raise GalleryError(str(refusals[0]))
        return _Plan(person, None, bool(namesakes), embeddings)

    def _embeddings(self, samples: list[StoredSample]) -> Embeddings:
        recognizer, found = self._index.recognizer, []
        for sample in samples:
            cached = embedding_from(sample.vectors.get(recognizer.key), recognizer.size)
            found.append(self._index.embed(sample.decoded()) if cached is None else cached)
        return np.array(found)

    def _free_name(self, editor: Editor, plan: _Plan) -> str:
        """Two spellings of one name in the other gallery stay two people here."""
        name, directory = plan.person.name, editor.directory
        if not plan.is_namesake and all(one.name != name for one in directory.namesakes(name)):
            return name
        stem = name[: MAX_NAME_LENGTH - _ROOM_FOR_A_NUMBER]
        numbered = (f"{stem} ({number})" for number in itertools.count(2))
        return next(name for name in numbered if not directory.namesakes(name))
