import numpy as np
import pytest

from face_perception.detection import proposals
from face_perception.imaging.geometry import box_centre
from face_perception.imaging.warping import Frame
from support import ADA, placement, scene


def best_first(pipeline, frame, **options):
    found = proposals.propose(pipeline.detector.proposal_network, frame.gray, **options)
    return sorted(found, key=lambda proposal: -proposal.log_odds)


@pytest.mark.parametrize(
    ("degrees", "scale", "rotate"),
    [(-85, 0.6, 0), (-40, 1, 0), (10, 1.6, 0), (65, 0.8, 0), (-120, 1, 90), (170, 1, 180)],
)
def test_the_best_has_roughly_the_faces_place_size_and_roll(pipeline, degrees, scale, rotate):
    [face], where = pipeline.identify(ADA), {"x": 250, "degrees": degrees, "scale": scale}
    frame = Frame(scene(ADA, **where))
    factor, centre = best_first(pipeline, frame, min_face_px=48, min_log_odds=-1, rotate=rotate)[0][
        0
    ]
    [expected] = placement(ADA, **where)(box_centre(np.array([face.box])))
    assert abs(centre - complex(*expected)) < 0.15 * abs(factor)
    assert abs(factor) == pytest.approx(face.box[2] * scale, rel=0.4)
    assert abs(np.angle(factor / np.exp(1j * np.radians(degrees + face.roll_deg)), deg=True)) < 30


def test_tiles_give_what_the_whole_level_gives(pipeline, monkeypatch):
    frame, options = Frame(scene(ADA, scale=0.4)), {"min_face_px": 24, "min_log_odds": -3}
    tiled = best_first(pipeline, frame, **options)
    monkeypatch.setattr(proposals, "_TILE_PX", 4096)
    whole = best_first(pipeline, frame, **options)
    assert whole[0].log_odds > 0
    assert tiled[0].window == pytest.approx(whole[0].window, abs=0.1)
    monkeypatch.setattr(proposals, "_TILE_PX", 40)
    assert best_first(pipeline, frame, **options)[0].window == pytest.approx(
        whole[0].window, abs=0.5
    )
