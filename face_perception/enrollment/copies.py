"""Recognises a photo that a gallery of format 1 holds already, which kept no digest of it."""

import cv2
import numpy as np

from face_perception.gallery import Sample
from face_perception.imaging.geometry import Similarity

_MARGIN_PX = 48  # of a sample's picture: the rest is the face
# On the training photos, two cuts from one photo correlate at over 0.998. Two photos reach this
# only if the sitter has not moved.
_SAME_PHOTO = 0.997
_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-4)


def same_photo(first: Sample, second: Sample) -> bool:
    """Other models cut a face a little differently, so the pictures are aligned first."""
    one, other = (cv2.cvtColor(sample.picture, cv2.COLOR_BGR2GRAY) for sample in (first, second))
    face = one[_MARGIN_PX:-_MARGIN_PX, _MARGIN_PX:-_MARGIN_PX]
    start = Similarity.fit(first.points - _MARGIN_PX, second.points).matrix.astype(np.float32)
    try:
        correlation, _ = cv2.findTransformECC(face, other, start, cv2.MOTION_AFFINE, _STEPS)
    except cv2.error:  # they are too unlike to be aligned
        return False
    return bool(correlation >= _SAME_PHOTO)
