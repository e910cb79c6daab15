"""No wrong name on real people: in cuts and dissolves, in head turns, and behind coverings."""

import csv
import functools
import itertools

import cv2
import numpy as np
import pytest

from face_perception import Camera, Pipeline, Settings
from face_perception.evaluation.conditions import darkened, motion_blurred, reduced
from face_perception.evaluation.coverings import COVERINGS
from face_perception.imaging.geometry import Similarity, face_transform
from face_perception.media.photos import read_photo
from face_perception.media.sources import VideoFile
from made_up import noisy

pytestmark = pytest.mark.slow
FPS, CLIP_FRAMES = 25, 60
TAKES = {  # to enrol from, and to show
    "a": ("webcam_a_1.mp4", "webcam_a_2.mp4"),
    "b": ("studio_b_1.mpg", "studio_b_2.mpg"),
    "c": ("studio_c.mpg", "studio_c.mpg"),
    "d": ("studio_d.mpg", "studio_d.mpg"),
}


@functools.cache
def clip(data, name):
    frames = itertools.islice(VideoFile(data / "test/videos" / name).frames(), CLIP_FRAMES)
    return [cv2.resize(frame.bgr, (400, 300)) for frame in frames]


def knowing(data, people, **settings):
    pipeline = Pipeline(settings=Settings(**settings))
    for person in people:
        pipeline.enroll(person, clip(data, TAKES[person][0])[::20])
    return pipeline


def played(pipeline, frames):
    """The largest face of each frame, or None."""
    pipeline.end_tracks()
    found = (pipeline.track(frame, number / FPS) for number, frame in enumerate(frames))
    return [faces[0] if faces else None for faces in found]


def names_of(faces):
    return [face and face.name for face in faces]


@pytest.mark.parametrize("enrolled", ["b", "c", "ab", "ad", "abcd"])
def test_clips_cut_together(data, enrolled):
    pipeline, stamps = knowing(data, enrolled), itertools.count(step=1 / FPS)
    for person in "abcdbdcba":
        shown = [pipeline.track(frame, next(stamps)) for frame in clip(data, TAKES[person][1])]
        names = [[face.name for face in faces] for faces in shown]
        expected = person if person in enrolled else None
        assert {name for frame in names for name in frame} <= {expected, None}
        assert names[FPS // 2 :] == [[expected]] * (CLIP_FRAMES - FPS // 2)
        assert len({faces[0].track_id for faces in shown[FPS // 2 :]}) == 1


def dissolved(pipeline, first, second):
    """Half a second of each clip, and a second between them, with the eyes in one place."""
    eyes = [pipeline.identify(frames[FPS])[0].points[:2] for frames in (first, second)]
    matrix = Similarity.fit(eyes[1], eyes[0]).matrix
    shares = np.clip(np.arange(2 * FPS) / FPS - 0.5, 0, 1)
    moved = (cv2.warpAffine(b, matrix, (400, 300), borderMode=cv2.BORDER_REPLICATE) for b in second)
    mixed = zip(first, moved, shares, strict=False)
    return [cv2.addWeighted(a, 1 - share, b, share, 0) for a, b, share in mixed], shares


@pytest.mark.parametrize("enrolled", ["a", "b", "c", "d", "abcd"])
def test_a_dissolve_shows_no_wrong_name(data, enrolled):
    pipeline = knowing(data, enrolled)
    for old, new in itertools.permutations(TAKES, 2):
        if old in enrolled:
            frames, shares = dissolved(pipeline, *(clip(data, TAKES[p][1]) for p in (old, new)))
            names = np.array(names_of(played(pipeline, frames)))
            assert (names[shares == 0][-1], names[-1]) == (old, new if new in enrolled else None)
            assert old not in names[shares > 0.9]
            assert new not in names[shares < 0.25]
            assert set(names) <= {old, new, None}


def test_strangers_who_return_after_a_minute_keep_their_own_ids(data):
    pipeline, ids, start_s = knowing(data, "", visitor_memory_s=600), {}, 0
    for take, (person, names) in itertools.product((0, 1), TAKES.items()):
        start_s += 60
        for number, frame in enumerate(clip(data, names[take])[:: 1 - 2 * take]):
            [face] = pipeline.track(frame, start_s + number / FPS)
            ids.setdefault(person, set()).add(face.visitor_id)
        assert face.visitor_id
    assert [len(own - {None}) for own in ids.values()] == [1] * 4
    assert len(set().union(*ids.values()) - {None}) == 4


@pytest.fixture(scope="module")
def head_poses(data):
    """The level heads, by person, sitting and pan."""
    folder = data / "test/head_poses"
    with (folder / "poses.csv").open() as file:
        level = [row for row in csv.DictReader(file) if row["tilt_deg"] == "0"]
    return {
        (row["file"][:2], int(row["series"]), int(row["pan_deg"])): read_photo(folder / row["file"])
        for row in level
    }


def test_a_name_lasts_from_profile_to_profile(head_poses):
    pipeline, people = Pipeline(), sorted({person for person, _, _ in head_poses})
    for person in people:
        pipeline.enroll(person, [head_poses[person, 1, pan] for pan in (-15, 0, 15)])
    pans = [*range(0, 90, 15), *range(90, -90, -15), *range(-90, 1, 15)]
    named = []
    for person in people:
        faces = played(pipeline, [head_poses[person, 2, pan] for pan in pans for _ in range(5)])
        assert len({face.track_id for face in faces if face}) == 1
        assert set(names_of(faces)) <= {person, None}
        assert faces[-1].live
        named += [name == person for name in names_of(faces)]
    assert np.mean(named) >= 0.95


def test_a_turn_of_45_degrees_keeps_the_range(head_poses):
    pipeline, camera = Pipeline(), Camera([[400, 0, 192], [0, 400, 144], [0, 0, 1]])
    ranges = {
        key: pipeline.identify(photo, camera)[0].position_m[2]
        for key, photo in head_poses.items()
        if abs(key[2]) in (0, 45)
    }
    errors = [z / ranges[who, when, 0] - 1 for (who, when, pan), z in ranges.items() if pan]
    assert np.median(np.abs(errors)) < 0.05


@pytest.fixture(scope="module")
def room(data):
    """Ten of imm's people enrolled, and everyone's six photos at half their size."""
    paths, pipeline = sorted((data / "test/imm").rglob("*.jpg")), Pipeline()
    photos = [cv2.pyrDown(read_photo(path)) for path in paths]
    people = [photos[first : first + 6] for first in range(0, len(photos), 6)]
    for number, own in enumerate(people[:10]):
        pipeline.enroll(str(number), own[::2])
    return pipeline, people


def with_a_hand(bgr, points):
    outline = face_transform(points)(np.array([(0.2, 0.3), (1.2, 0.3), (1.2, 1.8), (0.1, 1.8)]))
    return cv2.fillPoly(bgr.copy(), [np.rint(outline).astype(np.int32)], (120, 140, 190))


SPOILERS = {
    "mask": COVERINGS["mask"],
    "sunglasses": COVERINGS["sunglasses"],
    "hand": with_a_hand,
    "blur": lambda bgr, _: motion_blurred(bgr, 13),
    "darkness": lambda bgr, _: darkened(bgr, np.random.default_rng(0)),
}


def spoilt(pipeline, spoil, photo):
    return spoil(photo, pipeline.identify(photo)[0].points)


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_a_face_seen_poorly_never_gets_another_name(room, spoil):
    pipeline, people = room
    found = [pipeline.identify(spoilt(pipeline, spoil, own[1])) for own in people]
    assert sum(map(bool, found)) >= 0.85 * len(people)
    for number, faces in enumerate(found):
        assert {face.name for face in faces} <= {None, str(number)}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_a_name_outlasts_a_poor_view_and_does_not_pass_to_a_stranger_in_one(room, spoil):
    (pipeline, people), kept, passed = room, [], []
    for number, own in enumerate(people[:10]):
        points = pipeline.identify(own[0])[0].points
        faces = played(pipeline, [own[0]] * 3 + [spoil(own[0], points)] * 35)
        kept.append(names_of(faces) == [str(number)] * 38)
        for other in people[10 + 3 * number :][:3]:
            matrix = Similarity.fit(pipeline.identify(other[0])[0].points, points).matrix
            moved = cv2.warpAffine(other[0], matrix, (320, 240), borderMode=cv2.BORDER_REPLICATE)
            faces = played(pipeline, [own[0]] * 3 + [spoil(moved, points)] * 5)
            passed.append(any(names_of(faces)[3:]))
    assert (sum(kept) >= 9, sum(passed)) == (True, 0)


def test_a_far_face_is_named_at_least_as_often_as_in_one_frame(room):
    (pipeline, people), rng = room, np.random.default_rng(0)
    pipeline.change_settings(min_face_px=24)
    by_photo, by_track = [], []
    for number, own in enumerate(people):
        far = reduced(own[1], pipeline.identify(own[1])[0].points, 11)
        frames = [noisy(far, rng, 6) for _ in range(FPS)]
        names = names_of(played(pipeline, frames))
        assert set(names) <= {None, str(number)}
        if number < 10:
            by_track.append(names[-1] is not None)
            by_photo += [any(names_of(pipeline.identify(frame))) for frame in frames[:5]]
    pipeline.change_settings(min_face_px=48)
    assert np.mean(by_track) >= max(np.mean(by_photo), 0.5)


@pytest.mark.parametrize("covering", [None, *COVERINGS])
def test_many_views_of_strangers_who_are_covered_alike(room, covering):
    """Nine people are enrolled in the covering, and each stranger is seen in it for 24 frames."""
    pipeline, (_, people) = Pipeline(), room
    if covering:
        people = [[spoilt(pipeline, COVERINGS[covering], p) for p in own] for own in people]
    for number, own in enumerate(people[:9]):
        pipeline.enroll(str(number), own[::2], force=True)
    rng, stamps = np.random.default_rng(0), itertools.count(step=0.15)
    frames = (noisy(photo, rng) for own in people[9:] for photo in own for _ in range(4))
    found = [pipeline.track(frame, next(stamps)) for frame in frames]
    assert np.mean([bool(faces) for faces in found]) > 0.85
    assert np.mean([any(names_of(faces)) for faces in found]) <= 0.01
