"""A feature-by-time heat map of change."""

from functools import partial

import numpy as np

from workbench.core.block import Block
from workbench.core.schema import Schema
from workbench.evaluation.change.history import ChangeHistory, Changes
from workbench.experiments.result import Result
from workbench.ui.background import Background
from workbench.ui.live.session import Session
from workbench.ui.panels.base import NOT_KEPT, Moment, Panel
from workbench.ui.plots.heat import HeatMap
from workbench.ui.plots.plot import compact
from workbench.ui.widgets import chooser, column, label

_SHOWN = 22  # features; of more, those that changed most
_COLUMNS = 200
_STRONG = 0.25  # a change this large gets the full colour, unless there are larger ones


class FeaturesPanel(Panel):
    title, order = "Features", 20

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.changes: Changes | None = None
        self._recording: object = None
        self._history: list[ChangeHistory] = []  # made by the first job
        self._asked: list[int] = []
        self._rows: list[int] = []
        self._length = 1
        self._background = Background(self, deliver_stale=True)
        self.measure = chooser("Kind of change")
        self.measure.addItems(["Any change", "Its distribution", "Its relation to the class"])
        self.measure.currentIndexChanged.connect(self._draw)
        self.heat, self.note = HeatMap(), label(role="muted", wrap=True)
        self.heat.pointed.connect(lambda share: session.set_cursor(round(share * self._length)))
        column(self.measure, self.note, self.heat, on=self).setStretch(2, 1)

    @classmethod
    def fits(cls, result: Result, schema: Schema) -> bool:
        return result.experiment.evaluator.ordered

    def display(self, moment: Moment) -> None:
        recording = self.session.recording
        if recording is not self._recording:
            self._recording, self._history, self._asked, self.changes = recording, [], [], None
        self._length = max(1, moment.result.expected_rows)
        self.heat.pointer = None if self.session.cursor is None else moment.row / self._length
        samples = [
            (s.row, s.recent) for s in (recording.snapshots if recording else ()) if s.recent
        ]
        rows = [row for row, _ in samples]
        if len(rows) > 1 and rows != self._asked:
            self._asked = rows
            work = partial(_changes, self._history, moment.schema, samples)
            self._background.submit(work, partial(self._take, recording, rows), self.note.setText)
        self._draw()

    def _take(self, recording: object, rows: list[int], changes: Changes) -> None:
        if recording is self._recording:
            self._rows, self.changes = rows[:-1], changes
            self._draw()

    def _draw(self) -> None:
        if self.changes is None:
            self.note.setText("Waiting for more rows…" if self._recording else NOT_KEPT)
            self.heat.display(np.zeros((0, 0)), ())
            return
        names, moved, relation = self.changes
        sizes = (np.maximum(moved, relation), moved, relation)[self.measure.currentIndex()]
        shown = np.sort(np.argsort(-sizes.max(axis=1), kind="stable")[:_SHOWN])
        at = (np.arange(_COLUMNS) + 0.5) * self._length / _COLUMNS
        nearest = np.interp(at, self._rows, np.arange(len(self._rows))).round().astype(int)
        grid = sizes[shown][:, nearest] * (at <= self._asked[-1])
        self.heat.ends = ("row 0", compact(self._length))
        self.heat.describe = lambda r, c: f"{names[shown[r]]} at row {at[c]:,.0f}: {grid[r, c]:.2f}"
        self.heat.display(grid / max(_STRONG, grid.max()), [names[j] for j in shown])
        some = f" The {len(shown)} of {len(names):,} that changed most." * (len(names) > _SHOWN)
        self.note.setText(f"Colour marks where a feature differs from just before.{some}")


def _changes(
    made: list[ChangeHistory], schema: Schema, samples: list[tuple[int, Block]]
) -> Changes:
    if not made:
        made.append(ChangeHistory(schema, samples[0][1]))
    return made[0].changes(samples)
