"""Prints the benchmarks' tables, in the form that tools/write_figures.py copies into the docs."""

from collections.abc import Iterable, Sequence


def print_table(title: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"## {title}\n")
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(map(text, row))} |")
    print(flush=True)


def text(cell: object) -> str:
    """A measured number keeps three digits."""
    return f"{float(f'{cell:.3g}'):g}" if isinstance(cell, float) else str(cell)
