"""Positions and orientations as geometry_msgs has them."""

from typing import Any

from geometry_msgs.msg import Point, Quaternion

from face_perception import face


def point_of(position_m: face.Position) -> Point:
    x, y, z = map(float, position_m)
    return Point(x=x, y=y, z=z)


def quaternion_of(orientation: face.Quaternion) -> Quaternion:
    x, y, z, w = map(float, orientation)
    return Quaternion(x=x, y=y, z=z, w=w)


def position_fields(position_m: face.Position | None) -> dict[str, Any]:
    """For our messages, in which a position may be missing."""
    return {"has_position": True, "position": point_of(position_m)} if position_m else {}
