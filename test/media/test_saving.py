import numpy as np
import PIL.Image
import pytest

from face_perception.media.photos import read_photo
from face_perception.media.saving import is_output, write_image, write_output
from support import ADA


@pytest.mark.parametrize(("name", "kind"), [("a.png", "PNG"), ("a.JPG", "JPEG")])
def test_an_output_is_a_valid_picture_that_only_its_owner_can_read(tmp_path, name, kind):
    path = write_output(tmp_path / "new/deep" / name, ADA, "/home/ada/photo.jpg")
    with PIL.Image.open(path) as picture:
        assert picture.format == kind
        picture.verify()
    assert np.abs(read_photo(path).astype(int) - ADA).mean() < 3
    assert b"/home/ada" not in path.read_bytes()
    assert [p.stat().st_mode & 0o777 for p in (path, *path.parents[:2])] == [0o600, 0o700, 0o700]


def test_only_an_output_of_the_same_origin_is_replaced(tmp_path):
    write_image(path := tmp_path / "a.png", ADA)
    assert not is_output(path)
    names = [write_output(path, ADA, origin).name for origin in ("x", "y", "x", None, None, "y")]
    assert names == ["a-2.png", "a-3.png", "a-2.png", "a-4.png", "a-5.png", "a-3.png"]


def test_a_full_disk_names_the_file(tmp_path):
    (tmp_path / "a.png").symlink_to("/dev/full")
    with pytest.raises(OSError, match=r"No space left.*a\.png"):
        write_image(tmp_path / "a.png", ADA)
