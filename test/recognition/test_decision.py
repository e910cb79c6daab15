"""The decision and the calibration, on scripted scores."""

import math
from dataclasses import replace

import numpy as np
import pytest

from face_perception.recognition.calibration import joined_terms, view_terms
from face_perception.recognition.decision import decide, threshold
from face_perception.recognition.quality import DEFECTS, Quality
from support import ADA

GOOD = Quality(40, 30, 1.7, 0, 0, (0, 0, 0, 0), faint=False)


@pytest.mark.parametrize(
    ("scores", "rate", "status", "nearest"),
    [
        ([], 0.01, "unknown", None),
        ([4.5], 0.01, "unknown", 0),
        ([4.7], 0.01, "known", 0),
        ([4.7], 0.001, "unknown", 0),
        ([0, 4.7], 0.01, "unknown", 1),  # more people give a stranger more chances
        ([0, 5.4], 0.01, "known", 1),
        ([5.2, 5.4], 0.01, "known", 1),
        ([8, 10], 0.01, "ambiguous", 1),
        ([12, 8], 0.01, "known", 0),
    ],
)
def test_the_decision(scores, rate, status, nearest):
    assert decide(np.array(scores), rate, lambda _: 0.5)[:2] == (status, nearest)


def test_the_threshold_shares_the_rate_between_the_people():
    assert 10 * math.exp(-threshold(0.01, 10)) == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("change", "flaw", "enrollment_flaw"),
    [
        ({}, None, None),
        ({"eye_distance_px": 10}, None, "too small"),
        ({"eye_distance_px": 6}, "too small", "too small"),
        ({"contrast": 3}, None, "too dark"),
        ({"sharpness": 1.2}, None, "blurred"),
        ({"yaw_deg": -60}, None, "turned away"),
        ({"yaw_deg": 85}, "turned away", "turned away"),
        ({"occlusion": (1, 0, 0, 0)}, None, "hidden or unclear"),
        ({"occlusion": (1, 1, 0, 0)}, "hidden or unclear", "hidden or unclear"),
        ({"occlusion": (0, 0, 1, 0)}, None, None),
        ({"faint": True}, None, "hidden or unclear"),
    ],
)
def test_a_poor_view_is_scored_but_not_stored(change, flaw, enrollment_flaw):
    quality = replace(GOOD, **change)
    assert (quality.flaw, quality.enrollment_flaw) == (flaw, enrollment_flaw)


def test_a_poor_view_counts_for_less_in_a_mean():
    masked = replace(GOOD, occlusion=(1, 0, 0, 0))
    terms, weights = joined_terms(np.array([view_terms(q.defects) for q in (GOOD, masked)]))
    assert weights == pytest.approx([2 / 3, 1 / 3])
    assert terms == pytest.approx([1, 4 / 9, 0, 0, 0, 0, 0, 1 / 3, 0, 0, 0])


def test_no_defect_makes_a_name_easier_to_get(pipeline):
    recognizer, [seen] = pipeline.index.recognizer, pipeline.observe(ADA)
    scores = []
    for defect in range(DEFECTS):
        poor = seen.embedding.copy()
        poor[-DEFECTS + defect] += 1
        scores.append(recognizer.score(poor, poor[None]))
    best = recognizer.score(seen.embedding, seen.embedding[None])
    assert min(scores) + 1 < max(scores) <= best + 1e-3


def test_a_person_is_matched_by_one_view_among_unlike_others(pipeline):
    recognizer, rng = pipeline.index.recognizer, np.random.default_rng(0)
    own, size = pipeline.observe(ADA)[0].embedding, recognizer.method.size
    views = np.array([own, *(np.append(rng.permutation(own[:size]), own[size:]) for _ in range(9))])
    by_the_mean = recognizer.score(own, recognizer.join(views)[None])
    assert recognizer.score(own, views) > by_the_mean + 5
