"""How a feature's values are spread in each class."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from workbench.core.arrays import Array, Floats
from workbench.ui.plots.canvas import CENTRE, LEFT, RIGHT, Canvas
from workbench.ui.plots.legend import Entry
from workbench.ui.plots.plot import pen
from workbench.ui.theme import theme

SHOWN_CLASSES = 8  # more colours than these cannot be told apart


def shown_classes(weights: Array) -> list[int]:
    """The heaviest classes that occur, in their own order."""
    heaviest = np.argsort(-weights, kind="stable")[:SHOWN_CLASSES]
    return sorted(heaviest[weights[heaviest] > 0].tolist())


def class_entries(names: Sequence[str], classes: Sequence[int]) -> list[Entry]:
    """Legend entries. A class that is named by a bare number would not read as one."""
    return [
        Entry("dot", theme().colour(c), "class " * names[c][:1].isdigit() + names[c])
        for c in classes
    ]


class Distributions(Canvas):
    """One or more charts side by side on one scale, each with an outline or bars per class."""

    def __init__(self) -> None:
        super().__init__()
        self.charts: dict[str, Floats] = {}  # by title: classes by positions
        self.classes: Sequence[int] = ()
        self.ticks: Sequence[str] = ()  # a name per position, or the two ends of a number line
        self.nominal = False

    def display(
        self, charts: dict[str, Floats], classes: Sequence[int], ticks: Sequence[str], nominal: bool
    ) -> None:
        self.charts, self.classes, self.ticks, self.nominal = charts, classes, ticks, nominal
        self.setMinimumHeight(6 * self.line)
        self.update()

    def draw(self, painter: QPainter) -> None:
        if not (self.charts and self.classes):
            return
        top = max(float(chart[self.classes].max()) for chart in self.charts.values()) or 1.0
        width = (self.width() + 12) / len(self.charts)
        for place, (title, chart) in enumerate(self.charts.items()):
            area = QRectF(
                place * width, self.line + 2, width - 12, self.height() - 2 * self.line - 6
            )
            self.write(
                painter, QRectF(area.x(), 0, area.width(), self.line), title, LEFT, theme().muted
            )
            for order, c in enumerate(self.classes):
                self._draw_class(painter, area, chart[c] / top, order, c)
            painter.setPen(pen(theme().border))
            painter.drawLine(area.bottomLeft(), area.bottomRight())
            step = area.width() / len(self.ticks)
            for index, text in enumerate(self.ticks):
                box = QRectF(area.x() + index * step, area.bottom() + 3, step, self.line)
                where = CENTRE if self.nominal else (LEFT, RIGHT)[index]
                self.write(painter, box, text, where, theme().muted)

    def _draw_class(
        self, painter: QPainter, area: QRectF, heights: Floats, order: int, c: int
    ) -> None:
        step, ys = area.width() / len(heights), (area.bottom() - heights * area.height()).tolist()
        if self.nominal:
            bar = step * 0.8 / len(self.classes)
            for index, y in enumerate(ys):
                x = area.x() + (index + 0.1) * step + order * bar
                painter.fillRect(QRectF(x, y, bar, area.bottom() - y), theme().colour(c))
            return
        # Few positions are a histogram's bins, drawn as steps; many are a smooth curve.
        offsets = (0, 1) if len(ys) < 40 else (0.5,)
        outline = [QPointF(area.x() + (i + o) * step, y) for i, y in enumerate(ys) for o in offsets]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme().colour(c, 0.18))
        painter.drawPolygon(QPolygonF([area.bottomLeft(), *outline, area.bottomRight()]))
        painter.setPen(pen(theme().colour(c), 1.4 * theme().scale))
        painter.drawPolyline(QPolygonF(outline))
