"""Multinomial naive Bayes (McCallum and Nigam, 1998)."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from workbench.algorithms.columns import (
    SparseRows,
    entry,
    sparse_rows,
    too_large,
    value_columns,
    weights_view,
)
from workbench.algorithms.linear.losses import softmax
from workbench.core.arrays import Floats, Ints, Matrix
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model, OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import WeightsView


class MultinomialNaiveBayes(Learner):
    """Naive Bayes for counts, such as those of the words in a text.

    Each class is a distribution over the features, and a row is so many draws from it. A nominal
    value counts as one draw. Missing and negative values count as none.

    >>> schema = Schema.numeric(2)
    >>> model = MultinomialNaiveBayes().build(schema)
    >>> model.learn(Block.of(schema, [[3, 0], [0, 3]], [0, 1]))
    >>> model.predict(Block.of(schema, [[1, 0]])).round(3).tolist()
    [[0.8, 0.2]]
    """

    wide: ClassVar[bool] = True

    smoothing: float = param(1.0, "Added to every count; 1 is Laplace's rule.", ge=1e-10, le=1e10)

    def objection(self, schema: Schema) -> str | None:
        return super().objection(schema) or too_large(type(self).__name__, schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        return _WordCounts(schema, self.smoothing)


class MultinomialState(NamedTuple):
    smoothing: float
    first: Ints
    counts: Floats  # columns by classes
    totals: Floats  # of each class's counts, with their smoothing
    prior: Floats


class _WordCounts(OnePassModel):
    reads_sparse = True

    def __init__(self, schema: Schema, smoothing: float) -> None:
        super().__init__(schema)
        first, width = value_columns(schema)
        classes = schema.n_outputs
        totals = np.full(classes, smoothing * (width - np.count_nonzero(first)))
        counts = np.zeros((width, classes))
        self.state = MultinomialState(smoothing, first, counts, totals, np.zeros(classes))

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        rows = _entries(block.X)
        tests = rows if block.X_test is None else _entries(block.X_test)
        _run(self.state, tests, rows, block.y, block.w, out, train)

    def describe(self) -> list[WeightsView]:
        s = self.state
        logs = np.log((s.counts + s.smoothing) / s.totals).T
        title = "Log-probabilities against the mean of the classes"
        return [weights_view(title, self.schema, self.schema.classes, logs - logs.mean(axis=0))]


def _entries(X: Matrix) -> SparseRows:
    if not isinstance(X, np.ndarray):
        return sparse_rows(X)
    rows, width = X.shape
    starts = np.arange(0, X.size + 1, width, dtype=np.uint32)
    return starts, np.tile(np.arange(width, dtype=np.uint32), rows), X.ravel()


@kernel(inline=True)
def _predict(s: MultinomialState, rows: SparseRows, i: int, out: Floats) -> None:
    for c in range(len(out)):
        out[c] = math.log(s.prior[c] + 1e-300)
    draws = 0.0
    for k in range(rows[0][i], rows[0][i + 1]):
        column, amount = entry(s.first, rows[1][k], rows[2][k])
        if amount > 0:
            draws += amount
            for c in range(len(out)):
                out[c] += amount * math.log(s.counts[column, c] + s.smoothing)
    for c in range(len(out)):
        out[c] -= draws * math.log(s.totals[c])
    softmax(out, 1.0, out)


@kernel(inline=True)
def _learn(s: MultinomialState, rows: SparseRows, i: int, c: int, w: float) -> None:
    draws = 0.0
    for k in range(rows[0][i], rows[0][i + 1]):
        column, amount = entry(s.first, rows[1][k], rows[2][k])
        if amount > 0:
            draws += amount
            s.counts[column, c] += w * amount
    s.totals[c] += w * draws
    s.prior[c] += w


@kernel
def _run(
    s: MultinomialState,
    tests: SparseRows,
    rows: SparseRows,
    y: Ints,
    w: Floats,
    out: Floats,
    train: bool,
) -> None:
    for i in range(len(y)):
        if len(out):
            _predict(s, tests, i, out[i])
        if train and y[i] >= 0 and w[i] > 0:
            _learn(s, rows, i, y[i], w[i])
