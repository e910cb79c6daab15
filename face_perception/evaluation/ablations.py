"""What each stage of detection and alignment gains."""

from face_perception.alignment.eye_pair import find_eye_pair
from face_perception.alignment.eyes import find_eyes
from face_perception.detection.detector import FaceDetector, same_face
from face_perception.evaluation.alignment import LABELLED_SETS, alignment_row
from face_perception.evaluation.opencv_cascades import installed_cascade
from face_perception.evaluation.report import Report
from face_perception.evaluation.sets import Sets
from face_perception.imaging.arrays import Array, GrayImage, Points
from face_perception.imaging.geometry import face_box
from face_perception.imaging.warping import Pyramid


def measure(sets: Sets, detector: FaceDetector, report: Report) -> None:
    if not (cascade := installed_cascade("frontalface_alt")):
        return

    def eyes(gray: GrayImage, truth: Points) -> Array | None:
        frame, aligner = Pyramid(gray), detector.aligner
        for box in cascade.detectMultiScale(gray, minSize=(48, 48)):
            if same_face(box, face_box(truth)):
                return find_eyes(aligner.eye, frame, find_eye_pair(aligner.eye_pair, frame, box)[0])
        return None

    for name in LABELLED_SETS:
        row = alignment_row([eyes(*face) for face in sets.labelled(name)], sets.truths(name))
        report.add("What each stage gains", f"{name}, windows alone", row)
