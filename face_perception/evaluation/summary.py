"""One table that sets the recognizers side by side."""

from face_perception.evaluation.report import Figure, Report

_NAMED_IN = ("imm, 1 enrolled from 3", "imm, 10 enrolled from 3", "lfw, 10 enrolled from 3")
_STRANGERS_IN = {
    "Naming": "clear photos",
    "Everyone covered alike": "covered alike",
    "Everyone covered alike, in video": "covered alike, in video",
}


def add_summary(report: Report) -> None:
    """From the tables that the report already has."""
    for title, table in list(report.tables.items()):
        if not (words := _STRANGERS_IN.get(title.removesuffix(f": {table.recognizer}"))):
            continue
        rows, measure = table.rows, "strangers named %"
        row = {f"named %: {name}": rows[name]["named %"] for name in _NAMED_IN if name in rows}
        worst = max(own[measure].value for own in rows.values() if measure in own)
        row[f"strangers named %, at worst: {words}"] = Figure(round(worst, 2))
        report.add("Every recognizer", str(table.recognizer), row)
