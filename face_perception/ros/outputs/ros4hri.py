"""REP-155: the tracked faces, four topics for each, which person each face is, and their names.

A person manager, such as hri_person_manager, makes the rest of /humans/persons from these.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header, String

from face_perception.face import Face
from face_perception.imaging.geometry import box_view
from face_perception.imaging.warping import Frame
from face_perception.ros.images import image_message
from face_perception.ros.outputs.result import FrameResult, Result, face_id
from face_perception.ros.outputs.topic import BURST_DEPTH, LATCHED, Topic

_SIDE_PX = 128  # REP-155's default
# In the order of a face's points. Right is the person's own, so the viewer's left.
_LANDMARKS = ("RIGHT_PUPIL", "LEFT_PUPIL", "NOSE", "MOUTH_OUTER_RIGHT", "MOUTH_OUTER_LEFT")
_LANDMARK_COUNT = 70

_Convert = Callable[[FrameResult, Face], Any]


class Ros4Hri:
    name = "/humans"

    def __init__(self, node: Node, hri: Any) -> None:
        self._node, self._hri, self._header = node, hri, Header()
        self._tracked = Topic(node, hri.IdsList, "/humans/faces/tracked")
        self._matches = Topic(node, hri.IdsMatch, "/humans/candidate_matches", BURST_DEPTH)
        self._faces: dict[int | None, _FaceTopics] = {}  # by track
        self._person_ids: dict[int | None, str] = {}  # by track
        self._names = _Names(node)

    @property
    def wants_color(self) -> bool:
        return any(face.wants_color for face in self._faces.values())

    def publish(self, result: Result) -> None:
        self._header, had_faces = result.header, bool(self._faces)
        self._keep_only(result.pipeline.track_ids)
        self._names.show({one.person_id: one.name for one in result.pipeline.people})
        if isinstance(result, FrameResult):
            for face in result.faces:
                if face.track_id not in self._faces:
                    self._faces[face.track_id] = _FaceTopics(self._node, self._hri, face)
                self._faces[face.track_id].publish(result, face)
        if had_faces or isinstance(result, FrameResult):
            self._list_faces()  # first, since a person manager ignores a match of an unlisted face
        for face in result.faces:
            # A picture shows a face, but no person is there.
            self._match(face.track_id, face.person_id if face.live else None, face.confidence)

    def close(self) -> None:
        self._keep_only(set())
        self._list_faces()
        self._names.show({})
        self._tracked.close()
        self._matches.close()

    def _keep_only(self, track_ids: set[int]) -> None:
        for track_id in self._faces.keys() - track_ids:
            self._match(track_id, None, 0.0)
            self._faces.pop(track_id).close()

    def _list_faces(self) -> None:
        if self._tracked.heard:
            ids = [face_id(track_id) for track_id in self._faces]
            self._tracked.send(self._hri.IdsList(header=self._header, ids=ids))

    def _match(self, track_id: int | None, person_id: str | None, confidence: float) -> None:
        before = self._person_ids.pop(track_id, None)
        if before and before != person_id:
            self._send_match(track_id, before, 0.0)  # withdraws it
        if person_id:
            self._person_ids[track_id] = person_id
            self._send_match(track_id, person_id, float(confidence))

    def _send_match(self, track_id: int | None, person_id: str, confidence: float) -> None:
        if self._matches.heard:
            kind = self._hri.IdsMatch
            face = {"id1": face_id(track_id), "id1_type": kind.FACE}
            self._matches.send(
                kind(**face, id2=person_id, id2_type=kind.PERSON, confidence=confidence)
            )


class _Names:
    """A latched topic for each enrolled person, while they are present."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._topics: dict[str, Topic] = {}
        self._shown: dict[str, str] = {}

    def show(self, names: dict[str | None, str | None]) -> None:
        shown = {person_id: name for person_id, name in names.items() if person_id and name}
        for person_id in self._topics.keys() - shown.keys():
            self._topics.pop(person_id).close()
        for person_id, name in shown.items() - self._shown.items():
            if person_id not in self._topics:
                topic = f"/humans/persons/{person_id}/name"
                self._topics[person_id] = Topic(self._node, String, topic, LATCHED)
            self._topics[person_id].send(String(data=name))
        self._shown = shown


class _FaceTopics:
    def __init__(self, node: Node, hri: Any, face: Face) -> None:
        def topic(kind: type, name: str) -> Topic:
            return Topic(node, kind, f"/humans/faces/{face_id(face.track_id)}/{name}", 1)

        self._shapes: dict[Topic, _Convert] = {
            topic(hri.NormalizedRegionOfInterest2D, "roi"): partial(_roi, hri),
            topic(hri.FacialLandmarks, "landmarks"): partial(_landmarks, hri),
        }
        self._pictures = {topic(Image, "cropped"): _cropped, topic(Image, "aligned"): _aligned}

    @property
    def wants_color(self) -> bool:
        return any(topic.heard for topic in self._pictures)

    def publish(self, result: FrameResult, face: Face) -> None:
        for topic, convert in (self._shapes | (self._pictures if result.in_color else {})).items():
            if topic.heard:
                topic.send(convert(result, face))

    def close(self) -> None:
        for topic in (*self._shapes, *self._pictures):
            topic.close()


def _roi(hri: Any, result: FrameResult, face: Face) -> Any:
    (x, y, across, down), (height, width) = face.box, result.pixels.shape[:2]
    roi = hri.NormalizedRegionOfInterest2D(header=result.header, c=1.0)
    roi.xmin, roi.xmax = x / width, (x + across) / width
    roi.ymin, roi.ymax = y / height, (y + down) / height
    return roi


def _landmarks(hri: Any, result: FrameResult, face: Face) -> Any:
    """Five of the seventy. The others have a confidence of 0."""
    kind, point = hri.FacialLandmarks, hri.NormalizedPointOfInterest2D
    (height, width), points = result.pixels.shape[:2], [point()] * _LANDMARK_COUNT
    shares = ((face.points + 0.5) / (width, height)).clip(0, 1).tolist()
    for name, (x, y) in zip(_LANDMARKS, shares, strict=True):
        points[getattr(kind, name)] = point(x=x, y=y, c=1.0)
    return kind(header=result.header, landmarks=points, height=height, width=width)


def _cropped(result: FrameResult, face: Face) -> Image:
    crop = Frame(result.pixels).color_view(box_view(face.points, _SIDE_PX), (_SIDE_PX, _SIDE_PX))
    return image_message(result.header, crop)


def _aligned(result: FrameResult, face: Face) -> Image:
    crop = cv2.resize(face.crop, (_SIDE_PX, _SIDE_PX), interpolation=cv2.INTER_AREA)
    return image_message(result.header, crop)
