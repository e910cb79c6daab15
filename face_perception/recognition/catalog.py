"""The recognizers by name."""

from collections.abc import Callable

from face_perception.models import load_model
from face_perception.recognition.calibration import Calibration
from face_perception.recognition.methods.hog_bow import HogBow
from face_perception.recognition.methods.hog_bow_svm import HogBowSvm
from face_perception.recognition.methods.method import Recognizer as Method
from face_perception.recognition.methods.multi_hog import HOG_SIZE, MultiHog
from face_perception.recognition.methods.sface import SFace
from face_perception.recognition.recognizer import Recognizer
from face_perception.settings import Settings

_LOADERS: dict[str, Callable[[Settings], Method]] = {
    "hog-bow": lambda settings: HogBow.load(settings.models_path),
    "hog-bow-svm": lambda settings: HogBowSvm.load(settings.models_path),
    "multi-hog-mmd": lambda _: MultiHog.with_mmd(),
    "multi-hog-mlpd": lambda settings: MultiHog.with_mlpd(settings.models_path),
    "sface": SFace,
}


def calibration_name(recognizer: str) -> str:
    return f"calibration_{recognizer.replace('-', '_')}"


def load_recognizer(settings: Settings) -> Recognizer:
    name = settings.recognizer
    recognizer = _LOADERS[name](settings)
    size = {"hog-bow": 641, "hog-bow-svm": 4800, "sface": 128}.get(name, 2 * HOG_SIZE)
    calibration = load_model(Calibration, settings.models_path, calibration_name(name))
    return Recognizer(recognizer, calibration, size)
