"""An analysis as CSV, Markdown, LaTeX, HTML or SVG. Users' names stay text in each."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.saving import write_text
from workbench.experiments.grid import charts
from workbench.experiments.grid.analysis import Analysis
from workbench.experiments.grid.latex import latex
from workbench.experiments.grid.report import report
from workbench.experiments.grid.sheets import all_sheets
from workbench.experiments.saving.tables import Record, write_csv

FORMATS = {
    ".html": "HTML report",
    ".csv": "CSV table",
    ".md": "Markdown tables",
    ".tex": "LaTeX tables",
    ".svg": "Critical-difference diagram",
}


def export(analysis: Analysis, path: str | os.PathLike[str]) -> None:
    """Write the form that the file's suffix names."""
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise WorkbenchError(f"Cannot export to {path}: name a {', '.join(FORMATS)} file.")
    if suffix == ".csv":
        write_csv(path, records(analysis))
    else:
        forms = {".html": report, ".md": markdown, ".tex": latex, ".svg": _diagram}
        write_text(path, forms[suffix](analysis))


def records(analysis: Analysis) -> Iterator[Record]:
    for i, stream in enumerate(analysis.comparison.streams):
        for j, learner in enumerate(analysis.comparison.learners):
            yield {
                "stream": stream.label,
                "learner": learner.label,
                "metric": analysis.key,
                "mean": float(analysis.mean[i, j]),
                "deviation": float(analysis.deviation[i, j]),
                "seeds": int(analysis.count[i, j]),
                "rank": float(analysis.ranks[i, j]),
                "seconds": float(analysis.seconds[i, j]),
            }


def markdown(analysis: Analysis) -> str:
    def text(words: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(words.splitlines()))

    blocks = []
    for sheet in all_sheets(analysis):
        rule = [":--" if j < sheet.text_columns else "--:" for j in range(len(sheet.header))]
        rows = [list(map(text, sheet.header)), rule, *sheet.marked_up(text, "**{}**")]
        blocks += [f"## {text(sheet.title)}", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    return "\n\n".join([*blocks, "## Tests", *map(text, analysis.tests.verdicts)]) + "\n"


def _diagram(analysis: Analysis) -> str:
    if drawing := charts.critical_difference(analysis):
        return drawing
    raise WorkbenchError(" ".join(["There is no diagram.", *analysis.tests.verdicts]))
