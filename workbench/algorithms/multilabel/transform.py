"""What the methods share that hand a multi-label problem to single-label learners."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import ClassVar, TypeVar

import numpy as np

from workbench.algorithms.linear.sgd import SGD
from workbench.core.block import Block
from workbench.core.labels import LabelLearner
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.threads import parallel_map
from workbench.core.views import WeightsView

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

LOGISTIC = SGD(loss="logistic")
BINARY = ("absent", "present")
MAX_WEIGHTS = 100_000_000  # features times the models or classes that each keep a number for them
_WORTH_THREADS = 200  # rows


class Transformation(LabelLearner):
    """A multi-label learner made of single-label ones."""

    wide: ClassVar[bool] = True
    base: Learner

    @abstractmethod
    def _scores(self, labels: int) -> int:
        """How many scores its base models give between them, which decides their memory."""

    def objection(self, schema: Schema) -> str | None:
        name = type(self).__name__
        if reason := super().objection(schema):
            return reason
        if not self.base.single_label:
            return f"{name} needs a base that predicts one class, such as SGD, not {self.base}."
        if self._scores(schema.n_outputs) * schema.n_features > MAX_WEIGHTS:
            return (
                f"{name} would need too much memory for {schema.n_outputs:,} labels and "
                f"{schema.n_features:,} features. Use SMART, or keep fewer labels."
            )
        return self.base.objection(with_classes(schema, BINARY))


def with_classes(schema: Schema, classes: Sequence[str]) -> Schema:
    """The same features with one class per row."""
    return replace(schema, classes=tuple(classes), labels=())


def run(model: Model, block: Block, train: bool) -> np.ndarray:
    return model.test_then_train(block) if train else model.predict(block)


def for_label(block: Block, label: int) -> Block:
    """The rows with one label as their class."""
    return block.with_targets(block.y[:, label].astype(np.int64))


def each(work: Callable[[Item], Outcome], items: Sequence[Item], rows: int) -> list[Outcome]:
    """Independent work on so many rows, across the cores if they are enough to pay for that."""
    return parallel_map(work, items) if rows >= _WORTH_THREADS else [work(item) for item in items]


def batches(block: Block, train: bool, due: Callable[[], int]) -> Iterator[slice]:
    """Slices that each end on the learnable row that completes a batch, or with the block.

    `due` gives the learnable rows that the present batch lacks. It is asked before each slice.
    """
    learnable = np.flatnonzero(block.learnable) if train else ()
    start = used = 0
    while start < len(block):
        used += due()
        end = int(learnable[used - 1]) + 1 if used <= len(learnable) else len(block)
        yield slice(start, end)
        start = end


def stacked_weights(
    labels: Sequence[str], models: Sequence[Model], schema: Schema
) -> list[WeightsView]:
    """The weights of linear models, a row for each, where the features are few enough to show."""
    if schema.n_features + len(labels) > 200:
        return []
    views = [view for model in models for view in model.describe()[:1]]
    if len(views) < len(models) or not all(isinstance(view, WeightsView) for view in views):
        return []
    columns = {name: c for c, name in enumerate(dict.fromkeys(n for v in views for n in v.columns))}
    values = np.zeros((len(views), len(columns)))
    for row, view in zip(values, views, strict=True):
        row[[columns[name] for name in view.columns]] = view.values[-1]
    return [WeightsView(views[0].title, tuple(labels), tuple(columns), values)]
