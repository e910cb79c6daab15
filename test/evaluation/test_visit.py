"""A visit in real video, through the `run` command."""

import cv2
import numpy as np
import pytest

from face_perception import Pipeline
from support import cli, json_lines, write_video


@pytest.mark.slow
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

    pipeline, photos = (
        Pipeline(),
        [cv2.imread(str(path)) for path in sorted(crops.rglob("*.*"))[::10]],
    )
    rolls = [face.roll_deg for photo in photos for face in pipeline.identify(photo)]
    assert len(rolls) >= 0.95 * len(photos)
    assert np.abs(rolls).mean() < 1
