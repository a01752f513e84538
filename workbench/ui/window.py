"""The main window."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from workbench.core.errors import WorkbenchError
from workbench.core.folders import resource
from workbench.experiments.experiment import Experiment
from workbench.experiments.saving.files import from_table, load_experiment, to_table
from workbench.ui import extensions
from workbench.ui.background import Background
from workbench.ui.files.dialogs import dropped_files
from workbench.ui.files.file_menu import FileMenu
from workbench.ui.live.view import LiveView
from workbench.ui.menus import Menus
from workbench.ui.settings import Settings
from workbench.ui.theme import icon, themes
from workbench.ui.widgets import Banner, Tabs, column

_PATIENCE = 2.0  # seconds to wait for a thread when closing
_SIZE, _TITLE_BAR = QSize(1440, 860), 50


def opening_example() -> Experiment:
    return load_experiment(resource("examples", "recurring-drift.toml"))


class Window(QMainWindow):
    closing = Signal()  # stop threads and processes now
    cramped = False  # at a first start, the screen has no room for it and its title bar

    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings()
        themes().apply("dark" if self.settings.get("dark", False) else "light")
        self.setWindowTitle("Stream Workbench")
        self.setWindowIcon(icon("workbench"))
        self.setAcceptDrops(True)
        self.banner = Banner()
        self.live = LiveView(self.banner)
        self.pages = Tabs()
        self.pages.add("Live", self.live)
        for title, home in extensions.PAGES.items():
            self.pages.add(title, partial(self._make_page, home))
        self.pages.bar.setContentsMargins(0, 3, 8, 0)
        self.menuBar().setNativeMenuBar(False)  # the page buttons live in its corner
        self.menuBar().setCornerWidget(self.pages.bar, Qt.Corner.TopRightCorner)
        body = QWidget()
        layout = column(self.banner, self.pages, on=body)
        layout.setContentsMargins(8, 2, 8, 8)
        layout.setStretch(1, 1)
        self.setCentralWidget(body)
        self.file_menu = self.menuBar().addMenu("&File")
        self.files = FileMenu(self, self.file_menu)
        self.menus = Menus(self)
        self._restore()
        self.live.session.started.connect(self._remember_setup)
        self.live.session.started.connect(lambda: self.pages.choose("Live"))
        self.live.transport.run_button.setFocus()

    def add_features(self) -> None:
        for home in extensions.FEATURES:
            resolve_name(home)(self)

    def show_experiment(self, experiment: Experiment) -> None:
        """Put an experiment into Setup, ready to run."""
        self.pages.choose("Live")
        self.live.setup.set_experiment(experiment)

    def _make_page(self, home: str) -> QWidget:
        return resolve_name(home)(self)

    def _splitters(self) -> dict[str, QSplitter]:
        return {"columns": self.live.columns, "rows": self.live.rows}

    def _restore(self) -> None:
        def stored(key: str) -> QByteArray:
            return QByteArray.fromBase64(self.settings.get(key, "").encode())

        if not self.restoreGeometry(stored("geometry")):
            room = self.screen().availableSize()
            self.resize(_SIZE.boundedTo(room))
            self.cramped = room.height() < _SIZE.height() + _TITLE_BAR
        for key, splitter in self._splitters().items():
            splitter.restoreState(stored(key))
        self.menus.inspector.setChecked(self.settings.get("inspector", True))
        try:
            experiment = from_table(self.settings.get("setup", {}), Path.cwd())
        except WorkbenchError:
            experiment = opening_example()
        self.show_experiment(experiment)

    def _remember_setup(self) -> None:
        with suppress(WorkbenchError):  # a set-up with a fault leaves the last good one
            self.settings.set(setup=to_table(self.live.setup.experiment(), None))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.live.session.finish(_PATIENCE)
        self.closing.emit()  # first, as a lesson then gives the user's own set-up back
        self._remember_setup()
        states = {key: splitter.saveState() for key, splitter in self._splitters().items()}
        states["geometry"] = self.saveGeometry()
        self.settings.set(
            **{key: state.toBase64().toStdString() for key, state in states.items()},
            inspector=self.menus.inspector.isChecked(),
        )
        for background in self.findChildren(Background):
            background.finish(_PATIENCE)
        event.accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_files(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for path in dropped_files(event)[: None if self.pages.current == "Compare" else 1]:
            self.files.open(path)
