"""The editor of a grid's sweeps."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton, QWidget

from workbench.core.component import Component, notation, parts
from workbench.core.errors import ParameterError
from workbench.core.parameters import parameters
from workbench.core.spec import parse_value
from workbench.experiments.grid.sweeps import Sweeps
from workbench.ui.actions import action
from workbench.ui.widgets import column, discard, label, restyle, row, say, tip, tool_button


def listed_values(text: str) -> tuple[object, ...]:
    """Values between commas, as in a spec. Words may go without quotes."""
    if re.search(r"\d,0\d", text) or (re.search(r"\d,\d", text) and re.search(r", +\S", text)):
        raise ParameterError("Commas separate the values, so write numbers as 1000 or 0.5.")
    inner = text.strip().removeprefix("[").removesuffix("]") if text.count("[") == 1 else text
    try:
        return tuple(parse_value(f"[{inner}]"))
    except ParameterError:
        return tuple(word.strip() for word in inner.split(",") if word.strip())


class SweepsEditor(QWidget):
    """A line of values per swept parameter, chosen from those of the grid's own components."""

    changed = Signal()

    def __init__(self, components: Callable[[], Sequence[Component]]) -> None:
        super().__init__()
        self._components = components
        self.entries: dict[str, QLineEdit] = {}
        self.fault = label(role="error", wrap=True)
        self.fault.hide()
        self.add_button = tool_button(
            lambda: None, "+ Add sweep", help="Try several values", role="link"
        )
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._offer)
        self.add_button.setMenu(self.menu)
        self.add_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._list = column(gap=4)
        column(self._list, self.fault, row(self.add_button, None), on=self, gap=2)

    def value(self) -> Sweeps:
        return {key: listed_values(entry.text()) for key, entry in self.entries.items()}

    def set_value(self, sweeps: Sweeps) -> None:
        for key in list(self.entries):
            self._drop(key)
        for key, values in sweeps.items():
            words = (v if isinstance(v, str) and v.isidentifier() else notation(v) for v in values)
            self._append(key, ", ".join(words))

    def add(self, key: str, value: object) -> None:
        self._append(key, f"{notation(value)}, ").setFocus()
        self.changed.emit()

    def flag(self, reason: str) -> None:
        say(self.fault, reason[:1].upper() + reason[1:])
        for key, entry in self.entries.items():
            restyle(entry, "invalid", key.partition(".")[2] in reason)

    def _append(self, key: str, text: str) -> QLineEdit:
        def remove() -> None:
            self._drop(key)
            self.changed.emit()

        holder, entry = QWidget(), QLineEdit(text, placeholderText="Values, with commas between")
        entry.setAccessibleName(key)
        entry.textEdited.connect(self.changed)
        name = label(key.replace(".", ": ").replace("_", " "), wrap=True)
        line = row(entry, tool_button(remove, picture="close", help="Remove"), gap=0)
        column(name, line, on=holder, gap=2)
        self._list.addWidget(holder)
        self.entries[key] = entry
        return entry

    def _drop(self, key: str) -> None:
        if holder := self.entries.pop(key).parentWidget():
            discard(holder)

    def _offer(self) -> None:
        self.menu.clear()
        for old in self.menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            old.deleteLater()
        for cls, part in {type(part): part for part in parts(tuple(self._components()))}.items():
            free = {
                key: p
                for name, p in parameters(cls).items()
                if not p.editor and (key := f"{cls.__name__}.{name}") not in self.entries
            }
            menu = self.menu.addMenu(cls.title()) if free else self.menu
            menu.setToolTipsVisible(True)
            for key, p in free.items():
                add = partial(self.add, key, getattr(part, p.name))
                choice = action(menu, p.name.replace("_", " ").capitalize(), add)
                choice.setToolTip(tip(p.help))
                menu.addAction(choice)
        if self.menu.isEmpty():
            self.menu.addAction("Nothing here has a parameter").setEnabled(False)
