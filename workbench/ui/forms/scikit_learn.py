"""The parameters of the chosen scikit-learn classifier, a line each."""

import ast
from typing import Any

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from workbench.algorithms.external import estimators
from workbench.core.parameters import Parameter
from workbench.ui.background import Background
from workbench.ui.forms.fields import Field, Fits
from workbench.ui.widgets import column, discard, label, say, tip

_WORDS = {"true": True, "false": False, "none": None}
_IDLE = ("verbose", "n_jobs", "warm_start", "copy_X_train")  # shown only if they are set


class SettingsField(Field):
    """An empty line means scikit-learn's default, which shows through in grey."""

    wide = True

    def __init__(self, parameter: Parameter, fits: Fits) -> None:
        super().__init__(parameter, fits)
        self.entries: dict[str, QLineEdit] = {}
        self._classifier: str | None = None
        self._given: dict[str, Any] = {}  # the value until the lines are there
        self._lines: QWidget | None = None
        self._loader = Background(self)  # importing scikit-learn takes a second or more
        self.status = label(role="muted", wrap=True)
        self._column = column(self.status, on=self)

    def value(self) -> dict[str, Any]:
        if self._lines is None:
            return self._given
        texts = {key: entry.text().strip() for key, entry in self.entries.items()}
        return {key: _read(text) for key, text in texts.items() if text}

    def set_value(self, value: Any) -> None:
        self._given, self._classifier = dict(value), None

    def follow(self, values: dict[str, Any]) -> None:
        name = values["classifier"]
        if name == self._classifier:
            return
        if self._classifier is not None:  # the user chose another, which has other parameters
            self._given = {}
        self._classifier, self.entries = name, {}
        if self._lines:
            discard(self._lines)
        self._lines = None
        say(self.status, "Loading scikit-learn…")
        self._loader.submit(
            lambda: estimators.defaults(name),
            lambda defaults: self._lay_out(name, defaults),
            lambda message: say(self.status, message),
        )

    def _lay_out(self, name: str, defaults: dict[str, Any]) -> None:
        say(self.status, "")
        self._lines = QWidget()
        grid = QGridLayout(self._lines)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)
        shown = [key for key in defaults if key in self._given or key not in _IDLE]
        for line, key in enumerate(shown):
            entry = self.entries[key] = QLineEdit()
            entry.setText(_write(self._given[key]) if key in self._given else "")
            entry.setPlaceholderText(
                "from the seed" if key == "random_state" else str(defaults[key])
            )
            entry.setAccessibleName(key)
            entry.textEdited.connect(self.changed)
            title = label(key.replace("_", "_\u200b"), wrap=True)  # long names may break there
            for place, widget in enumerate((title, entry)):
                widget.setToolTip(tip(f"{key}: {estimators.explanation(name, key)}"))
                grid.addWidget(widget, line, place)
        self._column.addWidget(self._lines)


def _read(text: str) -> Any:
    """A number, a list or the like; anything else is text, with no need for quotes."""
    try:
        return ast.literal_eval(text)
    except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
        return _WORDS.get(text.lower(), text)


def _write(value: Any) -> str:
    return value if isinstance(value, str) and value and _read(value) == value else repr(value)
