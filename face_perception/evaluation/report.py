"""Figures in tables and curves in plots, and their Markdown and JSON."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np


class Figure(NamedTuple):
    value: float
    spread: float | None = None

    @classmethod
    def over_draws(cls, values: Iterable[float]) -> "Figure":
        """The mean and the standard deviation."""
        array = np.array(list(values), float)
        return cls(float(array.mean()), float(array.std()))

    @classmethod
    def over_photos(cls, values: Iterable[float]) -> "Figure":
        """The mean and its standard error."""
        array = np.array(list(values), float)
        return cls(float(array.mean()), float(array.std() / np.sqrt(len(array))))

    def __str__(self) -> str:
        return f"{self.value:.3g}" + ("" if self.spread is None else f" ± {self.spread:.2g}")


Row = dict[str, Figure]  # by measure
Curve = tuple[Sequence[float], Sequence[float]]


@dataclass
class Plot:
    x_label: str
    y_label: str
    log_x: bool = False
    curves: dict[str, Curve] = field(default_factory=dict)


class Report:
    def __init__(self) -> None:
        self.tables: dict[str, dict[str, Row]] = {}  # by title, then by row
        self.plots = {
            "recall_by_overlap": Plot("least overlap (OWR)", "eye-pairs found, %"),
            "roll_error_by_rotation": Plot("rotation, degrees", "roll error, degrees"),
            "accuracy_by_samples": Plot("samples a person", "rank-1, %"),
            "named_by_strangers_named": Plot("strangers named, %", "people named, %", log_x=True),
        }

    def add(self, title: str, name: str, row: Row) -> None:
        """A row's name must be unique in the report, since it is its key in the JSON."""
        self.tables.setdefault(title, {}).setdefault(name, {}).update(row)

    def as_json(self) -> str:
        rows: dict[str, Any] = {}
        for table in self.tables.values():
            for name, row in table.items():
                rows[name] = {measure: figure.value for measure, figure in row.items()}
                rows[name] |= {f"{m} ±": f.spread for m, f in row.items() if f.spread is not None}
        return json.dumps(rows)

    def as_markdown(self) -> str:
        return "\n\n".join(f"## {title}\n\n{_table(rows)}" for title, rows in self.tables.items())


def _table(rows: dict[str, Row]) -> str:
    measures = list(dict.fromkeys(measure for row in rows.values() for measure in row))
    lines = [["", *measures], ["---"] * (len(measures) + 1)]
    for name, row in rows.items():
        lines.append([name.replace("|", "\\|"), *(str(row.get(m, "")) for m in measures)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
