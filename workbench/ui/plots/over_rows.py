"""Plots whose x axis is the stream's rows."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter, QTransform
from PySide6.QtWidgets import QApplication

from workbench.ui.live.shown import ShownRun
from workbench.ui.plots.marks import draw_drifts
from workbench.ui.plots.plot import Plot, pen
from workbench.ui.theme import faded, theme

_MARGIN = 6  # left of a plot, in lines of text: room for the longest detector's name


class RowPlot(Plot):
    """Shows the true drifts, the crosshair and the time cursor, which a click or drag moves."""

    hovered = Signal(object)  # a row, or None
    pointed = Signal(object)  # a row
    reset_asked = Signal()

    def __init__(
        self, name: str, grid: bool = True, labelled: bool = False, narrow: bool = False
    ) -> None:
        super().__init__(name, grid)
        self.run: ShownRun | None = None
        self.hover_row: int | None = None
        self.cursor_row: int | None = None
        self._labelled, self._narrow = labelled, narrow
        self.view.disableAutoRange()
        self.draw(self._draw_drifts, -50)
        self._pointers = self.draw(self._draw_pointers, 50)
        RowPlot.restyle(self)

    def restyle(self) -> None:
        super().restyle()
        # The same for all, so that plots above one another line up.
        self.left.setWidth(
            (3 if self._narrow else _MARGIN) * QFontMetrics(QApplication.font()).height()
        )

    def point(self, hover_row: int | None, cursor_row: int | None) -> None:
        if (hover_row, cursor_row) != (self.hover_row, self.cursor_row):
            self.hover_row, self.cursor_row = hover_row, cursor_row
            self._pointers.update()

    def _draw_drifts(self, painter: QPainter, area: QRectF, to_pixels: QTransform) -> None:
        if self.run:
            result = self.run.result
            draw_drifts(painter, area, to_pixels, result.true_drifts, self._labelled)
            draw_drifts(painter, area, to_pixels, result.coming_drifts, self._labelled, 0.4)

    def _draw_pointers(self, painter: QPainter, area: QRectF, to_pixels: QTransform) -> None:
        for row, line in (
            (self.hover_row, pen(faded(theme().text, 0.35))),
            (self.cursor_row, pen(theme().text, 1.6 * theme().scale)),
        ):
            if row is not None:
                x = to_pixels.map(QPointF(row, 0)).x()
                painter.setPen(line)
                painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))

    def _row_at(self, event: QMouseEvent) -> int:
        scene = self.mapToScene(event.position().toPoint())
        return max(0, round(self.view.mapSceneToView(scene).x()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pointed.emit(self._row_at(event))
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.pointed.emit(self._row_at(event))
        else:
            super().mouseMoveEvent(event)
        self.hovered.emit(self._row_at(event))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_asked.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)
        super().leaveEvent(event)


class Strip(RowPlot):
    """Named lanes under the plots, on the same x axis. A subclass names and draws its lanes."""

    def __init__(self, name: str) -> None:
        super().__init__(name, grid=False)
        self.lanes: list[str] = []
        self.getPlotItem().hideAxis("bottom")
        self.getPlotItem().layout.setContentsMargins(0, 0, 16, 0)
        self.view.invertY()
        self.draw(self._draw_lanes, -60)
        self.draw(self._draw_contents)
        self.hide()

    def lanes_of(self, run: ShownRun) -> list[str]:
        """A short name per lane. With none, the strip is hidden."""
        raise NotImplementedError

    def draw_lane(self, painter: QPainter, lane: int, area: QRectF, to_pixels: QTransform) -> None:
        """Paint one lane of `self.run` within `area`, in pixels."""
        raise NotImplementedError

    def display(self, run: ShownRun | None) -> None:
        self.run = run
        lanes = self.lanes_of(run) if run else []
        metrics = QFontMetrics(QApplication.font())
        height = len(lanes) * (metrics.height() + 8)
        if lanes != self.lanes or height != self.height():
            self.lanes = lanes
            room = int(_MARGIN * metrics.height()) - 6
            names = [metrics.elidedText(x, Qt.TextElideMode.ElideRight, room) for x in lanes]
            self.left.setTicks([[(index + 0.5, name) for index, name in enumerate(names)]])
            self.view.setYRange(0, max(1, len(lanes)), padding=0)
            self.setFixedHeight(height)
        self.setHidden(not lanes)
        self.view.update()

    def _areas(self, area: QRectF) -> list[QRectF]:
        height = area.height() / max(1, len(self.lanes))
        return [
            QRectF(area.left(), area.top() + lane * height + 1, area.width(), height - 2)
            for lane in range(len(self.lanes))
        ]

    def _draw_lanes(self, painter: QPainter, area: QRectF, to_pixels: QTransform) -> None:
        for lane in self._areas(area):
            painter.fillRect(lane, faded(theme().grid, 0.7))

    def _draw_contents(self, painter: QPainter, area: QRectF, to_pixels: QTransform) -> None:
        for index, lane in enumerate(self._areas(area) if self.run else ()):
            self.draw_lane(painter, index, lane, to_pixels)
