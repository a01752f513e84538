"""An analysis as one HTML page, with no script and nothing to fetch."""

import re
from collections.abc import Callable
from html import escape

import tomli_w

from workbench.experiments.grid import charts, sheets
from workbench.experiments.grid.analysis import Analysis
from workbench.experiments.grid.comparison import Comparison
from workbench.experiments.saving.result_files import opened

_UNFOLDED_PAIRS = 15  # more would push the drawings out of sight
_ROOMY_COLUMNS = 7  # with more, each deviation goes under its mean
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 84em;
       margin: 2em auto; padding: 0 1.5em }
h1 { margin-bottom: 0 } h2 { font-size: 1.15em; margin: 2em 0 .5em }
.note { color: #666; margin-top: .2em } .scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3em .6em; text-align: right; border-bottom: 1px solid #e4e4e4 }
th { border-bottom: 2px solid #222; vertical-align: bottom; font-size: .9em }
td { white-space: nowrap } .text { text-align: left; white-space: normal }
tr { background: #fff } tr.footer { background: #f4f5f7 }
small { color: #666; font-weight: 400 } .many small { display: block; line-height: 1.1 }
.text:first-child { position: sticky; left: 0; background: inherit }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(30em, 100%), 1fr)) }
figure { margin: 0 1em 1em 0 } figcaption { font-weight: 600 } svg { max-width: 100%; height: auto }
summary { cursor: pointer; color: #0072b2 }
.key { margin-right: 1.2em; display: inline-block }
pre { background: #f4f5f7; padding: 1em; white-space: pre-wrap }
"""


def report(analysis: Analysis) -> str:
    comparison, title = analysis.comparison, escape(analysis.metric.title)
    learners, pairs = len(comparison.learners), sheets.pairs(analysis)
    body = [
        f"<h1>{title} of {learners:,} learner{'s' * (learners > 1)}</h1>",
        _note(f"{comparison.counts()['finished']:,} of {len(comparison.cells):,} cells finished."),
        _table(sheets.means(analysis)),
        _table(sheets.ranks(analysis)),
        "<h2>Tests</h2>",
        *(f"<p>{escape(verdict)}</p>" for verdict in analysis.tests.verdicts),
    ]
    if diagram := charts.critical_difference(analysis):
        body += [diagram, _note("The test does not tell apart learners that a bar joins.")]
    body.append(_table(pairs, folded=len(pairs.rows) > _UNFOLDED_PAIRS))
    if costs := charts.against_time(analysis):
        body += [f"<h2>{title} against time</h2>", _legend(comparison, charts.dot), costs]
    body += [*_curves(analysis), _table(sheets.numbered(comparison)), *_provenance(comparison)]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>{title}: a comparison</title><style>{_STYLE}</style></head><body>\n"
        + "\n".join(body)
        + "\n</body></html>\n"
    )


def _curves(analysis: Analysis) -> list[str]:
    figures = [
        f"<figure><figcaption>{escape(stream.label)}</figcaption>{drawing}</figure>"
        for i, stream in enumerate(analysis.comparison.streams)
        if (drawing := charts.curves(analysis, i))
    ]
    level = f"{100 * (1 - analysis.alpha):g}%"
    return figures and [
        f"<h2>{escape(analysis.metric.title)} along each stream</h2>",
        _note(f"Means over seeds, with {level} confidence bands where there are several."),
        _legend(analysis.comparison, charts.swatch),
        f'<div class="figures">{"".join(figures)}</div>',
    ]


def _legend(comparison: Comparison, sample: Callable[[int], str]) -> str:
    keys = (
        f'<span class="key">{sample(j)} {escape(learner.label)}</span>'
        for j, learner in enumerate(comparison.learners)
    )
    return f"<p>{''.join(keys)}</p>"


def _provenance(comparison: Comparison) -> list[str]:
    parts = []
    if failures := comparison.failures():
        parts += ["<h2>Failed cells</h2>", *(f"<p>{escape(failure)}</p>" for failure in failures)]
    settings = tomli_w.dumps(comparison.settings)
    first = next(cell for cell in comparison.cells if cell.state == "finished")
    with opened(comparison.path(first)) as (document, _):
        used = ", ".join(f"{name} {version}" for name, version in document["versions"].items())
    note = _note(f"The first cell was computed with {used}. Each cell's file records its own.")
    return [*parts, "<h2>The grid</h2>", f"<pre>{escape(settings)}</pre>", note]


def _note(words: str) -> str:
    return f'<p class="note">{escape(words)}</p>'


def _heading(words: str) -> str:
    """A long name may break, so that many learners fit side by side."""
    return re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]{3})|(?<=\w\()", "<wbr>", escape(words))


def _cell(words: str) -> str:
    return re.sub(r"(?<=\d) (± .*)", r" <small>\1</small>", escape(words))


def _table(sheet: sheets.Sheet, folded: bool = False) -> str:
    def line(cells: list[str], tag: str, footer: bool = False) -> str:
        kinds = (' class="text"' * (j < sheet.text_columns) for j in range(len(cells)))
        inner = "".join(f"<{tag}{k}>{cell}</{tag}>" for k, cell in zip(kinds, cells, strict=True))
        return f'<tr class="footer">{inner}</tr>' if footer else f"<tr>{inner}</tr>"

    if not sheet.rows:
        return ""
    rows = sheet.marked_up(_cell, "<strong>{}</strong>")
    lines = [line(row, "td", i >= len(rows) - sheet.footer) for i, row in enumerate(rows)]
    header = line(list(map(_heading, sheet.header)), "th")
    kind = "scroll many" if len(sheet.header) > _ROOMY_COLUMNS else "scroll"
    table = "\n".join([f'<div class="{kind}"><table>', header, *lines, "</table></div>"])
    if folded:
        table = f"<details><summary>{len(rows):,} rows</summary>{table}</details>"
    return f"<h2>{escape(sheet.title)}</h2>{table}"
