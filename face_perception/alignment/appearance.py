"""A cheap test of whether a face has changed from one frame to another."""

from face_perception.imaging.arrays import Array

_HOG_SIZE, _PATCHES, _MAX_CHANGE = 1280, 10, 0.33


def unchanged(appearance: Array, other: Array) -> bool:
    """Whether two `Landmarks.appearance` are so close that they must be of one face."""
    difference = appearance[:_HOG_SIZE] - other[:_HOG_SIZE]
    return bool(difference @ difference < _PATCHES * _MAX_CHANGE**2)
