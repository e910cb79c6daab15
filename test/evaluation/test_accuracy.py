"""Every recognizer must keep to the stranger limit, to its targets, and to baseline.json.

After a change that is meant to move the figures, write that file again as docs/accuracy.md says.
"""

import json
import os
import shutil

import pytest

import targets
from face_perception.evaluation import protocols
from face_perception.evaluation.files import write_report
from face_perception.evaluation.protocols import Evaluation
from face_perception.settings import RECOGNIZERS, Settings
from face_perception.threads import use_one_core
from support import ROOT

pytestmark = pytest.mark.slow

BASELINE = json.loads((ROOT / "test/baseline.json").read_text())
RESULTS = ROOT / "evaluation/last_test"
# CI has no time for the published recognizers' clear photos, which are far from the stranger limit.
IS_SHORT = bool(os.environ.get("FACE_PERCEPTION_SHORT_ACCURACY"))


@pytest.fixture(scope="module")
def figures(data, sface):
    """They take minutes, so they are also kept for whoever must look into a failure."""
    use_one_core()
    with pytest.MonkeyPatch.context() as patch:
        if IS_SHORT:
            patch.setattr(protocols, "OF_A_PUBLISHED_RECOGNIZER", ("coverings", "video"))
        report = Evaluation(data, Settings(model=sface)).run(["pipeline", "recognizers"], seed=0)
    shutil.rmtree(RESULTS, ignore_errors=True)
    RESULTS.mkdir(parents=True)
    write_report(report, RESULTS)
    return json.loads(report.as_json())


@pytest.mark.parametrize("target", targets.TARGETS, ids=str)
def test_target(figures, target):
    if not target.is_met(figures) and not target.is_met(BASELINE):
        pytest.xfail(f"not met yet: {figures[target.row][target.measure]:.4g}")
    assert target.is_met(figures), figures[target.row][target.measure]


def test_no_figure_falls_behind_the_baseline(figures):
    defended = {name for name, row in figures.items() if row.keys() & targets.LEEWAY.keys()}
    assert defended - BASELINE.keys() == set()
    assert targets.behind(figures, BASELINE) == {}


@pytest.mark.parametrize("recognizer", RECOGNIZERS)
def test_at_most_one_stranger_in_a_hundred_is_named(figures, recognizer):
    own = {
        name: row
        for name, row in figures.items()
        if "strangers named %" in row
        and (name.rpartition(": ")[0] or Settings().recognizer) == recognizer
    }
    clear_rows = 0 if IS_SHORT and recognizer not in ("hog-bow", "sface") else 20
    assert len(own) >= clear_rows + 23 + 5  # the others are of covered photos and of video
    assert targets.over_the_stranger_limit(own) == {}


def test_covered_strangers_are_tracked_so_that_they_could_be_named(figures):
    shares = [row["clips with a track %"] for row in figures.values() if "clips named %" in row]
    assert min(shares) > 90


def test_confidence_is_near_the_share_that_is_right(figures):
    rows = [row for name, row in figures.items() if name.startswith("confidence")]
    assert len(rows) >= 5
    assert max(abs(row["said %"] - row["right %"]) for row in rows) < 15
    assert rows[-1]["right %"] >= 99
