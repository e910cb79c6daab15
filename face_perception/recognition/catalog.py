"""The recognizers by name."""

from collections.abc import Callable

from face_perception.learning.network import Network
from face_perception.models import fingerprint, load_model
from face_perception.recognition.calibration import Calibration
from face_perception.recognition.methods.hog_bow import HogBow
from face_perception.recognition.methods.hog_bow_svm import HogBowSvm
from face_perception.recognition.methods.method import Method
from face_perception.recognition.methods.multi_hog import MultiHog
from face_perception.recognition.methods.sface import SFace
from face_perception.recognition.recognizer import Recognizer
from face_perception.settings import Settings

METHODS: dict[str, Callable[[Settings], Method]] = {
    "hog-bow": lambda settings: HogBow.load(settings.models_path),
    "hog-bow-svm": lambda settings: HogBowSvm.load(settings.models_path),
    "multi-hog-mmd": lambda _: MultiHog.with_mmd(),
    "multi-hog-mlpd": lambda settings: MultiHog.with_mlpd(settings.models_path),
    "sface": SFace,
}


def calibration_name(recognizer: str) -> str:
    return f"calibration_{recognizer.replace('-', '_')}"


def load_recognizer(settings: Settings) -> Recognizer:
    name, folder = settings.recognizer, settings.models_path
    # An embedding holds the face network's view of the face's quality, so it depends on that too.
    quality_key = fingerprint(load_model(Network, folder, "face_network"))
    method = METHODS[name](settings)
    return Recognizer(method, load_model(Calibration, folder, calibration_name(name)), quality_key)
