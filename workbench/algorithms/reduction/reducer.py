"""The contract of reducers, their chains, and their use on plain arrays."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from workbench.algorithms.neighbors.distances import Measuring, Space
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.component import Component
from workbench.core.errors import DataError
from workbench.core.schema import Schema

MADE = -1  # the id of a prototype that is no original row
KEPT = -1  # the fate of a row that no reducer removed

type Steps[Outcome] = Generator[float, None, Outcome]  # yields the share done, then returns


@dataclass
class Ruler:
    """How a reduction measures, and how many pairs of rows it has compared."""

    schema: Schema
    space: Space
    distances: int = 0


@dataclass(frozen=True)
class Reduction:
    prototypes: Block  # ids are positions in the training set, or MADE
    fates: Ints  # for each training row: the position of the reducer that removed it, or KEPT


class Reducer(Component):
    """A description of a way to replace a training set by a smaller one."""

    kind: ClassVar[str] = "reducer"

    @abstractmethod
    def reduce(self, rows: Block, ruler: Ruler) -> Steps[Block]:
        """Reduce one or more dense, learnable rows. Kept rows keep their ids."""

    def fit_resample(self, X: Any, y: Any, **distance: Any) -> tuple[Floats, Array]:
        """The reduced `X` and `y`, as in imbalanced-learn. NaN is a missing value.

        `distance`, `p` and `warping` choose another distance, as in `PrototypeKNN`.
        """
        schema, rows, classes = _checked(X, y)
        ruler = Ruler(schema, Measuring(**distance).space(schema.cardinalities))
        reduced = finish(self.reduce(rows, ruler))
        return _like(X, reduced.X), _like(y, classes[reduced.y])

    def __sklearn_clone__(self) -> Self:
        return self  # immutable, so a pipeline may share it


def chain(reducers: Sequence[Reducer], rows: Block, ruler: Ruler) -> Steps[Reduction]:
    """Apply reducers in turn. One that would leave no row at all is passed over."""
    rows = Block.plain(rows.X, rows.y, rows.w)
    fates = np.full(len(rows), KEPT)
    for position, reducer in enumerate(reducers if len(rows) else ()):
        steps = reducer.reduce(rows, ruler)
        reduced = yield from within(steps, position / len(reducers), 1 / len(reducers))
        if len(reduced):
            fates[rows.ids[rows.ids != MADE]] = position
            fates[reduced.ids[reduced.ids != MADE]] = KEPT
            rows = reduced
    return Reduction(rows, fates)


def within[Outcome](steps: Steps[Outcome], start: float, share: float) -> Steps[Outcome]:
    """The same steps, as a part of a longer job."""
    while True:
        try:
            done = next(steps)
        except StopIteration as end:
            return end.value
        yield start + share * done


def finish[Outcome](steps: Steps[Outcome], report: Callable[[float], object] = float) -> Outcome:
    """Take all the steps, calling `report` with the share done after each."""
    while True:
        try:
            report(next(steps))
        except StopIteration as end:
            return end.value


def _checked(X: Any, y: Any) -> tuple[Schema, Block, Array]:
    try:
        X = np.asarray(X.toarray() if hasattr(X, "toarray") else X, dtype=np.float64)
    except ValueError, TypeError:
        raise DataError(
            "X must be a table of numbers with rows of equal length. Pad shorter series with NaN."
        ) from None
    y = np.asarray(y)
    if X.ndim != 2 or not X.size or y.shape != X.shape[:1]:
        raise DataError(
            f"X must be rows by features and y one class per row, not {X.shape} and {y.shape}."
        )
    if any(label is None or label != label for label in set(y.tolist())):
        raise DataError("y has a missing class. Leave those rows out.")
    classes, codes = np.unique(y, return_inverse=True)
    schema = Schema.numeric(X.shape[1], len(classes))
    return schema, Block.of(schema, X, codes), classes


def _like(given: Any, values: Array) -> Any:
    """A data frame or a series comes back as one."""
    if hasattr(given, "iloc"):
        labels = {"columns": given.columns} if given.ndim == 2 else {"name": given.name}
        return type(given)(values, **labels)
    return values
