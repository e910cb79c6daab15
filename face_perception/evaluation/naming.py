"""Who is named: in clear photos, in hard conditions, when covered alike, and in each group."""

from dataclasses import dataclass, replace

import numpy as np

from face_perception.evaluation.open_set import (
    STRANGER,
    OpenSetProtocol,
    Outcomes,
    draw_count,
    naming_curve,
    pooled,
    rates_row,
    reliability_rows,
    strangers_a_draw,
    try_gallery,
)
from face_perception.evaluation.photo_set import PhotoSet, among
from face_perception.evaluation.report import Report, Row
from face_perception.evaluation.sets import CONDITIONS, SHARED, Sets
from face_perception.identification.index import GalleryIndex
from face_perception.imaging.arrays import Array
from face_perception.pipeline import Pipeline

_GALLERY_SIZES = (1, 3, 10, 30)
USUAL_GALLERY, USUAL_SAMPLES = 10, 3
# People and samples. Alone in the gallery, a person is never saved from a wrong name by a tie.
_COVERED_GALLERIES = ((1, 1), (1, 3), (10, 3))
_POOL_SHARE = 1 / 3  # of wild_faces, to draw the enrolled from: more would only take longer
_PHOTOS_IN_MASKS = 7  # of one person, the bare one included: a few people have far more
_TURNED_DEG, _NEAR_FRONTAL_DEG = 45, 15


@dataclass(frozen=True)
class Naming:
    """Measures one pipeline's recognizer. Each method adds a table to the report."""

    pipeline: Pipeline
    report: Report
    rng: np.random.Generator

    def clear_photos(self, sets: Sets) -> None:
        usual = self.gallery_sizes("imm", sets["imm"])
        usual += self.gallery_sizes("lfw", sets["lfw_150x7"], sets["lfw_strangers"])
        self.everyone_enrolled("lfw", sets["lfw_150x7"], sets["lfw_strangers"])
        office = sets["office"]
        first = office.first(USUAL_SAMPLES)
        protocol = self._protocol(office, may_enroll=first, may_try=~first)
        self._add_drawn("Naming", "office, 10 enrolled from their first 3", protocol)
        self.confidence(usual)

    def own_photos(self, people: PhotoSet) -> None:
        usual = self.gallery_sizes(people.name, people)
        self.everyone_enrolled(people.name, people)
        self.confidence(usual)

    def gallery_sizes(
        self, name: str, people: PhotoSet, outsiders: PhotoSet | None = None
    ) -> list[Outcomes]:
        """Returns the outcomes with ten people enrolled, or the nearest number below that."""
        protocol, counts = self._protocol(people, outsiders), people.sample_counts()
        sizes, usual = [size for size in _GALLERY_SIZES if size <= people.labels.max()], []
        for samples in sorted({counts[0], counts[-1]}):
            for size in sizes:
                draws = protocol.draws(size, samples, self.rng)
                self._add("Naming", f"{name}, {size} enrolled from {samples}", rates_row(draws))
                if size == max(size for size in sizes if size <= USUAL_GALLERY):
                    usual.append(pooled(draws))
        curves = self.report.plots["named_by_strangers_named"].curves
        curves[f"{self._recognizer}: {name}"] = naming_curve(usual[-1])
        return usual

    def everyone_enrolled(
        self, name: str, people: PhotoSet, outsiders: PhotoSet | None = None
    ) -> None:
        protocol, size = self._protocol(people, outsiders), people.labels.max() + 1
        counts = people.sample_counts()
        rows = [
            self._add_drawn(
                "Naming", f"{name}, {size} enrolled from {count}", protocol, size, count
            )
            for count in counts
        ]
        curves = self.report.plots["accuracy_by_samples"].curves
        curves[f"pipeline: {self._recognizer}"] = counts, [row["rank-1 %"].value for row in rows]

    def forced_in(self, people: PhotoSet) -> None:
        """Everyone from one photo, with no refusal, which leaves the recognizer's own errors."""
        protocol, size = self._protocol(people, force=True), people.labels.max() + 1
        self._add_drawn("Forced enrolment", f"lfw, {size} forced in from 1", protocol, size, 1)

    def confidence(self, usual: list[Outcomes]) -> None:
        for name, row in reliability_rows(usual).items():
            self._add("Confidence", name, row)

    def conditions(self, sets: Sets) -> None:
        """People are enrolled from clear, bare photos, and then seen in a harder way."""
        title, clear = "Hard conditions", self._protocol(sets["imm"])
        for change in (*CONDITIONS, *SHARED):
            protocol = replace(clear, probes=sets.imm(change).probes(self._index))
            self._add_drawn(title, f"imm {change}, 10 enrolled from 3 clear photos", protocol)
        masks = self._protocol(sets["masks"], may_enroll=~sets.is_masked, may_try=sets.is_masked)
        self._add_drawn(title, "masks, 10 enrolled from the bare photo", masks, samples=1)
        for pitch_deg, words in ((0, "level"), (30, "within 30 degrees of pitch")):
            name = f"head_poses at {_TURNED_DEG} degrees of yaw, {words}, 10 enrolled from 3"
            self._add(title, name, rates_row(self._turned(sets, pitch_deg)))

    def covered_alike(self, sets: Sets) -> None:
        """Everyone is covered in the same way, and the gallery is forced to hold such samples."""
        title, index = "Everyone covered alike", self._index
        for change in SHARED:
            protocol = self._protocol(sets.imm(change), force=True)
            for size, samples in _COVERED_GALLERIES:
                name = f"imm {change}, {size} enrolled from {samples} such"
                self._add_drawn(title, name, protocol, size, samples)
            both = replace(protocol, samples=[*protocol.samples, sets["imm"].samples(index)])
            self._add_drawn(title, f"imm {change}, 1 enrolled from 3 such and 3 clear", both, 1)
        masked = sets.is_masked & sets["masks"].first(_PHOTOS_IN_MASKS)
        protocol = self._protocol(sets["masks"], force=True, may_enroll=masked, may_try=masked)
        for size, samples in _COVERED_GALLERIES:
            name = f"masks, {size} enrolled from {samples} masked"
            self._add_drawn(title, name, protocol, size, samples)

    def groups(self, sets: Sets) -> None:
        """The enrolled and the strangers are of one group, which is the hardest case."""
        photos = sets["wild_faces"]
        pool = self.rng.random(len(photos.photos)) < _POOL_SHARE
        samples, probes = photos.samples(self._index, only=pool), photos.probes(self._index)
        accepted = np.array([sample is not None for sample in samples])
        for group, members in sets.groups.items():
            draws = []
            for _ in range(draw_count(USUAL_GALLERY)):
                chosen = self.rng.permutation(np.flatnonzero(members & accepted))[:USUAL_GALLERY]
                others = self.rng.permutation(np.setdiff1d(np.flatnonzero(members), chosen))
                others = others[: strangers_a_draw(USUAL_GALLERY)]
                enrolled = {photo: [samples[photo]] for photo in chosen.tolist()}
                draws.append(try_gallery(enrolled, others, [probes[k] for k in others], self._rate))
            name = f"wild_faces, {group}, 10 enrolled from 1"
            self._add("Strangers by group", name, rates_row(draws))

    def _turned(self, sets: Sets, pitch_deg: float) -> list[Outcomes]:
        """Each person in turn is the stranger. People of `office` bring the gallery up to ten."""
        photos, office, (yaw, pitch) = sets["head_poses"], sets["office"], sets.poses
        near_frontal = (abs(yaw) <= _NEAR_FRONTAL_DEG) & (pitch == 0)
        turned = (abs(yaw) == _TURNED_DEG) & (abs(pitch) <= pitch_deg)
        samples = photos.samples(self._index, only=near_frontal)
        probes = photos.probes(self._index, only=abs(yaw) == _TURNED_DEG)
        sittings, labels = sets.column("head_poses", "poses.csv", "series"), photos.labels
        people, first, draws = np.unique(labels).tolist(), office.first(USUAL_SAMPLES), []
        in_office = office.samples(self._index, only=first)
        others = {
            len(people) + other: among(in_office, office.labels == other)
            for other in range(USUAL_GALLERY - len(people) + 1)
        }
        for sitting in np.unique(sittings):
            views, tried = near_frontal & (sittings != sitting), turned & (sittings == sitting)
            for stranger in people:
                enrolled = others | {
                    person: among(samples, views & (labels == person))
                    for person in people
                    if person != stranger
                }
                faces = among(probes, tried)
                draws.append(try_gallery(enrolled, labels[tried], faces, self._rate))
        return draws

    def _protocol(
        self,
        people: PhotoSet,
        outsiders: PhotoSet | None = None,
        force: bool = False,
        may_enroll: Array | bool = True,
        may_try: Array | bool = True,
    ) -> OpenSetProtocol:
        strangers = outsiders.probes(self._index) if outsiders else ()
        labels = np.append(people.labels, np.full(len(strangers), STRANGER))
        probes = [*people.probes(self._index, may_try), *strangers]
        samples = people.samples(self._index, force, may_enroll)
        return OpenSetProtocol(labels, [samples], probes, self._rate, may_enroll, may_try, force)

    def _add_drawn(
        self,
        title: str,
        name: str,
        protocol: OpenSetProtocol,
        people: int = USUAL_GALLERY,
        samples: int = USUAL_SAMPLES,
    ) -> Row:
        row = rates_row(protocol.draws(people, samples, self.rng))
        self._add(title, name, row)
        return row

    def _add(self, title: str, name: str, row: Row) -> None:
        self.report.add(title, name, row, self._recognizer)

    @property
    def _index(self) -> GalleryIndex:
        return self.pipeline.index

    @property
    def _rate(self) -> float:
        return self.pipeline.settings.max_stranger_rate

    @property
    def _recognizer(self) -> str:
        return self.pipeline.settings.recognizer
