import struct
import subprocess
import sys
import zlib

import numpy as np
import PIL.Image
import pillow_heif
import pytest

from face_perception import FacePerceptionError, Pipeline
from face_perception.media.photos import as_bgr, files_under, read_photo
from support import ADA, write_photo

pillow_heif.register_heif_opener()  # to write them
RGB = PIL.Image.fromarray(ADA[..., ::-1])


def test_a_portrait_stored_sideways(tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    RGB.rotate(90, expand=True).save(tmp_path / "a.JPG", exif=exif, quality=95)
    assert np.abs(read_photo(tmp_path / "a.JPG").astype(int) - ADA).mean() < 3


@pytest.mark.parametrize(("mode", "kind"), [("RGB", "WEBP"), ("RGBA", "PNG"), ("CMYK", "TIFF")])
def test_the_content_decides_the_format(tmp_path, mode, kind):
    RGB.convert(mode).save(tmp_path / "a.jpg", kind, lossless=True)
    assert np.array_equal(read_photo(tmp_path / "a.jpg"), ADA)


def test_sixteen_bit_grey(tmp_path):
    gray = np.arange(256, dtype=np.uint16).reshape(16, 16)
    assert np.array_equal(read_photo(write_photo(tmp_path / "a.png", gray * 257))[..., 0], gray)


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("side", [13_000, 50_000])
def test_a_header_that_claims_too_much(tmp_path, side):
    png = bytearray(write_photo(tmp_path / "a.png", ADA).read_bytes())
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    with pytest.raises(FacePerceptionError, match="limit is 150,000,000"):
        read_photo(tmp_path / "a.png")


def test_a_file_cut_short(tmp_path):
    path = write_photo(tmp_path / "a.png", ADA)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(FacePerceptionError, match="truncated"):
        read_photo(path)


DEEP = np.asarray(RGB.convert("L"))
MODES = {
    **{f"{mode}.tiff": RGB.convert(mode) for mode in ("L", "LA", "CMYK", "LAB", "I", "F")},
    **{f"{mode}.png": RGB.convert(mode) for mode in ("LA", "RGBA")},
    "palette.gif": RGB.quantize(256),
    "palette.png": RGB.convert("RGBA").quantize(256),
    "CMYK.jpg": RGB.convert("CMYK"),
    "rgb.bmp": RGB,
    "1.png": RGB.resize((1000, 1200)).convert("1"),
    "phone.HEIC": RGB,
    "10 bits.png": PIL.Image.fromarray(DEEP.astype(np.uint16) * 4),
    "big-endian.tiff": PIL.Image.frombytes(
        "I;16B", RGB.size, (DEEP.astype(int) * 257).astype(">u2").tobytes()
    ),
    "0 to 1.tiff": PIL.Image.fromarray(DEEP / np.float32(255)),
}


@pytest.mark.parametrize("name", MODES)
def test_every_mode_gives_the_clean_photos_face(pipeline, tmp_path, name):
    MODES[name].save(tmp_path / name)
    [face], [clean] = pipeline.identify(read_photo(tmp_path / name)), pipeline.identify(ADA)
    assert face.name == "Ada"
    scale = MODES[name].width / RGB.width
    assert np.abs((np.add(face.eyes, 0.5)) / scale - 0.5 - clean.eyes).max() < 1.5


def test_a_sideways_heic_enrols_like_a_clean_photo(tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 8
    sideways = RGB.resize((1000, 1200)).rotate(-90, expand=True)
    sideways.save(tmp_path / "a.heic", exif=exif.tobytes(), enc_params={"preset": "ultrafast"})
    photo, pipeline = read_photo(tmp_path / "a.heic"), Pipeline()
    assert photo.shape == (1200, 1000, 3)
    pipeline.enroll("Ada", [photo])
    assert pipeline.identify(ADA)[0].name == "Ada"


def test_linked_folders_are_read_once_and_hidden_files_never(tmp_path):
    photo = write_photo(tmp_path / "elsewhere/1.png", ADA)
    for name in ("Thumbs.db", "._1.png"):
        photo.with_name(name).touch()
    (tmp_path / "staff").mkdir()
    (tmp_path / "staff/Ada").symlink_to(photo.parent)
    (photo.parent / "up").symlink_to(tmp_path / "staff")
    assert files_under(tmp_path / "staff") == [tmp_path / "staff/Ada/1.png"]


def test_other_systems_folders_are_passed_over(tmp_path):
    photos = [write_photo(tmp_path / name, ADA) for name in ("@ann/1.png", "Ann.png")]
    for folder in ("@eaDir", "#recycle", "__MACOSX", "$RECYCLE.BIN", "lost+found", "Bea/@eaDir"):
        write_photo(tmp_path / folder / "Ann.png", ADA)
    (tmp_path / "Ann.png:Zone.Identifier").touch()
    assert files_under(tmp_path) == photos


def test_a_path_a_pillow_image_and_an_array_give_the_same_pixels(tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    RGB.rotate(90, expand=True).save(path := tmp_path / "a.png", exif=exif)
    with PIL.Image.open(path) as opened:
        for image in (path, str(path), opened, RGB.convert("RGBA"), ADA):
            assert np.array_equal(as_bgr(image), ADA)
    with pytest.raises(FacePerceptionError, match=r"absent\.jpg: No such file"):
        as_bgr(tmp_path / "absent.jpg")


def test_the_heic_reader_is_loaded_when_it_is_needed(tmp_path):
    RGB.save(tmp_path / "a.heic")
    script = "import sys, face_perception.media.photos as p; print(p.as_bgr(sys.argv[1]).shape)"
    shape = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.heic"], text=True)
    assert shape == f"{ADA.shape}\n"
