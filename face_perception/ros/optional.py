"""Packages that may not be built or installed."""

from importlib import import_module
from typing import Any

from face_perception.errors import SettingsError

OWN_PACKAGE_MISSING = (
    "face_perception_msgs is not built, so there are only the topics of standard types, and no "
    "services. In the clone, run: colcon build --base-paths . interfaces"
)

try:
    from face_perception_msgs import action, msg, srv
except ImportError:
    action = msg = srv = None


def messages_of(package: str, parameter: str) -> Any:
    try:
        return import_module(f"{package}.msg")
    except ImportError as error:
        raise SettingsError(
            f"{parameter} needs the package {package}: install "
            f"ros-$ROS_DISTRO-{package.replace('_', '-')} or build it, and source it"
        ) from error
