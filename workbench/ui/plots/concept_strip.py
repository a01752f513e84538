"""The concept lanes: the true concept, and under it the one that each learner has active."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QTransform

from workbench.core.learner import Event
from workbench.experiments.result import Result
from workbench.ui.live.shown import ShownRun
from workbench.ui.plots.marks import draw_mark
from workbench.ui.plots.over_rows import Strip
from workbench.ui.theme import faded, theme
from workbench.ui.widgets import tip

if TYPE_CHECKING:
    from workbench.ui.window import Window


class Span(NamedTuple):
    """Rows in which one concept holds."""

    start: int
    end: int
    concept: str
    began: str = ""  # "new concept" or "restored", for a learner's
    stored: bool = False  # at its end


class ConceptLane(NamedTuple):
    learner: int | None  # None for the truth
    spans: list[Span]
    hues: dict[str, int]  # by concept


def add_to(window: Window) -> None:
    window.live.charts.add_strip(ConceptStrip())


def true_spans(result: Result) -> list[Span]:
    """A gradual change counts from its middle."""
    drifts = [*result.true_drifts, *result.coming_drifts]
    if not (drifts and all(drift.concept for drift in drifts)):
        return []
    edges = [0, *((drift.start + drift.end) // 2 for drift in drifts), result.expected_rows]
    concepts = ["A", *(drift.concept for drift in drifts)]
    return list(map(Span, edges[:-1], edges[1:], concepts, strict=True))


def learned_spans(events: Sequence[Event], rows: int) -> list[Span]:
    stored = {(e.row, e.detail) for e in events if e.kind == "stored"}
    begun = [e for e in events if e.kind in ("new concept", "restored")]
    ends = [*(event.row for event in begun[1:]), rows]
    return [
        Span(e.row, end, e.detail, e.kind, (end, e.detail) in stored)
        for e, end in zip(begun, ends, strict=False)
    ]


def counterparts(learned: Sequence[Span], truth: Sequence[Span]) -> dict[str, str]:
    """For each learned concept, the true one that it shares the most rows with."""
    shared: Counter[tuple[str, str]] = Counter()
    first = 0
    for span in learned:
        for k in range(first, len(truth)):
            if truth[k].start >= span.end:
                break
            rows = min(span.end, truth[k].end) - max(span.start, truth[k].start)
            shared[span.concept, truth[k].concept] += max(rows, 0)
            first = k
    return dict(pair for pair, _ in reversed(shared.most_common()))


def _numbered(spans: Sequence[Span]) -> dict[str, int]:
    return {name: k for k, name in enumerate(dict.fromkeys(span.concept for span in spans))}


def concept_lanes(result: Result) -> list[ConceptLane]:
    """A learned concept takes the hue of its true counterpart, so that a wrong one stands out."""
    learned = [learned_spans(learner.events, result.rows) for learner in result.learners]
    if not any(learned):
        return []
    truth = true_spans(result)
    true_hues = _numbered(truth)
    lanes = [ConceptLane(None, truth, true_hues)] if truth else []
    for learner, spans in enumerate(learned):
        if spans:
            alike = {own: true_hues[true] for own, true in counterparts(spans, truth).items()}
            lanes.append(ConceptLane(learner, spans, _numbered(spans) | alike))
    return lanes


def tint(hue: int) -> QColor:
    """Pale, unlike the learners' colours. The golden angle keeps neighbours apart."""
    return faded(QColor.fromHslF((0.58 + 0.382 * hue) % 1, 0.65, 0.55), 0.33)


class ConceptStrip(Strip):
    def __init__(self) -> None:
        super().__init__("Concepts")
        self.concept_lanes: list[ConceptLane] = []

    def lanes_of(self, run: ShownRun) -> list[str]:
        self.concept_lanes = concept_lanes(run.result)
        return ["Concept" if lane.learner is None else "Learned" for lane in self.concept_lanes]

    def draw_lane(self, painter: QPainter, lane: int, area: QRectF, to_pixels: QTransform) -> None:
        assert self.run
        learner, spans, hues = self.concept_lanes[lane]
        edges = np.array([span[:2] for span in spans]) * to_pixels.m11() + to_pixels.dx()
        shown = np.clip(edges, area.left(), area.right()).round()
        room, y = 15 * theme().scale, area.center().y()  # for a mark
        for k in np.flatnonzero(shown[:, 1] > shown[:, 0]).tolist():
            span, (left, right) = spans[k], shown[k].tolist()
            box = QRectF(left, area.top(), right - left, area.height())
            ahead = span.start >= self.run.result.rows
            painter.setOpacity(0.45 if ahead else 1)
            painter.fillRect(box.adjusted(0, 0, -(box.width() > 6), 0), tint(hues[span.concept]))
            text = painter.fontMetrics().horizontalAdvance(span.concept)
            if learner is not None and box.width() > room:
                if edges[k, 0] > left - 1:
                    draw_mark(painter, span.began, left + room / 2, y, self.run.colour(learner))
                    box.setLeft(left + room)
                if span.stored and edges[k, 1] < right + 1 and box.width() > room + text:
                    draw_mark(painter, "stored", right - room / 2, y, self.run.colour(learner))
                    box.setRight(right - room)
            if box.width() > text + 1:
                painter.setPen(QColor(theme().text))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, span.concept)
        painter.setOpacity(1)

    def words_at(self, lane: int, row: int) -> str:
        if self.run is None or not 0 <= lane < len(self.lanes):
            return ""
        learner, spans, _ = self.concept_lanes[lane]
        span = next((span for span in spans if span.start <= row < span.end), None)
        if span is None:
            return ""
        if learner is None:
            return f"True concept {span.concept}"
        began = "restored" if span.began == "restored" else "new"
        words = f"{self.run.names[learner]}: concept {span.concept}, {began} at row {span.start:,}"
        return words + (f", stored at row {span.end:,}" if span.stored else "")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        lane = int(event.position().y() / self.height() * len(self.lanes))
        self.setToolTip(tip(self.words_at(lane, self._row_at(event))))
