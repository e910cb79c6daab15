"""The eye-pair detector: a 24x9 window slid over a face box at several scales (Algorithm 1)."""

import numpy as np

from face_perception.alignment.window_classifier import WindowClassifier
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import EYE_PAIR_WIDTH, box_centre, centred_box, eye_transform
from face_perception.imaging.warping import Viewable, framing
from face_perception.imaging.windows import sliding_windows

WINDOW = (24, 9)
_WIDTHS = (0.47, 0.53, 0.6, 0.68, 0.77)  # of the pair, as shares of the face box
_EXPECTED_OFFSET = np.array([0.0, -0.12])  # of the pair from the box's centre, in box widths
_REACH_PX = 4  # of the window from there, each way


def eye_pair_windows(frame: Viewable, face_box: Array) -> tuple[Array, Array]:
    """The windows searched, as scales x rows x columns x pixels, and each scale's central box."""
    width, height = (side + 2 * _REACH_PX for side in WINDOW)
    centre = box_centre(face_box) + _EXPECTED_OFFSET * face_box[2]
    views, boxes = [], []
    for share in _WIDTHS:
        pixel = share * face_box[2] / WINDOW[0]
        views.append(frame.view_around(centre, pixel, (width, height)))
        boxes.append(centred_box(centre, pixel * WINDOW[0], pixel * WINDOW[1]))
    return sliding_windows(np.array(views), *WINDOW, 1), np.array(boxes)


def window_box(central_boxes: Array, scale: Array, row: Array, column: Array) -> Array:
    """Where a window lies in the frame. Arrays of indices give an array of boxes."""
    boxes: Array = central_boxes[scale].copy()
    pixel = boxes[..., 2] / WINDOW[0]
    boxes[..., 0] += (column - _REACH_PX) * pixel
    boxes[..., 1] += (row - _REACH_PX) * pixel
    return boxes


def find_eye_pair(
    classifier: WindowClassifier, frame: Viewable, face_box: Array
) -> tuple[Array, float]:
    """The best window's box and its score."""
    windows, central_boxes = eye_pair_windows(frame, face_box)
    scores = classifier.scores(windows)
    best = np.unravel_index(scores.argmax(), scores.shape)
    return window_box(central_boxes, *np.array(best)), float(scores[best])


def levelled_score(classifier: WindowClassifier, frame: Viewable, eyes: Array) -> float:
    """The score of the one window that lies level across two eyes."""
    to_mean_face = framing(WINDOW[0] / EYE_PAIR_WIDTH, WINDOW[0], (WINDOW[1] - 1) / 2)
    view = frame.view(eye_transform(eyes) @ to_mean_face, WINDOW)
    return float(classifier.scores(sliding_windows(view[None], *WINDOW, 1)).item())
