"""What each of our additions to the dissertation's methods gains."""

from collections.abc import Sequence

from face_perception.alignment.eye_pair import find_eye_pair
from face_perception.alignment.eyes import find_eyes
from face_perception.detection.detector import FaceDetector, same_face
from face_perception.detection.search import CascadeSearch
from face_perception.evaluation.alignment import alignment_row
from face_perception.evaluation.report import Row
from face_perception.imaging.arrays import Array
from face_perception.imaging.geometry import face_box
from face_perception.imaging.warping import Pyramid
from face_perception.runtime.batch import each
from face_perception.training.augmentation import LabelledFace


def window_detectors_row(faces: Sequence[LabelledFace], detector: FaceDetector) -> Row:
    """The plain cascade and our two window detectors: no scout, and no refinement."""

    def eyes(face: LabelledFace) -> Array | None:
        frame, aligner = Pyramid(face[0]), detector.aligner
        for box in CascadeSearch(min_size_px=48).boxes(face[0]):
            if same_face(box, face_box(face[1])):
                return find_eyes(aligner.eye, frame, find_eye_pair(aligner.eye_pair, frame, box)[0])
        return None

    return alignment_row(each("window detectors", eyes, faces), faces)
