"""Which photos enrolment refuses."""

import numpy as np

from face_perception.evaluation.photo_set import PhotoSet
from face_perception.evaluation.report import Figure, Report
from face_perception.evaluation.sets import Sets
from face_perception.pipeline import Pipeline


def measure_refusals(name: str, photos: PhotoSet, pipeline: Pipeline, report: Report) -> None:
    refused = Figure.share(sample is None for sample in photos.samples(pipeline.index))
    report.add("Enrolment", name, {"refused %": refused}, pipeline.settings.recognizer)


def measure(sets: Sets, pipeline: Pipeline, report: Report, rng: np.random.Generator) -> None:
    measure_refusals("imm photos", sets["imm"], pipeline, report)
    measure_refusals("lfw_150x7", sets["lfw_150x7"], pipeline, report)
