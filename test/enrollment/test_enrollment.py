from contextlib import nullcontext

import cv2
import pytest

from face_perception import FacePerceptionError, Pipeline
from face_perception.enrollment.collection import SAMPLES_A_VIDEO
from support import ADA, GRACE, pair, scene


def counts(pipeline):
    return {person.name: person.samples for person in pipeline.gallery.people()}


@pytest.mark.parametrize(
    ("photos", "reason"),
    [
        ([], "none was given"),
        ([scene()], "no face found"),
        ([pair(GRACE, ADA)], "2 faces of like size"),
        ([cv2.GaussianBlur(GRACE, (0, 0), 4)], "blurred"),
        ([scene(ADA, degrees=8)], "already enrolled as 'Ada'"),
        (GRACE, "list of photos"),
    ],
)
def test_a_refusal_gives_its_reason_and_stores_nothing(pipeline, photos, reason):
    with pytest.raises(FacePerceptionError, match=reason):
        pipeline.enroll("Grace", photos)
    assert counts(pipeline) == {"Ada": 1}


def test_the_usable_photos_are_kept_and_never_doubled(pipeline):
    assert pipeline.enroll("Grace", [scene(), GRACE]) == (1, {0: "no face found"})
    assert pipeline.enroll("Grace", [GRACE, scene(GRACE, degrees=5)]).added == 1
    assert counts(pipeline) == {"Ada": 1, "Grace": 2}


def test_a_small_face_behind_is_no_obstacle(pipeline):
    pipeline.enroll("Grace", [scene(ADA, scene(GRACE, x=200), x=520, scale=0.5)])
    assert pipeline.identify(GRACE)[0].name == "Grace"


def test_force_takes_the_most_central_of_two_faces():
    pipeline = Pipeline()
    pipeline.enroll("Grace", [scene(GRACE, scene(ADA, x=110), x=380)], force=True)
    assert [pipeline.identify(photo)[0].name for photo in (ADA, GRACE)] == [None, "Grace"]


def test_a_video_keeps_to_its_first_face():
    pipeline = Pipeline()
    enrollment = pipeline.start_enrollment("Ada")
    for degrees in range(-7, 8):
        enrollment.add_video_frame(scene(ADA, degrees=degrees))
    with pytest.raises(FacePerceptionError, match="not the face"):
        enrollment.add_video_frame(scene(GRACE))
    assert counts(pipeline) == {}
    assert enrollment.commit() == SAMPLES_A_VIDEO
    assert [pipeline.identify(photo)[0].name for photo in (ADA, GRACE)] == ["Ada", None]


@pytest.mark.parametrize(
    ("x", "scale", "refused"), [(540, 1, True), (540, 0.8, False), (592, 1, False)]
)
def test_a_photo_centred_on_one_face_is_refused_only_for_its_equal(x, scale, refused):
    pipeline, photo = Pipeline(), scene(ADA, scene(GRACE, x=x, scale=scale), y=275)
    assert len(pipeline.identify(photo)) == 2
    with pytest.raises(FacePerceptionError, match="2 faces") if refused else nullcontext():
        pipeline.enroll("Ada", [photo])
    assert pipeline.identify(ADA)[0].name == (None if refused else "Ada")
    with pytest.raises(FacePerceptionError, match="2 faces"):
        pipeline.start_enrollment("Ada").add_video_frame(photo)
