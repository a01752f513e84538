"""A decision tree: its whole shape as a small drawing, and its splits as an outline."""

import heapq
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from workbench.core.arrays import Floats
from workbench.core.schema import Schema
from workbench.core.views import TreeView
from workbench.ui.numbers import figure
from workbench.ui.plots.canvas import CENTRE, RIGHT, Canvas
from workbench.ui.plots.distributions import shown_classes
from workbench.ui.plots.plot import pen
from workbench.ui.theme import faded, theme

_DRAWN, _LISTED = 160, 25  # nodes; a larger tree shows those that most rows reach


def _summed(tree: TreeView) -> Floats:
    """The counts of the leaves under each node. A node's own counts stop when it splits."""
    inner = np.bincount(tree.parent[1:], minlength=len(tree.parent)) > 0
    moving = np.flatnonzero(~inner)
    totals, carried = np.where(inner[:, None], 0, tree.counts), tree.counts[moving]
    while (below_root := tree.parent[moving] >= 0).any():
        moving, group = np.unique(tree.parent[moving[below_root]], return_inverse=True)
        carried, parts = np.zeros((len(moving), totals.shape[1])), carried[below_root]
        np.add.at(carried, group, parts)
        totals[moving] += carried
    return totals


class TreeFigure(Canvas):
    """Choosing a node of the outline shows the branch under it; choosing the top goes back up."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.top = 0
        self._marked = 0  # the line that the arrow keys are on
        self.listed: list[tuple[int, int]] = []  # each line's node and depth

    def display(self, tree: TreeView, schema: Schema) -> None:
        self._given, self.schema = tree, schema
        self.tree = tree = replace(tree, counts=_summed(tree))
        self._order = np.argsort(tree.parent, kind="stable")
        self._starts = tree.parent[self._order].searchsorted(np.arange(len(tree.parent) + 1))
        self.top = self.top if self.top < len(tree.parent) else 0
        self._drawn, self.listed = self._walk(_DRAWN), self._walk(_LISTED)
        self.setFixedHeight(self._outline_top + len(self.listed) * (self.line + 3))
        self.update()

    @property
    def _outline_top(self) -> int:
        return 8 * self.line

    def _children(self, node: int) -> list[int]:
        return self._order[self._starts[node] : self._starts[node + 1]].tolist()

    def _walk(self, budget: int) -> list[tuple[int, int]]:
        """The heaviest nodes under the top, depth first."""
        kept: set[int] = set()
        waiting = [(0.0, self.top)]
        while waiting and len(kept) < budget:
            node = heapq.heappop(waiting)[1]
            kept.add(node)
            for child in self._children(node):
                heapq.heappush(waiting, (-float(self.tree.counts[child].sum()), child))
        lines, stack = [], [(self.top, 0)]
        while stack:
            node, depth = stack.pop()
            lines.append((node, depth))
            children = sorted(self._children(node), key=lambda child: -self.tree.branch[child])
            stack += [(child, depth + 1) for child in children if child in kept]
        return lines

    def condition(self, node: int) -> str:
        parent = self.tree.parent[node]
        if parent < 0:
            return "all rows"
        if self.tree.feature[parent] < 0:
            return "option"
        feature, branch = self.schema.features[self.tree.feature[parent]], self.tree.branch[node]
        threshold = self.tree.threshold[parent]
        if np.isnan(threshold):
            known = 0 <= branch < len(feature.values)
            return f"{feature.name} = {feature.values[branch]}" if known else "option"
        return f"{feature.name} {'>' if branch else '≤'} {figure(threshold, 3)}"

    def draw(self, painter: QPainter) -> None:
        if self.listed:
            self._draw_shape(painter)
            self._draw_outline(painter)

    def _draw_shape(self, painter: QPainter) -> None:
        drawn, tree = self._drawn, self.tree
        places: dict[int, list[float]] = {node: [] for node, _ in drawn}
        x, ends = {}, 0
        for node, _ in reversed(drawn):  # children before their parent
            if not places[node]:
                places[node], ends = [ends + 0.5], ends + 1
            x[node] = (min(places[node]) + max(places[node])) / 2
            places.get(int(tree.parent[node]), []).append(x[node])
        deepest = max(depth for _, depth in drawn)
        drop = min((self._outline_top - 2.6 * self.line) / max(deepest, 1), 2.4 * self.line)
        at = {
            node: QPointF(self.width() * (1 - x[node] / ends), 1.4 * self.line + depth * drop)
            for node, depth in drawn
        }
        weights = tree.counts[list(at)].sum(axis=1)
        shares = dict(zip(at, (weights / (weights.max() or 1)).tolist(), strict=True))
        for node in list(at)[1:]:
            painter.setPen(pen(faded(theme().muted, 0.55), 1 + 3 * shares[node]))
            painter.drawLine(at[int(tree.parent[node])], at[node])
        size = min(0.4 * self.line, max(2.0, self.width() / ends / 2.4))
        for node, point in at.items():
            painter.setPen(pen(theme().surface))
            painter.setBrush(theme().colour(int(tree.counts[node].argmax())))
            painter.drawEllipse(point, size, size)
        for node, depth in drawn:
            if tree.feature[node] >= 0 and (depth == 0 or ends <= 6):
                box = QRectF(at[node].x() - 45, at[node].y() - 1.4 * self.line, 90, self.line)
                self.write(painter, box, self.schema.features[tree.feature[node]].name, CENTRE)

    def _draw_outline(self, painter: QPainter) -> None:
        pitch, shown = self.line + 3, {node for node, _ in self.listed}
        bar, number = 2.6 * self.line, self.fontMetrics().horizontalAdvance("8,888,888") + 6
        indent = min(0.7 * self.line, self.width() / 4 / max(1, *(d for _, d in self.listed)))
        for index, (node, depth) in enumerate(self.listed):
            line = QRectF(0, self._outline_top + index * pitch, self.width(), pitch)
            if self.hasFocus() and index == self._marked:
                painter.fillRect(line, faded(theme().selection, 1))
            painter.setPen(pen(theme().border))
            for x in (np.arange(depth) * indent + 2.5).tolist():
                painter.drawLine(QPointF(x, line.top()), QPointF(x, line.bottom()))
            more = " …" if not shown.issuperset(self._children(node)) else ""
            text = ("↑ " if index == 0 and self.top else "") + self.condition(node) + more
            self.write(painter, line.adjusted(depth * indent, 0, -bar - number, 0), text)
            counts = self.tree.counts[node]
            self.write(
                painter,
                line.adjusted(0, 0, -bar - 6, 0),
                f"{counts.sum():,.0f}",
                RIGHT,
                theme().muted,
            )
            self._draw_mix(painter, line.adjusted(line.width() - bar, 4, 0, -4), counts)

    def _draw_mix(self, painter: QPainter, box: QRectF, counts: Floats) -> None:
        painter.fillRect(box, faded(theme().border, 1))
        x = box.x()
        for c in shown_classes(counts):
            width = box.width() * float(counts[c] / counts.sum())
            painter.fillRect(QRectF(x, box.y(), width, box.height()), theme().colour(c))
            x += width

    def _line_at(self, point: QPointF) -> int:
        return int((point.y() - self._outline_top) // (self.line + 3))

    def text_at(self, point: QPointF) -> str:
        if not 0 <= (index := self._line_at(point)) < len(self.listed):
            return ""
        node, names = self.listed[index][0], self.schema.labels or self.schema.classes
        counts = self.tree.counts[node]
        lines = (f"{names[c]}: {counts[c]:,.0f}" for c in shown_classes(counts))
        return "\n".join([self.condition(node), *lines])

    def enter(self, index: int) -> None:
        if 0 <= index < len(self.listed):
            node = self.listed[index][0] if index else max(0, int(self.tree.parent[self.top]))
            if self._children(node):
                self.top, self._marked = node, 0
                self.display(self._given, self.schema)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.enter(self._line_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self._marked = min(max(self._marked + step, 0), len(self.listed) - 1)
            self.update()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space):
            self.enter(self._marked)
        else:
            super().keyPressEvent(event)
