"""The default method: a bag of HOG words, all of it learnt from SFace's embeddings.

1. The aligned 96x96 grey face becomes a HOG for each 2x2 pixels.
2. A small convolutional network encodes the HOGs of each of 6x6 overlapping patches.
3. Each word gives each patch a rectified linear score, much like a soft assignment.
4. Each word's scores are summed into the bag, with a learnt weight for each place.
5. A linear map takes the bag to 128 values.
6. Those are centred on the `Cohort`, and compared by their cosine.

Steps 2 to 5 are the layers of one `Network`. It is taught the embedding of the clean face from
covered and poor copies too, so any view can be compared with any other.
"""

from pathlib import Path

import numpy as np

from face_perception.imaging.arrays import Array, Points
from face_perception.imaging.geometry import Similarity, template_transform
from face_perception.imaging.hog import cell_hogs
from face_perception.imaging.warping import Frame, Pyramid
from face_perception.learning.network import Network
from face_perception.models import fingerprint, load_model
from face_perception.recognition.methods.cohort import Cohort
from face_perception.recognition.methods.method import Cosine

_SIZE = (96, 96)
_TO_TEMPLATE = Similarity(1, complex(8, 14))  # leaves out most of the hair and the background


def face_hogs(frame: Pyramid, points: Points) -> Array:
    """The network's input."""
    return cell_hogs(frame.view(template_transform(points) @ _TO_TEMPLATE, _SIZE))


def word_embedding(network: Network, frame: Frame, points: Points) -> Array:
    """Steps 1 to 5."""
    return np.asarray(network(face_hogs(frame.gray, points))[0, 0])


class HogBow(Cosine):
    def __init__(self, network: Network, cohort: Cohort) -> None:
        self._network, self._cohort = network, cohort
        self.key = f"hog-bow/{fingerprint(network, cohort)}"

    @classmethod
    def load(cls, folder: Path) -> "HogBow":
        network = load_model(Network, folder, "word_network")
        return cls(network, load_model(Cohort, folder, "hog_bow_cohort"))

    def features(self, frame: Frame, points: Points) -> Array:
        return self._cohort.centred(word_embedding(self._network, frame, points))
