"""The Compare view's Setup column: the grid as forms, and where it runs."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QFormLayout, QFrame, QLineEdit, QSpinBox, QWidget

from workbench.core.component import Component
from workbench.core.detector import Detector
from workbench.core.errors import ParameterError
from workbench.core.folders import user_folder
from workbench.core.learner import Learner
from workbench.core.stream import ENDLESS_ROWS, Stream
from workbench.core.threads import cores
from workbench.evaluation.evaluator import Evaluator
from workbench.experiments.grid.grid import Grid
from workbench.experiments.grid.run import MAX_WORKERS
from workbench.ui.compare.sweeps import SweepsEditor, listed_values
from workbench.ui.forms.editors import ComponentEditor, ListEditor
from workbench.ui.forms.fields import TextField
from workbench.ui.forms.form import Form
from workbench.ui.widgets import column, label, row, scrolled, tip, tool_button


class SeedsField(TextField):
    """A count, or a list. One particular seed is written with a comma after it."""

    def read(self, text: str) -> Any:
        return int(text) if text.strip().isdecimal() and len(text) < 20 else listed_values(text)

    def write(self, value: Any) -> str:
        if value == tuple(range(1, len(value) + 1)):
            return str(len(value))
        return ", ".join(map(str, value)) + "," * (len(value) == 1)


class GridSetup(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.streams = ListEditor(Stream)
        self.learners = ListEditor(Learner)
        self.sweeps = SweepsEditor(self._components)
        self.numbers = Form(Grid, only=("seeds", "rows", "tolerance"))
        if isinstance(rows := self.numbers.fields["rows"], TextField):
            rows.entry.setPlaceholderText(f"{ENDLESS_ROWS:,}, or all")
        self.evaluator = ComponentEditor(Evaluator, folded=True)
        self.detectors = ListEditor(Detector)
        content = QWidget()
        sections = column(on=content, margin=10, gap=4)
        editor: Any
        for title, editor in (
            ("Streams", self.streams),
            ("Learners", self.learners),
            ("Sweeps", self.sweeps),
            ("Runs", self.numbers),
            ("Evaluator", self.evaluator),
            ("Drift detectors", self.detectors),
        ):
            sections.addLayout(column(label(title, "heading"), editor, gap=5))
            sections.addSpacing(4)
            editor.changed.connect(self.changed)
        sections.addLayout(column(label("Where", "heading"), self._places(), gap=5))
        sections.addStretch(1)
        self.area = scrolled(content)
        column(self.area, on=self, margin=1)

    def _places(self) -> QFormLayout:
        self.workers = QSpinBox(minimum=1, maximum=MAX_WORKERS, value=cores())
        self.workers.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.scheduler = QLineEdit(placeholderText="this machine")
        self.scheduler.setToolTip(tip("A Dask scheduler's address, as in tcp://HOST:8786"))
        self.scheduler.textChanged.connect(
            lambda text: self.workers.setDisabled(bool(text.strip()))
        )
        self.folder = QLineEdit(placeholderText="your own folder")
        self.folder.setToolTip(tip(f"Where each finished cell is stored. By default {self.out}"))
        browse = tool_button(self._browse, picture="folder", help="Choose a folder")
        form = QFormLayout()
        form.setVerticalSpacing(4)
        for name, entry in (
            ("Workers", self.workers),
            ("Cluster", self.scheduler),
            ("Results", self.folder),
        ):
            entry.setAccessibleName(name)
            form.addRow(name, row(entry, *[browse] * (entry is self.folder), gap=2))
        return form

    @property
    def out(self) -> Path:
        return Path(self.folder.text().strip() or user_folder() / "comparisons").expanduser()

    def grid(self) -> Grid:
        """The grid as set up. Raises the first fault, and flags it."""
        self.sweeps.flag("")
        streams, learners = self.streams.value(), self.learners.value()
        if not (streams and learners):
            raise ParameterError(f"Add a {'learner' if streams else 'stream'}.")
        detectors = self.detectors.value()
        grid: Grid = self.numbers.value(
            streams=streams,
            learners=learners,
            evaluator=self.evaluator.value(),
            detector=detectors[0] if len(detectors) == 1 else detectors or None,
        )
        try:
            return grid.replace(sweeps=self.sweeps.value())
        except ParameterError as fault:
            self.sweeps.flag(fault.reason)
            raise

    def set_grid(self, grid: Grid) -> None:
        self.streams.set_value(grid.streams)
        self.learners.set_value(grid.learners)
        self.sweeps.set_value(grid.sweeps)
        self.numbers.set_values(grid.changed())
        self.evaluator.set_value(grid.evaluator)
        single = isinstance(grid.detector, Detector)
        self.detectors.set_value((grid.detector,) if single else grid.detector)  # type: ignore[arg-type]
        self.changed.emit()

    def _components(self) -> list[Component]:
        found = []
        for editor in (*self.learners.items, *self.streams.items):
            with suppress(ParameterError):
                found.append(editor.value())
        return found

    def _browse(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Store results in", str(self.out)):
            self.folder.setText(path)
