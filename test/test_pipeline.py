"""What the library offers around the method: kinds of input, crops, comparing, and presence."""

import json
import pickle
import weakref

import numpy as np
import PIL.Image
import pytest

from face_perception import FacePerceptionError, Pipeline, Settings
from made_up import talking
from support import ADA, GRACE, pair, scene, write_photo


def test_a_path_and_a_pillow_image_give_what_the_array_gives(pipeline, tmp_path):
    path = write_photo(tmp_path / "Åda.png", ADA)
    [face] = pipeline.identify(ADA)
    for photo in (path, str(path), PIL.Image.fromarray(ADA[..., ::-1])):
        [same] = pipeline.identify(photo)
        assert same == face
        assert np.array_equal(same.crop, face.crop)


def test_enrolling_from_paths_lists_the_file_that_is_missing(pipeline, tmp_path):
    photos = [tmp_path / "gone.png", write_photo(tmp_path / "grace.png", GRACE)]
    added, refused = pipeline.enroll("Grace", iter(photos), external_id="P-17")
    assert (added, list(refused)) == (1, [0])
    assert "gone.png" in refused[0]
    assert pipeline.identify(GRACE)[0].external_id == "P-17"


def test_one_photo_in_place_of_a_list_is_refused(pipeline, tmp_path):
    for photo in (GRACE, "grace.png", tmp_path, PIL.Image.fromarray(GRACE)):
        with pytest.raises(FacePerceptionError, match=r"pass \[photo\]"):
            pipeline.enroll("Grace", photo)


def test_a_crop_outlives_the_frames_buffer_and_does_not_hold_it(pipeline):
    expected, frame = pipeline.identify(scene(ADA))[0].crop, scene(ADA)
    [face] = pipeline.identify(frame)
    frame[:] = 0
    buffer = weakref.ref(frame)
    del frame
    assert buffer() is None
    assert np.array_equal(pickle.loads(pickle.dumps(face)).crop, expected)
    assert face.crop is face.crop


@pytest.mark.parametrize(("margin", "apart", "row"), [(0, 0.36, 0.38), (0.5, 0.18, 0.44)])
def test_the_crops_margin(pipeline, margin, apart, row):
    pipeline.change_settings(crop_margin=margin, crop_size_px=256)
    [face] = pipeline.identify(pipeline.identify(scene(ADA, degrees=20))[0].crop)
    expected = [[0.5 - apart / 2, row], [0.5 + apart / 2, row]]
    assert np.array(face.eyes) / 256 == pytest.approx(np.array(expected), abs=0.015)


def test_the_json_holds_no_embedding(pipeline):
    [face] = pipeline.track(ADA, 0)
    assert len(json.dumps(face.as_json())) < 600
    assert "embedding" not in {*face.as_json(), *repr(face).replace("=", " ").split()}


def test_comparing(pipeline):
    assert pipeline.compare(ADA, scene(ADA, degrees=20, scale=0.8))
    assert not pipeline.compare(ADA, GRACE)
    with pytest.raises(FacePerceptionError, match="second photo: no face"):
        pipeline.compare(ADA, scene())
    with pytest.raises(FacePerceptionError, match="first photo: 2 faces"):
        pipeline.compare(pair(ADA, ADA), GRACE)
    [other] = Pipeline(settings=Settings(recognizer="multi-hog-mmd")).identify(ADA)
    with pytest.raises(FacePerceptionError, match="another recognizer"):
        pipeline.compare(ADA, other)


def test_top_matches(pipeline):
    assert Pipeline().matches(ADA) == []
    pipeline.enroll("Grace", [GRACE])
    first, second = pipeline.matches(GRACE)
    assert (first.name, second.name, first.score > second.score) == ("Grace", "Ada", True)
    assert pipeline.matches(pipeline.identify(GRACE)[0], 1) == [first]


def test_someone_who_is_hidden_twice_and_then_away_is_greeted_once(pipeline):
    events, tracks, number = [], [], 0
    for seconds, shown in [(2, 1), (0.8, 0), (1, 1), (0.8, 0), (1, 1), (10, 0), (2, 1), (31, 0)]:
        for _ in range(round(10 * seconds)):
            number += 1
            frame = scene(talking(ADA, number / 10) if shown else None)
            tracks += [face.track_id for face in pipeline.track(frame, number / 10)]
            events += pipeline.events
    assert [(kind, who.name) for kind, who, _ in events] == [("entered", "Ada"), ("left", "Ada")]
    assert events[1].stamp_s == pytest.approx(17.6 + 30, abs=0.15)
    assert len(set(tracks)) == 2


@pytest.mark.parametrize("how", ["idle", "end_visits", "forget"])
def test_a_visit_ends_without_frames(pipeline, how):
    for number in range(15):
        pipeline.track(talking(ADA, number / 10), number / 10)
    pipeline.idle(29)
    assert ([who.name for who in pipeline.people], pipeline.track_ids) == (["Ada"], set())
    if how == "forget":
        pipeline.gallery.forget("Ada")
    if how == "end_visits":
        pipeline.end_visits()
    else:
        pipeline.idle(31 if how == "idle" else 29.5)
    assert ([event.kind for event in pipeline.events], pipeline.people) == (["left"], ())
