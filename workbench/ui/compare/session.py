"""The Compare view's state: the grid under way, its cells and their analysis."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.experiments.grid import sheets
from workbench.experiments.grid.analysis import Analysis
from workbench.experiments.grid.comparison import Comparison
from workbench.experiments.grid.grid import Grid
from workbench.experiments.grid.run import GridRun
from workbench.ui.background import Background

_Digest = tuple[Comparison, Analysis | None, sheets.Sheet | None, list[str], float | None]


class GridSession(QObject):
    """Polls the run on a timer. Widgets read from here, and never from the run's thread."""

    changed = Signal()
    analysed = Signal()  # another figure is chosen, or more cells have finished
    failed = Signal(str)
    ended = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.run: GridRun | None = None  # None once it has ended and its last cells are shown
        self.comparison: Comparison | None = None
        self.analysis: Analysis | None = None
        self.sheet: sheets.Sheet | None = None
        self.metrics: list[str] = []
        self.seconds_left: float | None = None
        self.reused = 0
        self._grid: Grid | None = None  # behind the comparison, unless that was opened
        self._wanted = ""
        self._background = Background(self)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._poll)

    @property
    def busy(self) -> bool:
        return self.run is not None or self._background.busy

    def grid_of(self, comparison: Comparison) -> Grid:
        return self._grid or comparison.grid()

    def start(
        self, grid: Grid, folder: Path, workers: int, scheduler: str, only: list[int] | None = None
    ) -> None:
        self._background.cancel()
        self.run = GridRun(grid, folder, workers, scheduler or None, only).start()
        self._timer.start()
        self.changed.emit()

    def stop(self) -> None:
        if self.run:
            self.run.stop()

    def finish(self, timeout: float) -> None:
        self._timer.stop()
        if self.run:
            self.run.stop()
            self.run.join(timeout)

    def open(self, comparison: Comparison) -> None:
        self.reused, self._grid = 0, None
        self._digest(comparison)

    def choose_metric(self, key: str) -> None:
        self._wanted = key
        if self.comparison and not self.run:
            self._digest(self.comparison)

    def _poll(self) -> None:
        if (run := self.run) is None or self._background.busy:
            return
        ended = run.ended  # read first, so that the last snapshot is whole
        if comparison := run.snapshot():
            self.reused, self._grid = run.reused, run.grid
            self._digest(comparison, run, ended)
        elif ended:
            self._end(run)

    def _digest(
        self, comparison: Comparison, run: GridRun | None = None, last: bool = False
    ) -> None:
        def take(digest: _Digest) -> None:
            before = self.analysis
            self.comparison, self.analysis, self.sheet, self.metrics, self.seconds_left = digest
            if self.analysis is not before:
                self.analysed.emit()
            self.changed.emit()
            if run and last:
                self._end(run)

        work = partial(_work_out, comparison, self._wanted, self.analysis, self.sheet, run)
        self._background.submit(work, take, self.failed.emit)

    def _end(self, run: GridRun) -> None:
        self.run = None
        self._timer.stop()
        self.changed.emit()
        if self.analysis and self._wanted in self.metrics and self._wanted != self.analysis.key:
            self.choose_metric(self._wanted)
        self.failed.emit(run.error) if run.error else self.ended.emit()


def _work_out(
    comparison: Comparison,
    wanted: str,
    analysis: Analysis | None,
    sheet: sheets.Sheet | None,
    run: GridRun | None,
) -> _Digest:
    def basis(of: Comparison) -> object:
        return of.streams, of.learners, [(c.key, c.state == "finished", c.error) for c in of.cells]

    metrics = comparison.metrics()
    key = wanted if wanted in metrics else next(iter(metrics), None)
    if key is None:
        analysis = sheet = None
    elif not (analysis and analysis.key == key and basis(analysis.comparison) == basis(comparison)):
        analysis = comparison.analyse(key)
        sheet = sheets.means(analysis)
    return comparison, analysis, sheet, metrics, run.seconds_left() if run else None
