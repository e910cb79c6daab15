"""The eye detector: an 18x13 window slid over each half of an eye-pair."""

import numpy as np

from face_perception.alignment.window_classifier import WindowClassifier
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import EYE_PAIR_WIDTH, box_centre
from face_perception.imaging.warping import Viewable
from face_perception.imaging.windows import sliding_windows

WINDOW = (18, 13)
_EYE_DISTANCE_PX = 24
_REACH_X_PX, _REACH_Y_PX = 3, 3  # the pair is nearly level by now
_WIDTH = _EYE_DISTANCE_PX + WINDOW[0] + 2 * _REACH_X_PX
_HEIGHT = WINDOW[1] + 2 * _REACH_Y_PX


def eye_windows(frame: Viewable, pair_box: Array) -> tuple[Array, Array]:
    """The windows searched, as eye x window x pixels, and each one's centre in the frame.

    The right half is mirrored, so that one classifier serves both eyes.
    """
    pixel = pair_box[2] / EYE_PAIR_WIDTH / _EYE_DISTANCE_PX
    centre = box_centre(pair_box)
    view = frame.view_around(centre, pixel, (_WIDTH, _HEIGHT))
    half = WINDOW[0] + 2 * _REACH_X_PX
    windows = sliding_windows(np.array([view[:, :half], view[:, : -half - 1 : -1]]), *WINDOW, 1)
    return windows.reshape(2, -1, windows.shape[-1]), centre + pixel * _OFFSETS


def find_eyes(classifier: WindowClassifier, frame: Viewable, pair_box: Array) -> Array:
    windows, centres = eye_windows(frame, pair_box)
    eyes: Array = centres[[0, 1], classifier.scores(windows).argmax(axis=1)]
    return eyes


def _window_offsets() -> Array:
    y, x = np.mgrid[-_REACH_Y_PX : _REACH_Y_PX + 1, -_REACH_X_PX : _REACH_X_PX + 1]
    left = np.stack([x.ravel() - _EYE_DISTANCE_PX / 2, y.ravel()], axis=1)
    return np.array([left, left * [-1, 1]])


_OFFSETS = _window_offsets()
