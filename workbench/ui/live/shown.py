"""A run's result together with how it looks: its number, and its learners' names and colours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtGui import QColor

from workbench.core.arrays import Array
from workbench.experiments.naming import short_names
from workbench.experiments.result import Result
from workbench.ui.theme import theme


class Trace(NamedTuple):
    name: str
    colour: QColor
    curve: dict[str, Array]
    alarms: Sequence[int]
    earlier: bool


@dataclass(frozen=True, eq=False)
class ShownRun:
    number: int
    result: Result
    colours: tuple[int, ...]  # each learner's place in the palette

    def colour(self, learner: int) -> QColor:
        return theme().colour(self.colours[learner])

    @property
    def names(self) -> list[str]:
        return list(short_names(self.result.experiment.learners)[: len(self.result.learners)])

    def traces(self, overlay_from: int | None = None) -> list[Trace]:
        """Its curves. As an overlay, they take the palette's colours from `overlay_from` on."""
        traces = []
        for index, (name, x) in enumerate(zip(self.names, self.result.learners, strict=True)):
            if overlay_from is None:
                traces.append(Trace(name, self.colour(index), x.curve, x.alarms, False))
            else:
                colour = theme().colour(overlay_from + index, 0.8)
                traces.append(Trace(f"Run {self.number}: {name}", colour, x.curve, (), True))
        return traces


def short(spec: object) -> str:
    return str(spec).replace("()", "")
