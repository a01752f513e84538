"""An analysis as tables of text, which the window, the terminal and every export share."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from workbench.evaluation.metrics import format_value
from workbench.experiments.grid.analysis import Analysis
from workbench.experiments.grid.comparison import Comparison


@dataclass(frozen=True)
class Sheet:
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the others hold figures
    strong: set[tuple[int, int]] = field(default_factory=set)  # by row and column
    footer: int = 0  # how many of the last rows sum up the others

    def marked_up(self, text: Callable[[str], str], strong: str) -> list[list[str]]:
        """The rows, escaped by `text`, with the strong cells put into the template `strong`."""
        return [
            [(strong if (i, j) in self.strong else "{}").format(text(c)) for j, c in enumerate(row)]
            for i, row in enumerate(self.rows)
        ]


def means(analysis: Analysis) -> Sheet:
    comparison, count = analysis.comparison, analysis.count
    seeds = len({cell.seed for cell in comparison.cells})

    def figure(i: int, j: int) -> str:
        text = format_value(analysis.key, analysis.mean[i, j])
        if count[i, j] > 1:
            text += f" ± {format_value(analysis.key, analysis.deviation[i, j])}"
        text = text.replace("%", "")
        return f"{text} (n={count[i, j]})" if 0 < count[i, j] < seeds else text

    learners = range(len(comparison.learners))
    rows = [[s.label, *(figure(i, j) for j in learners)] for i, s in enumerate(comparison.streams)]
    footer = [["Mean rank", *map(_rank, analysis.mean_ranks)]]
    if len(rows) > 1:
        overall = (format_value(analysis.key, x).replace("%", "") for x in analysis.overall)
        footer.insert(0, ["Mean", *overall])
    title = analysis.metric.title + (" (%)" if analysis.metric.unit == "fraction" else "")
    return Sheet(
        f"{title}: mean ± standard deviation over {seeds:,} seeds" if seeds > 1 else title,
        ["Stream", *(learner.label for learner in comparison.learners)],
        rows + footer,
        strong={(i, j + 1) for i in range(len(rows)) for j in analysis.best(i)},
        footer=len(footer),
    )


def ranks(analysis: Analysis) -> Sheet:
    streams = analysis.comparison.streams
    rows = [[s.label, *map(_rank, row)] for s, row in zip(streams, analysis.ranks, strict=True)]
    return Sheet(
        f"Ranks by {analysis.metric.title}: 1 is the best",
        ["Stream", *(learner.label for learner in analysis.comparison.learners)],
        [*rows, ["Mean rank", *map(_rank, analysis.mean_ranks)]],
        footer=1,
    )


def pairs(analysis: Analysis) -> Sheet:
    tests = analysis.tests
    labels = [analysis.comparison.learners[j].label for j in tests.learners]
    ordered = sorted(tests.pairs, key=lambda pair: pair.p_value)
    rows = []
    for pair in ordered:
        first, second, wins, losses = (
            labels[pair.first],
            labels[pair.second],
            pair.wins,
            pair.losses,
        )
        if losses > wins:
            first, second, wins, losses = second, first, losses, wins
        verdict = "yes" if pair.adjusted < analysis.alpha else "no evidence"
        record = f"{wins} / {pair.ties} / {losses}"
        rows.append([first, second, record, f"{pair.p_value:.3g}", f"{pair.adjusted:.3g}", verdict])
    return Sheet(
        f"Wilcoxon signed-rank tests of {analysis.metric.title}, with Holm's correction",
        ["Learner", "Against", "Wins / ties / losses", "p", "Holm's p", "Differ"],
        rows,
        text_columns=2,
        strong={(i, 5) for i, pair in enumerate(ordered) if pair.adjusted < analysis.alpha},
    )


def numbered(comparison: Comparison) -> Sheet:
    """What the labels that end in a number stand for."""
    entries = (*comparison.streams, *comparison.learners)
    rows = [list(entry) for entry in entries if entry.label.rpartition(" #")[2].isdecimal()]
    return Sheet("Numbered names", ["Name", "Stands for"], rows, text_columns=2)


def all_sheets(analysis: Analysis) -> list[Sheet]:
    sheets = [means(analysis), ranks(analysis), pairs(analysis), numbered(analysis.comparison)]
    return [sheet for sheet in sheets if sheet.rows]


def _rank(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:.2f}"
