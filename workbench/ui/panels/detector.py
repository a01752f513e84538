"""A detector's statistic against its thresholds."""

import numpy as np
from PySide6.QtGui import QColor

from workbench.core.arrays import Array
from workbench.core.schema import Schema
from workbench.experiments.result import Result
from workbench.ui.live.session import Session
from workbench.ui.live.shown import short
from workbench.ui.panels.base import NOT_KEPT, Moment, Panel
from workbench.ui.plots.legend import Entry, Legend
from workbench.ui.plots.over_rows import RowPlot
from workbench.ui.plots.plot import pen, thinned
from workbench.ui.theme import theme
from workbench.ui.widgets import chooser, column, label, offer


class DetectorPanel(Panel):
    title, order = "Detector", 50

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.detector = chooser("Detector")
        self.detector.activated.connect(lambda: self.display(self._moment))
        self.note = label(NOT_KEPT, "muted", wrap=True)
        self.plots = (RowPlot("Statistic", narrow=True), RowPlot("Window length", narrow=True))
        self.legends = (Legend(), Legend())
        self._curves = [[plot.line() for _ in range(4)] for plot in self.plots]
        layout = column(self.detector, self.note, on=self, gap=2)
        for legend, plot in zip(self.legends, self.plots, strict=True):
            plot.pointed.connect(session.set_cursor)
            layout.addWidget(legend)
            layout.addWidget(plot, 1)

    @classmethod
    def fits(cls, result: Result, schema: Schema) -> bool:
        return bool(result.learners[0].watches)

    def display(self, moment: Moment) -> None:
        self._moment, watches = moment, moment.learner.watches
        offer(self.detector, [short(watch.detector) for watch in watches])
        self.detector.setHidden(len(watches) < 2)
        trace = dict(watches[self.detector.currentIndex()].trace)
        rows = trace.pop("row", np.zeros(0))
        self.note.setHidden(bool(trace))
        lengths = {name: trace.pop(name) for name in list(trace) if "length" in name}
        for place, lines in enumerate((trace, lengths)):
            self._draw(place, moment, rows, lines)

    def _draw(self, place: int, moment: Moment, rows: Array, lines: dict[str, Array]) -> None:
        plot, entries = self.plots[place], []
        plot.setHidden(not lines)
        self.legends[place].setHidden(not lines)
        others = map(QColor, (theme().muted, theme().danger, theme().text))
        colours = [moment.run.colour(moment.index), *others]
        if len(lines) == 2:
            del colours[1]  # a lone threshold is the one for a drift
        for curve in self._curves[place]:
            curve.setData([], [])
        for index, (name, values) in enumerate(list(lines.items())[: len(colours)]):
            width = theme().line_width * (0.6 if index else 0.9)
            points = thinned(rows, np.where(np.isfinite(values), values, np.nan), plot.width())
            self._curves[place][index].setData(*points, pen=pen(colours[index], width))
            entries.append(Entry("thin line" if index else "line", colours[index], name))
        self.legends[place].set_entries(entries)
        values = np.concatenate([np.zeros(0), *lines.values()])
        values = values[np.isfinite(values)]
        # Just after a restart the values swing widely, and would flatten the rest.
        low, high = np.quantile(values, (0.01, 0.99)) if len(values) else (0, 1)
        plot.run = moment.run
        plot.view.setXRange(0, max(1, moment.result.expected_rows), padding=0)
        plot.view.setYRange(low, high if high > low else low + 1, padding=0.12)
        plot.point(None, self.session.cursor)
