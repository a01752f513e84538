"""An analysis as LaTeX tables that fit on a page."""

import math
import re
import textwrap
from collections.abc import Iterator

import numpy as np

from workbench.experiments.grid.analysis import Analysis
from workbench.experiments.grid.sheets import Sheet, all_sheets

_TABLE_WIDTH = 108  # characters; at a page's width, that shrinks to about two thirds
_TABLE_LINES = 36
_NAME_WIDTH, _TITLE_WIDTH = 28, 16  # characters in a line of a name, and above figures
_PADDING = 2  # characters between columns
_FLOATS = 16  # LaTeX can keep only so many tables waiting for a place

_ESCAPES = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {c: f"{{{c}}}" for c in "[]*"}  # after a line break, these would be its options
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
    | {"'": r"\textquotesingle{}", "`": r"\textasciigrave{}", '"': r"\texttt{\char34}"}
    | {"±": r"$\pm$", "–": r"\textendash{}"}
)


def latex(analysis: Analysis) -> str:
    tables = [table for sheet in all_sheets(analysis) for table in _tables(sheet)]
    for place in reversed(range(_FLOATS, len(tables), _FLOATS)):
        tables.insert(place, r"\clearpage")
    body = "\n\n".join([*tables, *map(_text, analysis.tests.verdicts)])
    needs = [r"% Needs \usepackage{booktabs,graphicx}"]
    if not body.isascii():
        needs.append(r"% Accents may need \usepackage[T1]{fontenc}, and other scripts their font.")
    return "\n".join([*needs, body, ""])


def _text(words: str) -> str:
    escaped = re.sub("-(?=-)", "-{}", words.translate(_ESCAPES))  # two hyphens would be a dash
    return re.sub(r"^-(?=\d)", "$-$", escaped)


def _tables(sheet: Sheet) -> Iterator[str]:
    """One table, or several where it is too wide or too long. Each repeats the names."""
    names = sheet.text_columns
    header = [_lines(title, _TITLE_WIDTH) for title in sheet.header]
    room = _NAME_WIDTH if names < len(header) else _TABLE_WIDTH // 2
    rows = [[_lines(cell, room) for cell in row] for row in sheet.rows]
    widths = [
        _PADDING + max(len(line) for cell in column for line in cell)
        for column in zip(header, *rows, strict=True)
    ]
    # Figures about a pair of learners belong together; those of many learners can be dealt out.
    parts = math.ceil(sum(widths[1:]) / max(_TABLE_WIDTH - widths[0], *widths)) if names == 1 else 1
    lines = np.cumsum([max(map(len, row)) for row in rows])
    page_of = (lines - 1) * math.ceil(lines[-1] / _TABLE_LINES) // lines[-1]
    caption = _text(sheet.title)
    for figures in np.array_split(range(names, len(header)), parts):
        columns = [*range(names), *figures]
        sides = "l" * names + "r" * len(figures)
        for page in np.unique(page_of):
            titles = (_cell(header[j], side, "b") for j, side in zip(columns, sides, strict=True))
            body = [" & ".join(titles) + r" \\"]
            for i in np.flatnonzero(page_of == page).tolist():
                if len(body) == 1 or i == len(rows) - sheet.footer:
                    body.append(r"\midrule")
                cells = (_cell(rows[i][j], "l", "t", (i, j) in sheet.strong) for j in columns)
                body.append(" & ".join(cells) + r" \\")
            yield _float(caption, sides, body)
            caption = f"{_text(sheet.title)} (continued)"


def _lines(words: str, width: int) -> list[str]:
    """Broken at spaces or after a bracket, and never within a word."""
    if len(words) <= width:
        return [words]
    spaced = words.replace("(", "( ")
    lines = textwrap.wrap(spaced, width, break_long_words=False, break_on_hyphens=False)
    return [line.replace("( ", "(") for line in lines] or [""]


def _cell(lines: list[str], side: str, level: str, strong: bool = False) -> str:
    text = r"\\".join(map(_text, lines))
    if len(lines) > 1:
        text = rf"\begin{{tabular}}[{level}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
    return rf"\textbf{{{text}}}" if strong else text


def _float(caption: str, sides: str, body: list[str]) -> str:
    return "\n".join(
        [
            *(r"\begin{table}[htbp]", r"\centering", rf"\caption{{{caption}}}"),
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *(rf"\begin{{tabular}}{{{sides}}}", r"\toprule", *body, r"\bottomrule"),
            *(r"\end{tabular}}", r"\end{table}"),
        ]
    )
