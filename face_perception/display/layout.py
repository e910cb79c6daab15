"""Finds room for the labels in a crowd. A rectangle is a row of left, top, right and bottom."""

from collections.abc import Sequence

import numpy as np

from face_perception.imaging.arrays import Array

# Where a label may go, from its place above the face: in its own widths and heights.
_STEPS = np.array([(x / 2, y / 2) for x in range(-6, 7) for y in range(-20, 21)])
# Costs, in face widths of distance. They were chosen by eye, on a picture of a dense crowd.
_FACE_COST, _LABEL_COST = 1.5, 1e6  # for covering as much as the label's own area
_BELOW_COST = 0.3
_SIDEWAYS_WEIGHT = 5  # a label that is beside its face is read as the neighbour's


def place_labels(faces: Array, sizes: Sequence[tuple[int, int]], area: Array) -> Array:
    """A rectangle for each face's label of a width and height, inside the rectangle `area`.

    A label goes above its face. If that place is taken, it goes to the nearest free one.
    """
    labels = np.empty((len(sizes), 4))
    for index, (face, size) in enumerate(zip(faces, sizes, strict=True)):
        above = np.array([(face[0] + face[2] - size[0]) / 2, face[1] - size[1]])
        [label] = _inside(above[None], size, area)
        # Rounding may put one row of pixels on its own face.
        if shared_area(label[None], labels[:index]) or shared_area(label[None], faces) > size[0]:
            below = above + np.array([0, face[3] - face[1] + size[1]])
            options = _inside(np.vstack([above, below, above + _STEPS * size]), size, area)
            covered = _FACE_COST * shared_area(options, faces)
            covered += _LABEL_COST * shared_area(options, labels[:index])
            weights = np.array([_SIDEWAYS_WEIGHT, 1]) / (face[2] - face[0])
            from_above, from_below = (abs(options[:, :2] - at) @ weights for at in (above, below))
            distance = np.minimum(from_above, from_below + _BELOW_COST)
            label = options[np.argmin(covered / np.prod(size) + distance)]
        labels[index] = label
    return labels


def shared_area(rectangles: Array, others: Array) -> Array:
    """For each rectangle, the area that it shares with the others."""
    starts = np.maximum(rectangles[:, None, :2], others[:, :2])
    ends = np.minimum(rectangles[:, None, 2:], others[:, 2:])
    return np.maximum(ends - starts, 0).prod(axis=2).sum(axis=1)


def _inside(corners: Array, size: tuple[int, int], area: Array) -> Array:
    corners = np.rint(np.maximum(np.minimum(corners, area[2:] - size), area[:2]))
    return np.hstack([corners, corners + size])
