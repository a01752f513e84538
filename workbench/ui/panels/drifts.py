"""Every drift and alarm, and what changed in the data at the chosen one."""

from bisect import bisect_right
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from workbench.core.schema import Schema
from workbench.evaluation.change.explanation import Explanation
from workbench.experiments.incidents import Incident, dip, explain_drift, explain_rows, incidents
from workbench.experiments.result import Result
from workbench.ui.background import Background
from workbench.ui.live.session import Session
from workbench.ui.numbers import ends
from workbench.ui.panels.base import Moment, Panel
from workbench.ui.plots.bars import Bars
from workbench.ui.plots.distributions import Distributions, class_entries, shown_classes
from workbench.ui.plots.legend import Legend
from workbench.ui.table import TextTable
from workbench.ui.theme import theme
from workbench.ui.widgets import column, label, row, say, scrolled, tip, tool_button

_HEADER = ["Row", "Verdict", "Delay", "Dip", "Back in"]
_LISTED = 60  # around the chosen one
_FOLLOWED = 300_000  # rows; explaining reads the stream again, which would slow a longer run
_FEATURES, _VALUES, _BINS = 5, 8, 16
_COLUMN_HELP = (
    "Delay: rows from a true drift to its alarm. Dip: percentage points lost on the first metric. "
    "Back in: rows until nine tenths of that were won back."
)


class DriftsPanel(Panel):
    title, order = "Drifts", 10

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.listed: list[Incident] = []
        self.explanation: Explanation | None = None
        self._asked: tuple[object, ...] = ()
        self._own_row: int | None = None  # explained in place of a drift while the cursor is there
        self._theme = theme()
        self._background = Background(self)
        self.table = TextTable("Drifts and alarms", text_columns=2, padding=14)
        self.table.horizontalHeader().setToolTip(tip(_COLUMN_HELP))
        self.table.cellClicked.connect(self._choose)
        self.table.itemSelectionChanged.connect(lambda: self._choose(self.table.currentRow()))
        self.sentence = label(wrap=True)
        self.features, self.histograms, self.legend = Bars(), Distributions(), Legend()
        self.features.chosen = 0
        self.features.picked.connect(self._show_feature)
        self.evidence, content = QWidget(), QWidget()
        column(self.features, self.histograms, self.legend, on=self.evidence)
        column(self.sentence, self.evidence, None, on=content)
        self.here = tool_button(self._choose_cursor, role="link")
        column(self.table, scrolled(content), row(self.here, None), on=self).setStretch(1, 1)

    @classmethod
    def fits(cls, result: Result, schema: Schema) -> bool:
        return result.experiment.evaluator.ordered

    def display(self, moment: Moment) -> None:
        every = incidents(moment.result, moment.learner)
        chosen = max(0, bisect_right(every, moment.row, key=lambda incident: incident.row) - 1)
        first = max(0, chosen // (_LISTED // 2) * (_LISTED // 2) - _LISTED // 4)
        self.listed = every[first : first + _LISTED]
        untils = [*(incident.row for incident in every[first + 1 :]), moment.result.rows]
        self.table.blockSignals(True)
        rows = map(partial(_cells, moment), self.listed, untils, strict=False)
        self.table.fill(_HEADER, list(rows))
        cursor = self.session.cursor
        self._own_row = cursor if cursor == self._own_row else None
        if self._own_row:
            self.table.setCurrentCell(-1, -1)
        elif every and self.table.currentRow() != chosen - first:
            self.table.selectRow(chosen - first)
        self.table.blockSignals(False)
        self.table.fit_height(4)
        self.table.setHidden(not every)
        self.here.setText(f"Explain row {moment.row:,}" + " instead" * bool(every))
        explained = self._own_row or (every and every[chosen].row)
        self.here.setVisible(bool(cursor) and cursor != explained)
        experiment = moment.result.experiment
        racing = moment.result.status == "running" and cursor is None
        if self._own_row:
            self._ask(
                moment.row,
                partial(explain_drift, experiment.stream, moment.row, seed=experiment.seed),
            )
        elif not every or (racing and moment.row > _FOLLOWED):
            self._asked = ()
            self._background.cancel()
            self._say("Choose one to have it explained." if every else "No drift or alarm so far.")
        else:
            sides = every[chosen].before, every[chosen].after
            self._ask(
                every[chosen].row, partial(explain_rows, experiment.stream, experiment.seed, *sides)
            )

    def _ask(self, at: int, work: partial[Explanation]) -> None:
        if (asked := (work.args, work.keywords)) != self._asked:
            self._asked = asked
            self._say(f"Comparing the rows on either side of row {at:,}…")
            self._background.submit(work, self._explain, self._say)
        elif self.explanation and self._theme is not theme():
            self._show_feature(self.features.chosen or 0)

    def _choose(self, index: int) -> None:
        if 0 <= index < len(self.listed):
            self.session.set_cursor(self.listed[index].row)

    def _choose_cursor(self) -> None:
        self._own_row = self.session.cursor
        self.session.moment_changed.emit()

    def _say(self, text: str) -> None:
        self.explanation = None
        say(self.sentence, text)
        self.evidence.hide()

    def _explain(self, found: Explanation) -> None:
        self._say(f"Row {self._own_row:,}. {found.sentence}" if self._own_row else found.sentence)
        if found.features:
            self.explanation, top = found, found.features[:_FEATURES]
            values = np.array([(f.moved, f.relation) for f in top]).round(2)
            self.features.strong = np.array([(f.moved_clearly, f.relation_clearly) for f in top])
            self.features.full, self.features.chosen = max(0.3, float(values.max())), 0
            names = [change.feature.name for change in top]
            self.features.display(names, ("Moved", "Class relation"), values)
            self._show_feature(0)
            self.evidence.show()

    def _show_feature(self, index: int) -> None:
        found, self._theme = self.explanation, theme()
        assert found
        change, balance = found.features[index], found.balance
        both = np.concatenate([sample.X[:, change.column] for sample in found.samples])
        both, names = both[~np.isnan(both)], change.feature.values
        if names:
            kept = np.sort(np.argsort(-np.bincount(both.astype(int), minlength=1))[:_VALUES])
            edges, ticks = np.arange(len(names) + 1.0), [names[code] for code in kept]
        else:
            low, high = np.quantile(both, (0.005, 0.995)) if len(both) else (0, 1)
            edges = np.linspace(low, high if high > low else low + 1, _BINS + 1)
            kept, ticks = np.arange(_BINS), ends(edges[0], edges[-1])
        charts = {}
        for when, sample in zip(("Before", "After"), found.samples, strict=True):
            cells = (np.arange(len(found.classes) + 1.0), edges)
            counts = np.histogram2d(sample.y, sample.X[:, change.column], cells)[0]
            charts[f"{when}: {change.feature.name}"] = counts[:, kept] / len(sample.y)
        classes = shown_classes(balance.sum(axis=0))
        self.histograms.display(charts, classes, ticks, bool(names))
        shares = [
            f"{c}: {a:.0%} → {b:.0%}" for c, a, b in zip(found.classes, *balance, strict=True)
        ]
        self.legend.set_entries(class_entries(shares, classes))


def _cells(moment: Moment, incident: Incident, until: int) -> list[str]:
    cost = dip(moment.learner, incident, until)
    counts = (incident.delay, cost and cost.recovery)
    delay, recovery = ("–" if rows is None else f"{rows:,}" for rows in counts)
    watched = bool(moment.learner.watches)
    verdict = incident.verdict.removesuffix(" alarm") if watched else "drift"
    return [
        f"{incident.row:,}",
        verdict,
        delay,
        f"{100 * cost.depth:.1f}" if cost else "–",
        recovery,
    ]
