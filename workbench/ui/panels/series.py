"""Rows drawn as time series, class by class, with their PAA."""

import re
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter

from workbench.core.arrays import Floats
from workbench.core.schema import Schema
from workbench.experiments.experiment import Experiment
from workbench.experiments.result import Result
from workbench.ui.background import Background
from workbench.ui.live.session import Session
from workbench.ui.panels.base import Moment, Panel
from workbench.ui.plots.canvas import Canvas
from workbench.ui.plots.plot import pen, thinned
from workbench.ui.theme import faded, theme
from workbench.ui.widgets import column, label, row, scrolled, tool_button

MOST_CLASSES = 60
EXAMPLES = 30  # of each class
BEHIND = 4  # fainter examples behind the one in front
_READ_CELLS = 4_000_000
_SHORTEST = 13
_TIME_STEP = re.compile(r"(t|att|time|step)[_ ]?\d+", re.IGNORECASE)

Examples = dict[int, tuple[Floats, Floats]]  # by class: series, and their frames


class SeriesPanel(Panel):
    title = "Series"
    order = 71

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._wanted: object = None
        self._background = Background(self)
        self.note = label(role="muted", wrap=True)
        self.gallery = _Gallery()
        self.next = tool_button(self.gallery.turn, "Next example", role="link")
        heading = row(self.note, self.next)
        heading.setStretch(0, 1)
        column(heading, scrolled(self.gallery), on=self).setStretch(1, 1)

    @classmethod
    def fits(cls, result: Result, schema: Schema) -> bool:
        if schema.multi_label or schema.sparse or schema.cardinalities.any():
            return False
        specs = "".join(learner.learner for learner in result.learners)
        named_so = schema.n_features >= _SHORTEST and _TIME_STEP.fullmatch(schema.features[-1].name)
        return bool(named_so) or "PAA(" in specs or "'dtw'" in specs

    def display(self, moment: Moment) -> None:
        from workbench.algorithms.reduction.paa import PAA
        from workbench.experiments.study import unwrap

        experiment = moment.result.experiment
        filters = unwrap(experiment.learners[moment.index])[0]
        paa = next((one for one in filters if isinstance(one, PAA)), PAA())
        frames = min(paa.frames, moment.schema.n_features)
        if (moment.run.number, frames) != self._wanted:
            self._wanted = (moment.run.number, frames)
            self.note.setText(f"Steps: PAA with {frames:,} frames")
            self._background.submit(
                partial(_examples, experiment, moment.schema, frames),
                partial(self.gallery.set_examples, moment.schema.classes),
                self.note.setText,
            )
        self.gallery.update()


def _examples(experiment: Experiment, schema: Schema, frames: int) -> Examples:
    from workbench.algorithms.reduction.paa import PAA
    from workbench.experiments.reduced_set import read_rows

    limit = min(experiment.rows or 10_000, _READ_CELLS // schema.n_features + 1)
    _, rows = read_rows(experiment.stream, limit, experiment.seed)
    classes = np.unique(rows.y[rows.y >= 0])[:MOST_CLASSES].tolist()
    series = {c: rows.X[np.flatnonzero(rows.y == c)[:EXAMPLES]] for c in classes}
    return {c: (X, PAA(frames=frames).transform(X)) for c, X in series.items()}


class _Gallery(Canvas):
    """A strip for each class, all on one scale."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Series by class")
        self.examples: Examples = {}
        self.names: tuple[str, ...] = ()
        self.front = 0
        self._low, self._span = 0.0, 1.0

    def set_examples(self, names: tuple[str, ...], examples: Examples) -> None:
        self.names, self.examples = names, examples
        values = np.concatenate([[], *(X[~np.isnan(X)] for X, _ in examples.values())])
        low, high = np.quantile(values, [0.0005, 0.9995]) if len(values) else (0, 1)
        self._low, self._span = low, high - low or 1.0
        self.setMinimumHeight(len(examples) * 5 * self.line)
        self.update()

    def turn(self) -> None:
        self.front += 1
        self.update()

    def draw(self, painter: QPainter) -> None:
        height = self.height() / max(len(self.examples), 1)
        for place, c in enumerate(self.examples):
            strip = QRectF(2, place * height, self.width() - 6, height)
            if self.visibleRegion().intersects(strip.toRect()):
                self.write(painter, strip, self.names[c], Qt.AlignmentFlag.AlignTop)
                self._draw_class(painter, c, strip.adjusted(0, self.line, 0, -6))

    def _draw_class(self, painter: QPainter, c: int, box: QRectF) -> None:
        (series, frames), colour = self.examples[c], theme().colour(c)
        step = box.width() / series.shape[1]
        xs = box.left() + step * (np.arange(series.shape[1]) + 0.5)

        def heights(values: Floats) -> Floats:
            return box.bottom() - box.height() * np.clip((values - self._low) / self._span, 0, 1)

        for behind in reversed(range(min(BEHIND + 1, len(series)))):
            ys = heights(series[(self.front + behind) % len(series)])
            painter.setPen(pen(faded(colour, 0.16 if behind else 1)))
            painter.drawPath(pg.arrayToQPath(*thinned(xs, ys, 2 * self.width()), connect="finite"))
        shown = self.front % len(series)
        length = np.flatnonzero(~np.isnan(series[shown])).max(initial=-1) + 1
        edges = box.left() + step * np.linspace(0, length, frames.shape[1] + 1)
        painter.setPen(pen(theme().text, theme().line_width))
        for left, right, y in zip(edges, edges[1:], heights(frames[shown]), strict=False):
            if not np.isnan(y):
                painter.drawLine(QLineF(left, y, right, y))
