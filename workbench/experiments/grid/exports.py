"""An analysis as CSV, Markdown, LaTeX, HTML or SVG. Users' names stay text in each."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.saving import write_text
from workbench.experiments.grid import charts
from workbench.experiments.grid.analysis import Analysis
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

_LATEX = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {c: f"{{{c}}}" for c in "[]*"}  # after a line break, these would be its options
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
    | {"'": r"\textquotesingle{}", "`": r"\textasciigrave{}"}
    | {"±": r"$\pm$", "–": "--"}
)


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


def latex(analysis: Analysis) -> str:
    def text(words: str) -> str:
        return words.translate(_LATEX)

    lines = [r"% Needs \usepackage{booktabs}"]
    for sheet in all_sheets(analysis):
        rows = [" & ".join(row) + r" \\" for row in sheet.marked_up(text, r"\textbf{{{}}}")]
        if sheet.footer:
            rows.insert(-sheet.footer, r"\midrule")
        columns = "l" * sheet.text_columns + "r" * (len(sheet.header) - sheet.text_columns)
        lines += [
            *(r"\begin{table}[htbp]", r"\centering", rf"\caption{{{text(sheet.title)}}}"),
            *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule"),
            *(" & ".join(map(text, sheet.header)) + r" \\", r"\midrule", *rows),
            *(r"\bottomrule", r"\end{tabular}", r"\end{table}", ""),
        ]
    return "\n".join([*lines, *map(text, analysis.tests.verdicts)]) + "\n"


def _diagram(analysis: Analysis) -> str:
    if drawing := charts.critical_difference(analysis):
        return drawing
    raise WorkbenchError(" ".join(["There is no diagram.", *analysis.tests.verdicts]))
