"""Runs the protocols on the test sets, or those that need no labels on a folder of people."""

import logging
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from face_perception.errors import FacePerceptionError
from face_perception.evaluation import ablations, alignment, recognition
from face_perception.evaluation.dissertation import chapter_2, chapter_3, chapter_4, chapter_5
from face_perception.evaluation.recognition import OpenSetProtocol, Outcomes, pooled, rates_row
from face_perception.evaluation.report import Figure, Report
from face_perception.evaluation.subjects import Subjects
from face_perception.gallery import Gallery
from face_perception.pipeline import Pipeline
from face_perception.recognition.catalog import load_recognizer
from face_perception.recognition.recognizer import Recognizer
from face_perception.settings import RECOGNIZERS, Settings
from face_perception.training.augmentation import LabelledFace
from face_perception.training.datasets import labelled_points, read_labelled

_log = logging.getLogger(__name__)
_GALLERY_SIZES = (1, 3, 10, 30)
_USUAL_GALLERY = 10
_CORE_FACES = 400

_Set = tuple[Subjects, Subjects | None]  # people to enrol, and more strangers


class Evaluation:
    def __init__(self, data: Path, settings: Settings, pair_cascade: Path | None = None) -> None:
        root = data.resolve().parent if (data / "lfw_150x7").is_dir() else data
        self._root = root if (root / "test" / "lfw_150x7").is_dir() else None
        self._data, self._settings, self._pair_cascade = data, settings, pair_cascade
        self._pipeline, self.report = Pipeline(Gallery(), settings), Report()

    def run(self, parts: Collection[str], seed: int) -> Report:
        protocols = {
            "pipeline": self._pipeline_part,
            "eye-pair": self._eye_pair,
            "roll": self._roll,
            "multi-hog": self._multi_hog,
            "hog-bow": self._hog_bow,
            "recognizers": self._recognizers,
            "additions": self._additions,
        }
        for index, (part, measure) in enumerate(protocols.items()):
            if part in parts and self._root is None and part in ("eye-pair", "roll"):
                _log.info("Leaving out %s, which needs the labelled data sets.", part)
            elif part in parts:
                _log.info("Measuring: %s", part)
                measure(np.random.default_rng([seed, index]))
        return self.report

    @cached_property
    def _sets(self) -> list[_Set]:
        """The last is the one for the dissertation's recognition tables."""
        detector = self._pipeline.detector
        if self._root is None:
            own = Subjects.locate("people", self._data, detector)
            if not own.photos or not own.sample_counts():
                raise FacePerceptionError(
                    f"{self._data} must hold test/lfw_150x7 and the other test sets, or "
                    "<person>/<photo> with two or more photos each of two or more people"
                )
            return [(own, None)]
        imm, lfw, strangers = (
            Subjects.locate(name, self._root / "test" / folder, detector)
            for name, folder in (("imm", "imm"), ("lfw", "lfw_150x7"), ("others", "lfw_strangers"))
        )
        return [(imm, None), (lfw, strangers)]

    @cached_property
    def _labelled(self) -> dict[str, list[LabelledFace]]:
        names = ("lfw_eyes", "imm") if self._root else ()
        labels = {name: labelled_points(self._folder(f"test/{name}")) for name in names}
        return {name: read_labelled(dict(sorted(own.items()))) for name, own in labels.items()}

    def _folder(self, name: str) -> Path:
        assert self._root is not None
        return self._root / name

    def _core_faces(self, rng: np.random.Generator) -> list[LabelledFace]:
        labels = list(labelled_points(self._folder("train/landmarks")).items())
        return read_labelled(dict(labels[k] for k in rng.permutation(len(labels))[:_CORE_FACES]))

    def _protocol(self, people: _Set, recognizer: Recognizer | None = None) -> OpenSetProtocol:
        index, rate = self._pipeline.index, self._settings.max_stranger_rate
        return OpenSetProtocol(
            *people, recognizer or index.recognizer, self._pipeline.detector, rate
        )

    def _pipeline_part(self, rng: np.random.Generator) -> None:
        detector, add, title = self._pipeline.detector, self.report.add, "Detection and alignment"
        for name, faces in self._labelled.items():
            add(title, name, alignment.pipeline_row(faces, detector))
        if self._root:
            tilted = alignment.tilt_row(self._labelled["imm"], self._pipeline, rng)
            add(title, "imm from -90 to 90 degrees, as video", tilted)
            found = alignment.face_counts(self._folder("train/orl"), detector) > 0
            add(title, "orl", {"found %": Figure.over_photos(100.0 * found)})
            false = alignment.face_counts(self._folder("test/no_faces"), detector)
            add("False faces", "no_faces", {"false faces a scene": Figure.over_photos(false)})
        usual = []
        for people in self._sets:
            subjects, contest = people[0], self._protocol(people)
            refused = Figure.over_photos(100.0 * (p.sample is None) for p in subjects.photos)
            name = "lfw_150x7" if subjects.name == "lfw" else f"{subjects.name} photos"
            add("Enrolment", name, {"refused %": refused})
            usual += self._naming("Recognition", "", subjects, contest, rng)
        self._closed_set(self._sets[-1][0], contest, rng)
        if with_strangers := [outcomes for outcomes in usual if outcomes.stranger.any()]:
            for name, row in recognition.reliability_rows(with_strangers).items():
                add("Confidence", name, row)

    def _naming(
        self,
        title: str,
        prefix: str,
        subjects: Subjects,
        contest: OpenSetProtocol,
        rng: np.random.Generator,
    ) -> list[Outcomes]:
        """Adds a row for each gallery. Returns those of ten people, or the nearest to that."""
        counts, results = subjects.sample_counts(), {}
        for samples in sorted({counts[0], counts[-1]}):
            for people in (n for n in _GALLERY_SIZES if n <= subjects.labels.max()):
                draws = results[people, samples] = contest.draws(people, samples, rng)
                name = f"{prefix}{subjects.name}, {people} enrolled from {samples}"
                self.report.add(title, name, rates_row(draws))
        size = max(people for people, _ in results if people <= _USUAL_GALLERY)
        usual = [pooled(draws) for (people, _), draws in results.items() if people == size]
        label = f"{prefix or self._settings.recognizer + ': '}{subjects.name}"
        curve = recognition.naming_curve(usual[-1])
        self.report.plots["named_by_strangers_named"].curves[label] = curve
        return usual

    def _closed_set(
        self, subjects: Subjects, contest: OpenSetProtocol, rng: np.random.Generator
    ) -> None:
        people, counts, accuracies = subjects.labels.max() + 1, subjects.sample_counts(), []
        for samples in counts:
            row = rates_row(contest.draws(people, samples, rng))
            self.report.add(
                "Recognition", f"{subjects.name}, {people} enrolled from {samples}", row
            )
            accuracies.append(row["rank-1 %"].value)
        curves = self.report.plots["accuracy_by_samples"].curves
        curves[f"pipeline: {self._settings.recognizer}"] = counts, accuracies

    def _eye_pair(self, rng: np.random.Generator) -> None:
        core, imm, detector = self._core_faces(rng), self._labelled["imm"], self._pipeline.detector
        chapter_2.measure(core, imm, detector, self._pair_cascade, self.report, rng)

    def _roll(self, rng: np.random.Generator) -> None:
        labels, detector = self._sets[0][0].labels, self._pipeline.detector
        chapter_3.measure(self._core_faces(rng), self._labelled, labels, detector, self.report, rng)

    def _multi_hog(self, rng: np.random.Generator) -> None:
        chapter_4.measure(self._sets[-1][0], self._settings.models_path, self.report, rng)

    def _hog_bow(self, rng: np.random.Generator) -> None:
        chapter_5.measure(self._sets[-1][0], self._settings.models_path, self.report, rng)

    def _recognizers(self, rng: np.random.Generator) -> None:
        """The others. sface takes part only where its file is named, since it is a download."""
        settings = self._settings
        for name in RECOGNIZERS:
            if name != settings.recognizer and (name != "sface" or settings.model):
                method = load_recognizer(replace(settings, recognizer=name))
                for people in self._sets:
                    contest = OpenSetProtocol(
                        *people, method, self._pipeline.detector, settings.max_stranger_rate
                    )
                    self._naming("The other recognizers", f"{name}: ", people[0], contest, rng)

    def _additions(self, rng: np.random.Generator) -> None:
        for name, faces in self._labelled.items():
            row = ablations.window_detectors_row(faces, self._pipeline.detector)
            self.report.add("Without the scout and the refinement", f"{name}, windows alone", row)
