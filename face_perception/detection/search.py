"""The cascade over an image pyramid, and the grouping of its hits into face boxes."""

from dataclasses import dataclass

import cv2
import numpy as np

from face_perception.detection.cascade import WINDOW_PX, load_cascade
from face_perception.detection.evaluator import passing_windows
from face_perception.imaging.arrays import Array, Image

_GROUP_TOLERANCE = 0.2


@dataclass(frozen=True)
class CascadeSearch:
    """With its defaults, this gives the boxes of `cv2.CascadeClassifier.detectMultiScale`."""

    min_size_px: int = WINDOW_PX
    scale_step: float = 1.1
    min_neighbors: int = 3
    stages: int = 22
    min_contrast: float = 10.0  # standard deviation of a window, in grey levels
    fine_from_px: float = 2 * WINDOW_PX  # smaller windows are tried at every other position
    overhang_px: int = 0  # how far a window, at its own 20 px, may reach past the image

    def boxes(self, gray: Image) -> Array:
        """Faces as rows of x, y, width, height."""
        hits = self.hits(gray).tolist()
        grouped, _ = cv2.groupRectangles(hits, self.min_neighbors, _GROUP_TOLERANCE)
        return np.asarray(grouped, np.int64).reshape(-1, 4)

    def hits(self, gray: Image) -> Array:
        """Every window that passes, before grouping."""
        found = [np.empty((0, 4), np.int64)]
        reach = 2 * self.overhang_px
        scale = 1.0
        while round((WINDOW_PX - reach) * scale) <= min(gray.shape):
            if round(WINDOW_PX * scale) >= self.min_size_px:
                found.append(self._hits_at(gray, np.float32(scale)))
            scale *= self.scale_step
        return np.concatenate(found)

    def _hits_at(self, gray: Image, scale: np.float32) -> Array:
        height, width = (round(float(np.float32(side) / scale)) for side in gray.shape)
        level = cv2.resize(gray, (width, height), interpolation=cv2.INTER_LINEAR_EXACT)
        if pad := self.overhang_px:
            level = cv2.copyMakeBorder(level, pad, pad, pad, pad, cv2.BORDER_REPLICATE)
        step = 1 if WINDOW_PX * scale >= self.fine_from_px else 2
        corners = passing_windows(level, load_cascade(), self.stages, step, self.min_contrast)
        hits = np.full((len(corners), 4), round(float(WINDOW_PX * scale)), np.int64)
        hits[:, :2] = np.rint((corners - pad).astype(np.float32) * scale)
        return hits
