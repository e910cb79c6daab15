"""OpenCV's own Viola-Jones cascades, as baselines. OpenCV 5 has neither the files nor the class."""

import logging
from pathlib import Path
from typing import Any

import cv2

from face_perception.errors import FacePerceptionError

_log = logging.getLogger(__name__)
_SYSTEM_FOLDER = "/usr/share/opencv4/haarcascades"  # of Debian's and Ubuntu's opencv-data


def read_cascade(path: Path) -> Any:
    if not hasattr(cv2, "CascadeClassifier"):
        raise FacePerceptionError(f"OpenCV {cv2.__version__} cannot run {path}: use OpenCV 4")
    try:
        if not (cascade := cv2.CascadeClassifier(str(path))).empty():
            return cascade
    except (cv2.error, SystemError):
        pass
    raise FacePerceptionError(f"{path} is not a cascade that OpenCV reads")


def installed_cascade(name: str) -> Any:
    """None where this OpenCV does not have it."""
    folder = getattr(getattr(cv2, "data", None), "haarcascades", _SYSTEM_FOLDER)
    path = Path(folder, f"haarcascade_{name}.xml")
    if hasattr(cv2, "CascadeClassifier") and path.is_file():
        return read_cascade(path)
    _log.info("Leaving out the rows that need %s, which this OpenCV does not have.", path.name)
    return None
