"""Who is here: one visit for a person, however many tracks it takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from face_perception.face import Face, Position
from face_perception.gallery import Person
from face_perception.tracking.clock import Clock


@dataclass(frozen=True)
class Presence:
    """An enrolled person or a remembered visitor who is here. Times are the frames' stamps."""

    person_id: str | None  # None for a visitor, as are the next two
    name: str | None
    external_id: str | None
    visitor_id: str | None  # None for an enrolled person
    first_seen_s: float
    last_seen_s: float
    track_id: int | None  # None while out of view
    position_m: Position | None  # where they were last seen
    facing_camera: bool  # False while out of view


class PresenceEvent(NamedTuple):
    """The start or the end of a visit."""

    kind: Literal["entered", "left"]
    person: Presence
    stamp_s: float


class Visits:
    """A visit starts when a known face shows a sign of life, and ends after a time out of view."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._here: dict[str, Presence] = {}  # by person id or visitor id
        self._seen_s: dict[str, float] = {}
        self._enrolled: Sequence[Person] = ()
        self.people: tuple[Presence, ...] = ()
        self.events: tuple[PresenceEvent, ...] = ()

    def update(
        self,
        faces: Sequence[Face],
        enrolled: Sequence[Person],
        hold_s: float,
        no_longer_visitors: Sequence[str] = (),
    ) -> None:
        """Take in one frame's faces, or none while the camera is silent."""
        now_s, stamp_s = self._clock.now_s, self._clock.stamp_s
        in_view = {
            key: face
            for face in faces
            if (key := face.person_id or face.visitor_id)
            and (face.live or (face.live is None and key in self._here))
        }
        gone = {*no_longer_visitors, *self._follow_gallery(enrolled)}
        events = []
        for key, person in list(self._here.items()):
            if person.track_id is not None and key not in in_view:
                person = self._here[key] = replace(person, track_id=None, facing_camera=False)
            if key in gone or (person.track_id is None and now_s - self._seen_s[key] > hold_s):
                events.append(self._end(key))
        for key, face in in_view.items():
            before = self._here.get(key)
            if before is None and not face.live:
                continue
            if face.live:  # a face that may yet prove to be a picture adds no time to the visit
                self._seen_s[key] = now_s
            self._here[key] = Presence(
                face.person_id,
                face.name,
                face.external_id,
                face.visitor_id,
                before.first_seen_s if before else stamp_s,
                stamp_s,
                face.track_id,
                face.position_m,
                face.facing_camera,
            )
            if before is None:
                events.append(PresenceEvent("entered", self._here[key], stamp_s))
        self.people, self.events = tuple(self._here.values()), tuple(events)

    def end_all(self) -> None:
        self.people, self.events = (), tuple(self._end(key) for key in list(self._here))

    def _end(self, key: str) -> PresenceEvent:
        del self._seen_s[key]
        person = replace(self._here.pop(key), track_id=None, facing_camera=False)
        return PresenceEvent("left", person, self._clock.stamp_s)

    def _follow_gallery(self, enrolled: Sequence[Person]) -> list[str]:
        """Take over new names, and give the ids of those present who have been forgotten."""
        if enrolled is self._enrolled:
            return []
        self._enrolled = enrolled
        known = {person.person_id: person for person in enrolled if person.person_id in self._here}
        for key, person in known.items():
            self._here[key] = replace(
                self._here[key], name=person.name, external_id=person.external_id
            )
        return [key for key, here in self._here.items() if here.person_id and key not in known]
