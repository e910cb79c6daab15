"""Where a face is and which way it points, in the camera's optical frame.

That frame has x to the right of the image, y down and z away from the camera.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from face_perception.alignment.landmarks import Landmarks
from face_perception.camera import Camera
from face_perception.errors import ImageError
from face_perception.face import Position, Quaternion
from face_perception.imaging.arrays import Array
from face_perception.imaging.depth import DepthImage
from face_perception.imaging.geometry import face_transform
from face_perception.imaging.warping import Frame

# A head that points this near the camera faces it: about twice the error of the head's angles.
FACING_WITHIN_DEG = 22.0
# Around the eyes, in eye distances on the mean face. A mask does not reach here.
_NEAR_EYES = np.mgrid[-0.6:0.6:9j, -0.3:0.3:5j].reshape(2, -1).T
_EYES_GIVE_WAY_DEG = (15, 35)  # of yaw
_MIN_READINGS = 8
_HEAD_DEPTH_M = 0.12  # readings this far behind the nearer ones are of the background
_LOOKS_AT_CAMERA = (0.5, 0.5, -0.5, 0.5)  # takes x to -z, y to x and z to -y


class Sensors(NamedTuple):
    """What came with the image."""

    camera: Camera | None = None
    depth: DepthImage | None = None

    @classmethod
    def of(cls, frame: Frame, camera: Camera | None, depth: Array | None) -> "Sensors":
        if not isinstance(camera, Camera | None):
            raise ImageError(f"expected a Camera, got {type(camera).__name__}: pass Camera(matrix)")
        return cls(camera, None if depth is None else DepthImage(depth, frame.shape))


def off_camera_deg(face: Landmarks) -> float:
    """The angle between the head's direction and the line from the face to the camera.

    Yaw and pitch are read from how the face looks, so they already count from that line, wherever
    in the frame the face is.
    """
    cosine = math.cos(math.radians(face.yaw_deg)) * math.cos(math.radians(face.pitch_deg))
    return math.degrees(math.acos(cosine))


def measured_depth_m(face: Landmarks, depth: DepthImage) -> float | None:
    """The depth of the eyes, if there are enough readings near them."""
    readings = np.sort(depth.at(face.transform(_NEAR_EYES)))
    readings = readings[~np.isnan(readings)]
    if len(readings) < _MIN_READINGS:
        return None
    on_face = readings[readings <= readings[len(readings) // 4] + _HEAD_DEPTH_M]
    return float(on_face[len(on_face) // 2])


def undistorted(face: Landmarks, camera: Camera) -> tuple[complex, complex]:
    """At a depth of 1, as x + iy: the middle of the eyes, and the step between them with no yaw."""
    rays = camera.rays(face.points)
    step = face_transform(rays, face.yaw_deg, face.pitch_deg).factor
    # From the front the eyes themselves are the best measure, and from the side the whole face.
    if share := float(np.interp(abs(face.yaw_deg), _EYES_GIVE_WAY_DEG, (1, 0))):
        by_eyes = complex(*(rays[1] - rays[0])) / math.cos(math.radians(face.yaw_deg))
        step += share * (by_eyes - step)
    return complex(*rays[:2].mean(axis=0)), step


def locate(
    face: Landmarks, sensors: Sensors, eye_distance_m: float
) -> tuple[Position, Quaternion] | tuple[None, None]:
    """The point between the eyes, and the head's orientation. Both need a camera model."""
    if sensors.camera is None:
        return None, None
    ray, step = undistorted(face, sensors.camera)
    if not 0 < abs(step) < math.inf:  # the calibration does not hold at this pixel
        return None, None
    measured = sensors.depth and measured_depth_m(face, sensors.depth)
    z = measured or eye_distance_m / abs(step)
    turns = [
        _turn((-ray.imag, ray.real, 0), math.atan(abs(ray))),  # from the camera's axis to the face
        _turn((0, 0, 1), cmath.phase(step)),
        _turn((0, -1, 0), math.radians(face.yaw_deg)),
        _turn((-1, 0, 0), math.radians(face.pitch_deg)),
    ]
    orientation: Quaternion = _LOOKS_AT_CAMERA
    for turn in reversed(turns):
        orientation = _product(turn, orientation)
    return (z * ray.real, z * ray.imag, z), orientation


def _turn(axis: tuple[float, float, float], radians: float) -> Quaternion:
    factor = math.sin(radians / 2) / (math.hypot(*axis) or 1)
    return axis[0] * factor, axis[1] * factor, axis[2] * factor, math.cos(radians / 2)


def _product(second: Quaternion, first: Quaternion) -> Quaternion:
    (x, y, z, w), (a, b, c, d) = second, first
    return (
        w * a + x * d + y * c - z * b,
        w * b - x * c + y * d + z * a,
        w * c + x * b - y * a + z * d,
        w * d - x * a - y * b - z * c,
    )
