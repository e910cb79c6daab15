from dataclasses import fields

import pytest
import yaml

from face_perception import FacePerceptionError, Settings
from support import ROOT


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "s.yaml").write_text(text, encoding)
    return Settings.from_file(tmp_path / "s.yaml")


def test_the_shipped_file_and_the_manual_give_every_default():
    shipped = yaml.safe_load((ROOT / "config/face_perception.yaml").read_text())
    assert shipped["/**"]["ros__parameters"] == vars(Settings())
    manual = (ROOT / "docs/settings.md").read_text()
    for setting in fields(Settings):
        default = "empty" if setting.default == "" else str(setting.default).lower()
        assert f"| `{setting.name}` | {default} |" in manual


@pytest.mark.parametrize(
    "text",
    [
        "min_face_px: 60",
        "min_face_px: 60.0\nmax_stranger_rate: 1e-2\ngallery:\n",
        "/**:\n  ros__parameters:\n    min_face_px: 60\n    use_sim_time: true",
        "robot: {face_perception: {ros__parameters: {min_face_px: 60}}}\n"
        "camera: {ros__parameters: {fps: 30}}",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_forms_of_the_file(tmp_path, text, encoding):
    assert read(tmp_path, text.replace("\n", "\r\n"), encoding) == Settings(min_face_px=60)


def test_a_whole_number_serves_as_a_float():
    assert repr(Settings(search_interval_s=1).search_interval_s) == "1.0"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min_face: 60", "'min_face': did you mean min_face_px"),
        ("min_face_px: 3", "min_face_px must be from 24 to 4000, got 3"),
        ("min_face_px: 60.5", "min_face_px must be a whole number"),
        ("search_interval_s: .nan", "search_interval_s must be from"),
        ("search_interval_s: yes", "search_interval_s must be a number"),
        ("recognizer: eigenfaces", "one of hog-bow"),
        ("rotate: 45", "rotate must be one of 0, 90"),
        ("allow_gallery_edits: 'no'", "must be true or false"),
        ("gallery: 7", "gallery must be text"),
        ("- a list", "name: value"),
        ("a: [", "line 1"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(FacePerceptionError, match=message):
        read(tmp_path, text)
