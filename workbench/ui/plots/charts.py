"""The legend, two metric charts and the strips under them, on one x axis with one crosshair."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from workbench.ui.live.shown import ShownRun, Trace
from workbench.ui.plots.alarm_strip import AlarmStrip
from workbench.ui.plots.legend import Entry, Legend
from workbench.ui.plots.metric_chart import MetricChart
from workbench.ui.plots.over_rows import RowPlot, Strip
from workbench.ui.theme import theme
from workbench.ui.widgets import column, row


class Charts(QWidget):
    pointed = Signal(object)  # the row that the user clicked or dragged to

    def __init__(self) -> None:
        super().__init__()
        self.legend = Legend()
        self.top_line = row(self.legend)
        self.top_line.setStretch(0, 1)
        self.metrics = (MetricChart(0), MetricChart(1))
        self.metrics[0].hint = "Press Run to start."
        self.metrics[0].plot.bottom.setStyle(showValues=False)
        self.metrics[0].plot.bottom.setHeight(9)  # room for half of the lowest label beside it
        self.strips: list[Strip] = []
        self.run: ShownRun | None = None
        self._hover: int | None = None
        self._cursor: int | None = None
        self._length = 0
        self._column = column(self.top_line, *self.metrics, on=self, gap=2)
        self._column.setStretch(1, 10)
        self._column.setStretch(2, 9)
        for chart in self.metrics:
            self._join(chart.plot)
        self.add_strip(AlarmStrip())
        self._set_length(100_000)

    @classmethod
    def like(cls, model: Charts, parent: QWidget) -> Charts:
        """Charts of the same size, metrics and strips, laid out but not on screen."""
        twin = cls()
        twin.setParent(parent, Qt.WindowType.Tool)
        twin.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        for strip in model.strips[len(twin.strips) :]:
            twin.add_strip(type(strip)())  # type: ignore[call-arg]
        twin.display(model.run)
        for chart, shown in zip(twin.metrics, model.metrics, strict=True):
            chart.choose(shown.key)
            chart.hint = ""
        twin.setFixedSize(model.size())
        twin.show()
        return twin

    @property
    def plots(self) -> list[RowPlot]:
        return [*(chart.plot for chart in self.metrics), *self.strips]

    def add_strip(self, strip: Strip) -> None:
        self.strips.append(strip)
        self._column.addWidget(strip)
        self._join(strip)
        strip.view.setXRange(*self.plots[0].view.viewRange()[0], padding=0)
        strip.display(self.run)

    def _join(self, plot: RowPlot) -> None:
        plot.hovered.connect(self._hover_at)
        plot.pointed.connect(self.pointed)
        plot.reset_asked.connect(self.show_all)
        plot.view.sigRangeChangedManually.connect(lambda: self.zoom(*plot.view.viewRange()[0]))

    def display(self, run: ShownRun | None, earlier: Sequence[ShownRun] = ()) -> None:
        self.run = run
        traces = run.traces() if run else []
        free = 1 + max(run.colours if run else (), default=-1)
        for old in earlier:
            traces += old.traces(free)
            free += len(old.colours)
        lengths = [shown.result.expected_rows for shown in (run, *earlier) if shown]
        self._set_length(max(lengths, default=0) or self._length)
        for chart in self.metrics:
            chart.display(run, traces)
        for strip in self.strips:
            strip.display(run)
        self.legend.set_entries(_entries(run, traces))

    def _set_length(self, rows: int) -> None:
        if rows != self._length:
            self._length = rows
            for plot in self.plots:
                plot.view.setLimits(xMin=0, xMax=rows, minXRange=min(10, rows))
            self.show_all()

    def show_all(self) -> None:
        self.zoom(0, self._length)

    def zoom(self, first: float, last: float) -> None:
        for plot in self.plots:
            plot.view.setXRange(first, last, padding=0)
        for chart in self.metrics:
            chart.redraw()

    def zoom_by(self, factor: float) -> None:
        """Zoom around the cursor, or else the middle."""
        first, last = self.plots[0].view.viewRange()[0]
        middle = (first + last) / 2 if self._cursor is None else self._cursor
        half = min((last - first) * factor, self._length) / 2
        middle = min(max(middle, half), self._length - half)
        self.zoom(middle - half, middle + half)

    def set_cursor(self, row: int | None) -> None:
        self._cursor = row
        self._hover_at(self._hover)

    def _hover_at(self, row: int | None) -> None:
        self._hover = row
        for plot in self.plots:
            plot.point(row, self._cursor)
        for chart in self.metrics:
            chart.read_out()


def _entries(run: ShownRun | None, traces: Sequence[Trace]) -> list[Entry]:
    entries = [Entry("thin line" if t.earlier else "line", t.colour, t.name) for t in traces]
    if run:
        learners, grey = run.result.learners, QColor(theme().muted)
        watches = [watch for learner in learners for watch in learner.watches]
        own = {event.kind for learner in learners for event in learner.events}
        present = {
            "drift": bool(run.result.true_drifts or run.result.coming_drifts),
            "alarm": bool(watches),
            "warning": "warning" in own or any(watch.warnings for watch in watches),
            **{kind: kind in own for kind in ("reset", "new concept", "stored", "restored")},
        }
        names = {"drift": "true drift"}
        entries += [Entry(k, grey, names.get(k, k)) for k, shown in present.items() if shown]
    return entries
