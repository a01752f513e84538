"""The views of a multi-label run: each label's F1 over time, its frequency, and its company."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from workbench.core.arrays import Floats, Ints
from workbench.core.schema import Schema
from workbench.experiments.result import Result
from workbench.ui.live.session import Session
from workbench.ui.panels.base import Moment, Panel
from workbench.ui.plots.bars import Bars
from workbench.ui.plots.heat import HeatMap
from workbench.ui.plots.marks import draw_mark
from workbench.ui.theme import theme
from workbench.ui.widgets import column, label, scrolled

_PAIRED = 18  # of more labels, the commonest
_LISTED = 1_000


def _commonest_first(pairs: Floats, schema: Schema, most: int | None) -> tuple[Ints, list[str]]:
    order = np.argsort(-pairs.diagonal(), kind="stable")[:most]
    return order, [schema.labels[j] for j in order]


def _only(shown: int, schema: Schema) -> str:
    return f" The commonest {shown} of {schema.n_outputs:,}." if shown < schema.n_outputs else ""


class _LabelPanel(Panel):
    @classmethod
    def fits(cls, result: Result, schema: Schema) -> bool:
        return "label_pairs" in result.learners[0].details


class _MarkedHeat(HeatMap):
    """Undefined cells stay blank. `marks` has a pair per mark: how far across, and its row."""

    marks: Floats = np.zeros((0, 2))

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        if not self.strength.size:
            return
        area, (rows, columns) = self._cells(), self.strength.shape
        width, height = area.width() / columns, area.height() / rows
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        edges = np.diff(np.isnan(self.strength), axis=1, prepend=False, append=False)
        for row, start, _, end in np.argwhere(edges).reshape(-1, 4).tolist():
            blank = QRectF(area.left() + start * width, row * height, (end - start) * width, height)
            painter.fillRect(blank, QColor(theme().surface))
        for row in range(1, rows if height > 8 else 0):
            painter.fillRect(QRectF(area.left(), row * height, area.width(), 1), theme().surface)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for across, row in self.marks.tolist():
            x, y = area.left() + across * area.width(), (row + 0.5) * height
            draw_mark(painter, "alarm", x, y, theme().colour(1))


class LabelF1Panel(_LabelPanel):
    title, order = "Label F1", 5

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._rows = 0
        self.heat = _MarkedHeat()
        self.heat.setAccessibleName("F1 by label and time")
        self.heat.pointed.connect(lambda across: session.set_cursor(round(across * self._rows)))
        note = "F1 over time: the stronger the colour, the higher. ▼ marks a rise in errors."
        column(label(note, "muted", wrap=True), scrolled(self.heat), on=self).setStretch(1, 1)

    def display(self, moment: Moment) -> None:
        details = moment.learner.details  # of the whole run, so that the cursor can go both ways
        order, names = _commonest_first(details["label_pairs"], moment.schema, None)
        f1, period = details["label_f1"][order], details["label_period"]
        self._rows = max(f1.shape[1] * period, 1)
        rows, marked = details["label_alarms"].T
        places = np.argsort(order)[marked]

        def describe(r: int, c: int) -> str:
            value = "neither true nor predicted" if np.isnan(f1[r, c]) else f"F1 {f1[r, c]:.1%}"
            drifts = [f"Errors rose at row {row:,}" for row in np.sort(rows[places == r])[-5:]]
            span = f"Rows {c * period:,} to {min((c + 1) * period, moment.result.rows):,}"
            return "\n".join([names[r], f"{span}: {value}", *drifts])

        self.heat.describe, self.heat.ends = describe, ("0", f"{moment.result.rows:,}")
        self.heat.marks = np.column_stack([rows / self._rows, places])
        self.heat.pointer = None if self.session.cursor is None else min(moment.row / self._rows, 1)
        self.heat.display(f1, names)
        self.heat.setMinimumHeight((len(names) + 2) * self.heat.line)  # so that each is named


class FrequenciesPanel(_LabelPanel):
    title, order = "Labels", 6

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.note, self.bars = label(role="muted", wrap=True), Bars()
        self.bars.setAccessibleName("Label frequencies")
        self.bars.full = 100
        column(self.note, scrolled(self.bars), on=self).setStretch(1, 1)

    def display(self, moment: Moment) -> None:
        order, names = _commonest_first(moment.details["label_pairs"], moment.schema, _LISTED)
        counts = moment.details["label_counts"][order]
        _, missed, false, hits = counts.T
        known, true, predicted = counts.sum(axis=1), hits + missed, hits + false
        with np.errstate(invalid="ignore"):
            shares = np.column_stack(
                [true / known, predicted / known, 2 * hits / (true + predicted)]
            )
        self.bars.display(names, ("True", "Predicted", "F1"), 100 * shares)
        self.note.setText(
            f"In percent of the rows so far. A row has {np.nansum(shares[:, 0]):.2f} of these "
            f"labels on average.{_only(len(names), moment.schema)}"
        )


class PairsPanel(_LabelPanel):
    title, order = "Label pairs", 7

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.note, self.heat = label(role="muted", wrap=True), HeatMap()
        self.heat.setAccessibleName("Label co-occurrence")
        column(self.note, self.heat, on=self).setStretch(1, 1)

    def display(self, moment: Moment) -> None:
        order, names = _commonest_first(moment.details["label_pairs"], moment.schema, _PAIRED)
        pairs = moment.details["label_pairs"][np.ix_(order, order)]
        shares = pairs / pairs.diagonal()[:, None].clip(1e-12)
        np.fill_diagonal(shares, 0)
        self.heat.inscribe = lambda r, c: "" if r == c else f"{shares[r, c]:.0%}"
        self.heat.describe = lambda r, c: (
            f"{pairs[r, r]:,.0f} rows have {names[r]}"
            + ("" if r == c else f"; {shares[r, c]:.1%} of them also have {names[c]}")
        )
        self.heat.display(shares, names, names)
        self.note.setText(
            "Co-occurrence: of the rows with the label on the left, the share that also have the "
            f"one below.{_only(len(names), moment.schema)}"
        )
