"""The confusion matrix, so far or over the latest rows."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.schema import Schema
from workbench.experiments.result import Result
from workbench.ui.live.session import Session
from workbench.ui.panels.base import Moment, Panel
from workbench.ui.plots.heat import HeatMap
from workbench.ui.widgets import chooser, column, label

_RECENT = 1_000
_CLASSES = 60  # of more, the commonest


class ConfusionPanel(Panel):
    title, order = "Confusion", 60

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.counts: Floats = np.zeros((0, 0))
        self.span = chooser("Rows that it covers")
        self.span.addItems(["All rows so far", "The latest rows"])
        self.span.currentIndexChanged.connect(lambda: self.display(self._moment))
        self.note, self.heat = label(role="muted", wrap=True), HeatMap()
        column(self.span, self.note, self.heat, on=self).setStretch(2, 1)

    @classmethod
    def fits(cls, result: Result, schema: Schema) -> bool:
        return "confusion" in result.learners[0].details

    def display(self, moment: Moment) -> None:
        self._moment, recording = moment, self.session.recording
        counts = moment.details["confusion"]
        first, last = 0, moment.snapshot.row if moment.snapshot else moment.result.rows
        earlier = recording.at(last - _RECENT) if recording and self.span.currentIndex() else None
        if earlier and earlier.row <= last - _RECENT:
            first, counts = earlier.row, counts - earlier.details[moment.index]["confusion"]
        totals = counts.sum(axis=1)
        shown = np.sort(np.argsort(-totals, kind="stable")[:_CLASSES])
        self.counts = counts = counts[np.ix_(shown, shown)]
        shares = counts / totals[shown, None].clip(1e-12)
        names = [moment.schema.classes[c] for c in shown]
        self.heat.inscribe = lambda r, c: f"{counts[r, c]:,.0f}"
        self.heat.describe = lambda r, c: (
            f"{names[r]} predicted as {names[c]}: {counts[r, c]:,.0f} rows, {shares[r, c]:.1%}"
        )
        self.heat.display(shares, names, names)
        self.note.setText(f"Rows {first:,} to {last:,}. True classes down, predicted across.")
