"""A plot in the window's theme, and the pieces that plots share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform
from PySide6.QtWidgets import QApplication, QGraphicsScene

from workbench.core.arrays import Array
from workbench.ui.theme import theme, themes

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")


def compact(value: float) -> str:
    """12k for 12,000: short enough for an axis."""
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.7g}{letter}"
    return f"{round(value, 12) + 0:.6g}"


def percent(value: float) -> str:
    return f"{round(100 * value, 9) + 0:.6g}%"


def pen(colour: QColor | str, width: float = 1.0, dashed: bool = False) -> QPen:
    line = QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    line.setCapStyle(Qt.PenCapStyle.FlatCap if dashed else Qt.PenCapStyle.RoundCap)
    return line


def thinned(x: Array, y: Array, points: int) -> tuple[Array, Array]:
    """At most about `points` points, keeping each stretch's lowest and highest."""
    step = -(-2 * len(x) // max(points, 2))
    if step <= 2:
        return x, y
    whole = len(x) // step * step
    groups, starts = y[:whole].reshape(-1, step), np.arange(0, whole, step)
    extremes = [starts + groups.argmin(axis=1), starts + groups.argmax(axis=1)]
    kept = np.unique(np.concatenate([*extremes, np.arange(whole - 1, len(x))]))
    return x[kept], y[kept]


class Axis(pg.AxisItem):
    """An axis with one level of round ticks, written by `write`."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.write: Callable[[float], str] = compact
        self.enableAutoSIPrefix(False)
        self.setStyle(tickTextOffset=5, hideOverlappingLabels=False)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        room = (90 if self.orientation == "bottom" else 30) * theme().scale
        # At least three ticks or so, unless the plot is so low that their labels would overlap.
        ticks = min(max(size / room, 3.5), max(size / (16 * theme().scale), 1))
        least = abs(high - low) / ticks or 1
        scale = 10 ** np.floor(np.log10(least))
        return [(next(step * scale for step in (1, 2, 5, 10) if step * scale >= least), 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self.write(value) for value in values]


class Drawing(pg.GraphicsObject):
    """Paints by a function, in pixels: `draw(painter, area, to_pixels)`.

    Hundreds of marks drawn this way cost far less than an item each.
    """

    def __init__(self, draw: Callable[[QPainter, QRectF, QTransform], None], depth: int) -> None:
        super().__init__()
        self._draw = draw
        self.setZValue(depth)

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        view = self.getViewBox()
        # The view box's own coordinates, unlike the device's, also hold in an export.
        to_pixels = view.childGroup.transform()
        painter.setTransform(to_pixels.inverted()[0], True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(QApplication.font())
        self._draw(painter, view.rect(), to_pixels)


class _Curve(pg.PlotCurveItem):
    """Its pen's width is in the window's pixels, on dense screens and in exports too."""

    def paint(self, painter: QPainter, *rest: Any) -> None:
        line = self.opts["pen"]
        self.opts["pen"] = scaled = QPen(line)
        scaled.setCosmetic(True)
        scaled.setWidthF(line.widthF() * painter.device().devicePixelRatioF())
        super().paint(painter, *rest)
        self.opts["pen"] = line

    def setPen(self, line: Any) -> None:
        line = pg.mkPen(line)
        line.setCosmetic(True)  # or the width would be in the data's units
        super().setPen(line)


class Plot(pg.PlotWidget):
    """No menu, no mouse zoom unless asked, and it follows the theme through `restyle`."""

    def __init__(self, name: str, grid: bool = True) -> None:
        self.left, self.bottom = Axis("left"), Axis("bottom")
        super().__init__(axisItems={"left": self.left, "bottom": self.bottom}, enableMenu=False)
        self.setAccessibleName(name)
        # Items' bounds move with the view, and Qt's index can then keep one that was deleted.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.view = self.getPlotItem().getViewBox()
        self.view.setMouseEnabled(False, False)
        self.getPlotItem().hideButtons()
        self.getPlotItem().layout.setContentsMargins(0, 8, 16, 0)
        self.setMinimumHeight(60)
        if grid:
            self.draw(self._draw_grid, -100)
        themes().changed.connect(self.restyle)
        Plot.restyle(self)

    def restyle(self) -> None:
        self.setBackground(theme().surface)
        for axis in (self.left, self.bottom):
            axis.setPen(pen(theme().border if axis is self.bottom else QColor(0, 0, 0, 0)))
            axis.setTickPen(pen(theme().surface))
            axis.setTextPen(theme().muted)
            axis.setTickFont(QApplication.font())

    def draw(self, draw: Callable[[QPainter, QRectF, QTransform], None], depth: int = 0) -> Drawing:
        drawing = Drawing(draw, depth)
        self.view.addItem(drawing, ignoreBounds=True)
        return drawing

    def line(self) -> Any:
        """An empty curve that is quick to draw with a wide pen."""
        curve = _Curve(connect="finite")
        curve.setSegmentedLineMode("on")
        self.view.addItem(curve)
        return curve

    def _draw_grid(self, painter: QPainter, area: QRectF, to_pixels: QTransform) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(pen(theme().grid))
        for _, ticks in self.left.tickValues(*self.view.viewRange()[1], area.height()):
            for tick in ticks:
                y = to_pixels.map(QPointF(0, tick)).y()
                painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
