"""Protocols that need a video. The clips are made from the photos of `imm`."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from face_perception.detection.video import VideoDetector
from face_perception.evaluation import alignment
from face_perception.evaluation.conditions import with_noise
from face_perception.evaluation.photo_set import PhotoSet, draw_samples
from face_perception.evaluation.report import Figure, Report, Row
from face_perception.evaluation.sets import SHARED, Sets
from face_perception.face import Status
from face_perception.gallery import Gallery
from face_perception.identification.observation import Observation
from face_perception.imaging.arrays import ColorImage, Image, Points
from face_perception.imaging.geometry import Similarity, rotation
from face_perception.imaging.warping import Frame, Pyramid
from face_perception.pipeline import Pipeline
from face_perception.runtime.batch import each_seeded
from face_perception.settings import Settings
from face_perception.tracking.tracker import Tracker
from face_perception.training.augmentation import LabelledFace, rolled_to

_ROLLS_DEG, _PHOTOS_A_ROLL = range(-90, 91, 10), 40
_FRAMES_A_SECOND = 30
_CLIP_FRAMES, _CLIP_STEP_S = 12, 0.1  # time for a name to settle
_CLIP_SIDE_PX, _CLIP_SHRINK = 224, 1.6  # the head, with about 50 px between the eyes
_SWAY = (0.5, 2.0, 2.0)  # from frame to frame: degrees of roll, and pixels across and down
_GALLERIES, _PEOPLE, _SAMPLES = 3, 3, 3


def measure_rolls(sets: Sets, settings: Settings, report: Report, rng: np.random.Generator) -> None:
    """Each face appears in an empty video at some moment, and has a second to be found."""
    faces = sets.labelled("imm")

    def at_roll(
        degrees: int, rng: np.random.Generator
    ) -> list[tuple[Points | None, float, Points]]:
        pipeline, chosen = (
            Pipeline(Gallery(), settings),
            rng.permutation(len(faces))[:_PHOTOS_A_ROLL].tolist(),
        )
        rolled = (rolled_to(gray, points, degrees) for gray, points in (faces[k] for k in chosen))
        return [(*_first_found(pipeline, face, rng), face[1]) for face in rolled]

    cases = [case for own in each_seeded("rolls", at_roll, _ROLLS_DEG, rng) for case in own]
    points, waits_s, truths = zip(*cases, strict=True)
    row = alignment.alignment_row(points, truths)
    row["99% of them within, s"] = Figure(float(np.nanpercentile(waits_s, 99)))
    report.add(alignment.TITLE, "imm from -90 to 90 degrees, as video", row)


def _first_found(
    pipeline: Pipeline, face: LabelledFace, rng: np.random.Generator
) -> tuple[Points | None, float]:
    """The points, and the seconds that finding them took."""
    (gray, truth), enters = face, int(rng.integers(1, 20))
    frames = [np.zeros_like(gray)] * enters + [gray] * _FRAMES_A_SECOND
    pipeline.end_tracks()
    for number, frame in enumerate(frames):
        faces = pipeline.track(frame, number / _FRAMES_A_SECOND)
        if (points := alignment.points_at(truth, (face.points for face in faces))) is not None:
            return points, (number + 1 - enters) / _FRAMES_A_SECOND
    return None, np.nan


def measure_covered_alike(
    sets: Sets, settings: Settings, report: Report, rng: np.random.Generator
) -> None:
    """Everyone appears in a clip. One frame with a wrong name counts against the whole clip."""
    photo_sets = [sets.imm(change) for change in SHARED]
    measure = partial(_covered_row, sets.points("imm"), settings)
    rows = each_seeded("clips", measure, photo_sets, rng)
    for photos, row in zip(photo_sets, rows, strict=True):
        name = f"{photos.name}, as video, {_PEOPLE} enrolled from {_SAMPLES} such"
        report.add("Everyone covered alike, in video", name, row, settings.recognizer)


def _covered_row(
    points: Mapping[Path, Points], settings: Settings, photos: PhotoSet, rng: np.random.Generator
) -> Row:
    people = np.unique(photos.labels)
    indices = draw_samples(photos.labels, people, _SAMPLES + 1, rng)  # the last is for the clip
    drawn = [[photos.photos[k] for k in own] for own in indices]
    galleries = rng.permutation(people)[: _GALLERIES * _PEOPLE].reshape(_GALLERIES, -1).tolist()
    pipelines = [Pipeline(Gallery(), settings) for _ in galleries]
    for pipeline, enrolled in zip(pipelines, galleries, strict=True):
        for person in enrolled:
            if usable := [photos.read(one.path) for one in drawn[person][:_SAMPLES] if one.faces]:
                pipeline.enroll(str(person), usable, force=True)
    tracked, named, strangers_named = [], [], []
    for person, own in enumerate(drawn):
        path = own[_SAMPLES].path
        clip = _observed(pipelines[0], _swaying(photos.read(path), points[path], rng))
        tracked += [any(clip)] * len(galleries)
        for pipeline, enrolled in zip(pipelines, galleries, strict=True):
            names = _names_shown(pipeline, clip)
            if person in enrolled:
                named.append(names == {str(person)})
            else:
                strangers_named.append(bool(names))
    return {
        "clips with a track %": Figure.share(tracked),
        "clips named %": Figure.share(named),
        "strangers named %": Figure.share(strangers_named),
    }


def _observed(pipeline: Pipeline, clip: Sequence[Image]) -> list[list[Observation]]:
    """Each frame's faces. They do not depend on the gallery, so each is embedded once at most."""
    video, recognizer = VideoDetector(pipeline.detector), pipeline.index.recognizer
    return [
        [
            Observation(frame, face, recognizer)
            for face in video.find(frame, number * _CLIP_STEP_S, pipeline.settings)
        ]
        for number, frame in enumerate(map(Frame, clip))
    ]


def _names_shown(pipeline: Pipeline, clip: Sequence[Sequence[Observation]]) -> set[str]:
    """By any track in any frame, with this pipeline's gallery."""
    tracker, snapshot = Tracker(), pipeline.index.snapshot()
    rate = pipeline.settings.max_stranger_rate
    return {
        snapshot.people[track.verdict.nearest].name
        for number, observations in enumerate(clip)
        for track in tracker.update(observations, snapshot, rate, number * _CLIP_STEP_S)
        if track.verdict.status is Status.KNOWN and track.verdict.nearest is not None
    }


def _swaying(bgr: ColorImage, points: Points, rng: np.random.Generator) -> list[ColorImage]:
    """The head under a camera that sways a little, with new sensor noise in each frame."""
    photo, centre, frames = Pyramid(bgr), complex(*np.nanmean(points, axis=0)), []
    from_middle = Similarity(1, -_CLIP_SIDE_PX / 2 * (1 + 1j))
    for degrees, x, y in np.cumsum(rng.normal(0, _SWAY, (_CLIP_FRAMES, 3)), axis=0):
        sway = Similarity(rotation(degrees, _CLIP_SHRINK), centre + complex(x, y)) @ from_middle
        frames.append(with_noise(photo.view(sway, (_CLIP_SIDE_PX, _CLIP_SIDE_PX)), rng))
    return frames
