"""The two learners that every other should beat."""

from typing import ClassVar

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model, OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import TableView


class MajorityClass(Learner):
    """Predicts the class seen most often so far."""

    wide: ClassVar[bool] = True

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Counts(schema, forget=False)


class NoChange(Learner):
    """Predicts the class of the previous row: hard to beat where classes come in runs."""

    wide: ClassVar[bool] = True

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Counts(schema, forget=True)


class _Counts(OnePassModel):
    reads_sparse = True

    def __init__(self, schema: Schema, forget: bool) -> None:
        super().__init__(schema)
        self.counts = np.zeros(schema.n_outputs)
        self.forget = forget

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        _count(self.counts, self.forget, block.y, block.w, out, train)

    def describe(self) -> list[TableView]:
        return [TableView("Classes", self.schema.classes, ("Weight",), self.counts[:, None].copy())]


@kernel
def _count(counts: Floats, forget: bool, y: Ints, w: Floats, out: Floats, train: bool) -> None:
    classes = len(counts)
    for i in range(len(y)):
        if len(out):
            total = 0.0
            for c in range(classes):
                total += counts[c]
            for c in range(classes):
                out[i, c] = counts[c] / total if total > 0 else 1 / classes
        if train and y[i] >= 0 and w[i] > 0:
            if forget:
                for c in range(classes):
                    counts[c] = 0.0
            counts[y[i]] += w[i]
