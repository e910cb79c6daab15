"""Trains the models part by part, in the order in which they depend on each other."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from face_perception.detection.detector import FaceDetector
from face_perception.imaging.arrays import GrayImage
from face_perception.imaging.warping import Pyramid
from face_perception.learning.network import Network
from face_perception.models import load_model, save_model
from face_perception.recognition.calibration import Calibration
from face_perception.recognition.catalog import METHODS, calibration_name
from face_perception.recognition.methods.hog_bow import word_embedding
from face_perception.recognition.methods.method import Cosine
from face_perception.recognition.methods.portrait import portrait
from face_perception.recognition.methods.sface import SFace
from face_perception.runtime.batch import each
from face_perception.settings import SHIPPED_MODELS, Settings
from face_perception.threads import use_one_core
from face_perception.training import PARTS
from face_perception.training.augmentation import degraded
from face_perception.training.backgrounds import Backgrounds
from face_perception.training.calibration import calibrate
from face_perception.training.cohort import fit_cohort
from face_perception.training.eye_detectors import train_eye_detector, train_eye_pair_detector
from face_perception.training.face_network import train_face_network
from face_perception.training.hog_bow import BLENDS, train_word_network, whitened
from face_perception.training.labels import TrainingFace
from face_perception.training.proposals import train_proposal_network
from face_perception.training.published import train_background, train_codebook, train_mlpd
from face_perception.training.refinement import train_refiner
from face_perception.training.sets import ROOMS, TrainingSets
from face_perception.training.teacher import Teacher, make_lessons
from face_perception.training.thresholds import fit_appearance_scale, fit_thresholds
from face_perception.training.trials import room_trials, room_views
from face_perception.training.viola_jones import train_cascade
from face_perception.training.windows import false_windows

# How often the detectors see each set's faces. The small sets have what the others lack: whole
# heads in real surroundings, and large yaws and pitches.
_DETECTION_REPEATS = {
    "wild_faces": 1,
    "landmarks": 1,
    "identities": 1,
    "studio_singles": 1,
    "profiles": 1,
    "masks": 2,
    "scenes": 4,
    "head_poses": 6,
}
_TURNED_DEG, _PITCHED_DEG, _TURNED_REPEATS = 55, 20, 3
_NAMED = ("identities", "profiles", "masks")
_UNNAMED = ("wild_faces", "landmarks", "studio_singles")
_WILD_FACES_FOR_ALIGNMENT = 5000
_CROWD_FROM_THE_WEB = 1500
_CENTRES, _CENTRES_FOR_SFACE = 512, 160
_FACES_A_GROUP = 220
# Faces a room in each made-up condition. The other methods take ten times as long for a face.
_FACES_A_CONDITION, _FOR_SLOW_METHODS = 70, 18
# Raises every margin. An SVM for one person learns their cap, even one that the detector misses.
# SFace is calibrated on few faces, and only on grey ones, though it also sees a cap's colour.
_CAUTION = {"hog-bow-svm": 3.0, "sface": 0.5}
_FITTED = ("thresholds", "calibration")

Models = dict[str, Any]  # by the name of the file


def train_models(
    sets: TrainingSets, output: Path, parts: Collection[str], sface: str, seed: int, effort: float
) -> None:
    """The other parts are those in `output`, or else the shipped ones.

    Each part is written when it is done, and a network's checkpoints lie beside it until then.
    """
    use_one_core()  # for each of the threads that share the work
    output.mkdir(parents=True, exist_ok=True)
    for path in SHIPPED_MODELS.glob("*.npz"):
        if not (output / path.name).exists():
            shutil.copyfile(path, output / path.name)
    recipe = Recipe(sets, Settings(models_dir=str(output), model=sface), effort)
    for number, part in enumerate(PARTS):
        if part in parts or recipe.outdated(part, parts):
            train = getattr(recipe, part.replace("-", "_"))
            for name, model in train(np.random.default_rng([seed, number])).items():
                save_model(model, output, name)


@dataclass(frozen=True)
class Recipe:
    """One method for each of PARTS. `effort` scales the length of the networks' training."""

    sets: TrainingSets
    settings: Settings
    effort: float

    @staticmethod
    def outdated(part: str, trained: Collection[str]) -> bool:
        """Thresholds are always fitted again, since old ones would not keep the stranger limit."""
        return part in _FITTED and any(one in PARTS[: PARTS.index(part)] for one in trained)

    def proposals(self, rng: np.random.Generator) -> Models:
        backgrounds, folder = Backgrounds(self.sets.backgrounds(), rng), self.settings.models_path
        network = train_proposal_network(
            self._detection_faces(), backgrounds, self.effort, folder, rng
        )
        return {"proposal_network": network}

    def detection(self, rng: np.random.Generator) -> Models:
        backgrounds, folder = Backgrounds(self.sets.backgrounds(), rng), self.settings.models_path
        false = false_windows(load_model(Network, folder, "proposal_network"), backgrounds, rng)
        given = self._detection_faces(), backgrounds, false, self.effort
        return {
            "cascade": train_cascade(*given, rng),
            "face_network": train_face_network(*given, folder, rng),
        }

    def alignment(self, rng: np.random.Generator) -> Models:
        wild = self.sets.faces("wild_faces")[:_WILD_FACES_FOR_ALIGNMENT]
        faces = _frontal([*self.sets.faces("landmarks", "head_poses"), *wild], 55)
        return {
            "eye_pair": train_eye_pair_detector(faces, rng),
            "eye": train_eye_detector(faces, rng),
            "refiner": train_refiner(faces, rng),
            "appearance_scale": fit_appearance_scale(self.sets.held_out(*ROOMS)),
        }

    def thresholds(self, _: np.random.Generator) -> Models:
        faces = _frontal(self.sets.held_out("identities", *ROOMS), 30)
        scenes = self.sets.backgrounds(held_out=True)
        return {"detector_thresholds": fit_thresholds(self._detector(), scenes, faces)}

    def hog_bow(self, rng: np.random.Generator) -> Models:
        named, unnamed = self.sets.faces(*_NAMED), self.sets.faces(*_UNNAMED)
        teacher, blends = Teacher(self.settings.model), round(self.effort * BLENDS)
        lessons = make_lessons(teacher, named, unnamed, blends, rng)
        network = train_word_network(lessons, self.effort, self.settings.models_path, rng)
        network = whitened(network, lessons.faces[: len(named) + len(unnamed)], rng)
        cohort = fit_cohort(partial(word_embedding, network), named + unnamed, _CENTRES, rng)
        return {"word_network": network, "hog_bow_cohort": cohort}

    def published(self, rng: np.random.Generator) -> Models:
        def portraits_of(faces: Sequence[TrainingFace]) -> list[GrayImage]:
            return each("portraits", lambda face: portrait(Pyramid(face.gray), face.points), faces)

        faces = self.sets.faces("identities")
        names = [face.person for face in faces]
        firsts = rng.permutation(np.unique(names, return_index=True)[1])[:_CROWD_FROM_THE_WEB]
        crowd = [*(faces[index] for index in firsts), *self.sets.faces("studio_singles")]
        worse = [f._replace(gray=degraded(f.gray, f.transform.scale, rng, 0.3)) for f in crowd]
        portraits = portraits_of(faces)
        codebook = train_codebook(portraits, rng)
        return {
            "codebook": codebook,
            "background": train_background(codebook, portraits_of(crowd), portraits_of(worse), rng),
            "mlpd": train_mlpd(portraits, names, rng),
        }

    def calibration(self, rng: np.random.Generator) -> Models:
        faces, detector = self.sets.faces(*_NAMED, *_UNNAMED), self._detector()
        cohort = fit_cohort(SFace(self.settings).embedding, faces, _CENTRES_FOR_SFACE, rng)
        save_model(cohort, self.settings.models_path, "sface_cohort")
        return {calibration_name(name): self.calibrated(name, detector, rng) for name in METHODS}

    def calibrated(
        self, name: str, detector: FaceDetector, rng: np.random.Generator
    ) -> Calibration:
        method, trials, is_svm = METHODS[name](self.settings), [], name == "hog-bow-svm"
        is_fast = name == "hog-bow"
        step, count = (1, _FACES_A_CONDITION) if is_fast else (2, _FOR_SLOW_METHODS)
        for room, faces in self.rooms().items():
            views = room_views(faces[::step], method, detector, count, rng)
            # An SVM learns the room from the others enrolled, so its worst case is one person.
            trials += room_trials(room, views, method, is_svm, rng)
        caution, relieved = _CAUTION.get(name, 0.0), isinstance(method, Cosine)
        return calibrate(trials, rng, caution, many_faces=is_fast, relieved=relieved)

    def rooms(self) -> dict[str, list[TrainingFace]]:
        """Sets of held-out people who resemble each other: by room, by mask, by race or by age."""
        rooms = {name: self.sets.held_out(name) for name in (*ROOMS, "identities", "masks")}
        groups = defaultdict(list)
        for face in self.sets.held_out("wild_faces"):
            age, _, race = self.sets.groups[face.photo]
            own = face._replace(photo=face.photo / face.photo.name)  # each is a person of their own
            groups["60 or older" if age[0] in "67" else race].append(own)
        rooms |= {name: faces[:_FACES_A_GROUP] for name, faces in groups.items()}
        return {name: faces for name, faces in rooms.items() if len({f.person for f in faces}) > 3}

    def _detector(self) -> FaceDetector:
        return FaceDetector.load(self.settings.models_path, self.settings)

    def _detection_faces(self) -> list[TrainingFace]:
        faces = [f for name, n in _DETECTION_REPEATS.items() for f in self.sets.faces(name) * n]
        turned = [
            f for f in faces if abs(f.yaw_deg) > _TURNED_DEG or abs(f.pitch_deg) > _PITCHED_DEG
        ]
        return faces + turned * (_TURNED_REPEATS - 1)


def _frontal(faces: Sequence[TrainingFace], max_yaw_deg: float) -> list[TrainingFace]:
    """With exact points, and both eyes in sight."""
    return [f for f in faces if f.exact and abs(f.yaw_deg) < max_yaw_deg and f.occlusion[1] == 0]
