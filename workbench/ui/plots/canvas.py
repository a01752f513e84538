"""A widget that paints itself by hand, for figures that are no x-y plot."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.ui.theme import theme
from workbench.ui.widgets import tip

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


class Canvas(QWidget):
    @property
    def line(self) -> int:
        """The height of a line of text: the unit for sizes, so that they follow the font."""
        return self.fontMetrics().height()

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def text_at(self, point: QPointF) -> str:
        """The tooltip for a point."""
        return ""

    def write(
        self,
        painter: QPainter,
        box: QRectF,
        text: str,
        place: Qt.AlignmentFlag = LEFT,
        colour: QColor | str = "",
    ) -> None:
        """Text that is shortened to fit its box."""
        painter.setPen(QColor(colour or theme().text))
        fitted = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.drawText(box, place, fitted)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tip(self.text_at(QPointF(event.pos()))), self)
            return True
        return super().event(event)
