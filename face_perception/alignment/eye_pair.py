"""The eye-pair detector (Algorithm 1): a 24x9 window slid around a rough place."""

import numpy as np

from face_perception.alignment.window_classifier import WindowClassifier
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import box_centre, centred_box
from face_perception.imaging.warping import Viewable
from face_perception.imaging.windows import sliding_windows

WINDOW = (24, 9)
# The search covers three times the face network's usual error, in size and in place.
_SCALES = (0.92, 1.0, 1.09)
_REACH_PX = 2


def eye_pair_windows(frame: Viewable, rough_box: Array) -> tuple[Array, Array]:
    """The windows searched, as scales x rows x columns x pixels, and each scale's central box."""
    width, height = (side + 2 * _REACH_PX for side in WINDOW)
    centre, views, boxes = box_centre(rough_box), [], []
    for scale in _SCALES:
        pixel = scale * rough_box[2] / WINDOW[0]
        views.append(frame.view_around(centre, pixel, (width, height)))
        boxes.append(centred_box(centre, pixel * WINDOW[0], pixel * WINDOW[1]))
    return sliding_windows(np.array(views), *WINDOW, 1), np.array(boxes)


def pair_window_box(central_boxes: Array, scale: Array, row: Array, column: Array) -> Array:
    """Where a window lies in the frame. Arrays of indices give an array of boxes."""
    boxes: Array = central_boxes[scale].copy()
    pixel = boxes[..., 2] / WINDOW[0]
    boxes[..., 0] += (column - _REACH_PX) * pixel
    boxes[..., 1] += (row - _REACH_PX) * pixel
    return boxes


def find_eye_pair(classifier: WindowClassifier, frame: Viewable, rough_box: Array) -> Array:
    """The best window's box."""
    windows, central_boxes = eye_pair_windows(frame, rough_box)
    scores = classifier.scores(windows)
    return pair_window_box(
        central_boxes, *np.array(np.unravel_index(scores.argmax(), scores.shape))
    )
