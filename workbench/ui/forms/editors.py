"""Editors that choose a component and hold its form. They nest as components do."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from workbench.core.component import Component, notation
from workbench.core.errors import ParameterError
from workbench.core.learner import Learner
from workbench.core.parameters import Parameter, parameters
from workbench.experiments.naming import step_names
from workbench.ui.forms.fields import Field, Fits
from workbench.ui.forms.form import Form, anything
from workbench.ui.forms.picker import Picker, PickerButton, first_values, offered
from workbench.ui.theme import icon, swatch, theme, themes
from workbench.ui.widgets import column, discard, frame, label, row, say, tip, tool_button


class ComponentEditor(QFrame):
    """A picker, and under it the chosen class's form, which folds."""

    changed = Signal()

    def __init__(self, base: type[Component], fits: Fits = anything, folded: bool = False) -> None:
        super().__init__()
        self.base, self._fits = base, fits
        self.form: Form | None = None
        self.colour: int | None = None  # its place in the palette, in a coloured list
        self.button = PickerButton()
        self.button.setAccessibleName(f"Choose the {base.kind}")
        self.button.clicked.connect(self._pick)
        self.fold = tool_button(
            lambda: self.unfold(self._body.isHidden()), help="Parameters", role="slim"
        )
        self._body = frame("nested")
        self._place = column(on=self._body)
        self._place.setContentsMargins(8, 2, 0, 2)
        self.fault = label(role="error", wrap=True)
        self.header = row(self.button, self.fold, gap=0)
        self.header.setStretch(0, 1)
        column(self.header, self._body, self.fault, on=self, gap=4)
        self.fault.hide()
        self._folded = folded
        self.set_value(None)

    def value(self) -> Any:
        if self.form is None:
            raise ParameterError(f"Choose the {self.base.kind}.")
        try:
            component = self.form.value()
        except ParameterError:
            self.unfold(True)
            raise
        self.button.setToolTip(tip(f"{component.summary()}\n{component}"))
        # A folded form hides what sets this one apart from others of its class.
        self.button.name(component.title(), _gist(component) if self._folded else "")
        return component

    def set_value(self, component: Component | None) -> None:
        if component is None:
            self._use(None)
        elif (form := self._use(type(component))) is not None:
            form.set_values(component.changed())

    def choose(self, cls: type[Component]) -> None:
        """Switch to a class, as the picker does.

        A wrapper, such as a filtered stream, takes in the present component, and gives it back.
        """
        if self.form and self.form.cls is cls:
            return
        values, present = first_values(cls, self._fits) or {}, None
        with suppress(ParameterError):
            present = self.form.value() if self.form else None
        wrapped, inner = parameters(cls).get(self.base.kind), getattr(present, self.base.kind, None)
        if type(inner) is cls and isinstance(inner, Component):
            values = inner.changed()
        elif present is not None and wrapped and wrapped.form == "component":
            values = {wrapped.name: present}
        if form := self._use(cls):
            form.set_values(values)
        self.changed.emit()

    def unfold(self, shown: bool) -> None:
        self._folded = not shown
        has_fields = bool(self.form and self.form.fields)
        self._body.setHidden(not (shown and has_fields))
        self.fold.setIcon(icon("chevron-up" if shown else "sliders"))
        self.fold.setEnabled(has_fields)

    def object_to(self, reason: str | None) -> None:
        say(self.fault, reason or "")

    def parameters_of(self, cls: type[Component]) -> list[str]:
        """Those that the form shows."""
        return list(parameters(cls))

    def _use(self, cls: type[Component] | None) -> Form | None:
        if self.form is None or self.form.cls is not cls:
            if self.form:
                discard(self.form)
            self.form = Form(cls, self._fits, self.parameters_of(cls)) if cls else None
            if self.form:
                self.form.changed.connect(self.changed)
                self._place.addWidget(self.form)
        self.button.name(cls.title() if cls else "None")
        self.object_to(None)
        self.unfold(not self._folded)
        return self.form

    def _pick(self) -> None:
        Picker(self.button, offered(self.base, self._fits), self.choose)


def _gist(component: Component) -> str:
    return ", ".join(_part(name, value) for name, value in component.changed().items())


def _part(name: str, value: Any) -> str:
    nested = value if isinstance(value, tuple) else (value,)
    if nested and all(isinstance(item, Component) for item in nested):
        return " + ".join(repr(item).replace("()", "") for item in nested)
    return f"{name}={notation(value)}"


class ListEditor(QWidget):
    """Any number of components of a kind. With `coloured`, each keeps a colour while it stays."""

    changed = Signal()

    def __init__(
        self, base: type[Component], fits: Fits = anything, coloured: bool = False
    ) -> None:
        """`fits` is asked about one item."""
        super().__init__()
        self.base, self._fits, self._coloured = base, fits, coloured
        self.items: list[ComponentEditor] = []
        self.add_button = tool_button(self._pick, f"+ Add {base.kind}", role="link")
        self._list = column(gap=4)
        column(self._list, row(self.add_button, None), on=self, gap=2)
        themes().changed.connect(self._paint)

    def value(self) -> tuple[Any, ...]:
        values, errors = [], []
        for item in self.items:  # all of them, so that each flags its own faults
            try:
                values.append(item.value())
            except ParameterError as error:
                errors.append(error)
        if errors:
            raise errors[0]
        if issubclass(self.base, Learner):
            # Where only their steps tell learners apart, they are named as in the results.
            for item, name in zip(self.items, step_names(values) or (), strict=False):
                item.button.name(name)
        return tuple(values)

    def set_value(self, components: Sequence[Component] | None) -> None:
        while self.items:
            discard(self.items.pop())
        for component in components or ():
            self._new_item().set_value(component)

    def add(self, cls: type[Component]) -> None:
        self._new_item().choose(cls)

    def append(self, component: Component) -> None:
        self._new_item().set_value(component)
        self.changed.emit()

    def remove(self, item: ComponentEditor) -> None:
        self.items.remove(item)
        discard(item)
        self.add_button.setFocus()
        self.changed.emit()

    def _new_item(self) -> ComponentEditor:
        item = ComponentEditor(self.base, self._fits, folded=True)
        if self._coloured:
            item.colour = next(n for n in count() if all(n != x.colour for x in self.items))
        item.header.addWidget(
            tool_button(lambda: self.remove(item), picture="close", help="Remove", role="slim")
        )
        item.changed.connect(self.changed)
        self.items.append(item)
        self._list.addWidget(item)
        self._paint()
        return item

    def _paint(self) -> None:
        for item in self.items:
            if item.colour is not None:
                item.button.setIcon(swatch(theme().colour(item.colour)))

    def _pick(self) -> None:
        Picker(self.add_button, offered(self.base, self._fits), self.add)


class ComponentField(Field):
    wide = True

    def __init__(self, parameter: Parameter, fits: Fits) -> None:
        super().__init__(parameter, fits)
        assert parameter.base
        self.editor = ComponentEditor(parameter.base, fits, folded=True)
        self.editor.changed.connect(self.changed)
        if parameter.optional:
            self.editor.header.addWidget(
                tool_button(self._clear, picture="close", help="Use none", role="slim")
            )
        column(self.editor, on=self)

    def value(self) -> Any:
        return None if self.parameter.optional and not self.editor.form else self.editor.value()

    def set_value(self, value: Any) -> None:
        self.editor.set_value(value)

    def _clear(self) -> None:
        self.editor.set_value(None)
        self.changed.emit()


class ComponentsField(Field):
    wide = True

    def __init__(self, parameter: Parameter, fits: Fits) -> None:
        super().__init__(parameter, fits)
        assert parameter.base
        self.editor = ListEditor(parameter.base, lambda item: fits((item,)))
        self.editor.changed.connect(self.changed)
        column(self.editor, on=self)

    def value(self) -> Any:
        return self.editor.value()

    def set_value(self, value: Any) -> None:
        self.editor.set_value(value)
