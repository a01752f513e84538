"""The Data page. Every choice made on it is written into the stream's parameters in Setup."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu, QPushButton, QWidget

from workbench.core.errors import ParameterError
from workbench.streams.files import preview as look
from workbench.streams.files.file import File
from workbench.streams.files.source import NOMINAL, NUMERIC
from workbench.streams.summary import Summary
from workbench.ui.actions import action
from workbench.ui.background import Background
from workbench.ui.preview.balance import BalanceBar
from workbench.ui.preview.grid import Grid
from workbench.ui.preview.hooks import chosen_stream
from workbench.ui.widgets import Tabs, chooser, column, label, row, say, tip, tool_button

if TYPE_CHECKING:
    from workbench.ui.window import Window

_ENCODINGS = ("UTF-8", "cp1252", "latin-1", "utf-16", "cp1250", "cp1251", "gb18030", "shift_jis")
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "separator": {"auto": None, **_SEPARATORS},
    "header": {"auto": None, "yes": True, "no": False},
    "decimal": {"auto": None, "point": ".", "comma": ","},
    "dates": {"auto": None, "day first": "day first", "month first": "month first"},
    "encoding": {name: name for name in _ENCODINGS},
}
_ROLES = [look.CLASS, look.LABEL, look.FEATURE, look.LEFT_OUT, *look.SPECIAL]


class DataPage(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._setup = window, window.live.setup
        self.seen: look.Preview | None = None
        self._stale = True
        self._background = Background(self)
        self._roles: dict[str, str] = {}
        self.facts, self.notes = label(wrap=True), label(role="muted", wrap=True)
        self.fault = label(role="error", wrap=True)
        self.fault.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.balance = BalanceBar()
        self.columns = Grid("Columns", self._column_tone)
        self.rows = Grid("First rows", self._cell_tone)
        self.tabs = Tabs()
        self.tabs.add("Columns", self.columns)
        self.tabs.add("First rows", self.rows)
        tools, options = self._column_tools(), self._file_options()
        parts = (self.facts, self.balance, self.notes, self.fault, row(self.tabs.bar, None, tools))
        column(*parts, self.tabs, options, on=self, margin=4).setStretchFactor(self.tabs, 1)
        self.tabs.changed.connect(lambda title: tools.setVisible(title == "Columns"))
        self.columns.selectionModel().selectionChanged.connect(self._enable_tools)
        self._setup.probed.connect(self._stream_changed)
        self._setup.stream.changed.connect(self._enable_tools)
        self._display(None)

    def _column_tools(self) -> QWidget:
        self.search = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a column")
        self.search.textChanged.connect(self._list_columns)
        self.use, self.read = QPushButton("Use as"), QPushButton("Read as")
        uses = {role: partial(self._put_to_use, role) for role in _ROLES}
        kinds = {kind: partial(self._read_as, kind) for kind in (NUMERIC, NOMINAL)}
        self.columns.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for button, choices in ((self.use, uses), (self.read, kinds)):
            menu = QMenu(button)
            for name, choose in choices.items():
                menu.addAction(action(menu, name.capitalize(), choose))
            button.setMenu(menu)
            button.setToolTip(tip("Select one or more columns in the list first."))
            menu.setTitle(button.text())
            self.columns.addAction(menu.menuAction())
        tools = QWidget()
        row(self.search, self.use, self.read, on=tools)
        return tools

    def _file_options(self) -> QWidget:
        self.options: dict[str, QComboBox] = {}
        self._option_cells: dict[str, QWidget] = {}
        for name in _OPTIONS:
            box = self.options[name] = chooser(name.capitalize())
            box.activated.connect(partial(self._choose_option, name))
            cell = self._option_cells[name] = QWidget()
            column(label(name.capitalize(), "muted"), box, on=cell, gap=1)
        self.reset = tool_button(self._reset, "Reset", help="Undo every choice.", role="link")
        options = QWidget()
        row(*self._option_cells.values(), None, column(None, self.reset), on=options)
        return options

    @property
    def busy(self) -> bool:
        return self._stale or self._background.busy or self._setup.probing

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._stream_changed()

    def _stream_changed(self) -> None:
        """Nothing is read for this page while it is hidden."""
        self._stale = not self.isVisible()
        stream = chosen_stream(self._window)
        if self._stale or stream is None:
            self._background.cancel()
            self._display(None)
            return
        if not self.seen or getattr(self.seen.stream, "path", 0) != getattr(stream, "path", 1):
            self.search.clear()
            self._display(None)
            say(self.facts, "Reading…")
        self._background.submit(
            partial(look.preview, stream),
            self._display,
            lambda error: self._display(look.Preview(stream, error=error)),
        )

    def _display(self, seen: look.Preview | None) -> None:
        self.seen, summary = seen, seen.summary if seen else None
        say(self.facts, _facts(summary) if summary else "" if seen else "Choose a stream in Setup.")
        say(self.notes, " ".join(summary.notes) if summary else "")
        say(self.fault, seen.error if seen else "")
        names = (summary.schema.labels or summary.schema.classes) if summary else ()
        counts = summary.counts.tolist() if summary else []
        self.balance.display(list(zip(names, counts, strict=True)), summary.rows if summary else 0)
        self._roles = (
            {x.name: x.role for x in seen.entries if x.role != look.FEATURE} if seen else {}
        )
        self.rows.fill(seen.header if seen else [], seen.cells if seen else [])
        self._list_columns()
        file = seen.stream if seen and isinstance(seen.stream, File) else None
        for name, box in self.options.items():
            applies = file and seen and (seen.is_text if name == "encoding" else seen.is_delimited)
            self._option_cells[name].setVisible(bool(applies))
            if file:
                _offer(box, _OPTIONS[name], getattr(file, name))
        self.reset.setVisible(bool(file and len(file.changed()) > 1))
        for button in (self.use, self.read):
            button.setVisible(file is not None)

    def _list_columns(self) -> None:
        wanted = self.search.text().casefold()
        entries = self.seen.entries if self.seen else []
        found = [x for x in entries if wanted in x.name.casefold()] if wanted else entries
        self.columns.fill(["Column", "Use", "Type", "Missing", "Values"], found)
        self._enable_tools()

    def _column_tone(self, row: int, column: int) -> str:
        role = self.columns.content.rows[row][1]
        return _tone(role) if column < 2 or role == look.LEFT_OUT else "text"

    def _cell_tone(self, row: int, column: int) -> str:
        return _tone(self._roles.get(self.rows.content.header[column], look.FEATURE))

    def _file(self) -> File | None:
        """The file that is shown, while it is still the one in Setup."""
        stream = chosen_stream(self._window)
        shown = self.seen and isinstance(self.seen.stream, File) and self.seen.stream.path
        return stream if isinstance(stream, File) and stream.path == shown else None

    def _enable_tools(self) -> None:
        ready = self.columns.selectionModel().hasSelection() and self._file() is not None
        tools: list[Any] = [self.use, self.read, *self.columns.actions()]
        for tool in tools:
            tool.setEnabled(ready)

    def _selected(self) -> list[str]:
        return [self.columns.content.rows[row][0] for row in self.columns.chosen_rows()]

    def _put_to_use(self, role: str) -> None:
        if seen := self.seen:
            self._change(lambda file: look.with_role(file, seen, self._selected(), role))

    def _read_as(self, kind: str) -> None:
        self._change(lambda file: look.with_kind(file, self._selected(), kind))

    def _choose_option(self, name: str, index: int) -> None:
        value = self.options[name].itemData(index)
        self._change(lambda file: file.replace(**{name: value}))

    def _reset(self) -> None:
        self._change(lambda file: File(path=file.path))

    def _change(self, edit: Callable[[File], File]) -> None:
        if not ((file := self._file()) and (form := self._setup.stream.form)):
            return
        try:
            changed = edit(file)
        except ParameterError as error:
            say(self.fault, str(error))
            return
        unfolded = form.fields["target"].isVisible()
        self._setup.set_stream(changed)
        form.unfold(unfolded)  # this page shows the choice, so Setup need not grow


def _offer(box: QComboBox, choices: dict[str, Any], value: Any) -> None:
    choices = choices if value in choices.values() else {**choices, str(value): value}
    box.clear()
    for text, choice in choices.items():
        box.addItem(text, choice)
    box.setCurrentIndex(list(choices.values()).index(value))


def _tone(role: str) -> str:
    return {look.FEATURE: "text", look.LEFT_OUT: "muted"}.get(role, "accent")


def _facts(summary: Summary) -> str:
    schema, unit = summary.schema, "tuples" if summary.schema.uncertain else "rows"
    whole = summary.reader.expected_rows() == summary.rows
    words = [
        f"{'' if whole else 'First '}{summary.rows:,} {unit}",
        f"{schema.n_features:,} features",
    ]
    if schema.multi_label:
        words.append(f"{schema.n_outputs:,} labels, cardinality {summary.cardinality:.2f}")
    else:
        words.append(f"{schema.n_outputs:,} classes")
    missing = int(summary.missing.sum())
    words.append(f"{missing:,} missing value{'s' * (missing > 1)}" if missing else "none missing")
    words += [f"{summary.unlabelled:,} unlabelled"] * (summary.unlabelled > 0)
    return "  ·  ".join(words)
