"""Puts the Data page and the export of a stream into the window."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from workbench.core.errors import ParameterError
from workbench.core.stream import Stream
from workbench.ui.actions import action
from workbench.ui.background import Background

if TYPE_CHECKING:
    from workbench.ui.window import Window

TITLE = "Data"
_KINDS = "ARFF (*.arff);;CSV (*.csv);;Parquet (*.parquet)"


def add_to(window: Window) -> None:
    DataHooks(window)


def chosen_stream(window: Window) -> Stream | None:
    try:
        return window.live.setup.stream.value()
    except ParameterError:
        return None


class DataHooks(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, live = window, window.live
        self._path = getattr(chosen_stream(window), "path", None)
        self._background = Background(self)
        live.add_page(TITLE, lambda: resolve_name("workbench.ui.preview.page:DataPage")(window))
        live.setup.probed.connect(self._show_new_file)
        export = action(self, "S&tream as ARFF, CSV or Parquet…", self._ask_to_export)
        window.files.exports.addAction(export)

    def _show_new_file(self) -> None:
        """A file is looked at before it is run, unless that would hide a run."""
        stream, session = chosen_stream(self._window), self._window.live.session
        path, self._path = self._path, getattr(stream, "path", None)
        has_plots = session.run or (session.result and session.result.experiment.stream == stream)
        if self._path not in (path, None) and not has_plots:
            self._window.live.stage.choose(TITLE)

    def _ask_to_export(self) -> None:
        if self._background.busy:
            self._window.banner.tell("An export is under way.", ("Cancel", self._background.cancel))
        else:
            self._window.files.attempt(self._export)

    def _export(self) -> None:
        window = self._window
        experiment = window.live.setup.experiment()
        if not (path := window.files.ask_to_save(_KINDS, "stream.arff")):
            return

        def write() -> int:
            from workbench.streams.files.export import export

            return export(experiment.stream, path, experiment.rows, experiment.seed)

        def done(rows: int) -> None:
            window.banner.tell(f"Saved {rows:,} rows to {path}")

        window.banner.tell(f"Writing {path}…", ("Cancel", self._background.cancel))
        self._background.submit(write, done, window.banner.alert)
