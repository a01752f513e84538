"""The File menu: opening, saving, exporting and copying."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMenu

from workbench.core.errors import WorkbenchError, explain
from workbench.core.folders import resource
from workbench.core.spec import named
from workbench.experiments.experiment import Experiment
from workbench.experiments.result import Result
from workbench.experiments.saving import copying, tables
from workbench.experiments.saving.files import load_experiment, save_experiment
from workbench.ui.actions import action
from workbench.ui.files import dialogs
from workbench.ui.plots.pictures import save_picture
from workbench.ui.widgets import caption

if TYPE_CHECKING:
    from workbench.ui.window import Window

_RECENT_FILES = 10
_CSV = "CSV (*.csv)"


class FileMenu(QObject):
    def __init__(self, window: Window, menu: QMenu) -> None:
        super().__init__(window)
        self._window, self._live = window, window.live
        # How to open a file, by its ending. Any other is data.
        self.openers: dict[str, Callable[[Path], object]] = {".toml": self._open_experiment}
        menu.addAction(action(self, "&Open…", self._ask_to_open, "Ctrl+O"))
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self.examples = menu.addMenu("E&xamples")
        for path in sorted(resource("examples").glob("*.toml")):
            title = path.stem.replace("-", " ")
            load = partial(self.attempt, self._open_experiment, path)
            self.examples.addAction(action(self, title[0].upper() + title[1:], load))
        self.saving = menu.addSeparator()
        save = action(self, "&Save experiment…", self._save, "Ctrl+S")
        menu.addAction(save)
        self.exports = menu.addMenu("&Export")
        self.of_live = [save, self.exports.menuAction()]  # they give way to another page's own
        for title, kinds, name, write in (
            ("&Results as CSV…", _CSV, "results.csv", _table(tables.summary_records)),
            ("&Curves as CSV…", _CSV, "curves.csv", _table(tables.curve_records)),
            ("&Drifts and alarms as CSV…", _CSV, "events.csv", _write_events),
            ("Plots as &PNG…", "PNG (*.png)", "plots.png", self._write_picture),
            ("Plots as &SVG…", "SVG (*.svg)", "plots.svg", self._write_picture),
        ):
            self.add_export(title, kinds, name, write)
        self.copying = menu.addSeparator()
        for title, key, write_text in (
            ("Copy as &command", "Ctrl+Shift+C", copying.as_command),
            ("Copy as &Python", "Ctrl+Shift+P", copying.as_python),
        ):
            copy = partial(self.attempt, self._copy, write_text)
            self.of_live.append(action(self, title, copy, key))
            menu.addAction(self.of_live[-1])
        menu.addSeparator()
        menu.addAction(action(self, "&Quit", window.close, "Ctrl+Q"))

    def attempt(self, work: Callable[..., object], *args: Any) -> bool:
        """Call `work`; if the user's input or the disk is at fault, say so in the banner."""
        try:
            work(*args)
        except (WorkbenchError, OSError) as error:
            self._window.banner.alert(explain(error))
            return False
        return True

    def add_export(
        self,
        title: str,
        kinds: str,
        name: str,
        write: Callable[[Result, str], object],
        later: bool = False,
    ) -> None:
        """Add an entry that asks for a path, then calls `write` with the run that is shown.

        With `later`, `write` only begins the work, and itself says when it is done.
        """

        def export() -> None:
            result = self._live.session.result
            if not (result and result.rows):
                self._window.banner.tell("There is nothing to export yet. Press Run first.")
            elif path := self.ask_to_save(kinds, name):
                begin = self.attempt if later else self._write
                begin(partial(write, self._live.session.result or result), path)

        self.exports.addAction(action(self, title, export))

    def ask_to_save(self, kinds: str, name: str) -> str:
        start = str(Path(self._window.settings.get("folder", ""), name))
        path = dialogs.ask_to_save(self._window, "Save as", kinds, start)
        if path:
            self._window.settings.set(folder=str(Path(path).parent))
        return path

    def open(self, file: str | Path) -> None:
        """Open an experiment, or make a data file the stream; in Compare, one more stream."""
        path = Path(file).absolute()
        self._window.banner.hide()
        if not path.is_file():
            self._window.banner.alert(f"There is no file {path}.")
        elif self.attempt(self.openers.get(path.suffix.lower(), self._open_data), path):
            self._remember(path)

    def _open_data(self, path: Path) -> None:
        pages: Any = self._window.pages
        stream: Any = named("File")(str(path))
        if pages.current == "Compare":
            pages.page("Compare").setup.streams.append(stream)
        else:
            pages.choose("Live")
            self._live.setup.set_stream(stream)

    def _open_experiment(self, path: Path) -> None:
        self._window.show_experiment(load_experiment(path))

    def _ask_to_open(self) -> None:
        kinds = dialogs.DATA_FILES.replace(
            "Data (", f"Data and experiments ({' '.join('*' + end for end in self.openers)} "
        )
        folder = self._window.settings.get("folder", "")
        if path := dialogs.ask_to_open(self._window, "Open", kinds, folder):
            self.open(path)

    def _remember(self, path: Path) -> None:
        settings = self._window.settings
        recent = dict.fromkeys([str(path), *map(str, settings.get("recent", []))])
        settings.set(recent=list(recent)[:_RECENT_FILES], folder=str(path.parent))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in map(str, self._window.settings.get("recent", [])):
            self.recent.addAction(action(self.recent, caption(path), partial(self.open, path)))
        if self.recent.isEmpty():
            self.recent.addAction("No files yet").setEnabled(False)

    def _save(self) -> None:
        def save() -> None:
            experiment = self._live.setup.experiment()
            path = self.ask_to_save("Experiments (*.toml)", "experiment.toml")
            if path and self._write(partial(save_experiment, experiment), path):
                self._remember(Path(path))

        self.attempt(save)

    def _write(self, write: Callable[[str], object], path: str) -> bool:
        if written := self.attempt(write, path):
            self._window.banner.tell(f"Saved {path}")
        return written

    def _write_picture(self, result: Result, path: str) -> None:
        self._window.pages.choose("Live")
        self._live.stage.choose("Plots")
        save_picture(self._live.charts, path)

    def _copy(self, write_text: Callable[[Experiment], str]) -> None:
        text = write_text(self._live.setup.experiment())
        QApplication.clipboard().setText(text)
        self._window.banner.tell("Copied the program." if "\n" in text else f"Copied: {text}")


def _table(records: Callable[[Result], Any]) -> Callable[[Result, str], None]:
    return lambda result, path: tables.write_csv(path, records(result))


def _write_events(result: Result, path: str) -> None:
    tables.write_csv(path, tables.event_records(result), tables.EVENT_COLUMNS)
