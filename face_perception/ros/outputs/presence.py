"""Who is here: `people` and `people/events`."""

import math
import time
from typing import Any

from rclpy.node import Node

from face_perception.ros.optional import msg
from face_perception.ros.outputs.geometry import position_fields
from face_perception.ros.outputs.result import Result, face_id
from face_perception.ros.outputs.topic import BURST_DEPTH, LATCHED, Topic
from face_perception.ros.stamps import stamp_of
from face_perception.tracking.presence import Presence

_REFRESH_S = 1.0


class People(Topic):
    """Without a subscriber it is sent only as often as a late one needs to find it true."""

    def __init__(self, node: Node) -> None:
        super().__init__(node, msg.PresenceArray, "people", LATCHED)
        self._sent: tuple[Presence, ...] = ()
        self._sent_s = -math.inf

    def publish(self, result: Result) -> None:
        people, now_s = result.pipeline.people, time.monotonic()
        changed = people != self._sent and (self.heard or _who(people) != _who(self._sent))
        if changed or now_s - self._sent_s >= _REFRESH_S:
            self._sent, self._sent_s = people, now_s
            self.send(msg.PresenceArray(header=result.header, people=list(map(_presence, people))))


class PeopleEvents(Topic):
    def __init__(self, node: Node) -> None:
        super().__init__(node, msg.PresenceEvent, "people/events", BURST_DEPTH)

    def publish(self, result: Result) -> None:
        for event in result.pipeline.events:
            kind = getattr(msg.PresenceEvent, event.kind.upper())
            self.send(msg.PresenceEvent(header=result.header, event=kind, **_visit(event.person)))


def _who(people: tuple[Presence, ...]) -> list[object]:
    return [(one.person_id, one.name, one.visitor_id, one.track_id) for one in people]


def _presence(person: Presence) -> Any:
    return msg.Presence(
        **_visit(person),
        face_id=face_id(person.track_id),
        facing_camera=bool(person.facing_camera),
        **position_fields(person.position_m),
    )


def _visit(person: Presence) -> dict[str, Any]:
    """The fields that both messages have."""
    return {
        "person_id": person.person_id or "",
        "name": person.name or "",
        "external_id": person.external_id or "",
        "visitor_id": person.visitor_id or "",
        "track_id": person.track_id or 0,
        "first_seen": stamp_of(person.first_seen_s),
        "last_seen": stamp_of(person.last_seen_s),
    }
