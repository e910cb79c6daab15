"""Boxes that a lenient cascade takes for faces in scenes that have none."""

from collections.abc import Sequence

import cv2
import numpy as np
from tqdm import tqdm

from face_perception.detection.search import CascadeSearch
from face_perception.imaging.arrays import Array, Image
from face_perception.imaging.warping import Pyramid

_LENIENT = CascadeSearch(min_size_px=30, min_neighbors=1, stages=14, min_contrast=4, overhang_px=3)


def find_false_faces(scenes: Sequence[Image]) -> list[tuple[Pyramid, Array]]:
    """Each scene serves eight times: at each quarter turn, and as a negative."""
    found = []
    for scene in tqdm(scenes, "false faces"):
        for quarter_turns in range(4):
            turned = np.ascontiguousarray(np.rot90(scene, quarter_turns))
            for variant in (turned, cv2.bitwise_not(cv2.flip(turned, 1))):
                frame = Pyramid(variant)
                found += [(frame, box) for box in _LENIENT.boxes(variant)]
    return found
