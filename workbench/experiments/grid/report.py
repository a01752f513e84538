"""An analysis as one HTML page, with no script and nothing to fetch."""

from html import escape

import tomli_w

from workbench.experiments.grid import charts, sheets
from workbench.experiments.grid.analysis import Analysis
from workbench.experiments.grid.comparison import Comparison
from workbench.experiments.saving.result_files import opened

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 84em;
       margin: 2em auto; padding: 0 1.5em }
h1 { margin-bottom: 0 } h2 { font-size: 1.15em; margin: 2em 0 .5em }
.note { color: #666; margin-top: .2em } .scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3em .8em; text-align: right; border-bottom: 1px solid #e4e4e4 }
td { white-space: nowrap } th { border-bottom: 2px solid #222; vertical-align: bottom }
.text { text-align: left; white-space: normal } tr.footer { background: #f4f5f7 }
figure { display: inline-block; margin: 0 1em 1em 0; max-width: 100% }
figcaption { font-weight: 600 } svg { max-width: 100%; height: auto }
.key { margin-right: 1.2em; display: inline-block }
pre { background: #f4f5f7; padding: 1em; white-space: pre-wrap }
"""


def report(analysis: Analysis) -> str:
    comparison, title = analysis.comparison, escape(analysis.metric.title)
    body = [
        f"<h1>{title} of {len(comparison.learners):,} learners</h1>",
        _note(f"{comparison.counts()['finished']:,} of {len(comparison.cells):,} cells finished."),
        _table(sheets.means(analysis)),
        _table(sheets.ranks(analysis)),
        "<h2>Tests</h2>",
        *(f"<p>{escape(verdict)}</p>" for verdict in analysis.tests.verdicts),
    ]
    if diagram := charts.critical_difference(analysis):
        body += [diagram, _note("The test does not tell apart learners that a bar joins.")]
    body.append(_table(sheets.pairs(analysis)))
    if costs := charts.against_time(analysis):
        body += [f"<h2>{title} against time</h2>", _legend(comparison), costs]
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
        _legend(analysis.comparison),
        *figures,
    ]


def _legend(comparison: Comparison) -> str:
    keys = (
        f'<span class="key">{charts.swatch(j)} {escape(learner.label)}</span>'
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


def _table(sheet: sheets.Sheet) -> str:
    def line(cells: list[str], tag: str, footer: bool = False) -> str:
        kinds = (' class="text"' * (j < sheet.text_columns) for j in range(len(cells)))
        inner = "".join(f"<{tag}{k}>{cell}</{tag}>" for k, cell in zip(kinds, cells, strict=True))
        return f'<tr class="footer">{inner}</tr>' if footer else f"<tr>{inner}</tr>"

    if not sheet.rows:
        return ""
    rows = sheet.marked_up(escape, "<strong>{}</strong>")
    lines = [line(row, "td", i >= len(rows) - sheet.footer) for i, row in enumerate(rows)]
    header = line(list(map(escape, sheet.header)), "th")
    table = "\n".join(["<table>", header, *lines, "</table>"])
    return f'<h2>{escape(sheet.title)}</h2><div class="scroll">{table}</div>'
