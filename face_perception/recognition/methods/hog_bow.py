"""The default method: a bag of HOG words, projected to the embedding that SFace would give.

1. The aligned 80x88 grey face is cut into patches of two sizes, each described by its HOG.
2. Each patch goes to its nearest word, and each word sums how its patches differ from it.
3. A linear map, taught by SFace, takes those 12,800 values to 128, which are compared by cosine.

A mask hides other parts than the dark does, so each kind of view has a map of its own. All the maps
are taught the embedding of the clean face, so any view can be compared with any other.
"""

from dataclasses import dataclass
from pathlib import Path

from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.warping import Frame
from face_perception.learning.byte_matrix import multiply_bytes
from face_perception.learning.codebook import unit_rows
from face_perception.models import fingerprint, load_model
from face_perception.recognition.methods.hog_words import Vocabulary
from face_perception.recognition.methods.method import Cosine
from face_perception.recognition.quality import Quality

VIEW_KINDS = ("clear", "poor", "mask", "sunglasses", "headwear")
_POOR_FROM = 0.6  # the sum of the defects of size, light and blur


@dataclass(frozen=True)
class Projection:
    """A map for each of VIEW_KINDS."""

    directions: Array  # int8: kinds x 128 x the bag's size
    scales: Array  # kinds x 128
    offsets: Array  # kinds x 128

    def __call__(self, bag: Array, kind: str) -> Array:
        k = VIEW_KINDS.index(kind)
        return unit_rows(multiply_bytes(self.directions[k], self.scales[k], bag) + self.offsets[k])


def view_kind(quality: Quality) -> str:
    mask, sunglasses, headwear, _ = (chance > 0.5 for chance in quality.suspected)
    if mask or sunglasses:
        return "mask" if mask else "sunglasses"
    if quality.defects[:3].sum() > _POOR_FROM:
        return "poor"
    return "headwear" if headwear else "clear"


class HogBow(Cosine):
    def __init__(self, vocabulary: Vocabulary, projection: Projection) -> None:
        self._vocabulary, self._projection = vocabulary, projection
        self.key = f"hog-bow/{fingerprint(vocabulary, projection)}"

    @classmethod
    def load(cls, folder: Path) -> "HogBow":
        vocabulary = load_model(Vocabulary, folder, "vocabulary")
        return cls(vocabulary, load_model(Projection, folder, "projection"))

    def features(self, frame: Frame, points: Points, quality: Quality) -> Array:
        return self._projection(self._vocabulary.bag(frame.gray, points), view_kind(quality))
