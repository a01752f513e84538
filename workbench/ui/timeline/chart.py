"""The timeline as a picture that can be dragged: each concept's share of the rows."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from workbench.streams.drift.timeline import concept_name, share_of_new
from workbench.ui.plots.concept_strip import tint
from workbench.ui.theme import faded, theme, themes
from workbench.ui.timeline.draft import Draft
from workbench.ui.widgets import tip

REACH = 6  # pixels within which the pointer catches a handle
_GRIPS = {
    "start": (Qt.CursorShape.SplitHCursor, "Drag to move the start of this segment."),
    "width": (Qt.CursorShape.SizeHorCursor, "Drag to make the change gradual."),
    "body": (Qt.CursorShape.OpenHandCursor, "Click to edit this segment; drag to reorder it."),
}


class TimelineChart(QWidget):
    selected = Signal()
    edited = Signal()

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._held: str | None = None
        self._pressed_at = 0.0
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Timeline. The arrow keys choose a segment.")
        self.show_draft(draft)
        themes().changed.connect(self.updateGeometry)

    def show_draft(self, draft: Draft) -> None:
        self.draft, self.timeline = draft, draft.timeline()
        self.total = sum(self.timeline.lengths)
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(100, 5 * self.fontMetrics().height())

    sizeHint = minimumSizeHint

    @property
    def band(self) -> QRectF:
        below = self.fontMetrics().height() + 6
        return QRectF(self.rect()).adjusted(1, REACH, -1, -below)

    def x_of(self, row: float) -> float:
        return self.band.left() + self.band.width() * row / self.total

    def box_of(self, segment: int) -> QRectF:
        left, right = (self.x_of(self.timeline.start(k)) for k in (segment, segment + 1))
        return QRectF(left, self.band.top(), right - left, self.band.height())

    def knob_of(self, segment: int) -> QPointF | None:
        """The end of the segment's transition, where it follows another concept."""
        if segment == 0 or len(set(self.timeline.concepts[segment - 1 : segment + 1])) == 1:
            return None
        end = self.timeline.start(segment) + self.timeline.width(segment)
        return QPointF(self.x_of(end), self.band.top())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            segments = range(len(self.timeline.lengths))
            for segment in segments:
                self._draw_segment(painter, segment)
            chosen = self.box_of(self.draft.selected)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme().accent))
            painter.drawRect(QRectF(chosen.left(), chosen.bottom() + 1, max(chosen.width(), 2), 3))
            for segment in segments:
                self._draw_knob(painter, segment)
            painter.setPen(QColor(theme().accent if self.hasFocus() else theme().muted))
            bottom = Qt.AlignmentFlag.AlignBottom
            painter.drawText(self.rect(), bottom | Qt.AlignmentFlag.AlignLeft, "0")
            painter.drawText(
                self.rect(), bottom | Qt.AlignmentFlag.AlignRight, f"{self.total:,} rows"
            )

    def _draw_segment(self, painter: QPainter, segment: int) -> None:
        """The new concept rises from the bottom: its height is its share of the rows."""
        box, start, width = (
            self.box_of(segment),
            self.timeline.start(segment),
            self.timeline.width(segment),
        )
        progress = np.linspace(0, 1, 25 if width else 2)
        xs = [self.x_of(row) for row in (start + width * progress).tolist()]
        ys = box.bottom() - box.height() * share_of_new(progress)
        curve = list(map(QPointF, xs, ys.tolist(), strict=True))
        painter.setPen(Qt.PenStyle.NoPen)
        if width:
            painter.setBrush(tint(self.timeline.concept(segment - 1)))
            painter.drawPolygon(QPolygonF([*curve, box.topLeft()]))
        painter.setBrush(tint(self.timeline.concept(segment)))
        painter.drawPolygon(QPolygonF([*curve, box.topRight(), box.bottomRight()]))
        if segment:
            painter.setPen(QPen(faded(theme().text, 0.3), 1, Qt.PenStyle.DotLine))
            painter.drawLine(box.topLeft(), box.bottomLeft())
        if self.knob_of(segment):
            painter.setPen(QPen(faded(theme().text, 0.7), 1.3 * theme().scale))
            painter.drawPolyline(curve)
        name = concept_name(self.timeline.concept(segment))
        box.setLeft(self.x_of(start + width * 0.6))
        if box.width() > painter.fontMetrics().horizontalAdvance(name) + 2:
            painter.setPen(QColor(theme().text))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)

    def _draw_knob(self, painter: QPainter, segment: int) -> None:
        chosen = segment == self.draft.selected
        if (knob := self.knob_of(segment)) and (chosen or self.box_of(segment).width() > 3 * REACH):
            painter.setPen(QPen(QColor(theme().accent if chosen else theme().muted), 1.5))
            painter.setBrush(QColor(theme().surface))
            painter.drawEllipse(knob, 3.5, 3.5)

    def _row_at(self, x: float) -> int:
        """The row there, as round a number as a pixel allows."""
        per_pixel = self.total / self.band.width()
        step = 10 ** max(0, math.ceil(math.log10(per_pixel)))
        return round((x - self.band.left()) * per_pixel / step) * step

    def _segment_at(self, x: float) -> int:
        row = int((x - self.band.left()) / self.band.width() * self.total)
        return self.timeline.segment(min(max(row, 0), self.total - 1))

    def _grip_at(self, point: QPointF) -> tuple[str, int]:
        segments = range(1, len(self.timeline.lengths))
        for segment in segments:
            knob = self.knob_of(segment)
            if knob and (knob - point).manhattanLength() <= 1.5 * REACH:
                return "width", segment
        under = self._segment_at(point.x())
        box = self.box_of(under)
        for segment, edge in ((under, box.left()), (under + 1, box.right())):
            if segment in segments and abs(edge - point.x()) <= min(REACH, box.width() / 4):
                return "start", segment
        return "body", under

    def _select(self, segment: int) -> None:
        if segment != self.draft.selected and 0 <= segment < len(self.timeline.lengths):
            self.draft.selected = segment
            self.selected.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._held, segment = self._grip_at(event.position())
            self._pressed_at = event.position().x()
            self._select(segment)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, draft = event.position().x(), self.draft
        if self._held is None:
            cursor, words = _GRIPS[self._grip_at(event.position())[0]]
            self.setCursor(cursor)
            self.setToolTip(tip(words))
            return
        if abs(x - self._pressed_at) < 3:  # a click with an unsteady hand
            return
        self._pressed_at = -math.inf
        if self._held == "start":
            draft.move_start(self._row_at(x))
        elif self._held == "width":
            width = self._row_at(x) - self.timeline.start(draft.selected)
            draft.current.width = min(max(width, 0), draft.current.length)
        elif (place := self._place_for(x)) != draft.selected:
            draft.move_to(place)
        else:
            return
        self.edited.emit()

    def _place_for(self, x: float) -> int:
        """Behind every other segment whose middle the pointer has passed."""
        others = set(range(len(self.timeline.lengths))) - {self.draft.selected}
        return sum(self.box_of(segment).center().x() < x for segment in others)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._select(self.draft.selected + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            super().keyPressEvent(event)
