"""The Compare view's bar: run and stop, files, and how far the grid has come."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFileDialog,
    QMenu,
    QProgressBar,
    QPushButton,
    QToolButton,
    QWidget,
)

from workbench.experiments.grid.exports import FORMATS
from workbench.experiments.grid.grid import save_grid
from workbench.experiments.saving.tables import write_csv
from workbench.ui.actions import action
from workbench.ui.background import Background
from workbench.ui.compare.session import GridSession
from workbench.ui.compare.setup import GridSetup
from workbench.ui.theme import icon, theme, themes
from workbench.ui.widgets import Remark, row, tip, tool_button

if TYPE_CHECKING:
    from workbench.ui.window import Window


class Controls(QWidget):
    def __init__(
        self,
        window: Window,
        session: GridSession,
        setup: GridSetup,
        start: Callable[[], object],
        open_results: Callable[[Path], object],
    ) -> None:
        super().__init__()
        self._window, self._session, self._setup = window, session, setup
        self._open_results = open_results
        attempt = window.files.attempt
        self.run = action(self, "Run &grid", partial(attempt, start), "Ctrl+R", "F5")
        self.stop = action(self, "Stop gri&d", session.stop, "Ctrl+.", "Shift+F5")
        window.menus.run.insertActions(window.live.transport.run, [self.run, self.stop])
        self.run_button = QPushButton("Run")
        self.run_button.setProperty("role", "primary")
        self.run_button.setToolTip(tip("Compute the cells that are missing or changed (Ctrl+R)"))
        self.run_button.clicked.connect(self.run.trigger)
        self.stop_button = tool_button(session.stop, "Stop", "stop", "Finished cells are kept")
        self.export = tool_button(lambda: None, "Export", "chevron-down")
        self.export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.export.setMenu(menu := QMenu("&Export", self))
        for suffix, title in FORMATS.items():
            menu.addAction(action(self, f"{title}…", partial(self._export, title, suffix)))
        menu.addAction(action(self, "Every cell as CSV…", self._export_cells))
        self.writing = Background(self, deliver_stale=True)
        self.status = Remark(Qt.AlignmentFlag.AlignRight)
        self.progress = QProgressBar(textVisible=False, maximum=1000)
        self.progress.setFixedWidth(140)
        self.save = tool_button(partial(attempt, self._save), "Save grid…")
        self._filing = [action(self, "&Save grid…", self.save.click, "Ctrl+S"), menu.menuAction()]
        window.file_menu.insertActions(window.files.copying, self._filing)
        files = row(
            tool_button(partial(attempt, self._ask_to_open), "Open results…"),
            self.save,
            self.export,
        )
        files.setContentsMargins(12, 0, 0, 0)
        line = row(self.run_button, self.stop_button, files, self.status, self.progress, on=self)
        line.setStretchFactor(self.status, 1)
        session.changed.connect(self._refresh)
        themes().changed.connect(self._refresh)
        self._refresh()
        self.take_keys(False)

    def take_keys(self, mine: bool) -> None:
        """Run, Stop, Save and Export, with their keys, belong to the page in view."""
        transport = self._window.live.transport
        for own in (self.run, self.stop, *self._filing):
            own.setVisible(mine)
        for live in (transport.run, transport.stop, *self._window.files.of_live):
            live.setVisible(not mine)

    def _refresh(self) -> None:
        run, comparison = self._session.run, self._session.comparison
        self.run_button.setIcon(icon("run", theme().muted if run else theme().on_accent))
        self.run.setEnabled(run is None)
        self.run_button.setEnabled(run is None)
        self.stop.setEnabled(run is not None)
        self.stop_button.setEnabled(run is not None)
        for export in (self.export, self.export.menu()):
            export.setEnabled(self._session.analysis is not None)
        cells = comparison.cells if comparison else []
        done = sum(1 if cell.state == "failed" else cell.progress for cell in cells)
        self.progress.setValue(int(1000 * done / max(1, len(cells))))
        self.status.setText(self._status())

    def _status(self) -> str:
        session, run, comparison = self._session, self._session.run, self._session.comparison
        if run and run.plan is None:
            return "Connecting…" if run.scheduler else "Preparing…"
        if comparison is None:
            return ""
        counts = comparison.counts()
        words = [f"{counts['finished']:,} of {len(comparison.cells):,} cells"]
        words += [f"{session.reused:,} reused"] * bool(session.reused)
        words += [f"{counts['failed']:,} failed"] * bool(counts["failed"])
        if run and run.lacks_workers:
            words.append("the cluster has no workers yet")
        elif run and session.seconds_left is not None:
            words.append(f"about {duration(session.seconds_left)} left")
        elif run:
            words.append("starting; a learner's first use compiles it")
        return "  ·  ".join(words)

    def _ask_to_open(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open results", str(self._setup.out)):
            self._open_results(Path(folder))

    def _save(self) -> None:
        grid = self._setup.grid()
        self._write(partial(save_grid, grid), "Grids (*.toml)", "grid.toml")

    def _export(self, title: str, suffix: str) -> None:
        if analysis := self._session.analysis:
            self._write(analysis.export, f"{title} (*{suffix})", analysis.key + suffix)

    def _export_cells(self) -> None:
        if comparison := self._session.comparison:
            self._write(
                partial(write_csv, records=comparison.records()), "CSV (*.csv)", "cells.csv"
            )

    def _write(self, write: Callable[[str], object], kinds: str, name: str) -> None:
        banner = self._window.banner
        if path := self._window.files.ask_to_save(kinds, name):
            self.writing.submit(
                partial(write, path), lambda _: banner.tell(f"Saved {path}"), banner.alert
            )


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
