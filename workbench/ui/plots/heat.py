"""A matrix as coloured cells, with its rows and columns named as far as they fit."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter

from workbench.core.arrays import Array, Floats
from workbench.ui.plots.canvas import CENTRE, LEFT, RIGHT, Canvas
from workbench.ui.plots.plot import pen
from workbench.ui.theme import theme


def image_of(colours: Array) -> QImage:
    """An image from rows by columns by red, green and blue."""
    pixels = np.ascontiguousarray(colours, np.uint8)
    height, width, _ = pixels.shape
    return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def rgb(colour: QColor | str) -> Floats:
    return np.array(QColor(colour).getRgb()[:3], np.float64)  # type: ignore[index]


class HeatMap(Canvas):
    """Strengths from 0 to 1 are shown in one colour, and those below 0 in another."""

    pointed = Signal(float)  # how far across the cells the user clicked or dragged, from 0 to 1

    def __init__(self) -> None:
        super().__init__()
        self.strength: Floats = np.zeros((0, 0))
        self.rows: Sequence[str] = ()
        self.columns: Sequence[str] = ()
        self.describe: Callable[[int, int], str] = lambda row, column: ""
        self.inscribe: Callable[[int, int], str] | None = None  # text for cells that have room
        self.ends = ("", "")  # in place of `columns`: words for the left and the right end
        self.pointer: float | None = None

    def display(self, strength: Floats, rows: Sequence[str], columns: Sequence[str] = ()) -> None:
        self.strength, self.rows, self.columns = strength, rows, columns
        self.setMinimumHeight(self.line * min(len(rows) + 3, 9))
        self.update()

    def _upright(self, width: float) -> bool:
        names = self.columns[:50]
        return self._widest(names) + 4 > width / max(1, len(self.columns))

    def _widest(self, names: Sequence[str]) -> int:
        return max(map(self.fontMetrics().horizontalAdvance, names), default=0)

    def _cells(self) -> QRectF:
        left = min(self._widest(self.rows[:100]) + 8, self.width() * 0.35)
        width = self.width() - left
        foot = self.line + 4
        if self._upright(width):
            foot = min(self._widest(self.columns[:50]), 5 * self.line) + 8
        tallest = (4 if self.inscribe else 1.8) * self.line * len(self.rows)
        return QRectF(left, 0, width, min(self.height() - foot, tallest))

    def draw(self, painter: QPainter) -> None:
        if not self.strength.size:
            return
        area, (rows, columns) = self._cells(), self.strength.shape
        level = np.clip(np.nan_to_num(self.strength), -1, 1)[:, :, None]
        full = np.where(level < 0, rgb(theme().colour(1)), rgb(theme().accent))
        painter.drawImage(area, image_of(rgb(theme().grid) * (1 - abs(level)) + full * abs(level)))
        width, height = area.width() / columns, area.height() / rows
        for r in range(0, rows, int(np.ceil(0.9 * self.line / height))):
            box = QRectF(0, (r + 0.5) * height - self.line / 2, area.left() - 6, self.line)
            self.write(painter, box, self.rows[r], RIGHT, theme().muted)
        self._name_columns(painter, area, width)
        if self.inscribe and width > 2.2 * self.line and height > self.line:
            for r, c in np.ndindex(rows, columns):
                box = QRectF(area.left() + c * width, r * height, width, height)
                painter.setPen(pen(theme().surface))
                painter.drawRect(box)
                colour = theme().on_accent if abs(self.strength[r, c]) > 0.6 else theme().text
                self.write(painter, box, self.inscribe(r, c), CENTRE, colour)
        if self.pointer is not None:
            x = area.left() + area.width() * self.pointer
            painter.setPen(pen(theme().text, 1.6))
            painter.drawLine(QPointF(x, 0), QPointF(x, area.bottom()))

    def _name_columns(self, painter: QPainter, area: QRectF, width: float) -> None:
        top = area.bottom() + 4
        for text, place in zip(self.ends, (LEFT, RIGHT), strict=True):
            box = QRectF(area.left(), top, area.width(), self.line)
            self.write(painter, box, text, place, theme().muted)
        upright = self._upright(area.width())
        for c in range(
            0, len(self.columns), int(np.ceil(0.8 * self.line / width)) if upright else 1
        ):
            painter.save()
            painter.translate(area.left() + (c + 0.5) * width, top)
            box = QRectF(-width / 2, 0, width, self.line)
            if upright:
                painter.rotate(-90)
                box = QRectF(-5 * self.line - 2, -self.line / 2, 5 * self.line + 2, self.line)
            self.write(painter, box, self.columns[c], RIGHT if upright else CENTRE, theme().muted)
            painter.restore()

    def text_at(self, point: QPointF) -> str:
        area = self._cells()
        if not (self.strength.size and area.adjusted(0, 0, -1, -1).contains(point)):
            return ""
        rows, columns = self.strength.shape
        across = (point.x() - area.left()) / area.width()
        return self.describe(int(point.y() / area.height() * rows), int(across * columns))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        area = self._cells()
        self.pointed.emit(min(max((event.position().x() - area.left()) / area.width(), 0), 1))

    mouseMoveEvent = mousePressEvent
