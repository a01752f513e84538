"""Named rows with a bar, or a figure, in each of a few columns."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from workbench.core.arrays import Bools, Floats
from workbench.ui.numbers import figure
from workbench.ui.plots.canvas import LEFT, Canvas
from workbench.ui.theme import faded, theme


class Bars(Canvas):
    """It is as tall as its rows. With `chosen` set, a click or the arrow keys choose a row."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.names: Sequence[str] = ()
        self.columns: Sequence[str] = ()
        self.values: Floats = np.zeros((0, 0))
        self.strong: Bools | None = None  # which bars stand out; by default all
        self.full: float | None = None  # the value of a full bar; by default each column's largest
        self.chosen: int | None = None

    def display(self, names: Sequence[str], columns: Sequence[str], values: Floats) -> None:
        self.names, self.columns, self.values = names, columns, values
        self.setFixedHeight((len(names) + 1) * (self.line + 4))
        choosing = self.chosen is not None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if choosing else Qt.FocusPolicy.NoFocus)
        self.update()

    def draw(self, painter: QPainter) -> None:
        if not self.names:
            return
        pitch, advance = self.line + 4, self.fontMetrics().horizontalAdvance
        left = min(max(map(advance, self.names)) + 14, self.width() * 0.42)
        width = (self.width() - left) / len(self.columns)
        if self.chosen is not None:
            band = QRectF(0, (self.chosen + 1) * pitch, self.width(), pitch)
            painter.fillRect(band, QColor(theme().selection if self.hasFocus() else theme().hover))
        for r, name in enumerate(self.names):
            self.write(painter, QRectF(4, (r + 1) * pitch, left - 8, pitch), name)
        for c, title in enumerate(self.columns):
            x, values = left + c * width, np.nan_to_num(self.values[:, c], posinf=0, neginf=0)
            self.write(painter, QRectF(x, 0, width - 4, pitch), title, LEFT, theme().muted)
            full = self.full or float(abs(values).max()) or 1.0
            for r, value in enumerate(values.tolist()):
                box = QRectF(x, (r + 1) * pitch + 2, width - 6, pitch - 4)
                strong = self.strong is None or bool(self.strong[r, c])
                colour = theme().colour(1) if value < 0 else QColor(theme().accent)
                bar = QRectF(
                    box.x(), box.y(), box.width() * min(abs(value) / full, 1), box.height()
                )
                painter.fillRect(
                    bar, faded(colour if strong else theme().muted, 0.2 + 0.15 * strong)
                )
                text_colour = theme().text if strong else theme().muted
                self.write(
                    painter, box.adjusted(3, 0, 4, 0), figure(self.values[r, c]), LEFT, text_colour
                )

    def _row_at(self, point: QPointF) -> int:
        return int(point.y() // (self.line + 4)) - 1

    def text_at(self, point: QPointF) -> str:
        r = self._row_at(point)
        if not 0 <= r < len(self.names):
            return ", ".join(self.columns)
        figures = (
            f"{title}: {figure(v, 4)}"
            for title, v in zip(self.columns, self.values[r], strict=True)
        )
        return "\n".join([self.names[r], *figures])

    def _pick(self, row: int) -> None:
        if self.chosen is not None and 0 <= row < len(self.names):
            self.chosen = row
            self.update()
            self.picked.emit(row)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pick(self._row_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._pick((self.chosen or 0) + (1 if event.key() == Qt.Key.Key_Down else -1))
        else:
            super().keyPressEvent(event)
