"""Writes a report's tables and plots."""

import json
from pathlib import Path

from matplotlib.figure import Figure

from face_perception.evaluation.report import Plot, Report

_DASHES = ("-", "--", ":")


def write_report(report: Report, folder: Path) -> None:
    plots = {name: plot for name, plot in report.plots.items() if plot.curves}
    pictures = "".join(f"\n\n![{name}]({name}.png)" for name in plots)
    (folder / "results.md").write_text(f"{report.as_markdown()}{pictures}\n", encoding="utf-8")
    (folder / "results.json").write_text(report.as_json())
    curves = {name: plot.curves for name, plot in plots.items()}
    (folder / "curves.json").write_text(json.dumps(curves, default=list))
    for name, plot in plots.items():
        _drawn(plot).savefig(folder / f"{name}.png", dpi=110)


def _drawn(plot: Plot) -> Figure:
    figure = Figure((8, 4.5), constrained_layout=True)
    axes = figure.subplots()
    for index, (label, (xs, ys)) in enumerate(plot.curves.items()):
        axes.plot(xs, ys, _DASHES[index // 10 % 3] + "o" * (len(xs) < 5), label=label)
        if len(xs) < 5:
            axes.set_xticks(xs)
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label, xscale="log" if plot.log_x else "linear")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
    return figure
