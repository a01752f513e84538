"""The contract of learners."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.component import Component
from workbench.core.errors import DataError, ParameterError
from workbench.core.schema import Schema

MAX_DENSE_FEATURES = 20_000  # wider sparse streams need a learner that keeps them sparse
MAX_CELLS = 200_000_000  # models times features times classes: several GB in a tree or naive Bayes
MAX_EVENTS = 10_000  # the latest so many are kept
_FIT_ROWS = 512


class Event(NamedTuple):
    """Something that a model did by itself, at the row with this id."""

    row: int
    kind: str  # such as "warning" or "reset"
    detail: str = ""


class Model(ABC):
    """A learner at work.

    Outputs have a row per input row: class probabilities that sum to 1, or a score from 0 to 1
    per label. Block size never changes them. Rows that are not `learnable` are predicted and leave
    no trace, not even in counters or random draws: evaluators rely on that to hold labels back.
    """

    # No row of an uncertain tuple affects the outputs for its other rows, so scoring is cheaper.
    learns_whole_tuples: ClassVar[bool] = False

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.events: deque[Event] = deque(maxlen=MAX_EVENTS)

    @abstractmethod
    def predict(self, block: Block) -> Floats:
        """Outputs for `block.test_inputs`. The model does not change."""

    @abstractmethod
    def test_then_train(self, block: Block) -> Floats:
        """Predict each row and then learn from it, as a row-by-row run would."""

    def learn(self, block: Block) -> None:
        self.test_then_train(block)

    def fit(self, block: Block) -> Iterator[float]:
        """Learn a whole training set in short steps, yielding the share done after each.

        Evaluators of finite data call it once, on a fresh model. A model that does better when it
        sees all rows together overrides it.
        """
        start = 0
        while start < len(block):
            end = min(start + _FIT_ROWS, len(block))
            while (
                self.schema.uncertain and end < len(block) and block.ids[end] == block.ids[end - 1]
            ):
                end += 1
            self.learn(block[start:end])
            start = end
            yield end / len(block)

    def take_events(self) -> list[Event]:
        """The events since the last call, in order."""
        if not self.events:
            return []
        events = sorted(self.events)
        self.events.clear()
        return events

    def size(self) -> int:
        """The bytes that the model's arrays hold."""
        return _array_bytes(self)

    def counters(self) -> dict[str, float]:
        """Figures of its own to report beside the metrics, such as members trained."""
        return {}

    def describe(self) -> list[Any]:
        """Its inner state as plain data for the inspector: views from `core.views`."""
        return []

    def _check_width(self, block: Block) -> None:
        """Kernels check no bounds, so rows of another stream must never reach them."""
        if block.X.shape[1] != (width := self.schema.n_features):
            raise DataError(f"The model has {width} features; the rows have {block.X.shape[1]}.")


class OnePassModel(Model):
    """A model whose one loop, usually a kernel, predicts, learns or does both."""

    reads_sparse: ClassVar[bool] = False  # otherwise sparse rows arrive dense, a few at a time

    @abstractmethod
    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        """For each row: fill its row of `out`, if `out` has rows; then learn it, if `train`."""

    def predict(self, block: Block) -> Floats:
        return self._run(block, len(block), False)

    def test_then_train(self, block: Block) -> Floats:
        return self._run(block, len(block), True)

    def learn(self, block: Block) -> None:
        self._run(block, 0, True)

    def _run(self, block: Block, outputs: int, train: bool) -> Floats:
        self._check_width(block)
        out = np.empty((outputs, self.schema.n_outputs))
        if self.reads_sparse or not block.sparse:
            self._pass(block, out, train)
        else:
            start = 0
            for piece in block.dense_pieces():
                self._pass(piece, out[start : start + len(piece)], train)
                start += len(piece)
        return out


class Learner(Component):
    """A description of a classifier."""

    kind: ClassVar[str] = "learner"
    single_label: ClassVar[bool] = True
    multi_label: ClassVar[bool] = False
    wide: ClassVar[bool] = False  # handles any number of sparse features
    stepless: ClassVar[str] = "No filter"  # its name beside copies of itself that have `steps`

    @abstractmethod
    def _build(self, schema: Schema, seed: int) -> Model:
        """A fresh model for a schema that has passed `objection`."""

    def build(self, schema: Schema, seed: int = 1) -> Model:
        """A fresh model, which has learned nothing."""
        if reason := self.objection(schema):
            raise ParameterError(reason)
        return self._build(schema, seed)

    def steps(self) -> tuple[tuple[Component, ...], Learner]:
        """What prepares the rows that it learns from, in order, and the learner without that."""
        return (), self

    def objection(self, schema: Schema) -> str | None:
        name = type(self).__name__
        if schema.multi_label and not self.multi_label:
            return f"{name} predicts one class per row. Use BinaryRelevance(base={name}())."
        if not schema.multi_label and not self.single_label:
            return f"{name} needs a multi-label stream. Use a learner such as HoeffdingTree."
        if schema.sparse and schema.n_features > MAX_DENSE_FEATURES and not self.wide:
            return (
                f"{name} handles up to {MAX_DENSE_FEATURES:,} features, and the stream has "
                f"{schema.n_features:,}. Use SGD or MultinomialNaiveBayes, or hash the features."
            )
        return None


def overcrowding(models: int, schema: Schema) -> str | None:
    """The objection to keeping so many models at once, if they cannot fit in memory."""
    if models > 1 and models * schema.n_features * schema.n_outputs > MAX_CELLS:
        return (
            f"{models:,} models of {schema.n_features:,} features and {schema.n_outputs:,} "
            f"{'labels' if schema.multi_label else 'classes'} would need too much memory. "
            "Use fewer of them, or hash the features."
        )
    return None


def _array_bytes(model: Model) -> int:
    """It is asked for at every result, so the commonest kinds of value are tried first."""
    total, seen = 0, set()
    reached: list[Any] = [model]
    for value in reached:
        if isinstance(value, (int, float, str, Event)) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, np.ndarray):
            total += value.nbytes
        elif isinstance(value, (tuple, list, deque)):
            reached += value
        elif isinstance(value, dict):
            reached += value.values()
        elif isinstance(value, Block):
            reached += (value.X, value.y, value.w, value.ids)
        elif not isinstance(value, (Schema, type, Component)):
            reached += getattr(value, "__dict__", {}).values()
    return total
