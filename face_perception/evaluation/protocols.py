"""Runs the protocols on the test sets, or those that need no labels on a folder of people."""

import logging
import zlib
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from face_perception.errors import FacePerceptionError
from face_perception.evaluation import ablations, alignment, detection, enrollment, video
from face_perception.evaluation.dissertation import chapter_2, chapter_3, chapter_4, chapter_5
from face_perception.evaluation.naming import Naming
from face_perception.evaluation.parts import (
    NEED_NO_LABELS,
    OF_A_PUBLISHED_RECOGNIZER,
    OF_A_RECOGNIZER,
    expanded,
)
from face_perception.evaluation.photo_set import PhotoSet
from face_perception.evaluation.report import Report
from face_perception.evaluation.sets import Sets
from face_perception.evaluation.summary import add_summary
from face_perception.gallery import Gallery
from face_perception.pipeline import Pipeline
from face_perception.settings import RECOGNIZERS, Settings
from face_perception.training.augmentation import LabelledFace
from face_perception.training.datasets import labelled_points, photos_in, read_labelled

_log = logging.getLogger(__name__)
_CORE_FACES = 400  # for the dissertation's window detectors to learn from

_Rng = np.random.Generator


class Evaluation:
    """`data` holds the test sets, or else the user's own `<person>/<photo>`."""

    def __init__(
        self,
        data: Path,
        settings: Settings,
        pair_cascade: Path | None = None,
        teacher_labels: Path | None = None,
    ) -> None:
        root = data.resolve().parent if (data / "lfw_150x7").is_dir() else data
        self._has_test_sets = (root / "test" / "lfw_150x7").is_dir()
        self._data, self._settings = data, settings
        self._pair_cascade, self._teacher_labels = pair_cascade, teacher_labels
        self._pipeline = Pipeline(Gallery(), settings)
        self._sets, self.report = Sets(root, self._pipeline), Report(settings.recognizer)

    def run(self, parts: Collection[str], seed: int) -> Report:
        for part in expanded(parts):
            if part == "recognizers":
                self._other_recognizers(seed)
            else:
                self._measure(part, self._pipeline, seed)
        return self.report

    def _other_recognizers(self, seed: int) -> None:
        """sface takes part only where its file is named, since it is a download."""
        for name in RECOGNIZERS:
            if name != self._settings.recognizer and (name != "sface" or self._settings.model):
                pipeline = Pipeline(Gallery(), replace(self._settings, recognizer=name))
                is_published = name not in ("hog-bow", "sface")
                for part in OF_A_PUBLISHED_RECOGNIZER if is_published else OF_A_RECOGNIZER:
                    self._measure(part, pipeline, seed)
        add_summary(self.report)

    def _measure(self, part: str, pipeline: Pipeline, seed: int) -> None:
        """A part's draws depend on the seed alone: not on the recognizer, nor on other parts."""
        if self._has_test_sets or part in NEED_NO_LABELS:
            _log.info("Measuring %s, with %s", part, pipeline.settings.recognizer)
            rng = np.random.default_rng([seed, zlib.crc32(part.encode())])
            self._protocols(pipeline, rng)[part]()
        elif pipeline is self._pipeline:
            _log.info("Leaving out %s, which needs the labelled data sets.", part)

    def _protocols(self, pipeline: Pipeline, rng: _Rng) -> dict[str, Callable[[], None]]:
        sets, report, settings = self._sets, self.report, pipeline.settings
        naming, models = Naming(pipeline, report, rng), settings.models_path
        return {
            "detection": lambda: detection.measure(sets, self._teacher_labels, report),
            "alignment": lambda: self._alignment(rng),
            "naming": lambda: (
                naming.clear_photos(sets)
                if self._has_test_sets
                else naming.own_photos(self._people)
            ),
            "conditions": lambda: naming.conditions(sets),
            "coverings": lambda: naming.covered_alike(sets),
            "groups": lambda: naming.groups(sets),
            "video": lambda: video.measure_covered_alike(sets, settings, report, rng),
            "enrollment": lambda: self._enrollment(pipeline, naming, rng),
            "eye-pair": lambda: self._eye_pair(rng),
            "roll": lambda: self._roll(rng),
            "multi-hog": lambda: chapter_4.measure(self._people, models, report, rng),
            "hog-bow": lambda: chapter_5.measure(self._people, models, report, rng),
            "ablations": lambda: ablations.measure(sets, pipeline.detector, report),
        }

    @cached_property
    def _people(self) -> PhotoSet:
        if self._has_test_sets:
            return self._sets["lfw_150x7"]
        own = PhotoSet("people", self._data, photos_in(self._data), self._pipeline)
        if not own.photos or not own.sample_counts():
            raise FacePerceptionError(
                f"{self._data} must hold test/lfw_150x7 and the other test sets, or "
                "<person>/<photo> with two or more photos each of two or more people"
            )
        return own

    def _alignment(self, rng: _Rng) -> None:
        alignment.measure(self._sets, self.report)
        video.measure_rolls(self._sets, self._settings, self.report, rng)

    def _enrollment(self, pipeline: Pipeline, naming: Naming, rng: _Rng) -> None:
        if self._has_test_sets:
            enrollment.measure(self._sets, pipeline, self.report, rng)
            naming.forced_in(self._people)
        else:
            enrollment.measure_refusals("people photos", self._people, pipeline, self.report)

    def _core_faces(self, rng: _Rng) -> list[LabelledFace]:
        labels = list(labelled_points(self._sets.root / "train/landmarks").items())
        return read_labelled(dict(labels[k] for k in rng.permutation(len(labels))[:_CORE_FACES]))

    def _eye_pair(self, rng: _Rng) -> None:
        faces, found = self._sets.labelled("imm"), alignment.found_points(self._sets, "imm")
        chapter_2.measure(self._core_faces(rng), faces, found, self._pair_cascade, self.report, rng)

    def _roll(self, rng: _Rng) -> None:
        faces = {name: self._sets.labelled(name) for name in alignment.LABELLED_SETS}
        labels, detector = self._sets["imm"].labels, self._pipeline.detector
        chapter_3.measure(self._core_faces(rng), faces, labels, detector, self.report, rng)
