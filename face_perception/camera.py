"""The model of a calibrated camera."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from face_perception.errors import ImageError
from face_perception.imaging.arrays import Array, Points

# The models of ROS's CameraInfo, and the most coefficients that OpenCV takes for each.
_COEFFICIENTS = {"plumb_bob": 14, "rational_polynomial": 14, "equidistant": 4}
# OpenCV's default of five steps leaves pixels of error in the corners of a wide lens.
_UNTIL_EXACT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 0.01)
_undistort: Any = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # renamed in OpenCV 5


@dataclass(frozen=True, init=False)
class Camera:
    """A camera's calibration, for the pixels of the frames that the pipeline is given.

    `matrix` is K (3x3) with the lens's `distortion`, or P (3x4) for rectified frames.
    `model` names the distortion as ROS does.
    """

    focal_px: tuple[float, float]
    centre_px: tuple[float, float]
    distortion: tuple[float, ...]
    model: str

    def __init__(
        self, matrix: ArrayLike, distortion: ArrayLike = (), model: str = "plumb_bob"
    ) -> None:
        try:
            rows = np.asarray(matrix, float).reshape(3, -1)
            coefficients = np.trim_zeros(np.asarray(distortion, float).ravel(), "b")
        except (TypeError, ValueError) as error:
            raise ImageError(f"a camera needs a 3x3 or 3x4 matrix of numbers: {error}") from error
        if rows.shape[1] not in (3, 4):
            raise ImageError(f"a camera needs a 3x3 or 3x4 matrix, got {rows.size} numbers")
        finite = np.isfinite(rows).all() and np.isfinite(coefficients).all()
        if not (finite and rows[0, 0] > 0 and rows[1, 1] > 0):
            raise ImageError("a camera's numbers must be finite, and its focal lengths above 0")
        model = model or "plumb_bob"
        if model not in _COEFFICIENTS:
            raise ImageError(f"the distortion model {model!r} is not {' or '.join(_COEFFICIENTS)}")
        if len(coefficients) > _COEFFICIENTS[model]:
            raise ImageError(f"{model} has at most {_COEFFICIENTS[model]} coefficients")
        (focal_x, _, centre_x, *_), (_, focal_y, centre_y, *_), _ = rows.tolist()
        vars(self).update(
            focal_px=(focal_x, focal_y),
            centre_px=(centre_x, centre_y),
            distortion=tuple(coefficients.tolist()),
            model=model,
        )

    def rays(self, pixels: Points) -> Points:
        """Where the ray through each pixel is at a depth of 1, in the optical frame."""
        rays: Points = (pixels - self.centre_px) / self.focal_px
        if self.model == "equidistant":
            return cv2.fisheye.undistortPoints(rays[None], np.eye(3), self._padded)[0]
        if not self.distortion:
            return rays
        (focal_x, focal_y), (centre_x, centre_y) = self.focal_px, self.centre_px
        matrix = np.array([[focal_x, 0, centre_x], [0, focal_y, centre_y], [0, 0, 1]])
        same = np.eye(3)
        found = _undistort(
            pixels[None], matrix, self._padded, R=same, P=same, criteria=_UNTIL_EXACT
        )
        return found.reshape(-1, 2)

    @cached_property
    def _padded(self) -> Array:
        return np.pad(self.distortion, (0, _COEFFICIENTS[self.model] - len(self.distortion)))
