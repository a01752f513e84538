"""A learner with filters of its own."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from workbench.algorithms.ensembles.members import with_schema
from workbench.algorithms.trees.hoeffding_tree import HoeffdingTree
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.component import Component, param
from workbench.core.errors import ParameterError
from workbench.core.labels import Decision, LabelModel, decide
from workbench.core.learner import Event, Learner, Model
from workbench.core.schema import Schema
from workbench.core.stream import Chain, Filter


class Pipeline(Learner):
    """Filters the inputs, then hands them to another learner.

    The filters learn only from the rows that the learner learns from, never from test rows.

    >>> from workbench import Experiment
    >>> learner = Pipeline(filters=["SelectFeatures('1-2')", "Scale"], base="NaiveBayes")
    >>> Experiment(stream="SEA", learners=[learner], rows=5000).run().rows
    5000
    """

    multi_label: ClassVar[bool] = True
    wide: ClassVar[bool] = True

    filters: tuple[Filter, ...] = param((), "What is done to the inputs, in order.")
    base: Learner = param(HoeffdingTree(), "The learner that gets the filtered rows.")

    def steps(self) -> tuple[tuple[Component, ...], Learner]:
        steps, rest = self.base.steps()
        return (*self.filters, *steps), rest

    def objection(self, schema: Schema) -> str | None:
        for one in self.filters:
            if one.stream_only:
                return _belongs_in_stream(one, one.stream_only)
        try:
            chain = Chain(self.filters, schema)
        except ParameterError as error:
            return str(error)
        for one, step in zip(self.filters, chain.steps, strict=True):
            if (step.schema.classes, step.schema.labels) != (schema.classes, schema.labels):
                return _belongs_in_stream(one, "alters labels")
        return self.base.objection(chain.schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        chain = Chain(self.filters, schema, seed)
        base = self.base.build(chain.schema, seed)
        return (_LabelPipe if schema.multi_label else _Pipe)(schema, chain, base)


def _belongs_in_stream(one: Filter, why: str) -> str:
    name = type(one).__name__
    return f"{name} {why}, so it cannot be in a Pipeline. Use Filtered(stream, [{name}()])."


class _Pipe(Model):
    def __init__(self, schema: Schema, chain: Chain, base: Model) -> None:
        super().__init__(schema)
        self.chain, self.base = chain, base

    def _filtered(self, block: Block, learn: bool) -> Block:
        if not len(block):
            return Block.of(self.chain.schema, np.empty((0, self.chain.schema.n_features)))
        self._check_width(block)
        if block.X_test is None or not learn:
            return self.chain.apply(block.with_inputs(block.test_inputs), learn)
        X = self.chain.apply(block.test_before_train()).X
        tested = np.arange(0, 2 * len(block), 2)
        return block.with_inputs(X[tested + 1], X[tested])

    def predict(self, block: Block) -> Floats:
        return self.base.predict(self._filtered(block, False))

    def test_then_train(self, block: Block) -> Floats:
        return self.base.test_then_train(self._filtered(block, True))

    def learn(self, block: Block) -> None:
        self.base.learn(self._filtered(block.with_inputs(block.X), True))

    def fit(self, block: Block) -> Iterator[float]:
        if len(rows := block[block.learnable]):
            yield from self.base.fit(self.chain.fit(rows))

    def take_events(self) -> list[Event]:
        return self.base.take_events()

    def counters(self) -> dict[str, float]:
        return self.base.counters()

    def describe(self) -> list[Any]:
        return with_schema(self.base)


class _LabelPipe(_Pipe, LabelModel):
    """Passes on the label sets that its base chooses."""

    def _decide(self, block: Block, train: bool) -> Decision:
        return decide(self.base, self._filtered(block, train), train)
