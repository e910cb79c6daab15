import numpy as np
import pytest

from face_perception.detection.changes import ChangeDetector
from face_perception.detection.detector import FaceDetector
from face_perception.imaging.warping import Frame
from made_up import filmed, noisy
from support import ADA, GRACE, scene

ROOM = scene(GRACE[200:], scale=2.5)  # a uniform and a flag, and no face


@pytest.fixture
def searches(monkeypatch):
    """The share of the frame that each search has covered."""
    shares, search = [], FaceDetector.search

    def counted(self, gray, *arguments, changes=None, **options):
        shares.append(np.prod(changes.region[2:]) / gray.image.size if changes else 1)
        return search(self, gray, *arguments, changes=changes, **options)

    monkeypatch.setattr(FaceDetector, "search", counted)
    return shares


@pytest.mark.parametrize(("light", "noise"), [(1, 0), (1, 4), (1, 12), (0.25, 3)])
def test_an_empty_room_is_not_searched_and_a_newcomer_is_found(pipeline, searches, light, noise):
    rng, empty = np.random.default_rng(0), (light * ROOM).astype(np.uint8)
    for number in range(61):
        assert pipeline.track(noisy(empty, rng, noise), number / 30) == []
    assert searches == [1]
    entered = (light * scene(ADA, ROOM, x=500, scale=0.6)).astype(np.uint8)
    found = [pipeline.track(noisy(entered, rng, noise), k / 30) for k in range(61, 70)]
    assert len(found[-1]) == 1


def test_a_moving_camera_gets_full_searches(pipeline, searches):
    rng = np.random.default_rng(0)
    for number in range(30):
        pipeline.track(filmed(ROOM, number / 30, rng), number / 30)
    assert len(searches) == 5
    assert min(searches) > 0.9


def test_a_search_passes_over_what_has_not_changed_inside_its_region(pipeline):
    gray, detector = Frame(scene(ADA)).gray, ChangeDetector()
    detector.changes(gray.image, 0, [], [])
    corners = gray.image.copy()
    corners[:40, :40] = corners[-40:, -40:] = 255
    changes = detector.changes(corners, 0.2, [], [])
    assert changes.region == (0, 0, 640, 480)
    assert pipeline.detector.search(gray, changes=changes) == []
    assert len(pipeline.detector.search(gray, changes=detector.changes(corners, 3, [], []))) == 1


def test_a_face_that_fades_in_slowly_is_found(pipeline):
    step = scene(ADA, ROOM).astype(float) - ROOM
    found = [pipeline.track((ROOM + k / 75 * step).astype(np.uint8), k / 30) for k in range(76)]
    assert len(found[-1]) == 1


def test_a_new_setting_gets_a_full_search(pipeline):
    pipeline.change_settings(min_face_px=300)
    assert pipeline.track(scene(ADA), 0) == []
    pipeline.change_settings(min_face_px=48)
    assert len(pipeline.track(scene(ADA), 0.2)) == 1


@pytest.mark.parametrize("shape", [(1, 1), (7, 900), (9, 9), (101, 67)])
def test_frames_of_odd_sizes(pipeline, shape):
    rng = np.random.default_rng(0)
    for number in range(3):
        assert pipeline.track(rng.integers(0, 256, shape, np.uint8), number) == []


@pytest.mark.parametrize(("step_px", "runs"), [(0, range(6, 11)), (7, [29])])
def test_the_face_network_rests_only_while_a_face_hardly_moves(
    pipeline, monkeypatch, step_px, runs
):
    followed, follow = [], FaceDetector.follow
    monkeypatch.setattr(FaceDetector, "follow", lambda *a: followed.append(a) or follow(*a))
    rng = np.random.default_rng(0)
    frames = [noisy(np.roll(scene(ADA), step_px * (k - 15), 1), rng, 2) for k in range(30)]
    *_, (face,) = (pipeline.track(frame, k / 30) for k, frame in enumerate(frames))
    assert len(followed) in runs
    assert np.allclose(face.eyes, pipeline.identify(frames[-1])[0].eyes, atol=2)
