"""`enroll` on files and on folders of people."""

import shutil

import pytest

from face_perception import Gallery, Pipeline, Settings
from support import ADA, GRACE, scene, write_photo


def stored():
    return {person.name: person.samples for person in Gallery(Settings().gallery_path).people()}


def folder_of(folder, *files):
    """The file a5.png shows Ada, turned by 5 degrees, and g5.png shows Grace."""
    for file in files:
        stem = (folder / file).stem
        write_photo(folder / file, scene({"a": ADA, "g": GRACE}[stem[0]], degrees=int(stem[1:])))
    return folder


@pytest.mark.parametrize(
    ("files", "people", "said"),
    [
        (["Ada Lovelace/a0.png", "ada  lovelace/a5.png"], {"Ada Lovelace": 2}, None),
        (["Ada/2019/a0.png", "Ada/2020/a5.png"], {"Ada": 2}, None),
        (["Ada/a0.png", "Ada/old/a5.png"], {"Ada": 2}, None),
        (["Ada/a0.png", "Ada/a5.png", "Ada/g0.png"], {"Ada": 2}, "g0.png: this face does not look"),
        (["Ada/a0.png", "Eve/g0.png", "Eve/g5.png", "Eve/a0.png"], {"Ada": 1, "Eve": 2}, "'Ada'"),
        (["Ada/a0.png", "@eaDir/g0.png", "#recycle/g5.png", "__MACOSX/g9.png"], {"Ada": 1}, None),
        (["Ada/a0.png", "unknown/g0.png"], {"Ada": 1}, "a name must not be 'unknown'"),
        (["Ward/Ada/a0.png", "Ward/Ada/a5.png", "Ward/Grace/g0.png"], {}, "different people"),
        (["Ward/Ada/a0.png"], {}, "use --folder on that folder"),
        (["Ward/a0.png", "Ward/g0.png"], {}, "seem to show different people"),
    ],
)
def test_folders_as_people_arrange_them(command, tmp_path, files, people, said):
    code = 0 if said is None else 3 if people else 1
    done = command("enroll", "--folder", folder_of(tmp_path / "staff", *files), code=code)
    assert (said or "") in done.said
    assert stored() == people


@pytest.mark.parametrize("other", ["Ann", "Zoe"])
def test_a_misfiled_photo_is_listed_whichever_folder_comes_first(command, data, tmp_path, other):
    photos = {file.stem: file for file in (data / "test/imm").glob("0[12]/*")}
    for name, stems in {other: ["01-1m", "02-1m"], "Bea": ["02-2m", "02-3m", "02-4m"]}.items():
        (tmp_path / "staff" / name).mkdir(parents=True)
        for stem in stems:
            shutil.copy(photos[stem], tmp_path / "staff" / name)
    done = command("enroll", "--folder", tmp_path / "staff", code=3)
    assert "02-1m.jpg: this face is already enrolled as 'Bea'" in done.said
    assert stored() == {other: 1, "Bea": 3}
    assert Pipeline(Gallery(Settings().gallery_path)).identify(photos["02-5m"])[0].name == "Bea"


@pytest.mark.parametrize(
    ("first", "second"), [("imm/05", "imm/08"), ("videos/studio_b_1.mpg", "videos/studio_d.mpg")]
)
def test_a_second_person_does_not_become_pat(command, data, first, second):
    command("enroll", "Pat", data / "test" / first)
    before = stored()
    assert (
        "does not look like 'Pat'" in command("enroll", "Pat", data / "test" / second, code=1).said
    )
    assert stored() == before


def test_a_forgotten_name_is_not_taken_from_the_first_file(command, tmp_path):
    first, second = (write_photo(tmp_path / name, ADA) for name in ("a.jfif", "b.jpg"))
    assert "give the person's name first" in command("enroll", first, second, code=2).said
    assert "give the name first" in command("enroll", "a.jpg", second, code=1).said


def test_a_dry_run_says_the_same_and_stores_nothing(command, tmp_path):
    folder = folder_of(tmp_path / "Ada", "a0.png", "a5.png", "g0.png")
    shutil.copy(folder / "a0.png", folder / "copy of a0.png")
    assert command("enroll", "Ada", folder, "--dry-run", code=3).lines == [
        "Would enrol Ada: 2 new samples"
    ]
    [dry] = command("enroll", "Ada", folder, "--dry-run", "--json", code=3).json
    assert not Settings().gallery_path.exists()
    [real] = command("enroll", "Ada", folder, "--json", code=3).json
    assert real == dry | {"dry_run": False, "person_id": real["person_id"]}
    assert (real["added"], real["refused"][0]["file"]) == (2, str(folder / "g0.png"))
    assert real["person_id"] == Gallery(Settings().gallery_path).person("Ada").person_id
    [again] = command("enroll", "ada", folder, "--dry-run", "--json", code=3).json
    assert (again["name"], again["added"], again["samples"]) == ("Ada", 0, 2)
