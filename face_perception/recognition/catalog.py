"""The recognizers by name."""

from collections.abc import Callable

from face_perception.models import load_model
from face_perception.recognition.decision import Calibration
from face_perception.recognition.hog_bow import HogBow
from face_perception.recognition.hog_bow_svm import HogBowSvm
from face_perception.recognition.multi_hog import MultiHog
from face_perception.recognition.recognizer import Recognizer
from face_perception.recognition.sface import SFace
from face_perception.settings import Settings

_LOADERS: dict[str, Callable[[Settings], Recognizer]] = {
    "hog-bow": lambda settings: HogBow.load(settings.models_path),
    "hog-bow-svm": lambda settings: HogBowSvm.load(settings.models_path),
    "multi-hog-mmd": lambda _: MultiHog.with_mmd(),
    "multi-hog-mlpd": lambda settings: MultiHog.with_mlpd(settings.models_path),
    "sface": SFace,
}


def calibration_name(recognizer: str) -> str:
    return f"calibration_{recognizer.replace('-', '_')}"


def load_recognizer(settings: Settings) -> tuple[Recognizer, Calibration]:
    name = settings.recognizer
    recognizer = _LOADERS[name](settings)
    return recognizer, load_model(Calibration, settings.models_path, calibration_name(name))
