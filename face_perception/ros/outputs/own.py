"""The `faces` topics whose types are our own."""

from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import RegionOfInterest

from face_perception.face import Face
from face_perception.imaging.geometry import Box
from face_perception.ros.images import image_message
from face_perception.ros.optional import msg
from face_perception.ros.outputs.geometry import position_fields
from face_perception.ros.outputs.result import Result, face_id
from face_perception.ros.outputs.topic import BURST_DEPTH, FrameTopic, Output, PictureTopic, Topic


def topics(node: Node) -> list[Output]:
    return [
        FrameTopic(node, msg.FaceArray, "faces", _face_array),
        _Events(node),
        PictureTopic(node, msg.FaceCropArray, "faces/crops", _crop_array),
    ]


def face_message(face: Face) -> Any:
    return msg.Face(
        track_id=face.track_id or 0,
        face_id=face_id(face.track_id),
        status=getattr(msg.Face, face.status.name),
        reason=face.reason or "",
        person_id=face.person_id or "",
        name=face.name or "",
        external_id=face.external_id or "",
        visitor_id=face.visitor_id or "",
        confidence=float(face.confidence),
        box=_region(face.box),
        eye_pair=_region(face.eye_pair),
        eyes=[msg.Pixel(x=float(x), y=float(y)) for x, y in face.eyes],
        roll_deg=float(face.roll_deg),
        yaw_deg=float(face.yaw_deg),
        pitch_deg=float(face.pitch_deg),
        facing_camera=bool(face.facing_camera),
        covering=face.covering or "",
        live_known=face.live is not None,
        live=bool(face.live),
        **position_fields(face.position_m),
    )


def _face_array(result: Result) -> Any:
    return msg.FaceArray(header=result.header, faces=[face_message(f) for f in result.faces])


def _crop_array(result: Result) -> Any:
    crops = [
        msg.FaceCrop(track_id=face.track_id, image=image_message(result.header, face.crop))
        for face in result.faces
    ]
    return msg.FaceCropArray(header=result.header, crops=crops)


def _region(box: Box) -> RegionOfInterest:
    x, y, width, height = map(int, box)
    return RegionOfInterest(x_offset=x, y_offset=y, width=width, height=height)


class _Events(Topic):
    def __init__(self, node: Node) -> None:
        super().__init__(node, msg.FaceEvent, "faces/events", BURST_DEPTH)
        self._person_ids: dict[int, str | None] = {}  # by track

    def publish(self, result: Result) -> None:
        known, kinds = self._person_ids, msg.FaceEvent
        for track_id in sorted(known.keys() - result.pipeline.track_ids):
            self._tell(result, kinds.LEFT, track_id, known.pop(track_id))
        for face in result.faces:
            assert face.track_id is not None
            if face.track_id not in known:
                known[face.track_id] = None
                self._tell(result, kinds.ARRIVED, face.track_id, None)
            if face.person_id not in (None, known[face.track_id]):
                known[face.track_id] = face.person_id
                self._tell(result, kinds.IDENTIFIED, face.track_id, face.person_id)

    def _tell(self, result: Result, kind: int, track_id: int, person_id: str | None) -> None:
        """The name is looked up now, since the person may have been renamed or forgotten."""
        if not self.heard:
            return
        event = msg.FaceEvent(header=result.header, event=kind, track_id=track_id)
        for person in result.pipeline.index.last_people if person_id else ():
            if person.person_id == person_id:
                event.person_id, event.name = person.person_id, person.name
                event.external_id = person.external_id or ""
        self.send(event)
