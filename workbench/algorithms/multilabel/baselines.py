"""The two multi-label learners that every other should beat."""

from typing import ClassVar

import numpy as np

from workbench.algorithms.multilabel.label_sets import SetCounts, as_matrix, as_sets, set_name
from workbench.core.block import Block
from workbench.core.labels import Decision, LabelLearner, LabelModel
from workbench.core.learner import Model
from workbench.core.schema import Schema
from workbench.core.views import TableView


class MajorityLabelSet(LabelLearner):
    """Predicts the label set seen most often so far."""

    wide: ClassVar[bool] = True

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Majority(schema)


class PersistentLabelSet(LabelLearner):
    """Predicts the labels of the previous row: the baseline of Kappa-T."""

    wide: ClassVar[bool] = True

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Persistent(schema)


class _Majority(LabelModel):
    def __init__(self, schema: Schema) -> None:
        super().__init__(schema)
        self.counts = SetCounts()

    def _decide(self, block: Block, train: bool) -> Decision:
        predicted = []
        weights = (block.w * block.learnable * train).tolist()
        for one, unknown, w in zip(
            as_sets(block.y > 0), as_sets(block.y < 0), weights, strict=True
        ):
            predicted.append(self.counts.commonest)
            if w:  # a missing label is taken to be as predicted
                self.counts.add(one | (predicted[-1] & unknown), w)
        return Decision.of(as_matrix(predicted, self.schema.n_outputs).astype(np.float64))

    def describe(self) -> list[TableView]:
        sets = self.counts.top(30)
        names = tuple(set_name(one, self.schema.labels) for one in sets)
        values = np.array([self.counts.weights[one] for one in sets]).reshape(-1, 1)
        return [TableView("The commonest label sets", names, ("Weight",), values)]


class _Persistent(LabelModel):
    def __init__(self, schema: Schema) -> None:
        super().__init__(schema)
        self.previous = np.zeros(schema.n_outputs, np.int8)

    def _decide(self, block: Block, train: bool) -> Decision:
        values = np.vstack([self.previous, block.y])
        known = (values >= 0) & np.append(True, (block.w > 0) & train)[:, None]
        latest = np.maximum.accumulate(known * np.arange(len(values))[:, None])
        values = np.take_along_axis(values, latest, axis=0)
        self.previous = values[-1].copy()
        return Decision.of(values[:-1].astype(np.float64))

    def describe(self) -> list[TableView]:
        values = self.previous[:, None].astype(np.float64)
        return [TableView("The previous row", self.schema.labels, ("Present",), values)]
