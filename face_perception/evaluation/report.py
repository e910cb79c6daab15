"""Figures in tables and curves in plots, and their Markdown and JSON."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np


class Figure(NamedTuple):
    """A measured value, and how much it varies."""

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

    @classmethod
    def share(cls, flags: Iterable[bool]) -> "Figure":
        """The percentage that is true, and its standard error."""
        return cls.over_photos(100.0 * flag for flag in flags)

    def __str__(self) -> str:
        if self.spread is None:
            return f"{self.value:.4g}"
        return f"{self.value:.3g} ± {self.spread:.2g}"


Row = dict[str, Figure]  # by measure
Curve = tuple[Sequence[float], Sequence[float]]


@dataclass
class Table:
    """Rows by name. `recognizer` is the one that they were measured with, if that matters."""

    recognizer: str | None = None
    rows: dict[str, Row] = field(default_factory=dict)

    def as_markdown(self) -> str:
        measures = list(dict.fromkeys(measure for row in self.rows.values() for measure in row))
        lines = [["", *measures], ["---"] * (len(measures) + 1)]
        for name, row in self.rows.items():
            lines.append([name.replace("|", "\\|"), *(str(row.get(m, "")) for m in measures)])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


@dataclass
class Plot:
    """Curves by their label."""

    title: str
    x_label: str
    y_label: str
    log_x: bool = False
    curves: dict[str, Curve] = field(default_factory=dict)


class Report:
    """What `evaluate` found. `recognizer` is the one in its settings."""

    def __init__(self, recognizer: str) -> None:
        self.recognizer = recognizer
        self.tables: dict[str, Table] = {}  # by title
        self.plots = {
            "recall_by_overlap": Plot(
                "Eye-pairs found in imm, by the overlap that is required",
                "least overlapping windows ratio (OWR)",
                "eye-pairs found, %",
            ),
            "roll_error_by_rotation": Plot(
                "Roll error on rotated photos of imm", "rotation, degrees", "roll error, degrees"
            ),
            "accuracy_by_samples": Plot(
                "How often the nearest person is right, with everyone enrolled",
                "samples a person",
                "rank-1, %",
            ),
            "named_by_strangers_named": Plot(
                "People named against strangers named",
                "strangers named, %",
                "people named, %",
                log_x=True,
            ),
        }

    def add(self, title: str, name: str, row: Row, recognizer: str | None = None) -> None:
        """A row's name is its key in the JSON, so it must be unique for its recognizer."""
        title = f"{title}: {recognizer}" if recognizer else title
        self.tables.setdefault(title, Table(recognizer)).rows.setdefault(name, {}).update(row)

    def update(self, later: "Report") -> None:
        """Take in another report. Where both have a row or a curve, the later one stays."""
        for title, table in later.tables.items():
            self.tables.setdefault(title, Table(table.recognizer)).rows.update(table.rows)
        for name, plot in later.plots.items():
            self.plots[name].curves.update(plot.curves)

    def as_json(self) -> str:
        """One object a row. The rows of any other recognizer begin with its name."""
        rows: dict[str, dict[str, float]] = {}
        for table in self.tables.values():
            prefix = "" if table.recognizer in (None, self.recognizer) else f"{table.recognizer}: "
            for name, row in table.rows.items():
                own = rows.setdefault(prefix + name, {})
                own |= {measure: figure.value for measure, figure in row.items()}
                own |= {f"{m} ±": f.spread for m, f in row.items() if f.spread is not None}
        return json.dumps(rows)

    def as_markdown(self) -> str:
        tables = self.tables.items()
        return "\n\n".join(f"## {title}\n\n{table.as_markdown()}" for title, table in tables)
