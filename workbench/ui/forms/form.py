"""The form of one component class."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from workbench.core.component import Component
from workbench.core.errors import ParameterError
from workbench.core.parameters import Parameter, parameters
from workbench.ui.forms.fields import Field, Fits
from workbench.ui.widgets import column, label, row, say, tip, tool_button

# By a parameter's `editor`, or else by its form. Loaded by name, as fields may hold forms.
FIELDS = {
    "bool": "workbench.ui.forms.fields:SwitchField",
    "choice": "workbench.ui.forms.fields:ChoiceField",
    "long choice": "workbench.ui.forms.fields:LongChoiceField",
    "int": "workbench.ui.forms.fields:NumberField",
    "float": "workbench.ui.forms.fields:NumberField",
    "text": "workbench.ui.forms.fields:TextField",
    "value": "workbench.ui.forms.fields:ValueField",
    "file": "workbench.ui.forms.fields:FileField",
    "scikit-learn": "workbench.ui.forms.scikit_learn:SettingsField",
    "seeds": "workbench.ui.compare.setup:SeedsField",
    "timeline": "workbench.ui.timeline.field:TimelineField",
    "component": "workbench.ui.forms.editors:ComponentField",
    "components": "workbench.ui.forms.editors:ComponentsField",
}


def anything(_: object) -> bool:
    return True


class Form(QWidget):
    """A field per parameter. Rare ones fold away, and a refused value is flagged in place."""

    changed = Signal()

    def __init__(
        self, cls: type[Component], fits: Fits = anything, only: Iterable[str] | None = None
    ) -> None:
        super().__init__()
        self.cls, self._fits = cls, fits
        self.fields: dict[str, Field] = {}
        self.faults: dict[str | None, QLabel] = {None: label(role="error", wrap=True)}
        self._usual, self._rare = QWidget(), QWidget()
        self._more = tool_button(lambda: self.unfold(self._rare.isHidden()), role="link")
        column(self._usual, self._rare, row(self._more, None), self.faults[None], on=self, gap=4)
        described = [parameters(cls)[name] for name in only or parameters(cls)]
        self._lay_out(self._usual, [p for p in described if not p.rare])
        self._lay_out(self._rare, [p for p in described if p.rare])
        self._more.setHidden(not any(p.rare for p in described))
        self.unfold(False)
        self.set_values({})

    def _lay_out(self, page: QWidget, described: list[Parameter]) -> None:
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)
        for p in described:
            form = "choice" if p.form == "bool" and p.optional else p.form
            kind = resolve_name(FIELDS.get(p.editor) or FIELDS[form])
            field = self.fields[p.name] = kind(p, partial(self._would_fit, p.name))
            field.changed.connect(self._edited)
            name = label(p.name.replace("_", " ").capitalize(), wrap=True)
            name.setToolTip(tip(f"{p.help}\n{p.name}: {p.allowed}"))
            line = grid.rowCount()
            if field.wide:
                grid.addWidget(name, line, 0, 1, 2)
                grid.addWidget(field, line + 1, 0, 1, 2)
            else:
                field.setToolTip(name.toolTip())
                grid.addWidget(name, line, 0)
                grid.addWidget(field, line, 1)
            self.faults[p.name] = label(role="error", wrap=True)
            grid.addWidget(self.faults[p.name], grid.rowCount(), 0, 1, 2)
        page.setHidden(not described)

    def unfold(self, shown: bool) -> None:
        self._rare.setHidden(not shown)
        self._more.setText("Fewer options" if shown else "More options")

    def set_values(self, values: dict[str, Any]) -> None:
        """Show these values, and the defaults for the rest."""
        for name, field in self.fields.items():
            field.set_value(values.get(name, field.parameter.default))
        if any(field.parameter.rare and name in values for name, field in self.fields.items()):
            self.unfold(True)
        self._flag({})
        self._inform_fields()

    def value(self, **others: Any) -> Any:
        """The component, with `others` for parameters outside the form. Flags what is wrong."""
        values, errors = self._read()
        try:
            if errors:
                raise next(iter(errors.values()))
            component = self.cls(**values, **others)
        except ParameterError as error:
            self._flag(errors or {error.parameter: error})
            raise
        self._flag({})
        return component

    def _read(self) -> tuple[dict[str, Any], dict[str | None, ParameterError]]:
        values: dict[str, Any] = {}
        errors: dict[str | None, ParameterError] = {}
        for name, field in self.fields.items():
            try:
                values[name] = field.value()
            except ParameterError as error:
                if field.parameter.base:  # the nested form shows the reason itself
                    errors[name] = ParameterError(str(error), name, " ")
                else:
                    message = f"{self.cls.__name__}, {name}: {error}"
                    errors[name] = ParameterError(message, name, str(error))
        return values, errors

    def _flag(self, errors: dict[str | None, ParameterError]) -> None:
        placed = {name if name in self.fields else None: e for name, e in errors.items()}
        for name, fault in self.faults.items():
            say(fault, placed[name].reason.strip() if name in placed else "")
            if name is not None:
                self.fields[name].flag(name in placed)
                if name in placed and self.fields[name].parameter.rare:
                    self.unfold(True)

    def _would_fit(self, name: str, candidate: Any) -> bool:
        values, errors = self._read()
        with suppress(ParameterError):
            return self._fits(self.cls(**{**values, name: candidate}))
        return bool(set(errors) - {name})  # with other fields amiss, there is no telling

    def _inform_fields(self) -> None:
        values = self._read()[0]
        for field in self.fields.values():
            field.follow(values)

    def _edited(self) -> None:
        self._inform_fields()
        self.changed.emit()
