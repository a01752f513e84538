"""A field for each kind of plain parameter."""

import re
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from workbench.core.component import notation
from workbench.core.errors import ParameterError
from workbench.core.parameters import Parameter
from workbench.core.spec import parse_value
from workbench.ui.files import dialogs
from workbench.ui.widgets import restyle, row, tool_button

Fits = Callable[[Any], bool]


class Field(QWidget):
    """Edits one parameter. `changed` follows the user's edits, never `set_value`."""

    changed = Signal()
    wide = False  # it needs the form's whole width, with its name above it

    def __init__(self, parameter: Parameter, fits: Fits) -> None:
        """`fits` says whether a value would suit the stream, for pickers to ask."""
        super().__init__()
        self.parameter, self.fits = parameter, fits

    def value(self) -> Any:
        """What the user has entered. Raises ParameterError if that is no value at all."""
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def flag(self, invalid: bool) -> None:
        """Show that the value is refused. The form gives the reason."""

    def follow(self, values: dict[str, Any]) -> None:
        """Hear the form's values after any change, for fields that depend on another."""


class TextField(Field):
    def __init__(self, parameter: Parameter, fits: Fits) -> None:
        super().__init__(parameter, fits)
        self.entry = QLineEdit()
        self.entry.setAccessibleName(parameter.name)
        self.entry.setAcceptDrops(False)  # it would take a file's address for text
        self.entry.setPlaceholderText("not set" if parameter.optional else "")
        self.entry.textEdited.connect(self.changed)
        self.setFocusProxy(self.entry)
        self.line = row(self.entry, on=self, gap=2)

    def value(self) -> Any:
        text = self.entry.text()
        if not text and (self.parameter.optional or self.parameter.required):
            if self.parameter.optional:
                return None
            raise ParameterError("Required.")
        return self.read(text)

    def set_value(self, value: Any) -> None:
        self.entry.setText("" if value is None else self.write(value))

    def read(self, text: str) -> Any:
        return "\t" if text == "\\t" else text

    def write(self, value: Any) -> str:
        return "\\t" if value == "\t" else str(value)

    def flag(self, invalid: bool) -> None:
        restyle(self.entry, "invalid", invalid)


class NumberField(TextField):
    """Typed text, as spin boxes would round 1e-7 to 0. Commas may group digits or be the point."""

    def read(self, text: str) -> Any:
        text = text.replace(" ", "")
        if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", text):
            if self.parameter.form == "float" and text.count(",") == 1:
                plain, decimal = text.replace(",", ""), text.replace(",", ".")
                raise ParameterError(f"Write {plain} or {decimal}: the comma could mean either.")
            text = text.replace(",", "")
        if self.parameter.form == "int" and re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", text):
            raise ParameterError(f"Write {text.replace('.', '')}, without a point.")
        try:
            return int(text) if text.lstrip("-").isdecimal() else float(text.replace(",", "."))
        except ValueError:
            raise ParameterError(f"Must be {self.parameter.allowed}.") from None

    def write(self, value: Any) -> str:
        return f"{value:,}" if self.parameter.form == "int" else repr(value).removesuffix(".0")


class ValueField(TextField):
    """Anything that a spec can hold, such as a list. Quotes and brackets may be left out."""

    def read(self, text: str) -> Any:
        if not text.strip():
            return self.parameter.default
        try:
            value = parse_value(text)
        except ParameterError:
            value = tuple(word.strip() for word in text.split(",")) if "," in text else text.strip()
        wants_list = isinstance(self.parameter.default, tuple)
        return (value,) if wants_list and not isinstance(value, tuple) else value

    def write(self, value: Any) -> str:
        return "" if value == () == self.parameter.default else notation(value)


class FileField(TextField):
    wide = True

    def __init__(self, parameter: Parameter, fits: Fits) -> None:
        super().__init__(parameter, fits)
        self.entry.setPlaceholderText("not set" if parameter.optional else "Choose or drop a file")
        self.line.addWidget(tool_button(self._browse, picture="folder", help="Choose a file"))
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dialogs.dropped_files(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._take(dialogs.dropped_files(event)[0])

    def _browse(self) -> None:
        self._take(
            dialogs.ask_to_open(self, "Choose a file", dialogs.DATA_FILES, self.entry.text())
        )

    def _take(self, path: str) -> None:
        if path:
            self.set_value(path)
            self.changed.emit()


class SwitchField(Field):
    def __init__(self, parameter: Parameter, fits: Fits) -> None:
        super().__init__(parameter, fits)
        self.box = QCheckBox()
        self.box.setAccessibleName(parameter.name)
        self.box.clicked.connect(self.changed)
        self.setFocusProxy(self.box)
        row(self.box, on=self, margin=2)

    def value(self) -> bool:
        return self.box.isChecked()

    def set_value(self, value: Any) -> None:
        self.box.setChecked(bool(value))


class _SteadyBox(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a choice must not change it


class ChoiceField(Field):
    def __init__(self, parameter: Parameter, fits: Fits) -> None:
        super().__init__(parameter, fits)
        self.choices = (None,) * parameter.optional + (parameter.choices or (True, False))
        self.box = _SteadyBox()
        self.box.setAccessibleName(parameter.name)
        self.box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.box.setMinimumWidth(60)
        words = {"None": "not set", "True": "yes", "False": "no"}
        self.box.addItems([words.get(str(c), str(c).replace("_", " ")) for c in self.choices])
        self.box.activated.connect(self.changed)
        self.setFocusProxy(self.box)
        row(self.box, on=self)

    def value(self) -> Any:
        return self.choices[self.box.currentIndex()]

    def set_value(self, value: Any) -> None:
        self.box.setCurrentIndex(self.choices.index(value) if value in self.choices else 0)


class LongChoiceField(ChoiceField):
    wide = True
