"""A cheap test of whether a face has changed from one frame to another."""

from face_perception.alignment.refinement import Round, point_features
from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.warping import Pyramid

_ROUND = Round(22, (3, 6))  # coarse enough that sensor noise and small motions hardly change it


def appearance_hog(frame: Pyramid, points: Points) -> Array:
    """The HOG around each of the five points."""
    return point_features(frame, points, _ROUND).features[: -points.size]


def unchanged(appearance: Array, other: Array, within: float = 1.0) -> bool:
    """Whether two `Landmarks.appearance` are so close that they must be of one face.

    They are scaled so that no two people of a training room come within a distance of 1.
    """
    difference = appearance - other
    return bool(difference @ difference < within**2)
