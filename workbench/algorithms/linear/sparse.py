"""Gradient descent on sparse rows, at a cost in their non-zeros.

Centring would fill the rows, so each feature is divided by its largest size so far. Each has its
own step (AdaGrad: Duchi, Hazan and Singer, 2011), so that rare features are learned too.
"""

import math
from typing import NamedTuple

import numpy as np

from workbench.algorithms.columns import SparseRows, entry, sparse_rows, value_columns, weights_view
from workbench.algorithms.linear.losses import finish, judge_one, pull_many, report_many
from workbench.core import lanes
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.learner import OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import WeightsView

STEP = 1.0
DAMPING = 0.25  # added to a feature's squared gradients, so that a slight first one moves it little
SETTLED = 400.0  # they count up to here: the step never dies away, and drift can be followed
SLIGHT = 1e-3  # a smaller gradient is not worth a pass over the row
TINY = 1e-300


class SparseLinear(NamedTuple):
    loss: int
    rate: float
    penalty: float
    first: Ints
    # A row per column, and one for the bias: its largest size, then each score's weight and
    # squared gradients. Together and in single precision, they take one read from memory.
    table: Array
    lengths: Floats  # the rows that moved the weights, and the sum of their squared lengths


class SparseLinearModel(OnePassModel):
    reads_sparse = True

    def __init__(self, schema: Schema, loss: int, rate: float, penalty: float) -> None:
        super().__init__(schema)
        first, width = value_columns(schema)
        self.scores = 1 if schema.n_outputs == 2 else schema.n_outputs
        table = np.zeros((width + 1, 1 + 2 * self.scores), np.float32)
        self.state = SparseLinear(loss, rate, penalty, first, table, np.zeros(2))

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        rows, same = sparse_rows(block.X), block.X_test is None
        tests = rows if same else sparse_rows(block.X_test)
        work = np.empty((2, lanes.padded(self.scores)))
        _run(self.state, tests, rows, same, block.y, block.w, out, train, work)
        finish(self.state.loss, out)

    def describe(self) -> list[WeightsView]:
        rows, weights = self.schema.classes[-self.scores :], self.state.table[:-1, 1::2].T
        return [weights_view("Weights of the scaled features", self.schema, rows, weights)]


@kernel(inline=True)
def _scaled(s: SparseLinear, rows: SparseRows, k: int) -> tuple[np.uint64, float]:
    column, value = entry(s.first, rows[1][k], rows[2][k])
    return column, value / max(s.table[column, 0], abs(value), TINY)


@kernel(inline=True)
def _score(s: SparseLinear, rows: SparseRows, i: int, c: int) -> float:
    total = np.float64(s.table[-1, 1 + 2 * c])
    for k in range(rows[0][i], rows[0][i + 1]):
        column, z = _scaled(s, rows, k)
        total += z * s.table[column, np.uint64(1 + 2 * c)]
    return total


@kernel(inline=True)
def _observe(s: SparseLinear, rows: SparseRows, i: int) -> None:
    length = 1.0
    for k in range(rows[0][i], rows[0][i + 1]):
        column, value = entry(s.first, rows[1][k], rows[2][k])
        s.table[column, 0] = max(s.table[column, 0], abs(value))
        length += _scaled(s, rows, k)[1] ** 2
    s.lengths[0] += 1
    s.lengths[1] += length


@kernel(inline=True)
def _nudge(s: SparseLinear, cell: Array, c: int, gradient: float, step: float) -> None:
    weight, squares = np.uint64(1 + 2 * c), np.uint64(2 + 2 * c)
    total = cell[squares] + gradient * gradient
    cell[squares] = min(total, SETTLED)
    step /= math.sqrt(np.float32(total + DAMPING))
    cell[weight] += step * gradient - min(step * s.penalty, 1.0) * cell[weight]


@kernel(inline=True)
def _move(s: SparseLinear, rows: SparseRows, i: int, c: int, gradient: float) -> None:
    step = s.rate * STEP * math.sqrt(s.lengths[0] / s.lengths[1])
    _nudge(s, s.table[-1], c, gradient, s.rate * STEP)
    for k in range(rows[0][i], rows[0][i + 1]):
        column, z = _scaled(s, rows, k)
        if z:
            _nudge(s, s.table[column], c, gradient * z, step)


@kernel
def _run(
    s: SparseLinear,
    tests: SparseRows,
    rows: SparseRows,
    same: bool,
    y: Ints,
    w: Floats,
    out: Floats,
    train: bool,
    work: Floats,
) -> None:
    scores, pulls = work[0, : s.table.shape[1] // 2], work[1]
    for i in range(len(y)):
        learns = train and y[i] >= 0 and w[i] > 0
        for turn in range(0 if len(out) else 1, 2 if learns else 1):
            if turn and same and len(out):
                continue
            for c in range(len(scores)):
                scores[c] = _score(s, rows if turn else tests, i, c)
            report = scores if turn else out[i]
            if out.shape[1] == 2:
                pulls[0] = judge_one(s.loss, scores[0], y[i], not turn, report)
            else:
                report_many(s.loss, scores, pulls, not turn, report)
        if not learns:
            continue
        if out.shape[1] != 2:
            pull_many(s.loss, scores, y[i], pulls)
        observed = False
        for c in range(len(scores)):
            if abs(pulls[c]) > SLIGHT:
                if not observed:
                    _observe(s, rows, i)
                    observed = True
                _move(s, rows, i, c, w[i] * pulls[c])
