"""The protocols' own arithmetic and pictures, on made-up scores and faces."""

from types import SimpleNamespace

import numpy as np
import pytest

import targets
from face_perception.evaluation import detection, parts
from face_perception.evaluation.conditions import darkened, motion_blurred, reduced
from face_perception.evaluation.coverings import COVERINGS
from face_perception.evaluation.open_set import STRANGER, OpenSetProtocol, rates_row, try_gallery
from face_perception.imaging.geometry import MEAN_FACE, Similarity, rotation


class ByNumber:
    """A recognizer for which two faces are alike if they have the same number."""

    def __init__(self):
        self.enrolled = []

    def template(self, embeddings):
        self.enrolled.append(embeddings.ravel().tolist())
        return embeddings

    def matcher(self, templates, is_gallery=False):
        return lambda face: np.array([30.0 * (face in own) for own in templates], np.float32)

    def confidence(self, scores):
        return float(scores.max() > 0)

    def score(self, face, others):
        return float(self.matcher([others])(face)[0])

    def faces(self, *numbers, flaw=None):
        quality = SimpleNamespace(flaw=flaw)
        return [
            SimpleNamespace(embedding=np.array([number]), quality=quality, recognizer=self)
            for number in numbers
        ]


def test_each_kind_of_outcome_is_counted():
    faces = ByNumber().faces
    enrolled = {0: faces(10), 1: faces(11), 2: [None]}  # the last person's photo was refused
    own = [*faces(10), None, *faces(10, flaw="too dark"), *faces(10), *faces(12)]
    labels = np.array([0, 0, 0, 1, 2, 7, STRANGER, STRANGER, STRANGER])
    row = rates_row([try_gallery(enrolled, labels, [*own, *faces(11, 5, 6), None], 0.01)])
    assert {measure: figure.value for measure, figure in row.items()} == pytest.approx(
        {"rank-1 %": 40, "named %": 20, "misnamed %": 20, "strangers named %": 25}
    )


def test_a_sample_that_enrolment_refuses_names_nobody_unless_it_is_forced():
    faces = ByNumber().faces
    enrolled, stranger = {0: faces(10, 10, 66)}, (np.array([STRANGER]), faces(66))
    assert try_gallery(enrolled, *stranger, 0.01).named.tolist() == [False]
    assert try_gallery(enrolled, *stranger, 0.01, force=True).named.tolist() == [True]


def test_a_photo_that_is_enrolled_is_never_tried():
    recognizer, numbers = ByNumber(), np.arange(60)
    faces = recognizer.faces(*numbers)  # every photo is like itself alone
    protocol = OpenSetProtocol(
        numbers // 5, [faces], faces, 0.01, may_enroll=numbers % 5 < 3, force=True
    )
    draws = protocol.draws(10, 1, np.random.default_rng(0))
    assert not any(draw.named.any() for draw in draws)
    assert {(np.sum(~d.stranger), np.sum(d.stranger)) for d in draws} == {(40, 10)}
    assert {number % 5 for [number] in recognizer.enrolled} == {0, 1, 2}


def test_scenes_count_large_heads_and_each_face_once(tmp_path):
    heads = ["a.jpg,0,0,60,80", "a.jpg,100,0,60,80", "a.jpg,200,0,30,40", "a.jpg,300,0,30,40"]
    (tmp_path / "boxes.csv").write_text("\n".join(["file,x,y,width,height", *heads]))
    boxes = [[0, 10, 64, 64], [2, 10, 64, 64], [200, 4, 32, 32], [0, 200, 64, 64]]
    row = detection.scenes_row(tmp_path, {tmp_path / "a.jpg": np.array(boxes)})
    assert (row["found %"].value, row["false faces"].value) == (50, 2)


@pytest.mark.parametrize("degrees", [0, 70])
@pytest.mark.parametrize(
    ("name", "hidden"),
    [("mask", [2, 3, 4]), ("sunglasses", [0, 1]), ("cap", [5]), ("scarf", [5, 6])],
)
def test_a_covering_hides_its_own_part_of_the_face(name, hidden, degrees):
    forehead_and_neck = [[0, -1.1], [0, 2.2]]
    places = Similarity(rotation(degrees, 40), 150 + 150j)(
        np.vstack([MEAN_FACE, forehead_and_neck])
    )
    dark, light = (
        COVERINGS[name](np.full((300, 300, 3), v, np.uint8), places[:5]) for v in (0, 200)
    )
    x, y = np.rint(places).astype(int).T
    shows_through = light[y, x, 0].astype(int) - dark[y, x, 0]
    assert shows_through == pytest.approx([0 if k in hidden else 200 for k in range(7)], abs=1)


def test_the_conditions_are_as_strong_as_they_say():
    dot = np.zeros((40, 40, 3), np.uint8)
    dot[20, 20] = 255
    assert np.argwhere(motion_blurred(dot, 9)[..., 0]).tolist() == [[20, x] for x in range(16, 25)]
    dark = darkened(np.full((200, 200, 3), 200, np.uint8), np.random.default_rng(0))
    assert (dark.mean(), dark.std()) == pytest.approx((20, 3.5), abs=0.05)
    assert reduced(dot, MEAN_FACE * 20, 10).shape == (20, 20, 3)


def test_a_part_runs_once_under_any_of_its_names():
    assert parts.expanded(["additions", "ablations"]) == ["ablations"]
    assert parts.expanded(["naming", "pipeline"]) == parts.expanded(["pipeline"])


def test_only_a_worse_figure_is_behind_the_baseline():
    baseline = {name: {"named %": 90, "eye error": 0.02} for name in ("better", "worse")}
    figures = {
        "better": {"named %": 99, "eye error": 0.01},
        "worse": {"named %": 80, "eye error": 0.03},
    }
    assert set(targets.behind(figures, baseline)) == {("worse", "named %"), ("worse", "eye error")}
