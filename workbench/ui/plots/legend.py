"""The legend above the plots. It paints itself, so that an export can paint it too."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.ui.plots.marks import draw_mark
from workbench.ui.plots.plot import pen
from workbench.ui.theme import theme

_MOST_LINES = 4


class Entry(NamedTuple):
    kind: str  # "line", "thin line", "drift", "dot", or a mark
    colour: QColor
    text: str


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self._fit()

    def set_entries(self, entries: list[Entry]) -> None:
        if entries != self.entries:
            self.entries = entries
            self.update()
        self._fit()

    def _places(self) -> Iterator[tuple[Entry, str, QRectF]]:
        metrics = self.fontMetrics()
        line = metrics.height() + 4
        longest = int(self.width() / (1.2 if len(self.entries) < 8 else 3.6))
        x = y = 0.0
        for entry in self.entries:
            text = metrics.elidedText(entry.text, Qt.TextElideMode.ElideRight, longest)
            width = metrics.horizontalAdvance(text) + 2 * line
            if x and x + width - line / 2 > self.width():
                x, y = 0, y + line
            yield entry, text, QRectF(x, y, width, line)
            x += width

    def _fit(self) -> None:
        line = self.fontMetrics().height() + 4
        bottom = max((box.bottom() for _, _, box in self._places()), default=line)
        self.setFixedHeight(int(min(bottom, _MOST_LINES * line)))

    def paint_on(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        for entry, text, box in self._places():
            x, y, half = box.left() + box.height() / 2 + 2, box.center().y(), box.height() * 0.35
            if entry.kind.endswith("line"):
                width = theme().line_width + 1 if entry.kind == "line" else 1.2
                painter.setPen(pen(entry.colour, width))
                painter.drawLine(QPointF(x - half, y), QPointF(x + half, y))
            elif entry.kind == "dot":
                painter.setPen(pen(entry.colour, 1.3 * half))
                painter.drawPoint(QPointF(x + 3, y))
            elif entry.kind == "drift":
                painter.setPen(pen(entry.colour, dashed=True))
                painter.drawLine(QPointF(x + 0.5, y - half), QPointF(x + 0.5, y + half))
            else:
                draw_mark(painter, entry.kind, x, y, entry.colour)
            painter.setPen(QColor(theme().text if entry.kind in ("line", "dot") else theme().muted))
            words = box.adjusted(box.height() + 5, 0, 0, 0)
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_on(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
