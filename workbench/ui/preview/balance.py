"""One bar that shows how the rows are shared among the classes or labels."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from workbench.ui.plots.canvas import Canvas
from workbench.ui.theme import theme, themes

_THICKNESS = 8


class BalanceBar(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Class balance")
        self.shares: list[tuple[str, int]] = []
        self._rows = 1
        themes().changed.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(_THICKNESS + self.line + 6)
        self.update()

    def display(self, shares: list[tuple[str, int]], rows: int) -> None:
        self.shares, self._rows = shares, max(rows, 1)
        self.setAccessibleDescription(", ".join(text for _, _, text in self._spans()[:20]))
        self.setVisible(any(count for _, count in shares))
        self.update()

    def _spans(self) -> list[tuple[float, float, str]]:
        total = max(1, sum(count for _, count in self.shares))
        spans, left = [], 0.0
        for name, count in self.shares:
            width = self.width() * count / total
            spans.append((left, width, f"{name}: {count / self._rows:.1%}"))
            left += width
        return spans

    def draw(self, painter: QPainter) -> None:
        for index, (left, width, text) in enumerate(self._spans()):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme().colour(index))
            gap = 2 if width > 6 else 0
            painter.drawRoundedRect(QRectF(left, 0, width - gap, _THICKNESS), gap, gap)
            if fitted := self._fitted(text, int(width) - 8):
                box = QRectF(left, _THICKNESS + 3, width, self.line)
                self.write(painter, box, fitted, colour=theme().muted)

    def text_at(self, point: QPointF) -> str:
        return next((text for left, width, text in self._spans() if point.x() < left + width), "")

    def _fitted(self, text: str, width: int) -> str:
        """The name is cut short, and never the share."""
        name, colon, share = text.rpartition(":")
        width -= self.fontMetrics().horizontalAdvance(colon + share)
        name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, width)
        return name + colon + share if name.strip("…") else ""
