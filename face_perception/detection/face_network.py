"""One pass over a window gives face or not, rough points, yaw, pitch and what hides the face."""

import cv2
import numpy as np

from face_perception.alignment.landmarks import OCCLUSIONS, Landmarks
from face_perception.imaging.arrays import Array, GrayImage
from face_perception.imaging.geometry import Similarity, square_view
from face_perception.imaging.warping import Pyramid
from face_perception.learning.network import Network

SIDE_PX = 48
TO_WINDOW = square_view(SIDE_PX, face_widths=1.4)
# The outputs. Points are in tenths of a face width, so that all have about the same range.
LOG_ODDS, POINTS, ANGLES, OCCLUSION = 0, slice(1, 11), slice(11, 13), slice(13, None)
OUTPUTS = 13 + len(OCCLUSIONS)
POINT_UNIT, ANGLE_UNIT_DEG = 0.1, 20.0
_MIDDLE = np.s_[12:-12, 12:-12]  # the face itself, which may be much darker than what is behind it
_MAX_DEVIATIONS = 5.0


def standardised(view: GrayImage) -> Array:
    """The network's input."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(view[_MIDDLE]))
    pixels = (view.astype(np.float32) - mean) * (1 / (deviation + 1))
    return np.clip(pixels, -_MAX_DEVIATIONS, _MAX_DEVIATIONS, out=pixels)[..., None]


def estimate(network: Network, frame: Pyramid, window: Similarity) -> Landmarks:
    """The face in a window. Its appearance is not measured yet."""
    view = frame.view(window @ TO_WINDOW, (SIDE_PX, SIDE_PX))
    outputs = network(standardised(view))[0, 0]
    yaw_deg, pitch_deg = (
        min(max(ANGLE_UNIT_DEG * a, -90.0), 90.0) for a in outputs[ANGLES].tolist()
    )
    occlusion = tuple((0.5 + 0.5 * np.tanh(outputs[OCCLUSION] / 2)).tolist())
    return Landmarks(
        window(POINT_UNIT * outputs[POINTS].reshape(5, 2)),
        float(outputs[LOG_ODDS]),
        yaw_deg=yaw_deg,
        pitch_deg=pitch_deg,
        covering=next((OCCLUSIONS[k] for k in range(2) if occlusion[k] > 0.5), None),
        occlusion=occlusion,
    )
