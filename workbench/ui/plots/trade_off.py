"""Accuracy against cost, with the best trade-offs joined by a line."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QCursor, QPainter, QTransform
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.evaluation.metrics import format_value, metric
from workbench.experiments.study import FIGURES, TradeOff, trade_offs
from workbench.ui.live.session import Session
from workbench.ui.plots.plot import Plot, compact, pen, percent
from workbench.ui.theme import faded, theme
from workbench.ui.widgets import chooser, column, label, row, tip

COSTS = {
    "Values compared in classifying": "values",
    "Distances in classifying": "classifying_distances",
    "Distances in reducing": "reducing_distances",
    "Prototypes": "prototypes",
    "CPU seconds": "seconds",
}
_REACH = 14  # pixels within which the pointer is on a point


class TradeOffView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.points: list[TradeOff] = []
        self._floor = 1.0  # where a cost of zero stands on the logarithmic axis
        self.cost = chooser("Cost")
        self.cost.addItems(list(COSTS))
        self.cost.activated.connect(self.refresh)
        self.plot = Plot("Accuracy against cost")
        self.plot.left.write = percent
        self.plot.bottom.write = self._write_cost
        self._drawing = self.plot.draw(self._draw)
        self.plot.scene().sigMouseClicked.connect(self._clicked)
        self.plot.scene().sigMouseMoved.connect(self._hovered)
        self.note = label(role="muted", wrap=True)
        heading = row(label("Accuracy against", "heading"), self.cost)
        heading.setStretch(1, 1)
        column(heading, self.plot, self.note, on=self).setStretch(1, 1)

    def refresh(self) -> None:
        result = self._session.result
        ready = result is not None and result.schema is not None
        self.points = trade_offs(result, COSTS[self.cost.currentText()]) if result and ready else []
        if self.points:
            self._fit()
        self.plot.left.setVisible(bool(self.points))
        self.plot.bottom.setVisible(bool(self.points))
        self.note.setText(
            "Filled points are the best trade-offs: nothing cheaper is as accurate. "
            "Click one to inspect it."
            if self.points
            else "Points appear once the first rows are tested."
        )
        self._drawing.update()

    def _fit(self) -> None:
        least = min((point.cost for point in self.points if point.cost > 0), default=1.0)
        self._floor = 10.0 ** math.floor(math.log10(least) - 0.5)
        xs = [self._place(point).x() for point in self.points]
        ys = [point.accuracy for point in self.points]
        wide, high = max(max(xs) - min(xs), 1), max(max(ys) - min(ys), 0.01)
        left, right = min(xs) - 0.08 * wide, min(xs) + 1.12 * wide
        self.plot.view.setRange(
            xRange=(left, right), yRange=(max(ys) - 1.1 * high, max(ys) + 0.09 * high), padding=0
        )
        roomy = self.plot.width() / (right - left) > 160 * theme().scale
        ticks = [
            power + math.log10(step)
            for power in range(math.floor(left), math.ceil(right))
            for step in ((1, 3) if roomy else (1,))
        ]
        self.plot.bottom.setTicks([[(x, self._write_cost(x)) for x in ticks if left < x < right]])

    def _write_cost(self, x: float) -> str:
        free = any(point.cost == 0 for point in self.points)
        cost = float(f"{10**x:.2g}")
        return (
            ("0" if cost == self._floor else "") if free and cost <= self._floor else compact(cost)
        )

    def _place(self, point: TradeOff) -> QPointF:
        return QPointF(math.log10(point.cost or self._floor), point.accuracy)

    def _draw(self, painter: QPainter, area: QRectF, to_pixels: QTransform) -> None:
        run, look = self._session.shown, theme()
        if run is None or any(point.learner >= len(run.colours) for point in self.points):
            return
        spots = {point: to_pixels.map(self._place(point)) for point in self.points}
        painter.setPen(pen(faded(look.muted, 0.6), look.line_width * 0.75, dashed=True))
        for a, b in pairwise(spot for point, spot in spots.items() if point.best):
            painter.drawLine(a, b)
        radius, taken = 5.5 * look.scale, []
        foremost = sorted(spots, key=lambda p: (p.learner != self._session.learner, not p.best))
        for point in reversed(foremost):
            spot, colour = spots[point], run.colour(point.learner)
            if point.learner == self._session.learner:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(faded(colour, 0.25))
                painter.drawEllipse(spot, 2 * radius, 2 * radius)
            painter.setPen(pen(colour, 1.8))
            painter.setBrush(colour if point.best else QColor(look.surface))
            painter.drawEllipse(spot, radius, radius)
            taken.append(QRectF(spot.x() - radius, spot.y() - radius, 2 * radius, 2 * radius))
        names, metrics = run.names, painter.fontMetrics()
        for point in foremost:
            text = metrics.elidedText(names[point.learner], Qt.TextElideMode.ElideRight, 200)
            size = (metrics.horizontalAdvance(text) + 2, metrics.height())
            for box in _boxes_around(spots[point], radius + 6, *size):
                if area.contains(box) and not any(map(box.intersects, taken)):
                    painter.fillRect(box, faded(look.surface, 0.85))
                    painter.setPen(QColor(look.text if point.best else look.muted))
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
                    taken.append(box.adjusted(-8, 0, 8, 0))  # or two names would read as one
                    break

    def scene_place(self, point: TradeOff) -> QPointF:
        return self.plot.view.mapViewToScene(self._place(point))

    def _under(self, pointer: QPointF) -> TradeOff | None:
        gaps = [((self.scene_place(p) - pointer).manhattanLength(), p) for p in self.points]
        return min(gaps)[1] if gaps and min(gaps)[0] <= _REACH else None

    def _clicked(self, event: Any) -> None:
        if point := self._under(event.scenePos()):
            self._session.set_learner(point.learner)

    def _hovered(self, pointer: QPointF) -> None:
        point, run, lines = self._under(pointer), self._session.shown, []
        if point and run:
            learner = run.result.learners[point.learner]
            lines = [run.names[point.learner]]
            lines += [f"{metric(k).title}: {format_value(k, learner.figure(k))}" for k in FIGURES]
        QToolTip.showText(QCursor.pos(), tip("\n".join(lines)), self.plot)


def _boxes_around(spot: QPointF, gap: float, width: float, height: float) -> Iterator[QRectF]:
    """Places for a point's name, the best first."""
    right, left, middle = gap, -gap - width, -width / 2
    above, below = -gap - height + 2, gap - 2
    for x, y in (
        *((right, -height / 2), (left, -height / 2), (middle, above), (middle, below)),
        *((0, above), (-width, above), (0, below), (-width, below)),
    ):
        yield QRectF(spot.x() + x, spot.y() + y, width, height)
