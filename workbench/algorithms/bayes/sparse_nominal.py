"""Naive Bayes for sparse rows of nominal features, such as words that are present or absent.

It is the same model as for dense rows. Each class keeps the score of a row of zeros, so that
scoring costs only a row's other values: multi-label methods score each row hundreds of times.
"""

import math
from typing import NamedTuple

import numpy as np

from workbench.algorithms.columns import SparseRows, sparse_rows
from workbench.algorithms.linear.losses import copy_out, softmax
from workbench.core import lanes
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.learner import OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import DensityView

RUN = 256  # ratios that are multiplied before a logarithm is taken


class SparseBayes(NamedTuple):
    """Counts include Laplace's 1 for each value."""

    starts: Array  # by feature: the cell of its value 1
    prior: Floats
    blank: Floats  # by class: the log probability of it and a row of zeros; NaN if out of date
    totals: Floats  # classes by features
    zeros: Floats
    cells: Floats


class SparseNominalModel(OnePassModel):
    reads_sparse = True

    def __init__(self, schema: Schema) -> None:
        super().__init__(schema)
        sizes, classes = schema.cardinalities, schema.n_outputs
        self.state = SparseBayes(
            (np.cumsum(sizes - 1) - (sizes - 1)).astype(np.uint32),
            np.zeros(classes),
            np.full(classes, -math.inf),
            np.tile(sizes.astype(np.float64), (classes, 1)),
            np.ones((classes, len(sizes))),
            np.ones((classes, (sizes - 1).sum())),
        )

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        rows = sparse_rows(block.X)
        tests = rows if block.X_test is None else sparse_rows(block.X_test)
        room = np.empty(lanes.padded(self.schema.n_outputs))
        _run(self.state, tests, rows, block.y, block.w, out, train, room)

    def describe(self) -> list[DensityView]:
        s, sizes = self.state, self.schema.cardinalities.tolist()
        frequencies = {
            j: np.column_stack([s.zeros[:, j], s.cells[:, start : start + sizes[j] - 1]])
            / s.totals[:, j, None]
            for j, start in enumerate(s.starts.tolist())
        }
        prior = (
            s.prior / s.prior.sum() if s.prior.any() else np.full(len(s.prior), 1 / len(s.prior))
        )
        unknown = np.full(s.zeros.shape, np.nan)
        return [DensityView("Class densities", prior, unknown, unknown, frequencies)]


@kernel(reorder=True)
def _log_ratio(parts: Floats, totals: Floats) -> float:
    """The sum of the logarithms of the ratios, with few logarithms taken."""
    total = 0.0
    for start in range(0, len(parts), RUN):
        above, below, product = parts[start : start + RUN], totals[start : start + RUN], 1.0
        for j in range(len(above)):
            product *= above[j] / below[j]
        if product > 1e-300:
            total += math.log(product)
        else:  # it has underflowed
            for j in range(len(above)):
                total += math.log(above[j] / below[j])
    return total


@kernel(inline=True)
def _refresh(s: SparseBayes) -> None:
    for c in range(len(s.prior)):
        if math.isnan(s.blank[c]):
            s.blank[c] = math.log(s.prior[c]) + _log_ratio(s.zeros[c], s.totals[c])


@kernel(inline=True)
def _score(s: SparseBayes, rows: SparseRows, i: int, c: int) -> float:
    total, zeros, cells = s.blank[c], s.zeros[c], s.cells[c]
    features, values = rows[1][rows[0][i] : rows[0][i + 1]], rows[2][rows[0][i] : rows[0][i + 1]]
    odds = above = below = 1.0
    for k in range(len(values)):
        j = features[k]
        if values[k] > 0:
            above *= cells[np.uint32(s.starts[j] + np.int32(values[k]) - 1)]
            below *= zeros[j]
        elif values[k] != 0:  # missing
            above *= s.totals[c, j]
            below *= zeros[j]
        if max(above, below) > 1e100:
            odds, above, below = odds * (above / below), 1.0, 1.0
            if not 1e-100 < odds < 1e100:
                total, odds = total + math.log(odds), 1.0
    return total + math.log(odds * (above / below))


@kernel(inline=True)
def _learn(s: SparseBayes, rows: SparseRows, i: int, c: int, w: float) -> None:
    s.prior[c] += w
    s.blank[c] = math.nan
    totals, zeros = s.totals[c], s.zeros[c]
    for j in range(len(zeros)):
        totals[j] += w
        zeros[j] += w
    for k in range(rows[0][i], rows[0][i + 1]):
        j, value = rows[1][k], rows[2][k]
        if value != 0:
            zeros[j] = max(zeros[j] - w, 1.0)
            if value > 0:
                s.cells[c, s.starts[j] + int(value) - 1] += w
            else:
                totals[j] = max(totals[j] - w, 1.0)


@kernel(reorder=True)
def _run(
    s: SparseBayes,
    tests: SparseRows,
    rows: SparseRows,
    y: Ints,
    w: Floats,
    out: Floats,
    train: bool,
    room: Floats,
) -> None:
    for i in range(len(y)):
        if len(out):
            _refresh(s)
            seen = False
            for c in range(len(s.prior)):
                seen |= s.prior[c] > 0
                out[i, c] = _score(s, tests, i, c) if s.prior[c] > 0 else -math.inf
            for c in range(0 if seen else len(s.prior)):
                out[i, c] = 0.0
            softmax(out[i], 1.0, room)
            copy_out(room, out[i])
        if train and y[i] >= 0 and w[i] > 0:
            _learn(s, rows, i, y[i], w[i])
