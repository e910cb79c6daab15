"""Looking after a gallery from the command line."""

import shlex

import cv2
import numpy as np
from gallery_support import counts

from face_perception import Gallery
from support import ADA, GRACE, scene, write_photo


def enrol(command, gallery, name, folder, *flags, **photos):
    files = [write_photo(folder / f"{stem}.png", photo) for stem, photo in photos.items()]
    return command("enroll", name, *files, "--gallery", gallery, *flags)


def views(photo):
    return {f"turned_{degrees}": scene(photo, degrees=degrees) for degrees in (0, 10, 20)}


def test_show_drop_set_and_log(command, tmp_path):
    name, flags = "../李明", ("--gallery", "g.db")
    enrol(
        command,
        "g.db",
        name,
        tmp_path / "in",
        "--id",
        "MRN-1",
        "--expires",
        "2127-03-01",
        **views(ADA),
    )
    [shown] = command("gallery", "show", name, "--json", *flags).json
    assert [(s["id"], s["source"]) for s in shown["samples"]] == [
        (1, "turned_0.png"),
        (2, "turned_10.png"),
        (3, "turned_20.png"),
    ]
    sheet = tmp_path / "work" / shown["sheet"]
    assert (sheet.parent, sheet.stat().st_mode & 0o777) == (tmp_path / "work", 0o600)
    for sample in Gallery("g.db").samples(Gallery("g.db").person(name)):
        match = cv2.matchTemplate(cv2.imread(str(sheet)), sample.picture, cv2.TM_SQDIFF_NORMED)
        assert np.min(match) < 1e-4
    assert "not replaced" in command("gallery", "show", name, "-o", "g.db", *flags, code=1).said

    command("gallery", "drop", name, 1, 3, *flags)
    [listed] = command("gallery", "list", *flags).lines
    assert listed == f"{name}\t1\tid MRN-1\texpires 2127-03-01 00:00:00"
    command("gallery", "set", name, "--expires", "never", *flags)
    [person] = command("gallery", "list", "--json", *flags).json
    assert (person["external_id"], person["expires"]) == ("MRN-1", None)
    log = command("gallery", "log", "--json", *flags).json
    assert [change["action"] for change in log] == ["enroll", "set", "set", "drop", "set"]
    assert all(change["origin"].startswith("command line") for change in log)
    assert "removed sample 1, 3" in command("gallery", "log", *flags).lines[4]


def test_merge_joins_two_names_of_one_face_only(command, gallery_path, tmp_path):
    enrol(command, gallery_path, "Augusta", tmp_path, "--force", a=scene(ADA, degrees=9))
    enrol(command, gallery_path, "Grace", tmp_path, g=GRACE)
    flags = "--gallery", gallery_path
    done = command("gallery", "merge", "Grace", "Ada", *flags, code=1)
    assert "'Grace' does not look like 'Ada'" in done.said
    command("gallery", "merge", "Augusta", "Ada", *flags)
    assert counts(Gallery(gallery_path)) == {"Ada": 2, "Grace": 1}


def test_the_repairs_that_check_gives_make_the_gallery_clean(command, tmp_path):
    gallery = tmp_path / "my ward.db"
    enrol(command, gallery, "Ada O'Neil", tmp_path, **views(ADA))
    enrol(command, gallery, "Grace", tmp_path, **views(GRACE))
    enrol(command, gallery, "Ada O'Neil", tmp_path, "--force", stray=scene(GRACE, degrees=-9))
    enrol(command, gallery, "Twin", tmp_path, "--force", **views(ADA[:, ::-1]))
    seen = []
    for _ in range(2):
        [report] = command("gallery", "check", "--json", "--gallery", gallery).json
        for finding in report["findings"]:
            seen.append((finding["kind"], finding["name"], finding["file"]))
            command(*shlex.split(finding["repair"])[1:])
    assert seen == [("misfiled", "Ada O'Neil", "stray.png"), ("confusable", "Twin", None)]
    clean = "\n".join(command("gallery", "check", "--gallery", gallery).lines)
    assert "Nobody is confusable.\n\nNobody needs better samples." in clean
    assert "enrolled people named: 9 of 9" in clean


def test_check_finds_poor_and_few_samples_and_the_named_stranger(command, gallery_path, tmp_path):
    enrol(
        command, gallery_path, "Grace", tmp_path, "--force", soft=cv2.GaussianBlur(GRACE, (0, 0), 4)
    )
    write_photo(tmp_path / "visitors/1.png", scene(ADA, scale=0.8))
    write_photo(tmp_path / "visitors/2.png", scene())
    done = command(
        "gallery", "check", "--gallery", gallery_path, "--strangers", tmp_path / "visitors"
    )
    for text in ("Ada: has 1 of the 3", "sample 2 (soft.png) is blurred", "given a name: 1 of 1"):
        assert text in "\n".join(done.lines)


def test_check_with_nobody_enrolled(command, tmp_path):
    assert "0 enrolled" in command("gallery", "check", "--gallery", tmp_path / "g.db").lines[0]
