import cv2
import numpy as np
import pytest

from face_perception import FacePerceptionError
from face_perception.errors import AlreadyEnrolledError
from support import ADA, GRACE, cli, pair, scene


def play(pipeline, frames, stamps=None):
    stamps = stamps or [number / 30 for number in range(len(frames))]
    return [pipeline.track(frame, stamp) for frame, stamp in zip(frames, stamps, strict=True)]


def names(results):
    return [faces[0].name if faces else "nobody" for faces in results]


def test_a_face_is_followed_as_it_moves_and_lies_down(pipeline):
    results = play(pipeline, [scene(ADA, x=200 + 5 * k, degrees=2 * k) for k in range(45)])
    assert {(face.track_id, face.name) for [face] in results} == {(results[0][0].track_id, "Ada")}
    assert results[-1][0].roll_deg - results[0][0].roll_deg == pytest.approx(88, abs=1.5)


def test_a_still_face_has_steady_eyes(pipeline):
    rng = np.random.default_rng(0)
    noisy = [cv2.add(scene(ADA), rng.integers(0, 12, (480, 640, 3), np.uint8)) for _ in range(20)]
    assert np.std([face.eyes for [face] in play(pipeline, noisy)], axis=0).max() < 0.25


def test_a_face_that_enters_is_found_by_the_next_search(pipeline):
    found = names(play(pipeline, [scene()] * 2 + [scene(ADA)] * 7 + [scene()]))
    assert found[-3:] == ["Ada", "Ada", "nobody"]


def test_a_stranger_who_takes_her_place_gets_neither_her_name_nor_her_track(pipeline):
    results = play(pipeline, [scene(ADA)] * 10 + [scene(GRACE)] * 30)
    assert names(results) == ["Ada"] * 10 + [None] * 30
    assert results[-1][0].track_id != results[0][0].track_id


def test_one_frame_of_someone_else_withholds_the_name_for_that_frame(pipeline):
    pipeline.enroll("Grace", [GRACE])
    found = names(play(pipeline, [scene(ADA)] * 5 + [scene(GRACE)] + [scene(ADA)] * 5))
    assert found[:5] == found[6:] == ["Ada"] * 5
    assert found[5] != "Ada"


def test_the_name_outlasts_poor_frames(pipeline):
    poor = scene(ADA) // 12
    results = play(pipeline, [scene(ADA)] * 5 + [poor] + [scene(ADA)] * 5 + [poor] * 30)
    assert names(results) == ["Ada"] * 41


def test_no_name_passes_between_two_people_who_cross(pipeline):
    xs = range(120, 520, 8)
    results = play(pipeline, [scene(GRACE[40:220, 50:210], scene(ADA, x=x), x=640 - x) for x in xs])
    for x, faces in zip(xs, results, strict=True):
        for face in faces:
            centre = face.box[0] + face.box[2] / 2
            assert face.name is None or abs(centre - x) < abs(centre - (640 - x))
    assert {face.name for face in results[-1]} == {"Ada", None}


@pytest.mark.parametrize("stamps", [[0.0] * 20, [k % 7 / 30 for k in range(20)], list(range(20))])
def test_odd_time_stamps(pipeline, stamps):
    frames = [scene(ADA, x=160)] * 10 + [scene(GRACE, x=480)] * 10
    assert names(play(pipeline, frames, stamps)) == ["Ada"] * 10 + [None] * 10


def test_a_stamp_that_is_no_number_is_refused(pipeline):
    with pytest.raises(FacePerceptionError, match="finite"):
        pipeline.track(ADA, float("nan"))


def test_a_frame_of_another_size(pipeline):
    assert names(play(pipeline, [scene(ADA), ADA, scene(ADA)])) == ["Ada"] * 3


def test_changes_by_another_process_show_in_the_next_frame(pipeline, gallery_path):
    [before] = pipeline.track(scene(ADA), 0.0)
    cli("gallery", "rename", "Ada", "Eileen", "--gallery", gallery_path)
    [renamed] = pipeline.track(scene(ADA), 0.1)
    assert (renamed.name, renamed.person_id) == ("Eileen", before.person_id)
    cli("gallery", "forget", "Eileen", "--gallery", gallery_path)
    [forgotten] = pipeline.track(scene(ADA), 0.2)
    assert (forgotten.name, forgotten.nearest) == (None, None)


@pytest.mark.parametrize("degrees", [-90, -60, -30, 45, 90])
@pytest.mark.parametrize("interval_s", [0.2, 0.9])
def test_a_tilted_face_that_enters_is_found_within_a_second(pipeline, degrees, interval_s):
    pipeline.change_settings(search_interval_s=interval_s)
    assert names(play(pipeline, [scene()] + [scene(ADA, degrees=degrees)] * 30))[-1] == "Ada"


def test_a_face_is_followed_all_the_way_round(pipeline):
    results = play(pipeline, [scene(ADA, degrees=5 * k) for k in range(73)])
    assert {(face.track_id, face.name) for [face] in results} == {(results[0][0].track_id, "Ada")}


@pytest.mark.parametrize("blur_px", [6, 6.5, 7])
def test_poor_frames_and_then_good_ones_get_the_name(pipeline, blur_px):
    poor = cv2.GaussianBlur(scene(ADA), (0, 0), blur_px)
    results = play(pipeline, [poor] * 10 + [scene(ADA)] * 5)
    assert names(results)[:10] == [None] * 10
    assert (results[-1][0].name, results[-1][0].track_id) == ("Ada", results[0][0].track_id)


def test_one_name_goes_to_one_track_at_most(pipeline):
    for faces in play(pipeline, [pair(ADA, ADA)] * 15):
        assert sorted(face.status for face in faces) == ["ambiguous", "known"]


def test_a_slow_dissolve_into_a_stranger_loses_the_name(pipeline):
    [ada], [grace] = (pipeline.identify(photo) for photo in (ADA, GRACE))
    blends = [cv2.addWeighted(ada.crop, 1 - k / 40, grace.crop, k / 40, 0) for k in range(41)]
    found = names(play(pipeline, [scene(blend) for blend in blends]))
    assert (found[0], set(found[-12:])) == ("Ada", {None})


def test_an_unchanged_face_is_embedded_now_and_then(pipeline, monkeypatch):
    recognizer, embedded = pipeline.index.recognizer, []
    embed = recognizer.embed
    monkeypatch.setattr(recognizer, "embed", lambda *face: embedded.append(1) or embed(*face))
    assert names(play(pipeline, [scene(ADA)] * 90)) == ["Ada"] * 90
    assert 5 <= len(embedded) <= 10


def enrol_live(pipeline, live, frames):
    hints = []
    for number, frame in enumerate(frames):
        pipeline.track(frame, number / 5)
        live.look()
        hints.append(live.hint)
    return hints


def test_live_enrolment_waits_for_a_bystander_and_keeps_to_its_face(pipeline):
    pipeline.gallery.forget("Ada")
    live, alone = pipeline.start_live_enrollment("Grace"), [scene(GRACE, x=160)]
    frames = alone * 5 + [pair(GRACE, ADA)] * 3 + [scene(ADA, x=480)] * 16 + alone * 11
    hints = enrol_live(pipeline, live, frames)
    assert (hints[6], hints[23], live.done) == ("two faces", "someone else", True)
    assert pipeline.gallery.people() == []
    live.commit()
    assert [pipeline.identify(photo)[0].name for photo in (ADA, GRACE)] == [None, "Grace"]


def test_live_enrolment_of_someone_known_by_another_name_ends_at_once(pipeline):
    with pytest.raises(AlreadyEnrolledError, match="'Ada'"):
        enrol_live(pipeline, pipeline.start_live_enrollment("Eve"), [scene(ADA)])
