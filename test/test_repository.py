"""The face data may be used, but not passed on: none of it may be committed."""

import subprocess

from support import ROOT, unavailable

BINARY_FILES = (
    "docs/demo.jpg",
    "face_perception/models/*.npz",
    "face_perception/models/*.onnx",
    "test/galleries/format_*.db",
)
MAX_TEXT_BYTES = 100_000


def test_every_tracked_file_is_short_text_or_a_known_binary():
    if not (ROOT / ".git").exists():
        unavailable("needs a git checkout")
    command = ["git", "ls-files", "--eol", "--", ".", *(f":!{name}" for name in BINARY_FILES)]
    rows = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    assert rows
    for kind, name in (row.split("\t") for row in rows):
        assert not kind.startswith("i/-text"), name
        assert (ROOT / name).stat().st_size < MAX_TEXT_BYTES, name
