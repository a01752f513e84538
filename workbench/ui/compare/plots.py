"""The Compare view's pictures: curves with bands, a figure against time, and the diagram."""

import math

import numpy as np
from PySide6.QtCore import QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF, QTransform
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.core.arrays import Floats
from workbench.evaluation.metrics import format_value, metric
from workbench.experiments.grid.analysis import Band, Point
from workbench.experiments.grid.charts import log_ticks, settled_values
from workbench.experiments.result import Result
from workbench.ui.live.shown import ShownRun
from workbench.ui.plots.legend import Entry, Legend
from workbench.ui.plots.over_rows import RowPlot
from workbench.ui.plots.plot import Plot, compact, pen, percent
from workbench.ui.theme import theme
from workbench.ui.widgets import Readout, column


def _fit(plot: Plot, key: str, values: Floats) -> None:
    plot.left.write = percent if metric(key).unit == "fraction" else compact
    pad = 0.12 * (np.ptp(values) or abs(values[0]) or 1)
    plot.view.setYRange(values.min() - pad, values.max() + pad, padding=0)


def _entries(labels: list[str], learners: list[int], kind: str = "line") -> list[Entry]:
    return [Entry(kind, theme().colour(learner), labels[learner]) for learner in learners]


class Curves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bands: list[Band] = []
        self._key = ""
        self.legend = Legend()
        self.readout = Readout()
        self.plot = RowPlot("Mean curves", labelled=True)
        self.plot.draw(self._draw_bands, -10)
        self.plot.hovered.connect(self._read_out)
        self._lines: list[object] = []
        column(self.legend, self.plot, self.readout, on=self, gap=0).setStretch(1, 1)

    def display(self, key: str, labels: list[str], bands: list[Band], sample: Result) -> None:
        """`sample` is any run on the stream, for its true drifts."""
        self._key, self.bands = key, bands
        self.plot.run = ShownRun(0, sample, ())
        while self._lines:
            self.plot.view.removeItem(self._lines.pop())
        for band in bands:
            self._lines.append(line := self.plot.line())
            line.setData(band.rows, band.mean, pen=pen(theme().colour(band.learner), 1.5))
        self.legend.set_entries(_entries(labels, [band.learner for band in bands]))
        self.plot.view.setXRange(0, max(band.rows[-1] for band in bands), padding=0)
        _fit(self.plot, key, settled_values(bands))
        self._read_out(None)

    def _draw_bands(self, painter: QPainter, area: QRectF, to_pixels: QTransform) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for band in self.bands:
            known = np.isfinite(band.margin)
            rows, mean, margin = band.rows[known], band.mean[known], band.margin[known]
            edge = zip(
                np.r_[rows, rows[::-1]], np.r_[mean + margin, (mean - margin)[::-1]], strict=True
            )
            painter.setBrush(theme().colour(band.learner, 0.11))
            painter.drawPolygon(to_pixels.map(QPolygonF([QPointF(x, y) for x, y in edge])))

    def _read_out(self, row: int | None) -> None:
        self.plot.point(row, None)
        banded = any(np.isfinite(band.margin).any() for band in self.bands)
        words = [(theme().muted, "Means over seeds, with 95% confidence bands" * banded or " ")]
        if row is not None:
            words = [(theme().muted, f"row {row:,}")]
            for band in self.bands:
                value = band.mean[np.abs(band.rows - row).argmin()]
                words.append((theme().colour(band.learner).name(), format_value(self._key, value)))
        self.readout.display(words)


class AgainstTime(QWidget):
    """CPU time runs along a logarithmic axis."""

    def __init__(self) -> None:
        super().__init__()
        self.points: list[Point] = []
        self.legend, self.plot = Legend(), Plot("Figure against CPU time")
        self.plot.draw(self._draw_points)
        column(self.legend, self.plot, on=self, gap=0).setStretch(1, 1)

    def display(self, key: str, labels: list[str], points: list[Point]) -> None:
        self.points = points
        self.legend.set_entries(_entries(labels, [point.learner for point in points], "dot"))
        logs = np.log10([point.seconds for point in points])
        low, high = logs.min() - 0.25, logs.max() + 0.25
        ticks = [(place, format_value("seconds", 10**place)) for place in log_ticks(low, high)]
        self.plot.bottom.setTicks([ticks])
        self.plot.bottom.setLabel("CPU time of a run", color=theme().muted)
        self.plot.view.setXRange(low, high, padding=0)
        _fit(self.plot, key, np.array([point.value for point in points]))
        self.plot.view.update()

    def _draw_points(self, painter: QPainter, area: QRectF, to_pixels: QTransform) -> None:
        painter.setPen(pen(theme().surface))
        for point in self.points:
            place = to_pixels.map(QPointF(math.log10(point.seconds), point.value))
            painter.setBrush(theme().colour(point.learner))
            painter.drawEllipse(place, 7 * theme().scale, 7 * theme().scale)


class Diagram(QWidget):
    """The SVG that is also exported, as large as fits."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Critical-difference diagram")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.renderer = QSvgRenderer(self)

    def display(self, drawing: str) -> None:
        self.renderer.load(QByteArray(drawing.encode()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.renderer.viewBoxF().size()
        if self.renderer.isValid():
            scale = min(self.width() / size.width(), self.height() / size.height())
            box = QRectF(QPointF(), size * min(scale, 1.15 * theme().scale))
            box.moveCenter(QRectF(self.rect()).center())
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), QColor(theme().surface))
                self.renderer.render(painter, box)
