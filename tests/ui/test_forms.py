"""Every component's form gives back what it was given, and every plain field reaches it."""

import pytest

from tests.ui.driving import click, type_into
from workbench import ParameterError, parse
from workbench.core import registry
from workbench.core.parameters import parameters
from workbench.ui.forms.fields import ChoiceField, NumberField, SwitchField
from workbench.ui.forms.form import Form

READY = [c for c in registry.components() if not any(p.required for p in parameters(c).values())]


def other_values(cls, parameter):
    if parameter.form == "bool" or parameter.choices:
        candidates = parameter.choices or (True, False)
    else:
        usual = parameter.default or 1
        candidates = (usual + 1, usual - 1, usual * 0.5, usual * 0.999, 0.25)
    for candidate in candidates:
        try:
            if candidate != parameter.default:
                yield candidate, cls(**{parameter.name: candidate})
        except ParameterError:
            continue


@pytest.mark.parametrize("cls", READY, ids=lambda cls: cls.__name__)
def test_each_control_reaches_the_component(qtbot, cls):
    form = Form(cls)
    qtbot.addWidget(form)
    assert form.value() == cls()
    for field in form.fields.values():
        if not isinstance(field, NumberField | SwitchField | ChoiceField):
            continue
        for value, expected in list(other_values(cls, field.parameter))[:1]:
            form.set_values({})
            if isinstance(field, NumberField):
                type_into(field, repr(value))
            elif isinstance(field, SwitchField):
                field.box.click()
            else:
                field.box.setCurrentIndex(field.choices.index(value))
            assert form.value() == expected


def test_nested_components_unfold_in_place(qtbot):
    wanted = parse("OzaBag(base=ResetOnDrift(base=HoeffdingTree(split_confidence=1e-09)), size=3)")
    form = Form(type(wanted))
    qtbot.addWidget(form)
    form.show()
    form.set_values(wanted.changed())
    assert form.value() == wanted
    inner = form.fields["base"].editor
    assert not inner.form.isVisible()
    click(inner.fold)
    assert inner.form.isVisible()
