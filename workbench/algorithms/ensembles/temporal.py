"""Previous labels as features, after Žliobaitė, Bifet, Read, Pfahringer and Holmes (2015)."""

from dataclasses import replace
from typing import Any

import numpy as np

from workbench.algorithms.ensembles.members import Wrapper, with_schema
from workbench.algorithms.trees.hoeffding_tree import HoeffdingTree
from workbench.core.arrays import Floats, Matrix
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.learner import Event, Learner, Model
from workbench.core.schema import Feature, Schema


class TemporallyAugmented(Wrapper):
    """Gives a learner the labels of the previous rows as further features.

    Where classes come in runs, as in the electricity data, this is often what it takes to beat
    NoChange (Žliobaitė and others, 2015).

    >>> TemporallyAugmented(lags=2).build(Schema.numeric(1)).model.schema.features[-1]
    Feature(name='class 2 rows ago', values=('0', '1'))
    """

    base: Learner = param(HoeffdingTree(), "The learner that gets the further features.")
    lags: int = param(1, "How many previous labels it gets.", ge=1, le=1_000)

    def _widen(self, schema: Schema) -> Schema:
        ago = ["1 row", *(f"{lag} rows" for lag in range(2, self.lags + 1))]
        added = (Feature(f"{schema.target} {rows} ago", schema.classes) for rows in ago)
        return replace(schema, features=(*schema.features, *added))

    def objection(self, schema: Schema) -> str | None:
        return super().objection(self._widen(schema))

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Augmented(schema, self.base.build(self._widen(schema), seed), self.lags)


class _Augmented(Model):
    def __init__(self, schema: Schema, model: Model, lags: int) -> None:
        super().__init__(schema)
        self.model = model
        self.recent = np.full(lags, np.nan)  # from old to new; missing at the start

    def predict(self, block: Block) -> Floats:
        return self.model.predict(_widened(block, np.tile(self.recent[::-1], (len(block), 1))))

    def test_then_train(self, block: Block) -> Floats:
        return self.model.test_then_train(self._advance(block))

    def learn(self, block: Block) -> None:
        self.model.learn(self._advance(block))

    def _advance(self, block: Block) -> Block:
        learnable, lags = block.learnable, len(self.recent)
        labels = np.concatenate([self.recent, block.y[learnable]])
        before = np.arange(len(block)) if learnable.all() else np.cumsum(learnable) - learnable
        self.recent = labels[-lags:].copy()
        return _widened(block, labels.take(before[:, None] + np.arange(lags)[::-1]))

    def take_events(self) -> list[Event]:
        return self.model.take_events()

    def counters(self) -> dict[str, float]:
        return self.model.counters()

    def describe(self) -> list[Any]:
        return with_schema(self.model)


def _widened(block: Block, columns: Floats) -> Block:
    def widen(X: Matrix) -> Matrix:
        if not block.sparse:
            return np.concatenate([X, columns], axis=1)
        from scipy import sparse

        return sparse.hstack([X, sparse.csr_array(columns)], format="csr")

    return block.with_inputs(widen(block.X), None if block.X_test is None else widen(block.X_test))
