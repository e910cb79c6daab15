"""Writes what was found: JSON lines, text and crop files."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from face_perception.face import Face
from face_perception.media.saving import write_output


def json_line(
    source: str,
    number: int,
    stamp_s: float,
    faces: Sequence[Face],
    crops: Sequence[Path] = (),
    annotated: Path | None = None,
) -> str:
    """One photo or frame, with the paths of the files that were saved for it."""
    found = [face.as_json() for face in faces]
    for face, path in zip(found, crops, strict=False):
        face["crop"] = str(path)
    line = {"source": source, "frame": number, "stamp_s": round(stamp_s, 4), "faces": found}
    return json.dumps(line | ({"annotated": str(annotated)} if annotated else {}))


def summary(faces: Sequence[Face]) -> str:
    return ", ".join(face.label for face in faces) or "no face"


def crop_path(stem: Path, number: int) -> Path:
    return stem.with_name(f"{stem.name}_{number}.png")


def save_crops(stem: Path, faces: Sequence[Face], origin: str | None) -> list[Path]:
    """As <stem>_<track id, or place in the list>.png. See `write_output` for `origin`."""
    return [
        write_output(crop_path(stem, face.track_id or place), face.crop, origin)
        for place, face in enumerate(faces, 1)
    ]


def printable(text: object) -> str:
    """A file's name may hold line breaks and terminal codes."""
    return "".join(
        ascii(letter)[1:-1] if unicodedata.category(letter) in ("Cc", "Cs") else letter
        for letter in str(text)
    )


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [heading, *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    padded = ([c + " " * (w - _width(c)) for c, w in zip(r, widths, strict=True)] for r in cells)
    return "\n".join("  ".join(row).rstrip() for row in padded)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
