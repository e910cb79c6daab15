"""Keeps a report's tables and plots in a folder, together with those of earlier runs."""

import json
from pathlib import Path

import matplotlib.figure

from face_perception.errors import FacePerceptionError
from face_perception.evaluation.report import Figure, Plot, Report, Table

_DASHES = ("-", "--", ":")
_FEW_POINTS = 5  # a curve with fewer gets a dot on each


def read_report(folder: Path, recognizer: str) -> Report:
    """What earlier runs left in the folder, which may be nothing."""
    report, tables, curves = Report(recognizer), folder / "tables.json", folder / "curves.json"
    try:
        for title, table in (json.loads(tables.read_bytes()) if tables.exists() else {}).items():
            rows = {
                name: {measure: Figure(*figure) for measure, figure in row.items()}
                for name, row in table["rows"].items()
            }
            report.tables[title] = Table(table["recognizer"], rows)
        for name, own in (json.loads(curves.read_bytes()) if curves.exists() else {}).items():
            report.plots[name].curves = {label: (xs, ys) for label, (xs, ys) in own.items()}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise FacePerceptionError(
            f"{tables} or {curves.name} is not as evaluate wrote it: "
            "remove both, or choose another --output"
        ) from error
    return report


def write_report(report: Report, folder: Path) -> None:
    plots = {name: plot for name, plot in report.plots.items() if plot.curves}
    pictures = "".join(f"\n\n![{plot.title}]({name}.png)" for name, plot in plots.items())
    (folder / "results.md").write_text(f"{report.as_markdown()}{pictures}\n", encoding="utf-8")
    (folder / "results.json").write_text(report.as_json())
    (folder / "tables.json").write_text(json.dumps(report.tables, default=vars))
    curves = {name: plot.curves for name, plot in plots.items()}
    (folder / "curves.json").write_text(json.dumps(curves, default=list))
    for name, plot in plots.items():
        _drawn(plot).savefig(folder / f"{name}.png", dpi=110)


def _drawn(plot: Plot) -> matplotlib.figure.Figure:
    figure = matplotlib.figure.Figure((8, 4.5), constrained_layout=True)
    figure.suptitle(plot.title)
    axes = figure.subplots()
    for index, (label, (xs, ys)) in enumerate(plot.curves.items()):
        is_short = len(xs) < _FEW_POINTS
        axes.plot(xs, ys, _DASHES[index // 10 % 3] + "o" * is_short, label=label)
        if is_short:
            axes.set_xticks(xs)
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label, xscale="log" if plot.log_x else "linear")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
    return figure
