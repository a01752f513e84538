"""One metric over the rows, for every learner."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform
from PySide6.QtWidgets import QComboBox, QWidget

from workbench.core.arrays import Array
from workbench.evaluation.metrics import format_value, metric
from workbench.ui.live.shown import ShownRun, Trace
from workbench.ui.plots.marks import draw_mark, spread
from workbench.ui.plots.over_rows import RowPlot
from workbench.ui.plots.plot import compact, pen, percent, thinned
from workbench.ui.theme import theme
from workbench.ui.widgets import Readout, column, fit_title, row

_SETTLING = 50  # rows; scores swing wildly before this, and should not set the scale


class MetricChart(QWidget):
    """Its title is a drop-down list of the metrics. Beside it are the values under the pointer."""

    def __init__(self, place: int) -> None:
        super().__init__()
        self._place = place  # which of the run's metrics it shows until the user chooses
        self._keys: list[str] = []
        self._chosen = ""
        self._traces: Sequence[Trace] = ()
        self.curves: list[Any] = []
        self.title = QComboBox()
        self.title.setProperty("role", "heading")
        self.title.setAccessibleName("Metric")
        self.title.setMaxVisibleItems(30)
        self.title.activated.connect(self._choose)
        self.readout = Readout()
        self.plot = RowPlot("Metric over the rows", labelled=place == 0)
        self.plot.view.setMouseEnabled(x=True, y=False)
        self.plot.draw(self._draw_marks, 20)
        self.hint = ""  # shown in the middle while there is no curve
        header = row(self.title, self.readout)
        header.setStretch(1, 1)
        column(header, self.plot, on=self, gap=0).setStretch(1, 1)
        self.display(None, ())

    @property
    def key(self) -> str:
        return self._chosen if self._chosen in self._keys else self._keys[self._place]

    def choose(self, key: str) -> None:
        self._chosen = key
        self.display(self.plot.run, self._traces)

    def _choose(self, index: int) -> None:
        self.choose(self._keys[index])

    def display(self, run: ShownRun | None, traces: Sequence[Trace]) -> None:
        self.plot.run, self._traces = run, traces
        curve = traces[0].curve if traces else {}
        keys = [key for key in curve if key != "row"] or self._keys or ["accuracy", "kappa"]
        if keys != self._keys:
            self._keys = keys
            self.title.clear()
            self.title.addItems([metric(key).title for key in keys])
        self.title.setCurrentIndex(keys.index(self.key))
        fit_title(self.title)
        self.plot.left.write = percent if metric(self.key).unit == "fraction" else compact
        self.redraw()

    def redraw(self) -> None:
        while len(self.curves) < len(self._traces):
            self.curves.append(self.plot.line())
        while len(self.curves) > len(self._traces):
            self.plot.view.removeItem(self.curves.pop())
        first, last = self.plot.view.viewRange()[0]
        scale = []
        for curve, trace in zip(self.curves, self._traces, strict=True):
            x, y = self._series(trace)
            part = slice(max(0, x.searchsorted(first) - 1), x.searchsorted(last) + 1)
            x, y = x[part], y[part]
            share = (x[-1] - x[0]) / (last - first) if len(x) else 0
            line = pen(trace.colour, theme().line_width * (0.5 if trace.earlier else 1))
            curve.setData(*thinned(x, y, int(self.plot.width() * share) + 8), pen=line)
            curve.setZValue(-1 if trace.earlier else 1)
            scale.append(y[x > _SETTLING] if len(x) and x[-1] > 2 * _SETTLING else y)
        self._fit(np.concatenate([np.empty(0), *scale]))
        self.plot.view.update()
        self.read_out()

    def _series(self, trace: Trace) -> tuple[Array, Array]:
        if self.key not in trace.curve:
            return np.empty(0), np.empty(0)
        return trace.curve["row"], trace.curve[self.key]

    def _fit(self, values: Array) -> None:
        values = values[np.isfinite(values)]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
        if metric(self.key).unit != "fraction":
            low = min(low, 0.0)
        # Round limits, so that the axis moves in a few steps and not with every point.
        step = 10 ** math.floor(math.log10(max(high - low, abs(high) / 10) or 1) - 0.2) / 2
        low, high = math.floor(low / step) * step, math.ceil(high / step) * step
        margin = (high - low or step) * 0.04
        headroom = margin
        if self._place == 0 and self.plot.run:  # for the names of the drifts
            result, line = self.plot.run.result, self.fontMetrics().height()
            if result.true_drifts or result.coming_drifts:
                headroom = 25 * margin * line / max(self.plot.view.height() - line, line)
        wanted = [low - margin, high + headroom]
        if wanted != self.plot.view.viewRange()[1]:
            self.plot.view.setYRange(*wanted, padding=0)

    def read_out(self) -> None:
        """Write each learner's value at the pointer, the cursor or the curve's end."""
        at = self.plot.cursor_row if self.plot.hover_row is None else self.plot.hover_row
        words = [] if at is None or not self._traces else [(theme().muted, f"row {at:,}")]
        for trace in self._traces:
            x, y = self._series(trace)
            if len(x) and (at is None or at <= x[-1]):
                value = y[-1] if at is None else y[np.abs(x - at).argmin()]
                words.append((trace.colour.name(), format_value(self.key, float(value))))
        self.readout.display(words)

    def _draw_marks(self, painter: QPainter, area: QRectF, to_pixels: QTransform) -> None:
        if self.hint and not any(len(trace.curve["row"]) for trace in self._traces):
            painter.setPen(QColor(theme().muted))
            painter.drawText(
                area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.hint
            )
        for trace in self._traces:
            x, y = self._series(trace)
            if trace.earlier or not len(x):
                continue
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(trace.colour)
            if np.isfinite(y[-1]):
                size = 1.6 * theme().line_width
                painter.drawEllipse(to_pixels.map(QPointF(x[-1], y[-1])), size, size)
            kept, pixels = spread(trace.alarms, area, to_pixels)
            if len(kept) < area.width() / 20:  # any more hide the curve; the lanes have them all
                heights = np.interp(np.asarray(trace.alarms)[kept], x, y)
                heights = heights * to_pixels.m22() + to_pixels.dy()
                for across, down in zip(pixels.tolist(), heights.tolist(), strict=True):
                    if math.isfinite(down):
                        draw_mark(painter, "alarm", across, down, trace.colour)
