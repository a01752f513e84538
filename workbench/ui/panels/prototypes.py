"""What a reduction keeps, removes and makes, seen along the two main directions of the data."""

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QTransform
from PySide6.QtWidgets import QCheckBox

from workbench.core import interrupt
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.schema import Schema
from workbench.core.stream import ENDLESS_ROWS
from workbench.experiments.result import Result
from workbench.ui.background import Background
from workbench.ui.live.session import Session
from workbench.ui.panels.base import Moment, Panel
from workbench.ui.plots.distributions import class_entries
from workbench.ui.plots.legend import Legend
from workbench.ui.plots.plot import Plot, pen
from workbench.ui.theme import theme
from workbench.ui.widgets import column, label, row, tool_button

if TYPE_CHECKING:
    from workbench.experiments.reduced_set import ReducedSet

MOST_MARKS = 1_500  # of each kind
KINDS = {  # in the order of drawing
    "dropped": "· {:,} dropped or merged",
    "edited": "× {:,} edited out as noise",
    "kept": "● {:,} kept",
    "made": "◆ {:,} made as means",
}


class Marks(NamedTuple):
    total: int
    places: Floats
    classes: Ints


class PrototypesPanel(Panel):
    title = "Prototypes"
    order = 70

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.reduced: ReducedSet | None = None
        self.marks: dict[str, Marks] = {}
        self._wanted: object = None
        self._share = 0.0  # written by the worker
        self._background = Background(self)
        self._saving = Background(self)
        self._ticker = QTimer(self, interval=200)
        self._ticker.timeout.connect(self._show_progress)
        self.summary = label(wrap=True)
        self.plot = Plot("Prototypes, on the first two principal components", grid=False)
        for side in ("left", "bottom"):
            self.plot.hideAxis(side)
        self.plot.getPlotItem().layout.setContentsMargins(0, 0, 0, 0)
        self._drawing = self.plot.draw(self._draw)
        self.legend = Legend()
        self.ticks = {kind: QCheckBox() for kind in KINDS}
        for tick in self.ticks.values():
            tick.setChecked(True)
            tick.toggled.connect(lambda: self._drawing.update())
        self.export = tool_button(self._export, "Export the reduced set…", role="link")
        ticks = column(*reversed(self.ticks.values()), gap=3)
        parts = (self.summary, self.plot, self.legend, ticks, row(self.export, None))
        column(*parts, on=self, gap=4).setStretch(1, 1)
        self._clear("")

    @classmethod
    def fits(cls, result: Result, schema: Schema) -> bool:
        return any("reduction_rate" in learner.metrics for learner in result.learners)

    def display(self, moment: Moment) -> None:
        from workbench.experiments.study import unwrap

        ordered = moment.result.experiment.evaluator.ordered
        recent = moment.snapshot.recent if ordered and moment.snapshot else None
        wanted = (moment.run.number, moment.index, recent)
        following = self._background.busy and ordered and moment.result.status == "running"
        if wanted != self._wanted and not following:
            if not (ordered and self.reduced):
                self._clear("Reducing…")
            self._wanted, self._share = wanted, 0.0
            self._background.cancel()
            if unwrap(moment.result.experiment.learners[moment.index])[1] is None:
                self._clear("This learner keeps no prototypes. Choose a PrototypeKNN.")
            elif ordered and recent is None:
                self._clear("Run it again to see the rows.")
            else:
                self._ticker.start()
                work = partial(self._reduce, moment, recent)
                self._background.submit(work, partial(self._show, ordered), self._clear)
        self._show_legend()

    def _reduce(self, moment: Moment, recent: Block | None) -> tuple[ReducedSet, dict[str, Marks]]:
        """Off the GUI thread."""
        from workbench.algorithms.reduction.reducer import finish
        from workbench.experiments.reduced_set import read_rows, reduce_rows

        def note(share: float) -> None:
            self._share = share
            interrupt.check()

        job = moment.result.experiment
        learner, schema, rows = job.learners[moment.index], moment.schema, recent
        if rows is None:
            schema, rows = read_rows(job.stream, job.rows, job.seed, ENDLESS_ROWS)
        reduced = finish(reduce_rows(learner, schema, rows, job.seed), note)
        return reduced, _marks(reduced)

    def _show_progress(self) -> None:
        if self.reduced is None and self._background.busy:
            self.summary.setText(f"Reducing… {self._share:.0%}")

    def _clear(self, message: str) -> None:
        self._ticker.stop()
        self.reduced, self.marks = None, {}
        self.summary.setText(message)
        self._show_legend()

    def _show(self, ordered: bool, found: tuple[ReducedSet, dict[str, Marks]]) -> None:
        self._ticker.stop()
        self.reduced, self.marks = reduced, _ = found
        self.summary.setText(
            f"{'The last' if ordered else 'All'} {len(reduced.rows):,} rows reduce to "
            f"{len(reduced.prototypes):,} ({reduced.reduction_rate:.1%} fewer)."
        )
        places = np.vstack([marks.places for marks in self.marks.values()])
        xs, ys = zip(places.min(axis=0) - 1e-9, places.max(axis=0) + 1e-9, strict=True)
        self.plot.view.setRange(xRange=xs, yRange=ys, padding=0.04)
        self._show_legend()

    def _show_legend(self) -> None:
        for kind, tick in self.ticks.items():
            tick.setVisible(kind in self.marks)
            tick.setText(KINDS[kind].format(self.marks[kind].total) if kind in self.marks else "")
        names = self.reduced.schema.classes[:24] if self.reduced else ()
        self.legend.set_entries(class_entries(names, range(len(names))))
        self.export.setEnabled(self.reduced is not None)
        self._drawing.update()

    def _draw(self, painter: QPainter, area: QRectF, to_pixels: QTransform) -> None:
        look = theme()
        for kind, marks in self.marks.items():
            if not self.ticks[kind].isChecked():
                continue
            size = look.scale * (4.5 if len(marks.classes) < 150 else 3)
            for c in np.unique(marks.classes).tolist():
                spots = [to_pixels.map(QPointF(*xy)) for xy in marks.places[marks.classes == c]]
                _draw_marks(painter, kind, spots, look.colour(c), size)

    def _export(self) -> None:
        window: Any = self.window()
        reduced, kinds = self.reduced, "CSV (*.csv);;ARFF (*.arff);;Parquet (*.parquet)"
        if reduced and (path := window.files.ask_to_save(kinds, "prototypes.csv")):
            saved = f"Saved {len(reduced.prototypes):,} prototypes in {path}"
            self._saving.submit(
                partial(reduced.save, path),
                lambda _: window.banner.tell(saved),
                window.banner.alert,
            )


def _draw_marks(
    painter: QPainter, kind: str, spots: list[QPointF], colour: QColor, size: float
) -> None:
    painter.setBrush(colour)
    painter.setPen(pen(theme().text if kind == "made" else theme().surface, 0.8))
    if kind == "dropped":
        colour.setAlphaF(0.3)
        painter.setBrush(colour)
        painter.setPen(Qt.PenStyle.NoPen)
        size = 1.8 * theme().scale
    elif kind == "edited":
        painter.setPen(pen(colour, 1.3))
    across, down = QPointF(size, 0), QPointF(0, size)
    for spot in spots:
        if kind == "made":
            painter.drawPolygon([spot - across, spot - down, spot + across, spot + down])
        elif kind == "edited":
            for arm in ((across + down) * 0.7, (across - down) * 0.7):
                painter.drawLine(spot - arm, spot + arm)
        else:
            painter.drawEllipse(spot, 0.9 * size, 0.9 * size)


def _marks(reduced: ReducedSet) -> dict[str, Marks]:
    from workbench.algorithms.reduction.pca import PCA
    from workbench.algorithms.reduction.reducer import KEPT, MADE
    from workbench.algorithms.reduction.selection import ENN

    rows, made = reduced.rows, reduced.prototypes[reduced.prototypes.ids == MADE]
    editors = [place for place, one in enumerate(reduced.reducers) if isinstance(one, ENN)]
    edited, kept = np.isin(reduced.fates, editors), reduced.fates == KEPT
    width = rows.X.shape[1]
    projection = PCA(components=min(width, 2)).build(Schema.numeric(width))
    projection.fit(_sample(rows))
    found = {}
    for kind, block in zip(
        KINDS, (rows[~edited & ~kept], rows[edited], rows[kept], made), strict=True
    ):
        if len(block):
            shown = projection.apply(_sample(block))
            places = shown.X if width > 1 else np.column_stack([shown.X, shown.y])
            found[kind] = Marks(len(block), places, shown.y)
    return found


def _sample(block: Block) -> Block:
    return block[np.linspace(0, len(block) - 1, min(len(block), MOST_MARKS)).astype(np.int64)]
