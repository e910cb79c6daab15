"""The default pipeline must keep to its targets, and to the figures in baseline.json.

After a change that is meant to move them, write that file again as docs/accuracy.md says.
"""

import json

import cv2
import numpy as np
import pytest

from face_perception import Pipeline
from support import ROOT, cli, json_lines, write_video

BASELINE = json.loads((ROOT / "test/baseline.json").read_text())
TILTED = "imm from -90 to 90 degrees, as video"
AT_LEAST = [
    ("lfw_eyes", "found %", 99),
    ("imm", "found %", 99),
    ("orl", "found %", 99),
    ("imm", "eye-pair overlap above 0.75 %", 97),
    ("lfw_eyes", "roll within 2.5 degrees %", 96),
    (TILTED, "roll within 2.5 degrees %", 95),
    ("lfw, 150 enrolled from 1", "rank-1 %", 70),
    ("lfw, 150 enrolled from 2", "rank-1 %", 85),
    ("lfw, 150 enrolled from 3", "rank-1 %", 90),
    ("imm, 10 enrolled from 3", "named %", 90),
    ("lfw, 10 enrolled from 3", "named %", 50),
]
AT_MOST = [
    ("no_faces", "false faces a scene", 0.05),
    ("lfw_eyes", "eye error", 0.032),
    ("lfw_eyes", "roll error, degrees", 0.9),
    ("imm", "roll error, degrees", 0.67),
    ("lfw_150x7", "refused %", 2),
    (TILTED, "99% of them within, s", 1),
]
# By how much a figure may be worse than the baseline. Another processor moves each a little.
LEEWAY = {
    "found %": -0.5,
    "rank-1 %": -1,
    "named %": -1.5,
    "roll within 2.5 degrees %": -0.7,
    "eye error": 0.002,
    "misnamed %": 0.05,
    "strangers named %": 0.15,
}


@pytest.fixture(scope="module")
def figures(data, tmp_path_factory):
    output = tmp_path_factory.mktemp("evaluation")
    return json_lines(
        cli("evaluate", "--data", data, "--only", "pipeline", "--output", output, "--json")
    )[0]


@pytest.mark.parametrize(("protocol", "measure", "target"), AT_LEAST)
def test_at_least(figures, protocol, measure, target):
    assert figures[protocol][measure] >= target


@pytest.mark.parametrize(("protocol", "measure", "target"), AT_MOST)
def test_at_most(figures, protocol, measure, target):
    assert figures[protocol][measure] <= target


@pytest.mark.parametrize(("measure", "leeway"), LEEWAY.items())
def test_no_figure_falls_behind_the_baseline(figures, measure, leeway):
    changes = {
        name: figures[name][measure] - row[measure]
        for name, row in BASELINE.items()
        if measure in row
    }
    assert changes
    assert {name: change for name, change in changes.items() if change / leeway > 1} == {}


def test_at_most_one_stranger_in_a_hundred_is_named(figures):
    rates = [row["strangers named %"] for name, row in figures.items() if "enrolled" in name]
    assert len(rates) == 19
    assert max(rates) <= 1


def test_confidence_is_near_the_share_that_is_right(figures):
    rows = [row for name, row in figures.items() if name.startswith("confidence")]
    assert len(rows) >= 5
    assert max(abs(row["said %"] - row["right %"]) for row in rows) < 15
    assert rows[-1]["right %"] >= 99


def test_a_visit_through_run(visit, tmp_path):
    gallery, enrolled, stranger = visit
    video, crops = write_video(tmp_path / "visit.avi", enrolled + stranger), tmp_path / "crops"
    done = cli("run", video, "--no-window", "--json", "--crops", crops, "--gallery", gallery)
    labels = [
        [face["name"] or face["status"] for face in line["faces"]] for line in json_lines(done)
    ]
    assert len(labels) == len(enrolled) + len(stranger)
    assert labels[: len(enrolled)].count(["Ada"]) >= 0.95 * len(enrolled)
    assert labels[len(enrolled) :] == [["unknown"]] * len(stranger)

    pipeline, photos = Pipeline(), [cv2.imread(str(path)) for path in sorted(crops.iterdir())[::10]]
    rolls = [face.roll_deg for photo in photos for face in pipeline.identify(photo)]
    assert len(rolls) >= 0.95 * len(photos)
    assert np.abs(rolls).mean() < 1
