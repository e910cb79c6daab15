"""Tells a robot who is in front of it: camera frames in, aligned crops and names out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from face_perception.errors import FacePerceptionError

if TYPE_CHECKING:
    from face_perception.camera import Camera
    from face_perception.display.drawing import draw_faces
    from face_perception.face import Comparison, Face, Match, Status
    from face_perception.gallery import Gallery
    from face_perception.pipeline import Pipeline
    from face_perception.settings import Settings
    from face_perception.tracking.presence import Presence, PresenceEvent

__all__ = [
    "Camera",
    "Comparison",
    "Face",
    "FacePerceptionError",
    "Gallery",
    "Match",
    "Pipeline",
    "Presence",
    "PresenceEvent",
    "Settings",
    "Status",
    "draw_faces",
]

_MODULES = {
    "Camera": "camera",
    "Comparison": "face",
    "Face": "face",
    "Gallery": "gallery",
    "Match": "face",
    "Pipeline": "pipeline",
    "Presence": "tracking.presence",
    "PresenceEvent": "tracking.presence",
    "Settings": "settings",
    "Status": "face",
    "draw_faces": "display.drawing",
}


def __getattr__(name: str) -> Any:
    # Imported on demand, so that `--help` does not wait for OpenCV and Numba.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
