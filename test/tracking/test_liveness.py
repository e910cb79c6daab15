import itertools

import cv2
import numpy as np
import pytest

from face_perception import Camera, Pipeline
from face_perception.media.sources import VideoFile
from face_perception.tracking.motion import KeyFrame
from made_up import depth_of, filmed, listening, noisy, talking
from support import ADA, GRACE, scene

FPS = 10  # as often as a track is checked
CAMERA = Camera([[500, 0, 320], [0, 500, 240], [0, 0, 1]])


def lives(pipeline, film, seconds, fps=FPS, **sensors):
    """`live` in each frame that shows a face, by the time."""
    pipeline.end_tracks()
    stamps = (number / fps for number in range(round(seconds * fps)))
    found = {at: pipeline.track(film(at), at, **sensors) for at in stamps}
    assert sum(map(bool, found.values())) > 0.9 * len(found)
    return {at: faces[0].live for at, faces in found.items() if faces}


def moving(picture_at, **camera):
    rng = np.random.default_rng(0)
    return lambda at: filmed(picture_at(at), at, rng, **camera)


def first_live_s(found):
    return min((at for at, live in found.items() if live), default=np.inf)


@pytest.mark.parametrize("photo", [ADA, GRACE], ids=["Ada", "Grace"])
@pytest.mark.parametrize(("noise", "pace"), [(0, 0), (0, 1), (8, 1), (4, 2)])
def test_a_picture_is_never_live_and_never_present(pipeline, photo, noise, pace):
    found = lives(pipeline, moving(lambda _: photo, noise=noise, pace=pace), 8)
    assert (found[0], found[1.5], found[max(found)]) == (None, None, False)
    assert True not in found.values()
    assert pipeline.people == ()


@pytest.mark.parametrize(("life", "within_s"), [(talking, 2), (listening, 10)])
def test_made_up_life_shows(pipeline, life, within_s):
    assert first_live_s(lives(pipeline, moving(lambda at: life(ADA, at)), within_s)) < within_s
    assert [person.name for person in pipeline.people] == ["Ada"]


def test_a_still_face_turns_live_when_it_moves_and_then_costs_nothing(pipeline, monkeypatch):
    found = lives(pipeline, moving(lambda at: talking(ADA, max(at - 3, 0))), 6)
    assert (found[2.9], found[5.9]) == (False, True)
    monkeypatch.delattr(KeyFrame, "compare")
    assert [pipeline.track(ADA, 6 + k / FPS)[0].live for k in range(10)] == [True] * 10


def test_someone_who_walks_past_a_picture_does_not_bring_it_to_life(pipeline):
    rng, seen = np.random.default_rng(0), []
    for k in range(120):
        frame = cv2.rectangle(scene(ADA), (8 * k - 200, 0), (8 * k - 80, 480), (60, 50, 90), -1)
        seen += [face.live for face in pipeline.track(noisy(frame, rng), k / 30)]
    assert len(seen) > 80
    assert True not in seen


@pytest.mark.parametrize(
    ("life", "flat", "size", "camera", "expected"),
    [
        (None, False, 1, CAMERA, True),
        (None, False, 1, None, True),
        (None, True, 1, CAMERA, False),
        (talking, True, 1, CAMERA, False),
        (talking, False, 0.4, CAMERA, False),
        (None, False, 2.5, CAMERA, False),
    ],
    ids=["a head", "no camera model", "a poster", "a video on a screen", "a doll", "a statue"],
)
def test_depth_decides_within_half_a_second(pipeline, life, flat, size, camera, expected):
    [face] = pipeline.identify(scene(ADA), CAMERA)
    depth = depth_of(face, (480, 640), size * face.position_m[2], flat)
    depth += np.random.default_rng(0).normal(0, 0.002, depth.shape).astype(np.float32)
    film = (lambda at: scene(life(ADA, at))) if life else (lambda _: scene(ADA))
    found = lives(pipeline, film, 2, camera=camera, depth=depth)
    assert {live for at, live in found.items() if at >= 0.5} == {expected}


def test_a_person_keeps_her_name_beside_her_picture(pipeline):
    for k in range(25):
        faces = pipeline.track(scene(talking(ADA, k / FPS), scene(ADA, x=160), x=480), k / FPS)
    picture, person = sorted(faces, key=lambda face: face.box)
    assert [(face.name, face.live) for face in (picture, person)] == [("Ada", False), ("Ada", True)]
    assert [here.track_id for here in pipeline.people] == [person.track_id]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "within_s"),
    [
        ("webcam_a_1.mp4", 10),  # he sits still at first
        ("webcam_a_2.mp4", 4),  # and here for over a second
        *((f"studio_{take}.mpg", 2) for take in ("b_1", "b_2", "c", "d")),
    ],
)
def test_real_people_are_live_and_their_pictures_are_not(data, name, within_s):
    frames = itertools.islice(VideoFile(data / "test/videos" / name).frames(), 25 * within_s)
    clip, pipeline = [frame.bgr for frame in frames], Pipeline()
    found = lives(pipeline, moving(lambda at: clip[round(25 * at)]), within_s, 25)
    assert first_live_s(found) < within_s
    assert set(lives(pipeline, moving(lambda _: clip[20]), 20).values()) == {None, False}
