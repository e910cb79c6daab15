"""Writes what was found: JSON lines, text and crop files."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from face_perception.face import Face
from face_perception.media.saving import write_new_png


def print_json(source: str, number: int, stamp_s: float, faces: Sequence[Face]) -> None:
    found = [face.as_json() for face in faces]
    line = {"source": source, "frame": number, "stamp_s": round(stamp_s, 4), "faces": found}
    click.echo(json.dumps(line))


def summary(faces: Sequence[Face]) -> str:
    return ", ".join(face.label for face in faces) or "no face"


def save_crops(folder: Path, stem: str, faces: Sequence[Face]) -> None:
    """As <stem>_<track id or place in the list>.png, and never over another file."""
    for place, face in enumerate(faces, 1):
        write_new_png(folder, f"{stem[:60]}_{face.track_id or place}", face.crop)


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
