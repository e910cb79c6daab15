"""The fine search: the Viola-Jones cascade around one of the scout's hints, on the level face."""

import numpy as np

from face_perception.detection.scout import Hint
from face_perception.detection.search import CascadeSearch
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import Similarity
from face_perception.imaging.warping import Pyramid, Rotated

_FACE_PX, _SIDE_PX = 24, 34
# Far more lenient than OpenCV's defaults, since the alignment throws out false faces.
_SEARCH = CascadeSearch(scale_step=1.14, stages=16, min_contrast=3, fine_from_px=0)


def confirm(frame: Pyramid, hint: Hint) -> tuple[Rotated, Array] | None:
    """The frame turned so that the face is level, and the face's box in that."""
    middle = (_SIDE_PX - 1) / 2 * (1 + 1j)
    level = Rotated(frame, hint.to_image @ Similarity(_FACE_PX, middle).inverse)
    hits = _SEARCH.hits(level.view(Similarity(1), (_SIDE_PX, _SIDE_PX)))
    return (level, np.mean(hits, axis=0)) if len(hits) else None
