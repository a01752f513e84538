"""Lessons: a ready experiment, and steps that pause it and point at what to see."""

import os
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator

from workbench.core.component import Component, param
from workbench.core.errors import DataError, ParameterError, WorkbenchError
from workbench.core.folders import resource, user_folder
from workbench.evaluation.metrics import METRICS
from workbench.experiments.experiment import Experiment
from workbench.experiments.saving.files import from_table, read_toml

FORMAT = 1


class Step(Component):
    """One thing to say, at one moment of the run."""

    text: str = param(..., "What to see.", min_length=1, max_length=1_000)
    row: int | None = param(None, "Where the run pauses; by default at its end.", ge=0)
    seconds: float = param(3.0, "How long the run takes to get there.", gt=0, le=600)
    point: Literal["plots", "table", "inspector", "setup"] = param("plots", "What is outlined.")
    panel: str | None = param(None, "The inspector's panel, by its title; by default none.")
    learner: int = param(1, "The learner to inspect, from 1.", ge=1)
    metrics: tuple[str, str] | None = param(None, "What the two plots show.")
    table: Literal["Results", "Detectors"] | None = param(None, "A table to show under the plots.")
    zoom: tuple[int, int] | None = param(None, "The first and last row in view; by default all.")

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        for key in self.metrics or ():
            if key not in METRICS:
                raise ParameterError(f"there is no metric {key!r}. Use: {', '.join(METRICS)}.")
        if self.zoom and not 0 <= self.zoom[0] < self.zoom[1]:
            raise ParameterError("zoom must be a first row and a later one.")
        return self


class Lesson(Component):
    """A lesson, as read from its file."""

    name: str = param(..., "Its title.", min_length=1, max_length=200)
    about: str = param("", "A sentence or two for the list of lessons.", max_length=1_000)
    experiment: Experiment = param(..., "What runs.")
    steps: tuple[Step, ...] = param(..., "What is said, in order.", min_length=1, max_length=200)

    @model_validator(mode="after")
    def _steps_fit(self) -> Self:
        reached = 0.0
        for number, step in enumerate(self.steps, 1):
            row = float("inf") if step.row is None else step.row
            if row < reached:
                raise ParameterError(f"step {number} is at an earlier row than the one before it.")
            if step.learner > len(self.experiment.learners):
                raise ParameterError(f"step {number} names a learner that the experiment lacks.")
            reached = row
        return self


def load_lesson(path: str | os.PathLike[str]) -> Lesson:
    table, where = read_toml(path, FORMAT), ""
    try:
        del table["format"]
        experiment, steps = table.pop("experiment", None), table.pop("steps", None)
        if not (isinstance(experiment, dict) and _tables(steps)):
            raise DataError("A lesson needs an [experiment] table and some [[steps]].")
        table["experiment"] = from_table(experiment, Path(path).resolve().parent)
        table["steps"] = []
        for number, step in enumerate(steps or (), 1):
            where = f", step {number}"
            table["steps"].append(Step(**step))
        where = ""
        return Lesson(**table)
    except WorkbenchError as error:
        raise DataError(f"{path}{where}: {error}") from None


def _tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def own_lessons_folder() -> Path:
    return user_folder() / "lessons"


def lesson_files() -> list[Path]:
    """Those that ship with the workbench, then the user's own."""
    folders = (resource("lessons"), own_lessons_folder())
    return [path for folder in folders for path in sorted(folder.glob("*.toml"))]
