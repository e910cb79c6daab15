"""The topics of face_perception_msgs."""

from typing import Any

from geometry_msgs.msg import Point
from rclpy.node import Node
from sensor_msgs.msg import RegionOfInterest

from face_perception.face import Face
from face_perception.imaging.geometry import Box
from face_perception.ros.images import image_message
from face_perception.ros.optional import msg
from face_perception.ros.outputs.result import Output, Result, Topic

_EVENTS_DEPTH = 200  # a crowd arrives in one frame


def topics(node: Node) -> list[Output]:
    return [
        Topic(node, msg.FaceArray, "faces", _face_array),
        _Events(node),
        Topic(node, msg.FaceCropArray, "faces/crops", _crop_array),
    ]


def face_message(face: Face, position: Point | None) -> Any:
    return msg.Face(
        track_id=face.track_id or 0,
        status=getattr(msg.Face, face.status.name),
        reason=face.reason or "",
        person_id=face.person_id or "",
        name=face.name or "",
        confidence=face.confidence,
        box=_region(face.box),
        eye_pair=_region(face.eye_pair),
        eyes=[msg.Pixel(x=x, y=y) for x, y in face.eyes],
        roll_deg=face.roll_deg,
        has_position=position is not None,
        position=position or Point(),
    )


def _face_array(result: Result) -> Any:
    faces = [face_message(face, result.position(face)) for face in result.faces]
    return msg.FaceArray(header=result.header, faces=faces)


def _crop_array(result: Result) -> Any:
    crops = [
        msg.FaceCrop(track_id=face.track_id, image=image_message(result.header, face.crop))
        for face in result.faces
    ]
    return msg.FaceCropArray(header=result.header, crops=crops)


def _region(box: Box) -> RegionOfInterest:
    x, y, width, height = box
    return RegionOfInterest(x_offset=x, y_offset=y, width=width, height=height)


class _Events:
    def __init__(self, node: Node) -> None:
        self._topic = Topic(node, msg.FaceEvent, "faces/events", _event, _EVENTS_DEPTH)
        self._person_ids: dict[int, str | None] = {}  # by track

    def publish(self, result: Result) -> None:
        known, kinds, send = self._person_ids, msg.FaceEvent, self._topic.publish
        for track_id in sorted(known.keys() - result.track_ids):
            send(result, kinds.LEFT, track_id, known.pop(track_id))
        for face in result.faces:
            assert face.track_id is not None
            if face.track_id not in known:
                known[face.track_id] = None
                send(result, kinds.ARRIVED, face.track_id, None)
            if face.person_id not in (None, known[face.track_id]):
                known[face.track_id] = face.person_id
                send(result, kinds.IDENTIFIED, face.track_id, face.person_id)

    end_tracks = publish

    def close(self) -> None:
        self._topic.close()


def _event(result: Result, kind: int, track_id: int, person_id: str | None) -> Any:
    """The name is looked up now, since the person may have been renamed or forgotten."""
    event = msg.FaceEvent(header=result.header, event=kind, track_id=track_id)
    for person in result.people if person_id else ():
        if person.person_id == person_id:
            event.person_id, event.name = person.person_id, person.name
    return event
