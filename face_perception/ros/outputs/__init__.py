"""Everything that the node publishes about faces."""

import threading
from collections.abc import Callable

from rclpy.node import Node

from face_perception.ros import optional
from face_perception.ros.outputs import own, standard
from face_perception.ros.outputs.markers import Markers
from face_perception.ros.outputs.presence import People, PeopleEvents
from face_perception.ros.outputs.result import Result
from face_perception.ros.outputs.ros4hri import Ros4Hri
from face_perception.ros.outputs.topic import Output
from face_perception.ros.outputs.transforms import transforms_topic
from face_perception.ros.outputs.vision import detections_topic
from face_perception.settings import Settings

# By the package of its messages: an output, and the settings of which any turns it on.
_SWITCHED: dict[str, tuple[Callable[..., Output], tuple[str, ...]]] = {
    "vision_msgs": (detections_topic, ("publish_vision_msgs",)),
    "tf2_msgs": (transforms_topic, ("publish_tf", "publish_ros4hri")),
    "hri_msgs": (Ros4Hri, ("publish_ros4hri",)),
}


class Outputs:
    """The worker publishes while the executor's thread may switch outputs on and off."""

    def __init__(self, node: Node, settings: Settings) -> None:
        self._node, self._lock = node, threading.Lock()
        self._always: list[Output] = [
            # First, since in Fast DDS's default shared memory a whole picture overwrites what was
            # sent just before it, and that is sent again only seconds later.
            *standard.image_topics(node),
            standard.names_topic(node),
            *((*own.topics(node), People(node), PeopleEvents(node)) if optional.msg else ()),
            Markers(node),
        ]
        self._switched: dict[str, Output] = {}
        self.use(settings)

    def use(self, settings: Settings) -> None:
        """Raises, and changes nothing, if a package is missing."""
        wanted = {
            package: optional.messages_of(package, switch)
            for package, (_, switches) in _SWITCHED.items()
            for switch in switches
            if getattr(settings, switch)
        }
        with self._lock:
            for package in self._switched.keys() - wanted.keys():
                self._switched.pop(package).close()
            for package, messages in wanted.items():
                if package not in self._switched:
                    self._switched[package] = _SWITCHED[package][0](self._node, messages)

    @property
    def wants_color(self) -> bool:
        with self._lock:
            return any(output.wants_color for output in (*self._always, *self._switched.values()))

    def publish(self, result: Result, on_error: Callable[[str, Exception], None]) -> None:
        """An output that fails does not hold up the others."""
        with self._lock:
            for output in (*self._always, *self._switched.values()):
                try:
                    output.publish(result)
                except Exception as error:
                    on_error(f"cannot publish {output.name}", error)
