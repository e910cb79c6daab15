"""Which face in an image is meant, and whether it is fit to be stored."""

from collections.abc import Sequence

import numpy as np

from face_perception.alignment.landmarks import Landmarks
from face_perception.detection.detector import most_central
from face_perception.errors import EnrollmentError
from face_perception.gallery import Sample
from face_perception.imaging.geometry import box_centre, clip_box
from face_perception.imaging.warping import Frame
from face_perception.recognition.quality import HINTS, measure_quality

# A second face could be the one meant if it is this wide beside the first, and has this share of
# its box in the image. In a photo that is framed on one face, it takes more.
_LIKE_SIZE, _MOSTLY = 0.7, 0.85
_SAME_SIZE, _WHOLE = 0.9, 0.98


def choose_subject(
    faces: Sequence[Landmarks], shape: tuple[int, int], force: bool, is_photo: bool
) -> Landmarks:
    """The one meant among an image's faces. Raises if that is in doubt.

    Someone chose what is in the middle of a photo. In a camera's frame that may be chance.
    """
    if not faces:
        raise EnrollmentError("no face found", "no face")
    largest = max(face.box[2] for face in faces)
    candidates = [face for face in faces if face.box[2] >= _LIKE_SIZE * largest]
    candidates = [
        face for face in candidates if _share_inside(face, shape) >= _MOSTLY
    ] or candidates
    central = most_central(candidates, shape)
    if is_photo and _is_framed_on(central, shape):
        whole = [face for face in candidates if _share_inside(face, shape) >= _WHOLE]
        candidates = [face for face in whole if face.box[2] >= _SAME_SIZE * central.box[2]]
    if len(candidates) > 1 and not force:
        reason = f"{len(candidates)} faces of like size: show one person alone"
        raise EnrollmentError(reason, "two faces")
    return central


def take_sample(frame: Frame, face: Landmarks, force: bool) -> Sample:
    if not force and (flaw := measure_quality(frame.gray, face).enrollment_flaw):
        raise EnrollmentError(f"the face is {flaw}", HINTS[flaw])
    return Sample.cut_from(frame, face.points, face.transform)


def _share_inside(face: Landmarks, shape: tuple[int, int]) -> float:
    _, _, width, height = clip_box(face.box, shape)
    return float(width * height / (face.box[2] * face.box[3]))


def _is_framed_on(face: Landmarks, shape: tuple[int, int]) -> bool:
    offset = np.abs(box_centre(face.box) - np.divide(shape[::-1], 2)).max()
    return bool(offset < face.box[2] / 4 and _share_inside(face, shape) >= _WHOLE)
