"""The marks for drifts, alarms, warnings and resets."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF, QTransform

from workbench.core.arrays import Array
from workbench.core.stream import Drift
from workbench.ui.plots.plot import pen
from workbench.ui.theme import faded, theme

_SHAPES = {
    "alarm": ((-1, -0.85), (1, -0.85), (0, 1)),
    "warning": ((-0.7, -0.6), (0.7, -0.6), (0, 0.7)),
    "reset": ((0, -1), (1, 0), (0, 1), (-1, 0)),
    "new concept": (
        *((0, -1.1), (0.4, -0.4), (1.1, 0), (0.4, 0.4)),
        *((0, 1.1), (-0.4, 0.4), (-1.1, 0), (-0.4, -0.4)),
    ),
    "stored": ((-0.6, -0.6), (0.6, -0.6), (0.6, 0.6), (-0.6, 0.6)),
    "restored": ((-0.7, -1), (1, 0), (-0.7, 1)),
}


def draw_mark(painter: QPainter, kind: str, x: float, y: float, colour: QColor) -> None:
    size = 5.5 * theme().scale
    hollow = kind in ("warning", "stored")
    painter.setPen(pen(colour if hollow else theme().surface))
    painter.setBrush(QColor(theme().surface) if hollow else colour)
    painter.drawPolygon(QPolygonF([QPointF(x + a * size, y + b * size) for a, b in _SHAPES[kind]]))


def draw_ticks(painter: QPainter, xs: Array, top: float, bottom: float, colour: QColor) -> None:
    """Thin lines, for where there are too many marks to tell their shapes apart."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(pen(colour))
    painter.drawLines([QLineF(x, top, x, bottom) for x in xs.tolist()])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def spread(rows: Sequence[int], area: QRectF, to_pixels: QTransform) -> tuple[Array, Array]:
    """Which of these rows are in view and a few pixels apart, and the pixel of each."""
    x = np.asarray(rows, np.float64) * to_pixels.m11() + to_pixels.dx()
    inside = np.flatnonzero((x >= area.left() - 1) & (x <= area.right() + 1))
    kept = inside[np.unique(x[inside] // 4, return_index=True)[1]]
    return kept, x[kept]


def draw_drifts(
    painter: QPainter,
    area: QRectF,
    to_pixels: QTransform,
    drifts: Sequence[Drift],
    labelled: bool = False,
    opacity: float = 1.0,
) -> None:
    """A dashed line where each true drift starts, and a band over a gradual one."""
    kept, starts = spread([drift.start for drift in drifts], area, to_pixels)
    if len(kept) > 1 and np.median(np.diff(starts)) < 16:
        colour = faded(theme().muted, 0.6 * opacity)
        draw_ticks(painter, starts, area.top(), area.top() + 5, colour)
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    band = faded(theme().muted, 0.13 * opacity)
    line = pen(faded(theme().muted, 0.8 * opacity), dashed=True)
    ends = [*starts[1:].tolist(), area.right()]
    for index, x, following in zip(kept.tolist(), starts.tolist(), ends, strict=False):
        drift = drifts[index]
        width = (drift.end - drift.start) * to_pixels.m11()
        painter.fillRect(QRectF(x, area.top(), width, area.height()), band)
        painter.setPen(line)
        painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
        if labelled:
            room = QRectF(x + 5, area.top(), following - x - 8, area.height() - 3)
            texts = (f"drift to {drift.concept}" if drift.concept else "drift", drift.concept)
            fits = [t for t in texts if painter.fontMetrics().horizontalAdvance(t) < room.width()]
            painter.setPen(faded(theme().muted, opacity))
            painter.drawText(room, Qt.AlignmentFlag.AlignTop, fits[0] if fits else "")
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
