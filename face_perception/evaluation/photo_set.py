"""Photos of people. Each is searched once, and embedded once by each recognizer that is asked."""

import itertools
import logging
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from face_perception.alignment.landmarks import Landmarks
from face_perception.detection.detector import most_central
from face_perception.enrollment.subject import choose_subject, take_sample
from face_perception.errors import EnrollmentError, ImageError
from face_perception.gallery import Sample
from face_perception.identification.index import GalleryIndex
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import Array, ColorImage
from face_perception.imaging.warping import Frame
from face_perception.media.photos import read_photo
from face_perception.pipeline import Pipeline
from face_perception.runtime.batch import each
from face_perception.training.datasets import person_of

_log = logging.getLogger(__name__)
_Item = TypeVar("_Item")
_NO_FRAME = Frame(np.zeros((1, 1), np.uint8))

Observations = Sequence[Observation | None]  # one a photo; None for a missed or refused face


class Photo(NamedTuple):
    """A photo, and the faces that were found in it."""

    path: Path
    shape: tuple[int, int]
    faces: Sequence[Landmarks]  # largest first

    @property
    def face(self) -> Landmarks | None:
        """The one that is meant, which is the most central."""
        return most_central(self.faces, self.shape) if self.faces else None


class PhotoSet:
    """Photos under `folder`, as `read` gives them. Files that are no photos are left out."""

    def __init__(
        self,
        name: str,
        folder: Path,
        paths: Iterable[Path],
        pipeline: Pipeline,
        read: Callable[[Path], ColorImage] = read_photo,
    ) -> None:
        self.name, self.folder, self.read = name, folder, read
        searched = each(name, lambda path: self._searched(path, pipeline), paths)
        self.photos = [photo for photo in searched if photo]
        self._observations: dict[Hashable, dict[int, Observation | None]] = {}
        self._index: GalleryIndex | None = None

    @cached_property
    def labels(self) -> Array:
        """For each photo, its person's number."""
        people = [person_of(photo.path, self.folder) for photo in self.photos]
        return np.unique(people, return_inverse=True)[1]

    def sample_counts(self) -> list[int]:
        """Of 1, 2 and 3, those that leave at least two people a photo to be tried with."""
        photos = np.bincount(self.labels)
        return [count for count in (1, 2, 3) if np.sum(photos > count) >= 2]

    def first(self, count: int) -> Array:
        """For each photo, whether it is among its person's first so many."""
        labels = self.labels
        return np.array([np.sum(labels[:k] == label) < count for k, label in enumerate(labels)])

    def probes(self, index: GalleryIndex, only: Array | bool = True) -> Observations:
        """The faces as `identify` observes them. Those that `only` leaves out are None."""
        recognizer = index.recognizer

        def observe(photo: Photo) -> Observation | None:
            face = photo.face
            return Observation(Frame(self.read(photo.path)), face, recognizer) if face else None

        return self._observed(index, "probe", observe, only)

    def samples(
        self, index: GalleryIndex, force: bool = False, only: Array | bool = True
    ) -> Observations:
        """The faces as the gallery index observes them after enrolment."""

        def observe(photo: Photo) -> Observation | None:
            sample = self.sample(photo, force)
            return index.observe(sample) if sample else None

        return self._observed(index, ("sample", force), observe, only)

    def sample(self, photo: Photo, force: bool = False) -> Sample | None:
        """What enrolment would store of this photo alone, or None if it would refuse it."""
        with suppress(EnrollmentError):
            subject = choose_subject(photo.faces, photo.shape, force, is_photo=True)
            return take_sample(Frame(self.read(photo.path)), subject, force)
        return None

    def _observed(
        self,
        index: GalleryIndex,
        kind: Hashable,
        observe: Callable[[Photo], Observation | None],
        only: Array | bool,
    ) -> Observations:
        if index is not self._index:  # recognizers take turns, and some have large embeddings
            self._index, self._observations = index, {}
        known = self._observations.setdefault(kind, {})
        wanted = np.broadcast_to(only, len(self.photos))
        new = [place for place in np.flatnonzero(wanted).tolist() if place not in known]
        made = each(self.name, lambda place: _without_frame(observe(self.photos[place])), new)
        known.update(zip(new, made, strict=True))
        return [known[place] if is_wanted else None for place, is_wanted in enumerate(wanted)]

    def _searched(self, path: Path, pipeline: Pipeline) -> Photo | None:
        try:
            bgr = self.read(path)
            faces = [observation.landmarks for observation in pipeline.observe(bgr)]
        except ImageError as error:
            _log.warning("Skipped %s: %s", path, error)
            return None
        return Photo(path, (bgr.shape[0], bgr.shape[1]), faces)


def _without_frame(observation: Observation | None) -> Observation | None:
    """With all that naming reads already computed. Thousands of frames would fill the memory."""
    if observation is None:
        return None
    kept = replace(observation, frame=_NO_FRAME)
    vars(kept).update(quality=observation.quality, embedding=observation.embedding)
    return kept


def among(items: Sequence[_Item], chosen: Array) -> list[_Item]:
    """`chosen` says of each item whether to keep it."""
    return list(itertools.compress(items, chosen))


def draw_samples(labels: Array, people: Array, count: int, rng: np.random.Generator) -> list[Array]:
    """For each of these people, the indices of the photos that they are enrolled from."""
    return [rng.permutation(np.flatnonzero(labels == person))[:count] for person in people]
