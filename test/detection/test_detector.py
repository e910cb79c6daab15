import cv2
import numpy as np
import pytest

from face_perception import Pipeline, Settings
from face_perception.detection.changes import Changes
from face_perception.evaluation.coverings import COVERINGS
from face_perception.imaging.warping import Frame
from face_perception.media.photos import read_photo
from support import ADA, GRACE, pair, scene


def test_a_region_is_searched_alone_and_in_the_frames_coordinates(pipeline):
    frame = Frame(pair(ADA, GRACE)).gray
    right = max(pipeline.detector.search(frame), key=lambda face: face.box[0])
    [found] = pipeline.detector.search(frame, changes=Changes((330, 60, 310, 400)))
    assert found.points == pytest.approx(right.points, abs=2)
    [left] = pipeline.detector.search(frame, followed=[right])
    assert left.box[0] < 200


def test_min_face_px_holds_in_a_12_megapixel_photo():
    photo = np.full((3000, 4000, 3), 110, np.uint8)
    for place, width in enumerate(np.linspace(53, 73, 24)):
        head = cv2.resize(GRACE, None, fx=width / 110, fy=width / 110, interpolation=cv2.INTER_AREA)
        photo[300 + place // 6 * 700 :, 200 + place % 6 * 610 :][: len(head), : head.shape[1]] = (
            head
        )
    assert len(Pipeline().identify(photo)) in (23, 24)
    assert Pipeline(settings=Settings(min_face_px=200)).identify(photo) == []


@pytest.mark.parametrize(
    ("worn", "covering"),
    [("mask", "mask"), ("sunglasses", "sunglasses"), ("cap", None), ("scarf", None)],
)
@pytest.mark.parametrize("photo", [ADA, GRACE], ids=["ada", "grace"])
def test_what_is_worn(pipeline, photo, worn, covering):
    [bare] = pipeline.identify(photo)
    [seen] = pipeline.observe(COVERINGS[worn](photo, bare.points))
    assert (bare.covering, seen.landmarks.covering) == (None, covering)
    assert seen.landmarks.points[:2] == pytest.approx(np.array(bare.eyes), abs=5)
    if (worn, photo is GRACE) != ("sunglasses", True):  # over her glasses they are in some doubt
        assert seen.quality.enrollment_flaw == (covering and "hidden or unclear")


@pytest.mark.parametrize(
    ("pan", "tilt", "yaws", "pitches"),
    [(-90, 0, (60, 90), (-20, 20)), (45, 0, (-65, -25), (-20, 20)), (0, 60, (-15, 15), (15, 60))],
)
def test_a_turned_head_has_its_signs_and_keeps_its_box(pipeline, data, pan, tilt, yaws, pitches):
    folder = data / "test/head_poses"
    rows = [row.split(",") for row in (folder / "poses.csv").read_text().splitlines()[1:]]
    front, turned = (
        pipeline.identify(read_photo(folder / next(r[0] for r in rows if r[2:] == wanted)))[0]
        for wanted in (["0", "0"], [str(pan), str(tilt)])
    )
    assert yaws[0] <= turned.yaw_deg <= yaws[1]
    assert pitches[0] <= turned.pitch_deg <= pitches[1]
    assert (front.facing_camera, turned.facing_camera) == (True, False)
    assert turned.box[2] == pytest.approx(front.box[2], rel=0.2)
    assert abs(turned.roll_deg) < 20


def printed_five():
    return cv2.putText(scene() * 2, "5", (220, 380), cv2.FONT_HERSHEY_DUPLEX, 11, (0, 0, 0), 32)


def cartoon_bear():
    picture = scene() * 2
    for x, y, radius, shade in [
        *((x, 140, 45, 70) for x in (230, 410)),
        (320, 240, 125, 110),
        (320, 290, 52, 200),
        (320, 268, 17, 10),
        *((x, 205, radius, shade) for x in (275, 365) for radius, shade in ((22, 250), (10, 0))),
    ]:
        cv2.circle(picture, (x, y), radius, (shade,) * 3, -1, cv2.LINE_AA)
    return cv2.ellipse(picture, (320, 305), (28, 14), 0, 0, 180, (10,) * 3, 4)


@pytest.mark.parametrize("picture", [printed_five, cartoon_bear])
def test_a_sign_or_a_cartoon_is_not_enrolled(pipeline, picture):
    assert all(seen.quality.enrollment_flaw for seen in pipeline.observe(picture()))
