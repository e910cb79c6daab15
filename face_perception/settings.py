"""Each setting once. Flags, the YAML file and ROS parameters all derive from `Settings`."""

import difflib
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from face_perception.errors import SettingsError

RECOGNIZERS = ("hog-bow", "hog-bow-svm", "multi-hog-mmd", "multi-hog-mlpd", "sface")
ROS_OWN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")
SHIPPED_MODELS = Path(__file__).with_name("models")
_MAX_SHOWN_LETTERS = 60
_KINDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}


def _setting(default: Any, meaning: str, use: str, live: bool = False, **limits: Any) -> Any:
    """`use` groups the flags of a command. A `live` setting can change while the pipeline runs."""
    metadata = {"help": meaning, "use": use, "live": live, **limits}
    return field(default=default, repr=not metadata.get("secret"), metadata=metadata)


@dataclass(frozen=True)
class Settings:
    """What a user can set. Each value is checked, and a wrong one raises `SettingsError`."""

    gallery: str = _setting(
        "", "The gallery file. Empty means the one in the user's data folder.", "gallery"
    )
    gallery_server: str = _setting(
        "",
        "A PostgreSQL URL. The gallery file is then a mirror of that server.",
        "gallery",
        secret=True,
    )
    recognizer: str = _setting("hog-bow", "The recognition method.", "method", choices=RECOGNIZERS)
    models_dir: str = _setting(
        "", "A folder made by 'train'. Empty means the shipped models.", "method"
    )
    max_stranger_rate: float = _setting(
        0.01,
        "The share of strangers' photos that may be given a name.",
        "photos",
        live=True,
        range=(1e-6, 0.2),
    )
    min_face_px: int = _setting(
        48, "The width of the smallest face to look for.", "photos", live=True, range=(24, 4000)
    )
    crop_size_px: int = _setting(
        128, "The side of the square aligned crop.", "crops", live=True, range=(16, 1024)
    )
    search_interval_s: float = _setting(
        0.2, "In video, the time between searches for new faces.", "video", True, range=(0.0, 10.0)
    )
    visitor_memory_s: float = _setting(
        0.0,
        "How long a stranger keeps a visitor id after leaving. 0 remembers nobody.",
        "video",
        live=True,
        range=(0.0, 86400.0),
    )
    presence_hold_s: float = _setting(
        30.0, "How long someone out of view stays present.", "video", True, range=(0.0, 3600.0)
    )
    crop_margin: float = _setting(
        0.0,
        "What the aligned crop shows beyond the face, on each side, as a share of its width.",
        "crops",
        live=True,
        range=(0.0, 1.0),
    )
    rotate: int = _setting(
        0,
        "The clockwise rotation, in degrees, that makes the camera's picture upright.",
        "photos",
        live=True,
        choices=(0, 90, 180, 270, -90),
    )
    threads: int = _setting(1, "The cores that video may use.", "video", range=(1, 256))
    model: str = _setting("", "The ONNX file of sface. Empty means to download it once.", "method")

    autostart: bool = _setting(True, "Configure and activate the node at its start.", "node")
    allow_gallery_edits: bool = _setting(
        False, "Let anyone on the ROS network enrol, rename and forget people.", "node"
    )
    image_transport: str = _setting(
        "raw", "Read image, or image/compressed.", "node", True, choices=("raw", "compressed")
    )
    publish_vision_msgs: bool = _setting(False, "Publish faces/detections.", "node", live=True)
    publish_ros4hri: bool = _setting(False, "Publish REP-155's /humans topics.", "node", live=True)
    publish_tf: bool = _setting(False, "Publish each face's frames on /tf.", "node", live=True)
    eye_distance_m: float = _setting(
        0.063, "Between a person's pupils, for the 3D position.", "node", True, range=(0.03, 0.1)
    )

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = typed(setting.name, getattr(self, setting.name), type(setting.default))
            if isinstance(value, str) and "choices" in setting.metadata:
                value = value.strip().lower()
            _check_limits(setting.name, value, setting.metadata)
            if isinstance(value, str):
                _check_text(setting.name, value)
            object.__setattr__(self, setting.name, value)

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any]) -> "Settings":
        names = [setting.name for setting in fields(cls)]
        for key in values:
            if key not in names:
                close = difflib.get_close_matches(str(key), names, 1)
                advice = f"did you mean {close[0]}?" if close else f"there are {', '.join(names)}"
                raise SettingsError(f"there is no setting {_shown(key)}: {advice}")
        return cls(**values)

    @classmethod
    def from_file(cls, path: Path) -> "Settings":
        """Read the node's parameter file, or one that lists the settings alone."""
        from face_perception.runtime.parameter_file import read_parameters  # YAML loads slowly

        try:
            values = read_parameters(Path(path), [setting.name for setting in fields(cls)])
            ours = (key for key in values if not str(key).startswith(ROS_OWN_PARAMETERS))
            return cls.from_mapping({key: values[key] for key in ours})
        except (OSError, SettingsError) as error:
            raise SettingsError(f"{path}: {getattr(error, 'strerror', None) or error}") from error

    def changed_live(self, values: Mapping[str, Any]) -> "Settings":
        """A copy with new values, for the settings that may change while the pipeline runs."""
        changed = self.from_mapping(vars(self) | dict(values))
        for setting in fields(self):
            name = setting.name
            if not setting.metadata["live"] and getattr(changed, name) != getattr(self, name):
                raise SettingsError(f"{name} cannot change while the pipeline runs")
        return changed

    @property
    def models_path(self) -> Path:
        return Path(self.models_dir or SHIPPED_MODELS).expanduser()

    @property
    def gallery_path(self) -> Path:
        import platformdirs

        default = platformdirs.user_data_path("face_perception") / "gallery.db"
        return Path(self.gallery or default).expanduser()


def typed(name: str, value: Any, kind: type) -> Any:
    """The value as `kind`, if it can be that without any loss."""
    if kind is str and isinstance(value, str | os.PathLike | None):
        return os.fspath(value or "")
    if kind is bool and isinstance(value, bool):
        return value
    if kind in (int, float) and not isinstance(value, bool):
        try:
            number = float(value)  # YAML reads 1e-3 as text
        except (TypeError, ValueError, OverflowError):
            pass
        else:
            if kind is float or number.is_integer():
                return kind(number)
    raise SettingsError(f"{name} must be {_KINDS[kind]}, got {_shown(value)}")


def limits_of(metadata: Mapping[str, Any]) -> str:
    """The values that a setting may take, in words."""
    if "choices" in metadata:
        return f"one of {', '.join(map(str, metadata['choices']))}"
    return "from {} to {}".format(*metadata["range"]) if "range" in metadata else ""


def _check_limits(name: str, value: Any, metadata: Mapping[str, Any]) -> None:
    low, high = metadata.get("range", (value, value))
    if value not in metadata.get("choices", [value]) or not low <= value <= high:
        raise SettingsError(f"{name} must be {limits_of(metadata)}, got {_shown(value)}")


def without_password(address: str) -> str:
    """A database's URL, or its list of keyword=value pairs, as it may be shown."""
    address = re.sub(r"(?is)[\s?&]*\w*password\s*=.*", "", address)
    scheme, slashes, rest = address.partition("://") if "://" in address else ("", "", address)
    return scheme + slashes + re.sub(r"(?s):.*@", "@", rest)


def _check_text(name: str, text: str) -> None:
    if control := re.search(r"[\x00-\x1f]", text):
        raise SettingsError(f"{name} holds the control character {control[0]!r}")
    if name == "gallery" and "://" in text:
        raise SettingsError("gallery must be a file. A server's URL goes in gallery_server")
    if text.startswith("~") and os.path.expanduser(text) == text:  # noqa: PTH111
        raise SettingsError(
            f"{name}: {_shown(text)} starts with the home folder of a user who does not exist. "
            "Write ~/ for your own home folder"
        )


def _shown(value: Any) -> str:
    """Short, and without any password: a URL may be given to the wrong setting."""
    if isinstance(value, str):
        return repr(without_password(value)[:_MAX_SHOWN_LETTERS])
    if value is None:
        return "no value"
    return f"a {type(value).__name__}" if isinstance(value, Collection) else str(value)
