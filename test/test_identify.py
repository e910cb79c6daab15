import dataclasses

import cv2
import numpy as np
import pytest
import skimage.data

from face_perception import FacePerceptionError, Pipeline, Settings
from face_perception.detection import detector
from face_perception.imaging.warping import Frame
from support import ADA, GRACE, pair, placement, scene


def test_the_enrolled_is_named_and_the_stranger_is_not(pipeline):
    ada, grace = sorted(pipeline.identify(pair(ADA, GRACE)), key=lambda face: face.box)
    assert (ada.status, ada.name) == ("known", "Ada")
    assert ada.person_id == pipeline.gallery.people()[0].person_id
    assert (grace.status, grace.name, grace.person_id) == ("unknown", None, None)
    assert grace.nearest == "Ada"
    assert 0 <= grace.confidence < 0.5 < 0.99 < ada.confidence <= 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        ada.name = "Grace"


def test_with_nobody_enrolled():
    [face] = Pipeline().identify(ADA)
    assert (face.status, face.nearest, face.confidence) == ("unknown", None, 0)


@pytest.mark.parametrize("photo", [ADA, GRACE], ids=["ada", "grace"])
@pytest.mark.parametrize(
    ("degrees", "scale"), [(-90, 1.0), (-47, 0.6), (6, 1.5), (15, 0.8), (72, 1)]
)
def test_a_known_turn_is_recovered_and_undone(pipeline, photo, degrees, scale):
    [still] = pipeline.identify(photo)
    [turned] = pipeline.identify(scene(photo, degrees=degrees, scale=scale))
    expected = placement(photo, degrees=degrees, scale=scale)(np.array(still.eyes))
    assert np.abs(turned.eyes - expected).max() < 0.04 * np.hypot(*(expected[1] - expected[0]))
    assert turned.roll_deg - still.roll_deg == pytest.approx(degrees, abs=1.2)
    assert pipeline.identify(turned.crop)[0].roll_deg == pytest.approx(0, abs=1.2)
    assert np.abs(turned.crop.astype(int) - still.crop).mean() < 12


def test_the_two_window_detectors_work_without_the_refinement(pipeline):
    [face], frame = pipeline.identify(ADA), Frame(ADA).gray
    eyes = pipeline.detector.aligner.find_eyes(frame, face.points + np.array([5, -4]))
    assert np.abs(eyes - face.eyes).max() < 3


def test_the_crop_has_the_size_asked_for_and_keeps_its_colour():
    [face] = Pipeline(settings=Settings(crop_size_px=77)).identify(ADA)
    blue, _, red = face.crop[30:50, 25:50].mean(axis=(0, 1))
    assert face.crop.shape == (77, 77, 3)
    assert red > blue + 20


def test_a_face_in_the_corner_is_clipped_and_has_no_black_wedge(pipeline):
    x, y, _, _ = pipeline.identify(ADA)[0].box
    corner = np.maximum(ADA[y + 10 :, x + 10 :], 40)
    [face] = pipeline.identify(corner)
    assert face.box[:2] == (0, 0)
    assert face.crop.min() >= 40


def test_a_face_that_fills_the_photo(pipeline):
    x, y, width, height = pipeline.identify(ADA)[0].box
    assert len(pipeline.identify(ADA[y : y + height, x + 8 : x + width - 8])) == 1


def test_faces_from_48_px_up_to_a_12_megapixel_portrait(pipeline):
    width = pipeline.identify(ADA)[0].box[2]
    assert len(pipeline.identify(scene(ADA, scale=48 / width))) == 1
    assert pipeline.identify(cv2.resize(ADA, (3000, 3600)))[0].name == "Ada"


@pytest.mark.parametrize("name", ["coffee", "rocket", "coins", "page"])
def test_no_face_is_found_in_other_things(pipeline, name):
    assert pipeline.identify(getattr(skimage.data, name)()) == []


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (27, 27), (28, 500, 4)])
def test_odd_sizes(pipeline, shape):
    assert pipeline.identify(np.random.default_rng(0).integers(0, 256, shape, np.uint8)) == []


@pytest.mark.parametrize(
    ("reason", "spoil"),
    [
        ("blurred", lambda bgr: cv2.GaussianBlur(bgr, (0, 0), 7)),
        ("too dark", lambda bgr: bgr // 45),
    ],
)
def test_a_poor_face_is_unusable(pipeline, reason, spoil):
    [face] = pipeline.identify(spoil(ADA))
    assert (face.status, face.reason, face.name) == ("unusable", reason, None)


def test_one_name_goes_to_one_face_at_most(pipeline):
    faces = pipeline.identify(pair(ADA, ADA))
    assert sorted((face.status, face.name) for face in faces) == [
        ("ambiguous", None),
        ("known", "Ada"),
    ]


def test_a_face_that_two_people_fit_is_ambiguous(pipeline):
    pipeline.enroll("Her twin", [scene(ADA, degrees=5)], force=True)
    [face] = pipeline.identify(scene(ADA, degrees=-5))
    assert (face.status, face.name) == ("ambiguous", None)


@pytest.mark.parametrize("image", [None, ADA / 255, ADA[:0], ADA[..., :2], ADA[None]])
def test_what_is_not_an_image_is_refused(pipeline, image):
    with pytest.raises(FacePerceptionError, match=r"expected .* got"):
        pipeline.identify(image)


def test_a_missing_model_says_what_to_do(tmp_path):
    with pytest.raises(FacePerceptionError, match=r"eye_pair\.npz.*install"):
        Pipeline(settings=Settings(models_dir=tmp_path))


def test_someone_lying_down_is_found_beside_someone_upright(pipeline):
    faces = pipeline.identify(scene(ADA, scene(GRACE, x=140), x=460, degrees=-80))
    assert {(face.name, round(face.roll_deg / 80)) for face in faces} == {("Ada", -1), (None, 0)}


@pytest.mark.parametrize("rotate", [90, 180, 270, -90])
def test_a_camera_that_is_mounted_turned(pipeline, rotate):
    frame = scene(ADA, degrees=-rotate - 45 * np.sign(rotate - 200))
    if rotate == 180:
        assert pipeline.identify(scene(ADA, degrees=180)) == []
    pipeline.change_settings(rotate=rotate)
    [face] = pipeline.identify(frame)
    assert face.name == pipeline.track(frame, 0)[0].name == "Ada"
    assert pipeline.identify(ADA)[0].name == "Ada"  # a photo from another camera
    assert np.abs(face.crop.astype(int) - Pipeline().identify(ADA)[0].crop).mean() < 12


def test_a_crowd_and_the_limit_on_faces(pipeline, monkeypatch):
    crowd = np.tile(cv2.resize(GRACE[30:230, 30:230], (120, 120)), (6, 9, 1))
    assert len(pipeline.identify(crowd)) == 54
    monkeypatch.setattr(detector, "MAX_FACES", 53)
    with pytest.raises(FacePerceptionError, match="the limit is 53"):
        pipeline.identify(crowd)


def test_a_setting_that_names_a_file_cannot_change_and_a_refusal_changes_nothing(pipeline):
    with pytest.raises(FacePerceptionError, match="gallery cannot change"):
        pipeline.change_settings(crop_size_px=50, gallery="other.db")
    assert pipeline.settings == Settings()
