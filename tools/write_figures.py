"""Copies measured figures into the project, and says which targets they miss.

Usage: python tools/write_figures.py RESULTS.md...

Each file is the `results.md` of `evaluate`, or what the benchmark printed. A table goes below the
line `<!-- table: ITS TITLE -->` in docs/. The `results.json` beside it updates test/baseline.json.
Tables and rows that the results lack stay as they are.
"""

import json
import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "test"))
import targets

BASELINE = ROOT / "test/baseline.json"
TABLE = r"((?:\|.*\n)*)"
WITH_SPREADS = ("dissertation.md",)  # where a difference from the published figure may be chance


def write_tables(results: str, page: Path) -> None:
    if page.name not in WITH_SPREADS:
        results = re.sub(r" ± \S+", "", results)
    tables = dict(re.findall(rf"^## (.+)\n\n{TABLE}", results, re.MULTILINE))

    def replaced(found: re.Match[str]) -> str:
        return f"<!-- table: {found[1]} -->\n{tables.get(found[1], found[2])}"

    text = re.sub(rf"<!-- table: (.+) -->\n{TABLE}", replaced, page.read_text(encoding="utf-8"))
    page.write_text(text, encoding="utf-8")


def write_baseline(figures: dict[str, dict[str, float]]) -> None:
    baseline = json.loads(BASELINE.read_text())
    for (name, measure), (before, now) in targets.behind(figures, baseline).items():
        print(f"worse than before: {name}: {measure} {now:.4g}, from {before:.4g}")
    for name, rate in targets.over_the_stranger_limit(figures).items():
        print(f"OVER THE STRANGER LIMIT: {name}: {rate:.3g}%")
    for target in targets.TARGETS:
        if target.measure in figures.get(target.row, ()) and not target.is_met(figures):
            print(f"missed: {target}: {figures[target.row][target.measure]:.4g}")
    wanted = {target.measure for target in targets.TARGETS} | targets.LEEWAY.keys()
    for name, row in figures.items():
        if kept := {measure: round(row[measure], 4) for measure in row if measure in wanted}:
            baseline[name] = kept
    rows = ",\n".join(f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in baseline.items())
    BASELINE.write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    for path in map(Path, sys.argv[1:]):
        for page in ROOT.glob("docs/*.md"):
            write_tables(path.read_text(encoding="utf-8"), page)
        if path.name == "results.md":
            write_baseline(json.loads(path.with_suffix(".json").read_text()))
