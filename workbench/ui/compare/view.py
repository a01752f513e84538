"""The Compare page: Setup, the matrix of cells and the findings around one grid."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.core.errors import WorkbenchError
from workbench.core.folders import resource
from workbench.experiments.grid.comparison import Comparison, load_comparison
from workbench.experiments.grid.grid import Grid, load_grid
from workbench.experiments.grid.plan import outline
from workbench.experiments.saving.files import from_table, to_table
from workbench.ui.background import Background
from workbench.ui.compare.board import Board
from workbench.ui.compare.controls import Controls
from workbench.ui.compare.findings import Findings
from workbench.ui.compare.session import GridSession
from workbench.ui.compare.setup import GridSetup
from workbench.ui.files.saved_runs import show_result
from workbench.ui.live.view import splitter
from workbench.ui.widgets import column

if TYPE_CHECKING:
    from workbench.ui.window import Window

_PATIENCE = 5.0  # seconds to wait for the last cells to be stored when the window closes


class CompareView(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.session = GridSession(self)
        self.setup = GridSetup()
        self.board = Board(self.session)
        self.findings = Findings()
        self.controls = Controls(window, self.session, self.setup, self.start, self.open_results)
        self.loading = Background(self)
        rows = splitter(
            Qt.Orientation.Vertical, {self.board: 305, self.findings: 330}, self.findings
        )
        columns = splitter(Qt.Orientation.Horizontal, {self.setup: 290, rows: 970}, rows)
        column(self.controls, columns, on=self, gap=8).setStretchFactor(columns, 1)
        self._settle = QTimer(self, singleShot=True, interval=200)
        self._settle.timeout.connect(self._take_setup)
        self.setup.changed.connect(self._settle.start)
        self.board.open_asked.connect(partial(window.files.attempt, self._open_cell))
        self.board.retry_asked.connect(partial(window.files.attempt, self._retry_cell))
        self.board.matrix.chosen.connect(self._follow_matrix)
        self.session.analysed.connect(lambda: self.findings.display(self.session.analysis))
        self.session.failed.connect(window.banner.alert)
        self.session.ended.connect(self._report_failures)
        window.closing.connect(self._close)
        self._restore()

    def start(self) -> None:
        self._begin(self.setup.grid(), self.setup.out)

    def open_results(self, path: Path, quietly: bool = False) -> None:
        """Show a grid's folder. Nothing runs, and nothing is connected to, until Run."""

        def show(comparison: Comparison) -> None:
            self.session.open(comparison)
            if not quietly:
                self.setup.folder.setText(str(comparison.folder))
                self._window.settings.set(comparison=str(path))
                self._window.files.attempt(lambda: self.setup.set_grid(comparison.grid()))

        if self.session.run:
            raise WorkbenchError("A grid is running. Stop it first: its finished cells are kept.")
        failed = str if quietly else self._window.banner.alert
        self.loading.submit(partial(load_comparison, path), show, failed)

    def _begin(self, grid: Grid, folder: Path, only: list[int] | None = None) -> None:
        self._window.banner.hide()
        self.loading.cancel()
        self.board.matrix.setFocus()
        address = self.setup.scheduler.text().strip()
        self.session.start(grid, folder, self.setup.workers.value(), address, only)
        self._window.settings.set(comparison=str(folder.absolute()))
        self._take_setup()

    def _take_setup(self) -> None:
        with suppress(WorkbenchError):  # Setup flags it, and the last good grid stays
            grid = self.setup.grid()
            self._window.settings.set(
                grid=to_table(grid, None), grid_folder=self.setup.folder.text()
            )
            self.board.preview = outline(grid)
            self.board.refresh()

    def _restore(self) -> None:
        settings = self._window.settings
        try:
            grid = from_table(settings.get("grid", {}), Path.cwd(), Grid)
        except WorkbenchError:
            grid = load_grid(resource("grids", "drifting-streams.toml"))
        self.setup.folder.setText(settings.get("grid_folder", ""))
        self.setup.set_grid(grid)
        self._take_setup()
        if last := settings.get("comparison", ""):
            self.open_results(Path(last), quietly=True)

    def _follow_matrix(self) -> None:
        if (cell := self.board.cell) and (comparison := self.session.comparison):
            self.findings.choose_stream(comparison.streams[cell.stream].label)

    def _open_cell(self) -> None:
        """A finished cell opens with its results, and any other as a set-up to run."""
        cell, comparison = self.board.cell, self.session.comparison
        if cell and comparison and cell.state == "finished":
            show_result(self._window, comparison.result(cell))
        elif cell and (shown := comparison or self.board.preview):
            grid = self.session.grid_of(shown)
            stream, learner = grid.swept_streams()[cell.stream], grid.swept_learners()[cell.learner]
            self._window.show_experiment(grid.experiment(stream, learner, cell.seed))

    def _retry_cell(self) -> None:
        position, comparison, run = (
            self.board.matrix.position,
            self.session.comparison,
            self.session.run,
        )
        if position is None or comparison is None:
            return
        if run and not run.ended:
            run.retry(position)
        else:
            self._begin(self.session.grid_of(comparison), comparison.folder, [position])

    def _report_failures(self) -> None:
        if self.session.comparison and (failures := self.session.comparison.failures()):
            more = f"\nand {len(failures) - 2:,} other errors." if len(failures) > 2 else ""
            self._window.banner.alert("\n".join(failures[:2]) + more)

    def _close(self) -> None:
        self._take_setup()
        self.session.finish(_PATIENCE)

    def showEvent(self, event: QShowEvent) -> None:
        self.controls.take_keys(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.controls.take_keys(False)
