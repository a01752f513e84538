"""Multinomial naive Bayes (McCallum and Nigam, 1998)."""

from typing import ClassVar, NamedTuple

import numpy as np

from workbench.algorithms.columns import (
    SparseRows,
    ValuePicks,
    add_picked,
    entry,
    pick,
    raise_picked,
    sparse_rows,
    too_large,
    value_columns,
    value_picks,
    weights_view,
)
from workbench.algorithms.elementary import log
from workbench.algorithms.linear.losses import copy_out, sigmoid, softmax
from workbench.algorithms.visits import RowVisits, count_visits, read_inputs, row_visits, visit
from workbench.core import lanes
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, load, store
from workbench.core.learner import Learner, Model, OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import WeightsView

PRIOR, TOTAL, LOG_PRIOR, LOG_TOTAL = range(4)
UNSEEN = -1e300  # the log-prior of a class without rows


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
    nominal: ValuePicks
    counted: Floats  # for a dense row: 1 for each other feature, whose value is an amount
    counts: Floats  # classes by columns, padded
    logs: Floats  # of the smoothed counts, for dense rows; sparse ones may be too wide to keep them
    classes: Floats  # a row per class, by PRIOR, TOTAL, LOG_PRIOR and LOG_TOTAL
    room: Floats  # scratch space, padded


class _WordCounts(OnePassModel):
    reads_sparse = True

    def __init__(self, schema: Schema, smoothing: float) -> None:
        super().__init__(schema)
        first, width = value_columns(schema)
        nominal, classes = np.flatnonzero(first), schema.n_outputs
        total = smoothing * (width - len(nominal))
        counted = np.zeros(0 if schema.sparse else lanes.padded(schema.n_features))
        if not schema.sparse:
            counted[np.delete(np.arange(schema.n_features), nominal)] = 1
        logs = lanes.table(classes, 0 if schema.sparse else width)
        logs += np.log(smoothing)
        if not schema.sparse:
            logs[:, nominal] = 0
        self.state = MultinomialState(
            smoothing,
            first,
            value_picks(first),
            counted,
            counts=lanes.table(classes, width),
            logs=logs,
            classes=np.tile([0, total, UNSEEN, np.log(total)], (classes, 1)),
            room=np.zeros(lanes.padded(classes)),
        )

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        if self.schema.sparse:
            rows, tests = sparse_rows(block.X), sparse_rows(block.test_inputs)
            _run_sparse(self.state, tests, rows, block.y, block.w, out, train)
        else:
            amounts = lanes.table(1, self.schema.n_features)[0]
            _run_dense(self.state, row_visits(block.dense(), out, train), amounts)

    def describe(self) -> list[WeightsView]:
        s, width = self.state, value_columns(self.schema)[1]
        logs = np.log(s.counts[:, :width] + s.smoothing) - s.classes[:, LOG_TOTAL, None]
        title = "Log-probabilities against the mean of the classes"
        return [weights_view(title, self.schema, self.schema.classes, logs - logs.mean(axis=0))]


@kernel(inline=True)
def _posterior(s: MultinomialState, draws: float, out: Floats) -> None:
    """Turn each class's sum of log-counts over the draws into its probability."""
    for c in range(len(out)):
        out[c] += s.classes[c, LOG_PRIOR] - draws * s.classes[c, LOG_TOTAL]
    if len(out) == 2:
        second = sigmoid(out[1] - out[0])
        out[0], out[1] = 1 - second, second
    else:
        softmax(out, 1.0, s.room)
        copy_out(s.room, out)


@kernel(inline=True)
def _count_row(figures: Floats, draws: float, w: float) -> None:
    figures[PRIOR] += w
    figures[TOTAL] += w * draws
    figures[LOG_PRIOR], figures[LOG_TOTAL] = log(figures[PRIOR]), log(figures[TOTAL])


@kernel(inline=True)
def _count_values(s: MultinomialState, counts: Floats, logs: Floats, w: float) -> None:
    p = s.nominal
    raise_picked(p, counts, w)
    for at in range(0, len(p.columns), WIDTH):
        store(s.room, 0, log(lanes.gather(counts, p.columns, at) + s.smoothing))
        for lane in range(WIDTH):
            logs[p.columns[np.uint64(at + lane)]] = s.room[lane]
        logs[p.spare] = 0.0


@kernel(inline=True, reorder=True)
def _visit_dense(s: MultinomialState, rows: RowVisits, amounts: Floats) -> None:
    for turn in range(count_visits(rows)):
        i, x, predicts, learns = visit(rows, turn)
        sums = lanes.full(0)
        for at in range(0, len(amounts), WIDTH):
            values = read_inputs(x, at) * load(s.counted, at)
            store(amounts, at, lanes.where(values > 0, values, 0.0))
            sums += load(amounts, at)
        pick(s.nominal, x)
        known = 0
        for column in s.nominal.columns:
            known += column != s.nominal.spare
        draws = lanes.total(sums) + known
        if predicts:
            for c in range(len(s.logs)):
                sums, logs = lanes.full(0), s.logs[c]
                for at in range(0, len(amounts), WIDTH):
                    sums += load(amounts, at) * load(logs, at)
                rows.out[i, c] = lanes.total(add_picked(s.nominal, logs, sums))
            _posterior(s, draws, rows.out[i])
        if learns:
            w, counts, logs = rows.w[i], s.counts[rows.y[i]], s.logs[rows.y[i]]
            for at in range(0, len(amounts), WIDTH):
                store(counts, at, load(counts, at) + w * load(amounts, at))
                store(logs, at, log(load(counts, at) + s.smoothing))
            _count_values(s, counts, logs, w)
            _count_row(s.classes[rows.y[i]], draws, w)


@kernel(reorder=True, compact=True)
def _run_small(s: MultinomialState, rows: RowVisits, amounts: Floats) -> bool:
    """The same loop, but the compiler knows the shapes here, and does away with the inner loops."""
    two = len(s.logs) == 2 and rows.out.shape[1] == 2
    if not two or len(amounts) != WIDTH or len(s.nominal.columns):
        return False
    _visit_dense(s, rows, amounts)
    return True


@kernel(reorder=True, compact=True)
def _run_dense(s: MultinomialState, rows: RowVisits, amounts: Floats) -> None:
    if not _run_small(s, rows, amounts):
        _visit_dense(s, rows, amounts)


@kernel(reorder=True)
def _run_sparse(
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
            for c in range(len(s.counts)):
                total = draws = 0.0
                for k in range(tests[0][i], tests[0][i + 1]):
                    column, amount = entry(s.first, tests[1][k], tests[2][k])
                    total += max(amount, 0.0) * log(s.counts[c, column] + s.smoothing)
                    draws += max(amount, 0.0)
                out[i, c] = total
            _posterior(s, draws, out[i])
        if train and y[i] >= 0 and w[i] > 0:
            draws = 0.0
            for k in range(rows[0][i], rows[0][i + 1]):
                column, amount = entry(s.first, rows[1][k], rows[2][k])
                s.counts[y[i], column] += w[i] * max(amount, 0.0)
                draws += max(amount, 0.0)
            _count_row(s.classes[y[i]], draws, w[i])
