"""The Compare view's pictures: curves with bands, a figure against time, and the diagram."""

import html
import math

import numpy as np
from PySide6.QtCore import QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF, QTransform
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from workbench.core.arrays import Floats
from workbench.evaluation.metrics import format_value, metric
from workbench.experiments.grid.analysis import Band, Point
from workbench.experiments.grid.charts import settled_values
from workbench.experiments.result import Result
from workbench.ui.live.shown import ShownRun
from workbench.ui.plots.legend import Entry, Legend
from workbench.ui.plots.over_rows import RowPlot
from workbench.ui.plots.plot import Plot, compact, pen, percent
from workbench.ui.theme import theme
from workbench.ui.widgets import column


def _fit(plot: Plot, key: str, values: Floats) -> None:
    plot.left.write = percent if metric(key).unit == "fraction" else compact
    pad = 0.12 * (np.ptp(values) or abs(values[0]) or 1)
    plot.view.setYRange(values.min() - pad, values.max() + pad, padding=0)


class Curves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bands: list[Band] = []
        self._key = ""
        self.legend = Legend()
        self.readout = QLabel(textFormat=Qt.TextFormat.RichText)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.readout.setAlignment(Qt.AlignmentFlag.AlignRight)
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
        entries = [Entry("line", theme().colour(b.learner), labels[b.learner]) for b in bands]
        self.legend.set_entries(entries)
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
        spans = (f"<span style='color:{colour}'>{html.escape(x)}</span>" for colour, x in words)
        self.readout.setText("&nbsp;&nbsp; ".join(spans))


class AgainstTime(Plot):
    """CPU time runs along a logarithmic axis."""

    def __init__(self) -> None:
        super().__init__("Figure against CPU time")
        self.points: list[Point] = []
        self._labels: list[str] = []
        self.draw(self._draw_points)

    def display(self, key: str, labels: list[str], points: list[Point]) -> None:
        self.points, self._labels = points, labels
        logs = np.log10([point.seconds for point in points])
        low, high = logs.min() - 0.25, logs.max() + 0.25
        steps = (1, 2, 5) if high - low < 3.5 else (1,)
        ticks = [m * 10.0**p for p in range(math.floor(low), math.ceil(high)) for m in steps]
        self.bottom.setTicks([[(math.log10(t), format_value("seconds", t)) for t in ticks]])
        self.bottom.setLabel("CPU time of a run", color=theme().muted)
        self.view.setXRange(low, high, padding=0)
        _fit(self, key, np.array([point.value for point in points]))
        self.view.update()

    def _draw_points(self, painter: QPainter, area: QRectF, to_pixels: QTransform) -> None:
        taken: list[QRectF] = []
        for point in sorted(self.points, key=lambda point: -point.value):
            place = to_pixels.map(QPointF(math.log10(point.seconds), point.value))
            painter.setPen(pen(theme().surface))
            painter.setBrush(theme().colour(point.learner))
            painter.drawEllipse(place, 6.5 * theme().scale, 6.5 * theme().scale)
            text = self._labels[point.learner]
            box = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(0, 0, 4, 0)
            box.moveCenter(place + QPointF(box.width() / 2 + 12, 0))
            if box.right() > area.right():
                box.moveRight(place.x() - 10)
            while any(box.intersects(other) for other in taken):
                box.translate(0, 3)
            taken.append(box)
            painter.setPen(theme().colour(point.learner))
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)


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
