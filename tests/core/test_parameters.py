from typing import Literal

from workbench.core.component import Component, param
from workbench.core.parameters import parameters

type Side = Literal["left", "right"]
type Count = int | None


def test_type_aliases_are_described_as_what_they_stand_for():
    class _Aliased(Component):
        side: Side | None = param("left", "A side.")
        count: Count = param(None, "A count.")

    side, count = parameters(_Aliased).values()
    assert (side.form, side.choices, side.optional) == ("choice", ("left", "right"), True)
    assert (count.noun, count.optional) == ("a whole number", True)
