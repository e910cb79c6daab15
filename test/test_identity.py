"""No wrong name on real people: in clips cut together, behind masks, and over many looks."""

import itertools

import cv2
import numpy as np
import pytest

from face_perception import Pipeline
from face_perception.imaging.geometry import face_transform
from face_perception.media.photos import read_photo
from face_perception.media.sources import VideoFile
from face_perception.training.datasets import photos_in

FPS, CLIP_FRAMES = 25, 60
TAKES = {  # to enrol from, and to show
    "a": ("webcam_a_1.mp4", "webcam_a_2.mp4"),
    "b": ("studio_b_1.mpg", "studio_b_2.mpg"),
    "c": ("studio_c.mpg", "studio_c.mpg"),
    "d": ("studio_d.mpg", "studio_d.mpg"),
}


def clip(data, name):
    frames = itertools.islice(VideoFile(data / "test/videos" / name).frames(), CLIP_FRAMES)
    return [cv2.resize(frame.bgr, (640, 480)) for frame in frames]


@pytest.mark.parametrize("enrolled", ["b", "c", "ab", "ad", "abcd"])
def test_clips_cut_together(data, enrolled):
    pipeline, stamps = Pipeline(), itertools.count(step=1 / FPS)
    for person in enrolled:
        pipeline.enroll(person, clip(data, TAKES[person][0])[::20])
    for person in "abcdbdcba":
        shown = [pipeline.track(frame, next(stamps)) for frame in clip(data, TAKES[person][1])]
        names = [[face.name for face in faces] for faces in shown]
        expected = person if person in enrolled else None
        assert {name for frame in names for name in frame} <= {expected, None}
        assert names[FPS // 2 :] == [[expected]] * (CLIP_FRAMES - FPS // 2)
        assert len({faces[0].track_id for faces in shown[FPS // 2 :]}) == 1


@pytest.fixture(scope="module")
def room(data):
    """Ten of imm's people enrolled, and everyone's photos."""
    photos, pipeline = [read_photo(path) for path in photos_in(data / "test/imm")], Pipeline()
    people = [photos[first : first + 6] for first in range(0, len(photos), 6)]
    for number, own in enumerate(people[:10]):
        pipeline.enroll(str(number), own[::2])
    return pipeline, people


def covered(outline, color):
    def cover(bgr, points):
        corners = np.rint(face_transform(points)(np.array(outline, float))).astype(np.int32)
        return cv2.fillPoly(bgr.copy(), [corners], color)

    return cover


@pytest.mark.parametrize(
    "spoil",
    [
        covered([(-1, 0.3), (1, 0.3), (0.7, 1.7), (-0.7, 1.7)], (230, 200, 160)),
        covered([(0, -0.6), (1.2, -0.6), (1.2, 1.8), (0.1, 1.8)], (120, 140, 190)),
        lambda bgr, _: cv2.GaussianBlur(bgr, (0, 0), 7),
        lambda bgr, _: bgr // 8,
    ],
    ids=["mask", "hand", "blur", "darkness"],
)
def test_a_face_seen_poorly_never_gets_another_name(room, spoil):
    pipeline, people = room
    seen = 0
    for number, own in enumerate(people):
        faces = pipeline.identify(spoil(own[1], pipeline.identify(own[1])[0].points))
        assert {face.name for face in faces} <= {None, str(number)}
        seen += len(faces)
    assert seen


def test_many_looks_at_a_stranger_add_up_to_no_name(room):
    pipeline, people = room
    stamps = itertools.count(step=0.3)
    looks = [
        pipeline.track(bgr, next(stamps)) for own in people[10:] for bgr in own * 2 for _ in "12"
    ]
    assert sum(map(len, looks)) > 0.9 * len(looks)
    assert {face.name for faces in looks for face in faces} == {None}
