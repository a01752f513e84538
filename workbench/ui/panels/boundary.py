"""Recent rows over the learner's decision regions, for two features."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QTransform

from workbench.core.block import Block
from workbench.core.schema import Schema
from workbench.experiments.regions import Plane, plane_at, span_of
from workbench.experiments.result import Result
from workbench.ui.background import Background
from workbench.ui.live.session import Session
from workbench.ui.panels.base import NOT_KEPT, Moment, Panel
from workbench.ui.plots.distributions import class_entries, shown_classes
from workbench.ui.plots.heat import image_of, rgb
from workbench.ui.plots.legend import Entry, Legend
from workbench.ui.plots.plot import Plot, compact, pen
from workbench.ui.theme import theme
from workbench.ui.widgets import chooser, column, label, offer, row, say


class BoundaryPanel(Panel):
    title, order = "Boundary", 30

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plane: Plane | None = None
        self._moment: Moment | None = None
        self._asked: tuple[object, ...] = ()
        self._spans: dict[int, tuple[float, float]] = {}  # they only grow, so the picture is steady
        self._background = Background(self, deliver_stale=True)
        self.axes = (chooser("Feature across"), chooser("Feature up"))
        for box in self.axes:
            box.activated.connect(lambda: self._moment and self.display(self._moment))
        self.plot, self.legend = Plot("Decision regions", grid=False), Legend()
        self.plot.view.disableAutoRange()
        self.plot.draw(self._draw)
        self.note = label(role="muted", wrap=True)
        names = row(label("x", "muted"), self.axes[0], label("y", "muted"), self.axes[1])
        names.setStretch(1, 1)
        names.setStretch(3, 1)
        column(names, self.plot, self.legend, self.note, on=self).setStretch(1, 1)

    @classmethod
    def fits(cls, result: Result, schema: Schema) -> bool:
        dense = schema.n_features > 1 and not schema.sparse
        return dense and not schema.multi_label and result.experiment.evaluator.ordered

    def display(self, moment: Moment) -> None:
        schema, snapshot = moment.schema, moment.snapshot
        if not self._moment or self._moment.run.number != moment.run.number:
            self._spans, self.plane = {}, None
            usable = _best_axes(schema, snapshot.recent if snapshot else None)
            for box, first in zip(self.axes, usable, strict=False):
                offer(box, [feature.name for feature in schema.features], first)
        self._moment = moment
        columns = [box.currentIndex() for box in self.axes]
        if not (snapshot and snapshot.recent) or columns[0] == columns[1]:
            self._refuse("Choose two different features." if snapshot else NOT_KEPT)
        elif (asked := (snapshot, moment.index, columns, theme())) != self._asked:
            self._asked = asked
            for j in columns:
                self._spans[j] = span_of(schema, snapshot.recent, j, self._spans.get(j))
            spans = {j: self._spans[j] for j in columns}
            work = partial(plane_at, schema, snapshot, moment.index, spans)
            self._background.submit(work, partial(self._take, schema), self._refuse)

    def _refuse(self, reason: str) -> None:
        self.plane, self._asked = None, ()
        say(self.note, reason)
        self.plot.view.update()

    def _take(self, schema: Schema, plane: Plane) -> None:
        self.plane = plane
        across, up = plane.spans.values()
        self.plot.view.setRange(xRange=across, yRange=up, padding=0)
        for axis, j in zip((self.plot.bottom, self.plot.left), plane.spans, strict=True):
            names = schema.features[j].values
            axis.setTicks([[(k, x[:8]) for k, x in enumerate(names[:12])]] if names else None)
            axis.write = compact
        self._regions = None
        if plane.regions is not None:
            colours = np.array([rgb(theme().colour(c)) for c in range(schema.n_outputs)])
            tint = (0.12 + 0.26 * plane.confidence)[:, :, None]
            mixed = colours[plane.regions] * tint + rgb(theme().surface) * (1 - tint)
            self._regions = image_of(mixed[::-1])
        present = shown_classes(np.bincount(plane.y, minlength=schema.n_outputs))
        entries = class_entries(schema.classes, present)
        if len(plane.border):
            entries.append(Entry("thin line", QColor(theme().text), "true boundary"))
        self.legend.set_entries(entries)
        others = "The other features are held at their usual values." * (schema.n_features > 2)
        say(self.note, others if self._regions else "This model cannot be copied to look into.")
        self.plot.view.update()

    def _draw(self, painter: QPainter, area: QRectF, to_pixels: QTransform) -> None:
        if self.plane is None:
            return
        if self._regions:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, self._regions)
        size = 4.5 * theme().scale
        groups = [
            (theme().colour(c, 0.9), size, self.plane.points[self.plane.y == c])
            for c in np.unique(self.plane.y).tolist()
        ]
        for colour, width, points in [
            *groups,
            (QColor(theme().text), size / 2.2, self.plane.border),
        ]:
            polygon = pg.functions.create_qpolygonf(len(points))
            if len(points):
                pg.functions.ndarray_from_qpolygonf(polygon)[:] = points
                painter.setPen(pen(colour, width))
                painter.drawPoints(to_pixels.map(polygon))


def _best_axes(schema: Schema, rows: Block | None) -> list[int]:
    """Numeric features first, then nominal ones, then constants and clocks, which never fall."""
    dull = (schema.cardinalities > 0).astype(int)
    if rows is not None and len(rows) >= 20:  # fewer may rise by chance
        dull[~(np.diff(rows.X, axis=0) < 0).any(axis=0)] = 2
    return np.argsort(dull, kind="stable").tolist()
