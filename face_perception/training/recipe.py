"""Trains the models part by part, in the order in which they depend on each other."""

import shutil
import tempfile
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from face_perception.imaging.arrays import Image
from face_perception.imaging.warping import Pyramid
from face_perception.models import save_model
from face_perception.recognition.catalog import calibration_name
from face_perception.recognition.methods.hog_bow import HogBow
from face_perception.recognition.methods.hog_bow_svm import HogBowSvm
from face_perception.recognition.methods.method import Recognizer
from face_perception.recognition.methods.multi_hog import MultiHog
from face_perception.recognition.methods.portrait import portrait
from face_perception.recognition.methods.sface import SFace
from face_perception.runtime.batch import each
from face_perception.settings import SHIPPED_MODELS, Settings
from face_perception.training import hog_bow
from face_perception.training.augmentation import LabelledFace, degraded
from face_perception.training.calibration import calibrate, people_trials, room_trials
from face_perception.training.detectors import train_eye_detector, train_eye_pair_detector
from face_perception.training.false_faces import find_false_faces
from face_perception.training.published import train_background, train_codebook, train_mlpd
from face_perception.training.refinement import train_refiner
from face_perception.training.scout import train_scout
from face_perception.training.sets import TrainingSets
from face_perception.training.verifier import train_verifier

_CROWD_FROM_THE_WEB = 1500

Models = dict[str, Any]  # by the name of the file


def train_models(data: Path, output: Path, seed: int, parts: Collection[str], sface: str) -> None:
    """The other parts are those in `output`, or else the shipped ones.

    No model is written until all of them are trained.
    """
    trainers: dict[str, Callable[[TrainingSets, np.random.Generator], Models]] = {
        "alignment": _alignment,
        "scout": lambda sets, rng: vars(train_scout(sets.labelled, sets.scenes, rng)),
        "hog-bow": _hog_bow,
        "published": _published,
        "sface": lambda sets, rng: _calibrated("sface", SFace(Settings(model=sface)), sets, rng),
    }
    with tempfile.TemporaryDirectory() as folder:
        staged = Path(folder)
        sets = TrainingSets(data, staged)
        output.mkdir(parents=True, exist_ok=True)
        for source in (SHIPPED_MODELS, output):
            _copy_models(source, staged)
        for index, (part, train) in enumerate(trainers.items()):
            if part in parts:
                for name, model in train(sets, np.random.default_rng([seed, index])).items():
                    save_model(model, staged, name)
        _copy_models(staged, output)


def _copy_models(source: Path, target: Path) -> None:
    for path in source.glob("*.npz"):
        shutil.copyfile(path, target / path.name)


def _alignment(sets: TrainingSets, rng: np.random.Generator) -> Models:
    faces, false_faces = sets.labelled, find_false_faces(sets.scenes)
    eye_pair = train_eye_pair_detector(faces, false_faces, rng)
    eye = train_eye_detector(faces, rng)
    refiner = train_refiner(faces, rng)
    verifier = train_verifier(faces, false_faces, eye_pair, refiner, rng)
    return {"eye_pair": eye_pair, "eye": eye, "refiner": refiner, "verifier": verifier}


def _hog_bow(sets: TrainingSets, rng: np.random.Generator) -> Models:
    """A twin that has not seen the held-out people shows how new people's photos score."""
    vocabulary = hog_bow.train_vocabulary(sets.identities.faces, rng)
    crowd = hog_bow.describe_crowd([*sets.labelled, *sets.singles.faces], vocabulary, rng)

    def trained_on(scatter: hog_bow.Scatter) -> Models:
        projection = hog_bow.train_projection(scatter, crowd)
        cohort = hog_bow.train_cohort(crowd, projection, rng)
        return {"vocabulary": vocabulary, "projection": projection, "cohort": cohort}

    most, held_out = (hog_bow.measure_scatter(*people, vocabulary, rng) for people in sets.split)
    twin, models = HogBow(**trained_on(most)), trained_on(most.joined(held_out))
    return models | _calibrated("hog-bow", HogBow(**models), sets, rng, twin)


def _published(sets: TrainingSets, rng: np.random.Generator) -> Models:
    def portraits_of(faces: Sequence[LabelledFace]) -> list[Image]:
        return each("portraits", lambda face: portrait(Pyramid(face[0]), face[1]), faces)

    faces, names = sets.split[0]
    one_a_person = rng.permutation(np.unique(names, return_index=True)[1])[:_CROWD_FROM_THE_WEB]
    crowd = [*(faces[index] for index in one_a_person), *sets.singles.faces]
    worse = [(degraded(gray, points, rng), points) for gray, points in crowd]
    portraits = portraits_of(faces)
    codebook = train_codebook(portraits, rng)
    background = train_background(codebook, portraits_of(crowd), portraits_of(worse), rng)
    mlpd = train_mlpd(portraits, names, rng)
    return {
        "codebook": codebook,
        "background": background,
        "mlpd": mlpd,
        **_calibrated("hog-bow-svm", HogBowSvm(codebook, background), sets, rng),
        **_calibrated("multi-hog-mmd", MultiHog.with_mmd(), sets, rng),
        **_calibrated("multi-hog-mlpd", MultiHog(mlpd.log_odds), sets, rng),
    }


def _calibrated(
    name: str,
    recognizer: Recognizer,
    sets: TrainingSets,
    rng: np.random.Generator,
    twin: Recognizer | None = None,
) -> Models:
    # An SVM learns the room from the others enrolled, so its worst case is one person alone.
    rooms = room_trials(sets.rooms, recognizer, rng, alone=isinstance(recognizer, HogBowSvm))
    photos = people_trials(sets.split[1], twin or recognizer, rng)
    return {calibration_name(name): calibrate(rooms, photos, rng)}
