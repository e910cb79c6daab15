from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import KNOWN, shows, where

from face_perception import Status
from face_perception.display.canvas import Canvas
from face_perception.display.colors import DIRECTION_COLOR
from face_perception.display.drawing import annotated, draw_faces, label_text
from face_perception.display.layout import place_labels, shared_area
from face_perception.display.text import text_tile
from support import ADA, scene, unavailable, write_photo


@pytest.fixture
def ada(pipeline):
    return pipeline.identify(scene(ADA))[0]


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("mirror", [False, True])
def test_points_go_where_their_pixels_do(rotate, mirror):
    frame = np.zeros((40, 60, 3), np.uint8)
    frame[6:9, 10:13] = 255
    canvas = Canvas(frame, rotate, mirror, fit=(180, 180))
    assert canvas.place([(11, 7)])[0] == pytest.approx(
        where(canvas.pixels, (255,) * 3).mean(0)[::-1], abs=0.01
    )


def test_a_box_turns_with_the_head(pipeline):
    frame = scene(ADA, degrees=42)
    [face] = pipeline.identify(frame)
    outline = where(annotated(frame, [face])[:380], KNOWN)
    assert outline[:, 1].max() - outline[:, 1].min() > 1.3 * face.box[2]


def test_names_in_other_scripts_are_drawn_as_themselves():
    letters = ["李", "明", "Ж", "é", "\U0010fffd"]
    tiles = [text_tile(letter, 20, (0, 0, 0)) for letter in letters]
    assert len({tile.tobytes() for tile in tiles}) == len(letters)
    assert np.array_equal(tiles[-1], text_tile("[10FFFD]", 20, (0, 0, 0)))
    if tiles[0].shape[1] > 40:
        unavailable("needs a font with Chinese")


def test_drawing_leaves_the_frame_alone_and_copes_with_a_long_name_at_the_edge(pipeline):
    pipeline.gallery.rename("Ada", "José " * 39)
    frame = scene(ADA, x=585, y=80)
    picture = annotated(frame, pipeline.identify(frame), "a caption")
    assert np.array_equal(frame, scene(ADA, x=585, y=80))
    assert shows(picture, KNOWN)


def test_faces_are_drawn_on_a_path_and_on_grey(ada, tmp_path):
    picture = draw_faces(write_photo(tmp_path / "a.png", scene(ADA)), [ada])
    assert shows(picture, KNOWN)
    assert np.array_equal(picture[380:], scene(ADA)[380:])
    assert shows(draw_faces(cv2.cvtColor(scene(ADA), cv2.COLOR_BGR2GRAY), [ada]), KNOWN)


@pytest.mark.parametrize(
    ("yaw_deg", "pitch_deg", "right", "down"), [(50, 0, 1, 0), (-50, 0, -1, 0), (0, 40, 0, -1)]
)
def test_the_arrow_points_where_the_head_does(ada, yaw_deg, pitch_deg, right, down):
    face = replace(ada, yaw_deg=yaw_deg, pitch_deg=pitch_deg)
    reach = where(draw_faces(scene(), [face]), DIRECTION_COLOR).mean(axis=0)[::-1] - ada.nose
    assert reach @ [right, down] > 0.95 * np.hypot(*reach) > 20


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        ({"covering": "mask"}, "Ada  99% · mask"),
        ({"live": False}, "Ada  99% · picture"),
        ({"name": None, "visitor_id": "v1", "covering": "sunglasses"}, "visitor v1 · sunglasses"),
        ({"name": None, "reason": "too dark"}, "too dark"),
    ],
)
def test_what_a_label_says(ada, changes, text):
    assert label_text(replace(ada, confidence=1.0, **changes)) == text


def test_the_strip_of_crops_does_not_cover_a_face(pipeline):
    frame = scene(ADA, x=90, y=440)
    [face] = pipeline.identify(frame)
    with_strip, without = annotated(frame, [face]), draw_faces(frame, [face])
    right = face.box[0] + face.box[2]
    assert np.array_equal(with_strip[:, :right], without[:, :right])
    assert not np.array_equal(with_strip, without)


@given(
    st.lists(
        st.tuples(st.integers(-20, 620), st.integers(-20, 460), st.integers(40, 150)), max_size=25
    )
)
def test_labels_stay_in_the_picture_and_never_cover_each_other(crowd):
    faces = np.array([(x, y, x + 50, y + 50) for x, y, _ in crowd]).reshape(-1, 4)
    sizes = [(width, 17) for *_, width in crowd]
    area = np.array([0, 20, 640, 460])
    labels, own_areas = place_labels(faces, sizes, area), [w * h for w, h in sizes]
    assert shared_area(labels, labels).tolist() == own_areas
    assert shared_area(labels, area[None]).tolist() == own_areas


def test_a_long_name_does_not_reach_over_to_a_neighbour(ada):
    named = replace(ada, name="Maximiliana Rodriguez-Oyelaran de la Cruz")
    left, right, nose, *mouth = map(tuple, (ada.points + np.array([130, 0])).tolist())
    neighbour = replace(ada, eyes=(left, right), nose=nose, mouth=mouth, status=Status.UNKNOWN)
    alone, beside = (
        where(draw_faces(scene(), faces), KNOWN) for faces in ([named], [named, neighbour])
    )
    assert beside[:, 1].max() < ada.box[0] + 130 < alone[:, 1].max()


def test_a_label_goes_above_its_face_or_else_below():
    faces = np.array([(100, 100, 150, 150), (300, 0, 350, 50)])
    labels = place_labels(faces, [(70, 20)] * 2, np.array([0, 0, 640, 480]))
    assert labels.tolist() == [[90, 80, 160, 100], [290, 50, 360, 70]]
