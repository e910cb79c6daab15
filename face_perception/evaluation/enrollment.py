"""Whether enrolment and `gallery check` catch a misfiled photo, and leave the right ones alone."""

from dataclasses import replace

import numpy as np

from face_perception.enrollment.audit import Finding, audit_gallery
from face_perception.enrollment.screening import Claim, screen
from face_perception.evaluation.open_set import screened
from face_perception.evaluation.photo_set import PhotoSet, among, draw_samples
from face_perception.evaluation.report import Figure, Report, Row
from face_perception.evaluation.sets import Sets
from face_perception.gallery import Gallery
from face_perception.identification.index import NOBODY, GalleryIndex
from face_perception.pipeline import Pipeline

_TITLE = "Enrolment"
_RIGHT_SAMPLES, _INTRUSIONS = 3, 400
_AUDITED_PEOPLE, _AUDITS = 12, 20


def measure(sets: Sets, pipeline: Pipeline, report: Report, rng: np.random.Generator) -> None:
    recognizer = pipeline.settings.recognizer
    measure_refusals("lfw_150x7", sets["lfw_150x7"], pipeline, report)
    for name in ("imm", "office"):
        measure_refusals(f"{name} photos", sets[name], pipeline, report)
        report.add(_TITLE, f"{name} photos", _intrusions(sets[name], pipeline, rng), recognizer)
    for change in ("in a cap", "in a scarf"):
        measure_refusals(f"imm photos {change}", sets.imm(change), pipeline, report)
    row = _audits(sets["lfw_150x7"], pipeline, rng)
    report.add("Gallery check", f"{_AUDITED_PEOPLE} people of lfw_150x7", row, recognizer)


def measure_refusals(name: str, photos: PhotoSet, pipeline: Pipeline, report: Report) -> None:
    """The whole folder is enrolled at once, and every photo in it is rightly filed."""
    samples, labels = photos.samples(pipeline.index), photos.labels
    offered = {person: among(samples, labels == person) for person in np.unique(labels).tolist()}
    stored = sum(map(len, screened(offered, pipeline.settings.max_stranger_rate).values()))
    refused = Figure.share(place >= stored for place in range(len(samples)))
    report.add(_TITLE, name, {"refused %": refused}, pipeline.settings.recognizer)


def _intrusions(photos: PhotoSet, pipeline: Pipeline, rng: np.random.Generator) -> Row:
    """A photo of someone who is not enrolled is offered under a name that has right samples."""
    usable = [sample for sample in photos.samples(pipeline.index) if sample]
    labels = photos.labels[[sample is not None for sample in photos.samples(pipeline.index)]]
    embeddings, caught = np.array([sample.embedding for sample in usable]), []
    recognizer, rate = pipeline.index.recognizer, pipeline.settings.max_stranger_rate
    for person in rng.choice(np.flatnonzero(np.bincount(labels) >= _RIGHT_SAMPLES), _INTRUSIONS):
        [right] = draw_samples(labels, np.array([person]), _RIGHT_SAMPLES, rng)
        other = embeddings[rng.choice(np.flatnonzero(labels != person), 1)]
        [refusals] = screen(recognizer, [Claim("", [other], embeddings[right])], NOBODY, rate)
        caught.append(bool(refusals))
    return {"another person caught %": Figure.share(caught)}


def _audits(photos: PhotoSet, pipeline: Pipeline, rng: np.random.Generator) -> Row:
    """Each gallery is checked as it is, and then with one photo under a wrong name."""
    samples, labels, index = photos.samples(pipeline.index), photos.labels, pipeline.index
    usable = np.array([sample is not None for sample in samples])

    def store(gallery: Gallery, person: int, photo: int) -> None:
        if (sample := photos.sample(photos.photos[photo])) and (seen := samples[photo]):
            embedded = replace(sample, source=str(photo)), seen.embedding
            gallery.add(f"person {person}", [embedded], index.recognizer.key)

    def findings(gallery: Gallery) -> list[Finding]:
        own_index = GalleryIndex(gallery, pipeline.detector, index.recognizer)
        return audit_gallery(own_index, pipeline.settings.max_stranger_rate).findings

    flagged, found = [], []
    for number in range(_AUDITS):
        people = rng.permutation(np.unique(labels))[:_AUDITED_PEOPLE]
        # By turns, the misfiled photo is of someone in the gallery and of someone outside it.
        shown = labels == people[1] if number % 2 else ~np.isin(labels, people)
        misfiled = int(rng.choice(np.flatnonzero(shown & usable)))
        with Gallery() as gallery:
            for photo in np.setdiff1d(np.flatnonzero(np.isin(labels, people)), misfiled).tolist():
                store(gallery, labels[photo], photo)
            flagged.append(len({finding.name for finding in findings(gallery)}))
            store(gallery, people[0], misfiled)
            kinds = {finding.kind for finding in findings(gallery) if finding.file == str(misfiled)}
            found.append("misfiled" in kinds)
    return {
        "rightly filed people flagged": Figure.over_draws(flagged),
        "misfiled photo found %": Figure.share(found),
    }
