"""What a depth image says about a face: a head, or a picture."""

import numpy as np

from face_perception.alignment.landmarks import Landmarks
from face_perception.camera import Camera
from face_perception.identification.location import measured_depth_m, undistorted
from face_perception.imaging.depth import DepthImage

# From the brows to the mouth, in eye distances on the mean face.
_GRID = np.mgrid[-0.75:0.75:11j, -0.3:1.2:11j].reshape(2, -1).T
# A plane, and a bump that stands for the nose and the curve of the cheeks.
_BUMP = np.exp(-((_GRID[:, 0] / 0.5) ** 2) - ((_GRID[:, 1] - 0.5) / 0.8) ** 2)
_MODEL = np.column_stack([np.ones(len(_GRID)), _GRID, -_BUMP])
_MIN_READINGS = 70
_MAX_SPREAD_M = 0.1  # readings further than this from the eyes' depth are not of the face
_EYE_DISTANCES_M = (0.04, 0.085)  # a small child's to a large adult's, and the error of measuring
_MIN_RELIEF_M, _MAX_FLAT_M = 0.01, 0.007  # a nose stands about 0.03 m before the cheeks
_STANDARD_ERRORS = 5.0  # many, since neighbouring readings share their noise
_MAX_FLAT_RANGE_M = 2.0  # further away, a depth camera may smooth a real face flat


def is_head(face: Landmarks, depth: DepthImage, camera: Camera | None) -> bool | None:
    """True for relief, False for a flat face or one of the wrong size, None if it cannot tell."""
    if (range_m := measured_depth_m(face, depth)) is None:
        return None
    if camera is not None:
        eye_distance_m = range_m * abs(undistorted(face, camera)[1])
        if not _EYE_DISTANCES_M[0] <= eye_distance_m <= _EYE_DISTANCES_M[1]:
            return False
    readings = depth.at(face.transform(_GRID))
    on_face = np.abs(readings - range_m) < _MAX_SPREAD_M
    if on_face.sum() < _MIN_READINGS:
        return None
    # A plane is linear in the inverse of depth. This is that inverse, scaled to metres of relief.
    model, heights = _MODEL[on_face], -(range_m**2) / readings[on_face]
    inverse = np.linalg.inv(model.T @ model)
    fit = inverse @ (model.T @ heights)
    doubt = _STANDARD_ERRORS * np.std(heights - model @ fit) * np.sqrt(inverse[3, 3])
    if fit[3] >= max(_MIN_RELIEF_M, doubt):
        return True
    is_flat = abs(fit[3]) + doubt / 2 <= _MAX_FLAT_M and range_m <= _MAX_FLAT_RANGE_M
    return False if is_flat else None
