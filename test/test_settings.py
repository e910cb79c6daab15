import traceback
from contextlib import suppress
from dataclasses import fields

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from face_perception import FacePerceptionError, Settings
from face_perception.settings import without_password
from support import ROOT

BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{{', '.join(f'k{k}: *a{n}' for k in range(9))}}}\n" for n in range(20)
)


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
        "min_face_px: 060",
        "min_face_px: 60\nrecognizer: HOG-BOW",
        "shared: &size {ros__parameters: {min_face_px: 60}}\nface_perception: *size",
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
        ("rotate:\xa090\ngallery: g.db", "a no-break space"),
        ("autostart:", "true or false, got no value"),
        ("min_face_px:60", "a space after the colon"),
        ("a:\n\tb: 1", "line 2: YAML allows no tab"),
        (r'gallery: "D:\temp\new.db"', "line 1: .* between single quotes"),
        (r'gallery: "D:\data\g.db"', "between single quotes"),
        (r'gallery: "C:\Users\g.db"', "between single quotes"),
        ("gallery: ~ward.db", "Write ~/ for your own"),
        ("gallery: 2027-13-45", "line 1: not a valid date"),
        ("gallery: a\0b", r"control character U\+0000"),
        ("gallery: postgresql://host/faces", "goes in gallery_server"),
        ("presence_hold_s: 1:30", "must be a number, got '1:30'"),
        ("rotate: 90\nrotate: 0", "line 2: rotate is set twice"),
        ("/**:\n  ros__parameters:\n    rotate: 90\n  gallery: g.db", "gallery is outside ros__"),
        ("a: &a {b: *a}", "refers to its own parent"),
        pytest.param("a: " + "[" * 50_000, "nested more than 30", id="deep"),
        pytest.param(BOMB, "aliases expand", id="alias bomb"),
        pytest.param("#" * 300_000, "the limit is 250,000 bytes", id="large"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(FacePerceptionError, match=message) as raised:
        read(tmp_path, text)
    assert "\n" not in str(raised.value)


def test_a_windows_path_in_single_quotes_or_in_none(tmp_path):
    for text in (r"'D:\temp\new.db'", r"D:\temp\new.db", r'"D:\\temp\\new.db"'):
        assert read(tmp_path, f"gallery: {text}").gallery == r"D:\temp\new.db"


def test_a_file_saved_as_ansi(tmp_path):
    with pytest.raises(FacePerceptionError, match=r"line 2 is not UTF-8\. Save the file as UTF-8"):
        read(tmp_path, "rotate: 0\ngallery: zoë.db", "cp1252")


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("postgresql://robot:s3/c@ret@db:5432/faces", "postgresql://robot@db:5432/faces"),
        ("postgresql://db:5432/faces?password=s3@cret", "postgresql://db:5432/faces"),
        ("host=db password = 's3 cret' port=1", "host=db"),
        ("robot:s3cret@db/faces", "robot@db/faces"),
        ("postgresql://robot@db:5432/faces", "postgresql://robot@db:5432/faces"),
    ],
)
def test_an_address_is_shown_without_its_password(address, shown):
    assert without_password(address) == shown


@pytest.mark.parametrize(
    "form",
    ["gallery_server: [{}]", "gallery_server: '{}", "rotate: {}", "recognizer: {}", "{}: 1", "{}"],
)
def test_no_error_or_repr_shows_the_password(tmp_path, form):
    address = "postgresql://robot:s3cret@db/faces"
    assert "s3cret" not in repr(Settings(gallery_server=address))
    with pytest.raises(FacePerceptionError) as raised:
        read(tmp_path, form.format(address))
    assert "s3cret" not in "".join(traceback.format_exception(raised.value))


PIECES = [
    *(
        f"\n{name}: "
        for name in ("gallery", "models_dir", "rotate", "autostart", "ros__parameters")
    ),
    *"[]{}:,-?'\"\\~#|>\n\t\0ë 019.",
    *("&a ", "*a ", "<<: ", "\n  ", "!!int ", "!!float ", "!!bool ", "!!timestamp ", "!!binary "),
    *("!!set ", "2027-02-30", ".inf", "1e999", "0x", "\\U99999999", "---\n", "9" * 5000),
]


@settings(max_examples=400, deadline=5000)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_file_gives_settings_or_a_clear_error(tmp_path_factory, pieces):
    with suppress(FacePerceptionError):
        found = read(
            tmp_path_factory.getbasetemp(), "gallery: " * (len(pieces) % 2) + "".join(pieces)
        )
        assert "\0" not in f"{found.gallery_path}{found.models_path}"
