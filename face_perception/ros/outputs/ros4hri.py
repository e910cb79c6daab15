"""REP-155: the tracked faces, four topics for each, and which person each face is."""

import secrets
from typing import Any

import cv2
from rclpy.node import Node
from sensor_msgs.msg import Image

from face_perception.face import Face
from face_perception.imaging.geometry import box_view
from face_perception.imaging.warping import Frame
from face_perception.ros.images import image_message
from face_perception.ros.outputs.result import Result, Topic

_SIDE_PX = 128
# In the order of a face's points. Right is the person's own, so the viewer's left.
_LANDMARKS = ("RIGHT_PUPIL", "LEFT_PUPIL", "NOSE", "MOUTH_OUTER_RIGHT", "MOUTH_OUTER_LEFT")
_LANDMARK_COUNT = 70
_MATCHES_DEPTH = 200


class Ros4Hri:
    def __init__(self, node: Node, hri: Any) -> None:
        self._node, self._hri = node, hri
        self._prefix = f"f{secrets.token_hex(2)}_"  # another node's tracks have the same numbers
        self._tracked = Topic(node, hri.IdsList, "/humans/faces/tracked", self._ids)
        self._matches = Topic(
            node, hri.IdsMatch, "/humans/candidate_matches", self._match, _MATCHES_DEPTH
        )
        self._topics: dict[int | None, list[Topic]] = {}  # by track
        self._person_ids: dict[int | None, str] = {}

    def publish(self, result: Result) -> None:
        for track_id in self._topics.keys() - result.track_ids:
            self._set_person(track_id, None, 0.0)
            for topic in self._topics.pop(track_id):
                topic.close()
        for face in result.faces:
            if face.track_id not in self._topics:
                self._topics[face.track_id] = self._face_topics(face)
            for topic in self._topics[face.track_id]:
                topic.publish(result, face)
            self._set_person(face.track_id, face.person_id, face.confidence)
        self._tracked.publish(result)

    end_tracks = publish

    def close(self) -> None:
        self._tracked.close()
        self._matches.close()

    def _set_person(self, track_id: int | None, person_id: str | None, confidence: float) -> None:
        if (before := self._person_ids.pop(track_id, None)) not in (None, person_id):
            self._matches.publish(track_id, before, 0.0)  # withdraws the match
        if person_id:
            self._person_ids[track_id] = person_id
            self._matches.publish(track_id, person_id, confidence)

    def _face_topics(self, face: Face) -> list[Topic]:
        return [
            Topic(
                self._node, kind, f"/humans/faces/{self._prefix}{face.track_id}/{name}", convert, 1
            )
            for kind, name, convert in (
                (self._hri.NormalizedRegionOfInterest2D, "roi", self._roi),
                (self._hri.FacialLandmarks, "landmarks", self._landmarks),
                (Image, "cropped", _cropped),
                (Image, "aligned", _aligned),
            )
        ]

    def _ids(self, result: Result) -> Any:
        ids = [f"{self._prefix}{track_id}" for track_id in self._topics]
        return self._hri.IdsList(header=result.header, ids=ids)

    def _match(self, track_id: int, person_id: str, confidence: float) -> Any:
        kind = self._hri.IdsMatch
        face = {"id1": f"{self._prefix}{track_id}", "id1_type": kind.FACE}
        return kind(**face, id2=person_id, id2_type=kind.PERSON, confidence=confidence)

    def _roi(self, result: Result, face: Face) -> Any:
        (x, y, across, down), (height, width) = face.box, result.bgr.shape[:2]
        roi = self._hri.NormalizedRegionOfInterest2D(header=result.header, c=1.0)
        roi.xmin, roi.xmax = x / width, (x + across) / width
        roi.ymin, roi.ymax = y / height, (y + down) / height
        return roi

    def _landmarks(self, result: Result, face: Face) -> Any:
        """Five of the seventy. The others have a confidence of 0."""
        kind, point = self._hri.FacialLandmarks, self._hri.NormalizedPointOfInterest2D
        (height, width), points = result.bgr.shape[:2], [point()] * _LANDMARK_COUNT
        shares = ((face.points + 0.5) / (width, height)).clip(0, 1).tolist()
        for name, (x, y) in zip(_LANDMARKS, shares, strict=True):
            points[getattr(kind, name)] = point(x=x, y=y, c=1.0)
        return kind(header=result.header, landmarks=points, height=height, width=width)


def _cropped(result: Result, face: Face) -> Image:
    crop = Frame(result.bgr).color_view(box_view(face.points, _SIDE_PX), (_SIDE_PX, _SIDE_PX))
    return image_message(result.header, crop)


def _aligned(result: Result, face: Face) -> Image:
    crop = cv2.resize(face.crop, (_SIDE_PX, _SIDE_PX), interpolation=cv2.INTER_AREA)
    return image_message(result.header, crop)
