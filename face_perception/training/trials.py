"""Compares held-out people with each other, all of them seen in the same made-up conditions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from face_perception.detection.detector import FaceDetector
from face_perception.imaging.arrays import Array, GrayImage
from face_perception.imaging.geometry import Similarity
from face_perception.imaging.warping import Frame, framing
from face_perception.recognition.calibration import joined_terms, view_terms
from face_perception.recognition.methods.method import Method
from face_perception.recognition.quality import measure_quality
from face_perception.runtime.batch import each_seeded
from face_perception.training import augmentation
from face_perception.training.labels import TrainingFace

_EYE_DISTANCE_PX, _SIDE_PX = 36, 144
_TO_MEAN_FACE = framing(_EYE_DISTANCE_PX, _SIDE_PX, eye_row=58)
_SAMPLES_A_PERSON = (1, 3, 8)


class Conditions(NamedTuple):
    worn: tuple[str, ...] = ()
    blur: float = 0.0  # in eye distances
    zoom: float = 1.0
    light: float = 1.0


CLEAN = Conditions()
_View = tuple[Array, Array, str, str]
CONDITIONS = (
    CLEAN,
    *(Conditions((kind,)) for kind in ("mask", "sunglasses", "cap", "scarf") * 2),
    Conditions(("mask", "cap")),
    Conditions(("mask",), zoom=0.4),
    Conditions(("glasses",)),
    Conditions(("object",)),
    *(Conditions(blur=blur) for blur in (0.22, 0.4)),
    *(Conditions(zoom=zoom) for zoom in (0.45, 0.27)),
    *(Conditions(light=light) for light in (0.2, 0.08)),
)


class Views(NamedTuple):
    """The faces of one set that can be scored, in one of the conditions."""

    conditions: Conditions
    features: Array
    terms: Array
    people: Array
    photos: Array


class Trial(NamedTuple):
    """Some faces against some enrolled people."""

    room: str
    similarities: Array  # faces x people
    face_terms: Array
    people_terms: Array
    own: Array  # faces x people: another photo of the same person
    stranger: Array
    conditions: tuple[Conditions, Conditions]  # of the faces, and of the people's samples

    @property
    def is_clean(self) -> bool:
        return self.conditions == (CLEAN, CLEAN)


def room_views(
    faces: Sequence[TrainingFace],
    method: Method,
    detector: FaceDetector,
    count: int,
    rng: np.random.Generator,
) -> Iterator[Views]:
    """All the faces as they are, and then about `count` of them in each of the other CONDITIONS."""

    def view(job: tuple[TrainingFace, Conditions, int], rng: np.random.Generator) -> _View | None:
        face, conditions, make = job
        gray, points = _in_conditions(face, conditions, np.random.default_rng(make), rng)
        frame = Frame(gray)
        found = detector.follow(frame.gray, detector.inspect(frame.gray, points))
        if found is None or (quality := measure_quality(frame.gray, found)).flaw:
            return None
        features = method.features(frame, found.points)
        return features, view_terms(quality.defects), face.person, str(face.photo)

    for conditions in CONDITIONS:
        make = int(rng.integers(2**63))
        some = faces if conditions == CLEAN else _some_people(faces, count, rng)
        views = each_seeded("views", view, [(face, conditions, make) for face in some], rng)
        if kept := [one for one in views if one]:
            yield Views(conditions, *map(np.array, zip(*kept, strict=True)))


def _some_people(
    faces: Sequence[TrainingFace], count: int, rng: np.random.Generator
) -> list[TrainingFace]:
    """Up to three photos of each."""
    people = np.array([face.person for face in faces])
    own = (
        np.flatnonzero(people == person) for person in rng.permutation(np.unique(people))[:count]
    )
    return [faces[k] for photos in own for k in rng.permutation(photos)[:3].tolist()][:count]


def room_trials(
    room: str, views: Iterator[Views], method: Method, alone: bool, rng: np.random.Generator
) -> list[Trial]:
    """Everyone alike, and enrolled from clean photos. `alone` enrols one person at a time."""
    trials, clean = [], None
    for faces in views:
        clean = clean or faces
        most = int(np.unique(faces.people, return_counts=True)[1].max())
        counts = sorted({min(count, most - (faces is clean)) or 1 for count in _SAMPLES_A_PERSON})
        cases = [(faces, count) for count in counts]
        if faces is not clean and not alone:
            cases.append((clean, int(rng.choice(counts))))
        trials += [_trial(room, one, faces, count, method, alone, rng) for one, count in cases]
    return [trial for trial in trials if trial.stranger.any()]


def _trial(
    room: str,
    enrolled: Views,
    faces: Views,
    count: int,
    method: Method,
    alone: bool,
    rng: np.random.Generator,
) -> Trial:
    people = np.unique(enrolled.people)
    samples = [rng.permutation(np.flatnonzero(enrolled.people == one))[:count] for one in people]
    terms, weights = zip(*(joined_terms(enrolled.terms[own]) for own in samples), strict=True)
    templates = list(map(method.template, (enrolled.features[own] for own in samples), weights))
    matchers = [
        method.matcher(some) for some in ([[t] for t in templates] if alone else [templates])
    ]
    similarities = np.hstack([[match(face) for face in faces.features] for match in matchers])
    same = faces.people[:, None] == people
    is_new = ~np.isin(faces.photos, enrolled.photos[np.concatenate(samples)])
    return Trial(
        room,
        similarities,
        faces.terms,
        np.array(terms),
        same & is_new[:, None],
        ~same,
        (faces.conditions, enrolled.conditions),
    )


def _in_conditions(
    face: TrainingFace,
    conditions: Conditions,
    shared: np.random.Generator,
    own: np.random.Generator,
) -> tuple[GrayImage, Array]:
    if conditions == CLEAN:
        return face.gray, face.points
    face = augmentation.seen_through(face, face.transform @ _TO_MEAN_FACE, (_SIDE_PX, _SIDE_PX))
    gray = augmentation.wearing(face, list(conditions.worn), shared).gray
    gray = augmentation.relit(gray, _EYE_DISTANCE_PX, shared)
    if conditions.blur:
        gray = augmentation.blurred(gray, conditions.blur * _EYE_DISTANCE_PX, shared)
    gray = augmentation.shrunk(gray, conditions.zoom)
    if conditions.light < 1:
        gray = augmentation.darkened(gray, conditions.light, shared.uniform(0.7, 2), own)
    zoom = len(gray) / _SIDE_PX
    return gray, Similarity(zoom, (zoom - 1) / 2 * (1 + 1j))(face.points)
