"""What the methods share that hand a multi-label problem to single-label learners."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from workbench.algorithms.linear.sgd import SGD
from workbench.core.block import Block
from workbench.core.labels import LabelLearner
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.views import WeightsView

LOGISTIC = SGD(loss="logistic")
BINARY = ("absent", "present")
MAX_WEIGHTS = 100_000_000  # features times the models or classes that each keep a number for them
_SHOWN_MODELS = 30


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


def label_views(labels: Sequence[str], models: Sequence[Model]) -> list[Any]:
    """The first models' own views or, if they are linear, their weights as one."""
    views = [view for model in models[:_SHOWN_MODELS] for view in model.describe()[:1]]
    if len(views) < len(models[:_SHOWN_MODELS]):
        return []
    if all(isinstance(view, WeightsView) for view in views):
        columns = {
            name: c for c, name in enumerate(dict.fromkeys(n for v in views for n in v.columns))
        }
        values = np.zeros((len(views), len(columns)))
        for row, view in zip(values, views, strict=True):
            row[[columns[name] for name in view.columns]] = view.values[-1]
        title = "Weights" + (
            f" of the first {len(views)} labels" if len(views) < len(models) else ""
        )
        return [WeightsView(title, tuple(labels[: len(views)]), tuple(columns), values)]
    titled = []
    for label, model, view in zip(labels, models, views, strict=False):
        own = {"schema": view.schema or model.schema} if hasattr(view, "schema") else {}
        titled.append(replace(view, title=f"{label}: {view.title}", **own))
    return titled
