import itertools
import sqlite3
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from face_perception import FacePerceptionError, Pipeline
from face_perception.enrollment.clip import SAMPLES_A_VIDEO
from face_perception.enrollment.live import SAMPLES_NEEDED
from face_perception.enrollment.screening import Claim, screen
from face_perception.evaluation.coverings import COVERINGS
from face_perception.identification.index import NOBODY
from face_perception.imaging.geometry import Similarity
from face_perception.media.photos import read_photo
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


def test_another_face_is_refused_under_a_name_through_each_door(pipeline):
    pipeline.gallery.rename("Ada", "Pat")
    message = "does not look like 'Pat'.*force"
    with pytest.raises(FacePerceptionError, match=message):
        pipeline.enroll("pat", [GRACE, scene(GRACE, degrees=5)])
    with pytest.raises(FacePerceptionError, match=message):
        pipeline.start_enrollment("Pat").add_photo(GRACE)
    video, live = pipeline.start_enrollment("Pat"), pipeline.start_live_enrollment("Pat")
    for number in range(SAMPLES_NEEDED):
        pipeline.track(frame := scene(GRACE, degrees=number), number / 5)
        live.look()
        video.add_video_frame(frame)
    assert live.done
    for enrollment in (video, live):
        with pytest.raises(FacePerceptionError, match=message):
            enrollment.commit()
    assert counts(pipeline) == {"Pat": 1}
    assert pipeline.enroll("Pat", [GRACE], force=True).added == 1


def test_the_odd_photo_is_refused_even_if_it_comes_first():
    enrollment = Pipeline().start_enrollment("Ada")
    assert list(enrollment.add_photos([GRACE, ADA, scene(ADA, degrees=9)])) == [0]
    assert enrollment.commit() == 2


def test_two_enrolments_at_once_do_not_share_a_name():
    pipeline = Pipeline()
    first, second = pipeline.start_enrollment("Pat"), pipeline.start_enrollment("Pat")
    first.add_photo(ADA)
    second.add_photo(GRACE)
    first.commit()
    with pytest.raises(FacePerceptionError, match="does not look like"):
        second.commit()


def test_an_outside_id_belongs_to_one_person(pipeline):
    pipeline.gallery.set_details("Ada", "MRN-1")
    for name, wanted, message in (("Eve", "MRN-1", "belongs to"), ("Ada", "MRN-2", "has the id")):
        with pytest.raises(FacePerceptionError, match=message):
            pipeline.start_enrollment(name).set_details(wanted)


def as_other_models_would(pipeline, monkeypatch):
    """They place the points a little differently, and so cut another picture."""
    search, shifts = pipeline.detector.search, np.random.default_rng(0).normal(0, 1, (5, 2))
    monkeypatch.setattr(
        pipeline.detector,
        "search",
        lambda gray: [replace(face, points=face.points + shifts) for face in search(gray)],
    )


@pytest.mark.parametrize("format_1", [False, True])
def test_a_photo_is_stored_once_after_the_models_change(pipeline, monkeypatch, format_1):
    if format_1:
        with pipeline.gallery.database.writing() as connection:
            connection.execute("UPDATE samples SET added = NULL, digest = x'01'")
    as_other_models_would(pipeline, monkeypatch)
    assert pipeline.enroll("Ada", [ADA, ADA.copy()]).added == 0
    assert pipeline.enroll("Ada", [ADA[:, ::-1]]).added == 1


def test_a_video_is_stored_once_after_the_models_change(monkeypatch):
    pipeline, added = Pipeline(), []
    for _ in range(2):
        enrollment = pipeline.start_enrollment("Ada")
        for degrees in range(-15, 15):
            enrollment.add_video_frame(scene(ADA, degrees=degrees))
        added.append(enrollment.commit())
        as_other_models_would(pipeline, monkeypatch)
    assert added == [SAMPLES_A_VIDEO, 0]


@pytest.mark.parametrize("start_s", [0.2, 2.0])
def test_a_dissolve_enrols_the_first_person_alone(start_s):
    pipeline = Pipeline()
    [ada], [grace] = pipeline.identify(scene(ADA)), pipeline.identify(GRACE)
    onto_ada = Similarity.fit(grace.points[:2], ada.points[:2]).matrix
    other = cv2.warpAffine(GRACE, onto_ada, (640, 480), borderValue=(110, 110, 110))
    enrollment = pipeline.start_enrollment("Ada")
    for stamp_s in np.arange(0, start_s + 2, 0.1):
        share = float(np.clip(stamp_s - start_s, 0, 1))
        with suppress(FacePerceptionError):
            enrollment.add_video_frame(cv2.addWeighted(scene(ADA), 1 - share, other, share, 0))
    enrollment.commit()
    assert [pipeline.identify(photo)[0].name for photo in (ADA, GRACE)] == ["Ada", None]
    stranger = pipeline.observe(other)[0].embedding
    [stored] = pipeline.index.embeddings(pipeline.gallery.people()).values()
    assert not any(pipeline.index.resembles(stranger, one[None]) for one in stored)


def test_live_enrolment_times_out_with_or_without_frames(pipeline):
    live = pipeline.start_live_enrollment("Grace")
    pipeline.track(scene(), 0.0)
    live.look()
    live.timeout_s = 0.0
    for step in (live.look, live.check_time):
        with pytest.raises(FacePerceptionError, match="timed out with 0 of 15 samples: no face"):
            step()


def test_live_enrolment_does_not_wait_for_a_locked_gallery(pipeline):
    live = pipeline.start_live_enrollment("Ada")
    pipeline.track(scene(ADA), 0.0)
    with closing(sqlite3.connect(pipeline.gallery.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        live.look()
    assert live.samples == 1


@pytest.mark.parametrize("covering", ["cap", "scarf", "mask", "sunglasses"])
def test_the_same_covering_does_not_make_two_people_one(covering):
    pipeline = Pipeline()
    ada, grace = (
        COVERINGS[covering](photo, pipeline.identify(photo)[0].points) for photo in (ADA, GRACE)
    )
    pipeline.enroll("Ada", [ada], force=True)
    try:
        pipeline.enroll("Grace", [grace])
    except FacePerceptionError as error:
        refusal = str(error)
    else:
        refusal = None
    hidden = "no usable photo of 'Grace': the face is hidden or unclear"
    assert refusal in {"mask": [hidden], "sunglasses": [hidden, None]}.get(covering, [None])


def test_another_person_in_the_room_is_caught_beside_three_right_samples(data):
    pipeline, people = Pipeline(), []
    enrollment = pipeline.start_enrollment("Pat")
    for folder in sorted(filter(Path.is_dir, (data / "test/office").iterdir())):
        takes = [enrollment.prepare(read_photo(file)) for file in sorted(folder.iterdir())[:4]]
        people.append(np.array([embedding for [(_, embedding)] in takes]))

    def is_refused(new, stored):
        claim = Claim("Pat", [new[None]], stored)
        return bool(screen(pipeline.index.recognizer, [claim], NOBODY, 0.01)[0])

    caught = [is_refused(other[3], pat[:3]) for pat, other in itertools.permutations(people, 2)]
    assert np.mean(caught) >= 0.98
    assert not any(is_refused(pat[3], pat[:3]) for pat in people)
