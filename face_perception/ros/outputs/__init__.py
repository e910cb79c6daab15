"""Everything that the node publishes about faces."""

import threading
from collections.abc import Callable
from dataclasses import replace

from rclpy.node import Node

from face_perception.ros import optional
from face_perception.ros.outputs import own, standard
from face_perception.ros.outputs.markers import Markers
from face_perception.ros.outputs.result import Output, Result
from face_perception.ros.outputs.ros4hri import Ros4Hri
from face_perception.ros.outputs.vision import detections_topic
from face_perception.settings import Settings

_SWITCHED: dict[str, tuple[str, Callable[..., Output]]] = {
    "publish_vision_msgs": ("vision_msgs", detections_topic),
    "publish_ros4hri": ("hri_msgs", Ros4Hri),
}


class Outputs:
    """The worker publishes while the executor's thread may switch outputs on and off."""

    def __init__(self, node: Node, settings: Settings) -> None:
        self._node, self._lock = node, threading.Lock()
        self._always: list[Output] = [
            standard.names_topic(node),
            *(own.topics(node) if optional.msg else ()),
            *standard.image_topics(node),
            Markers(node),
        ]
        self._switched: dict[str, Output] = {}
        self._last: Result | None = None
        self.use(settings)

    def use(self, settings: Settings) -> None:
        """Raises, and changes nothing, if a package is missing."""
        wanted = {
            name: optional.messages_of(package, name)
            for name, (package, _) in _SWITCHED.items()
            if getattr(settings, name)
        }
        with self._lock:
            for name in self._switched.keys() - wanted.keys():
                output = self._switched.pop(name)
                if self._last:
                    output.end_tracks(_without_faces(self._last))
                output.close()
            for name in wanted.keys() - self._switched.keys():
                self._switched[name] = _SWITCHED[name][1](self._node, wanted[name])

    def publish(self, result: Result) -> None:
        with self._lock:
            self._last = result
            for output in (*self._always, *self._switched.values()):
                output.publish(result)

    def end_tracks(self) -> None:
        with self._lock:
            if self._last:
                for output in (*self._always, *self._switched.values()):
                    output.end_tracks(_without_faces(self._last))
            self._last = None


def _without_faces(result: Result) -> Result:
    return replace(result, faces=(), track_ids=set())
