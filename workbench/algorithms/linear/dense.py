"""Gradient descent on dense rows, whose features are standardised as they come."""

import math
from typing import NamedTuple

import numpy as np

from workbench.algorithms.columns import (
    ValuePicks,
    add_picked,
    pick,
    raise_picked,
    value_columns,
    value_picks,
    weights_view,
)
from workbench.algorithms.linear.losses import (
    HINGE,
    close_rival,
    finish,
    judge_one,
    pull_many,
    report_many,
)
from workbench.algorithms.visits import RowVisits, count_visits, read_inputs, row_visits, visit
from workbench.core import lanes
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, Lanes, load, store, where
from workbench.core.learner import OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import WeightsView

REFRESH = 256  # rows between updates of the scaling and the step, once past the first rows
SAMPLED, SAMPLE = 2_000, 7  # after so many rows, the scaling sees one row in so many
CLIP = 4.0  # deviations; an outlier moves the weights no further than this
FIRST_STEP, LAST_STEP = 0.3, 0.05
WARMING, SETTLING = 25.0, 60.0  # rows over which the step first grows, and then falls
ROWS, DUE, STEP, LIMIT, SINCE, SKIP, OVERLAP, OWED = range(8)


class DenseLinear(NamedTuple):
    loss: int
    rate: float
    penalty: float
    nominal: ValuePicks
    weights: Floats  # scores by columns, then padding, and last the bias
    clock: Floats  # by ROWS, DUE, STEP, LIMIT, SINCE, SKIP, OVERLAP and OWED
    sizes: Floats  # of nominal features
    mean: Floats
    scale: Floats
    known: Floats  # values in `mean`
    spread: Floats  # their squared deviations
    # The values since the last refresh, as deviations from `mean`.
    fresh: Floats
    sums: Floats
    squares: Floats
    previous: Floats  # the last of those rows, scaled
    # A single score's weights lag by OWED times this, the scaled row that was learned last. The
    # next score makes up for that in one product, and so need not wait for the weights to move.
    lag: Floats


class DenseLinearModel(OnePassModel):
    def __init__(self, schema: Schema, loss: int, rate: float, penalty: float) -> None:
        super().__init__(schema)
        first, width = value_columns(schema)
        scores = 1 if schema.n_outputs == 2 else schema.n_outputs
        weights = lanes.table(scores, lanes.padded(width) + 1)
        by_feature = lanes.table(10, schema.n_features)
        by_feature[0, : schema.n_features] = schema.cardinalities
        picks = value_picks(first)
        self.state = DenseLinear(loss, rate, penalty, picks, weights, np.zeros(8), *by_feature)

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        s, rows = self.state, row_visits(block, out, train)
        if self.schema.n_outputs == 2:
            _run_two(s, rows)
        else:
            z = lanes.table(1, self.schema.n_features)[0]
            _run_many(s, rows, z, lanes.table(2, len(s.weights)))
        finish(s.loss, out)

    def describe(self) -> list[WeightsView]:
        s, features = self.state, self.schema.n_features
        weights = s.weights[:, : value_columns(self.schema)[1]].copy()
        weights[:, :features] += s.clock[OWED] * s.lag[:features]
        rows = self.schema.classes[-len(weights) :]
        return [weights_view("Weights of the standardised features", self.schema, rows, weights)]


@kernel(inline=True)
def _scaled(s: DenseLinear, x: Floats, at: int) -> Lanes:
    """The padding gives 0, and so does a missing value."""
    value = (read_inputs(x, at) - load(s.mean, at)) * load(s.scale, at)
    low = where(value < CLIP, value, CLIP)
    return where(value == value, where(low > -CLIP, low, -CLIP), 0.0)


@kernel(inline=True)
def _standardise(s: DenseLinear, x: Floats, z: Floats) -> None:
    for at in range(0, len(z), WIDTH):
        store(z, at, _scaled(s, x, at))
    pick(s.nominal, x)


@kernel(inline=True, reorder=True)
def _score(s: DenseLinear, weights: Floats, z: Floats) -> float:
    sums = lanes.full(0)
    for at in range(0, len(z), WIDTH):
        sums += load(weights, at) * load(z, at)
    return _conclude(s, weights, sums)


@kernel(inline=True, reorder=True)
def _conclude(s: DenseLinear, weights: Floats, sums: Lanes) -> float:
    """The score, from the sums over the scaled features."""
    return lanes.total(add_picked(s.nominal, weights, sums)) + weights[-1]


@kernel(inline=True, reorder=True)
def _score_all(s: DenseLinear, z: Floats, scores: Floats) -> None:
    """Scores are stored eight at a time: one by one, they would be slow to load as lanes."""
    for at in range(0, len(s.weights), WIDTH):
        some, lane = lanes.full(0), lanes.positions()
        for c in range(at, min(at + WIDTH, len(s.weights))):
            some = where(lane == 0, _score(s, s.weights[np.uint64(c)], z), some)
            lane -= 1
        store(scores, at, some)


@kernel(inline=True, reorder=True)
def _move(s: DenseLinear, weights: Floats, z: Floats, step: float) -> None:
    for at in range(0, len(z), WIDTH):
        store(weights, at, load(weights, at) + step * load(z, at))
    _move_unscaled(s, weights, step)


@kernel(inline=True)
def _move_unscaled(s: DenseLinear, weights: Floats, step: float) -> None:
    weights[-1] += step
    if s.nominal.features and step:
        raise_picked(s.nominal, weights, step)


@kernel(inline=True)
def _step(s: DenseLinear, w: float) -> float:
    return min(w * s.clock[STEP], s.clock[LIMIT])


@kernel(inline=True, reorder=True)
def _observe(s: DenseLinear, x: Floats, z: Floats) -> None:
    products = lanes.full(0)
    for at in range(0, len(z), WIDTH):
        products += load(z, at) * load(s.previous, at)
        store(s.previous, at, load(z, at))
        deviation = lanes.load_within(x, at) - load(s.mean, at)
        known = abs(deviation) >= 0
        deviation = where(known, deviation, 0.0)
        store(s.fresh, at, load(s.fresh, at) + where(known, 1.0, 0.0))
        store(s.sums, at, load(s.sums, at) + deviation)
        store(s.squares, at, load(s.squares, at) + deviation * deviation)
    overlap = lanes.total(products)
    s.clock[OVERLAP] += (abs(overlap) - s.clock[OVERLAP]) / min(2 + s.clock[ROWS] / 2, 200)


@kernel(inline=True)
def _count(s: DenseLinear, x: Floats, z: Floats) -> None:
    s.clock[SKIP] -= 1
    if s.clock[SKIP] <= 0:
        _observe(s, x, z)
        s.clock[SKIP] = SAMPLE if s.clock[ROWS] > SAMPLED else 1
    s.clock[SINCE] += 1
    if s.clock[SINCE] >= s.clock[DUE]:
        _refresh(s)


@kernel(inline=True)
def _rescale(s: DenseLinear, at: int) -> Lanes:
    """Take the latest values of eight features into their scaling. Returns their mean squares."""
    before, sums, sizes = load(s.known, at), load(s.sums, at), load(s.sizes, at)
    known = before + load(s.fresh, at)
    shift = where(known > 0, sums / known, 0.0)
    # The first values deviate from 0, not from a mean, and would lose the spread's digits.
    added = load(s.squares, at) - shift * sums
    spread = load(s.spread, at) + where((before > 0) & (added > 0), added, 0.0)
    # A rare nominal value is not blown up, as dividing by its deviation would.
    measured = (sizes == 0) & (spread > 0)
    store(s.scale, at, where(measured, lanes.sqrt(known / spread), where(sizes == 2, 1.0, 0.0)))
    store(s.mean, at, load(s.mean, at) + shift)
    store(s.known, at, known)
    store(s.spread, at, spread)
    store(s.fresh, at, 0.0)
    store(s.sums, at, 0.0)
    store(s.squares, at, 0.0)
    return where(measured, 1.0, where((sizes == 2) & (known > 0), spread / known, 0.0))


@kernel(compact=True)
def _refresh(s: DenseLinear) -> None:
    """Take the latest rows into the scaling, apply the penalty, and set the next step."""
    squares, kept = lanes.full(0), math.exp(-s.clock[STEP] * s.penalty * s.clock[SINCE])
    for at in range(0, len(s.lag), WIDTH):
        squares += _rescale(s, at)
        store(s.lag, at, load(s.lag, at) * kept)
    for c in range(len(s.weights)):
        weights, bias = s.weights[c], s.weights[c, -1]
        for at in range(0, len(weights), WIDTH):
            store(weights, at, load(weights, at) * kept)
        weights[-1] = bias
    active = 1.0 + s.nominal.features + lanes.total(squares)  # a scaled row's mean squared length
    rows = s.clock[ROWS] = s.clock[ROWS] + s.clock[SINCE]
    # Correlated features all push a score the same way, and so need a shorter step. The overlap
    # of two rows, their dot product, measures that.
    first = min(FIRST_STEP / (1 + s.clock[OVERLAP]), 8 / active)
    last = LAST_STEP / math.sqrt(active) * min(1.0, rows / SAMPLED)  # keeps up with drift
    step = max(first / math.sqrt(1 + rows / SETTLING), last)
    step *= min(1.0, rows / WARMING)  # the scaling of the first rows is mostly chance
    s.clock[STEP], s.clock[LIMIT] = s.rate * step, s.rate * max(step, 4 / active)
    s.clock[SINCE], s.clock[DUE] = 0.0, min(rows / 8, REFRESH)


@kernel(inline=True, reorder=True)
def _visit_two(s: DenseLinear, rows: RowVisits) -> None:
    weights, owed = s.weights[0], s.clock[OWED]
    for turn in range(count_visits(rows)):
        i, x, predicts, learns = visit(rows, turn)
        if not (predicts or learns):
            continue
        sums = products = lanes.full(0)
        for at in range(0, len(s.lag), WIDTH):
            z, old, lag = _scaled(s, x, at), load(weights, at), load(s.lag, at)
            sums, products = sums + old * z, products + lag * z
            if learns:
                store(weights, at, old + owed * lag)
                store(s.lag, at, z)
        pick(s.nominal, x)
        score = _conclude(s, weights, sums) + owed * lanes.total(products)
        pull = judge_one(s.loss, score, rows.y[i], predicts, rows.out[i] if predicts else s.lag)
        if learns:
            owed = _step(s, rows.w[i]) * pull
            _move_unscaled(s, weights, owed)
            _count(s, x, s.lag)
    s.clock[OWED] = owed


@kernel(reorder=True, compact=True)
def _run_narrow(s: DenseLinear, rows: RowVisits) -> bool:
    """The same loop, but the compiler knows the shapes here, and does away with the inner loops."""
    if len(s.lag) != WIDTH or len(s.nominal.columns) or s.nominal.features or rows.twice:
        return False
    _visit_two(s, rows)
    return True


@kernel(reorder=True, compact=True)
def _run_two(s: DenseLinear, rows: RowVisits) -> None:
    if not _run_narrow(s, rows):
        _visit_two(s, rows)


@kernel(reorder=True, compact=True)
def _run_many(s: DenseLinear, rows: RowVisits, z: Floats, work: Floats) -> None:
    classes = len(s.weights)
    scores, pulls = work[0, :classes], work[1]
    for turn in range(count_visits(rows)):
        i, x, predicts, learns = visit(rows, turn)
        if not (predicts or learns):
            continue
        _standardise(s, x, z)
        _score_all(s, z, work[0])
        report_many(s.loss, scores, pulls, predicts, rows.out[i] if predicts else z)
        if not learns:
            continue
        true, step = rows.y[i], _step(s, rows.w[i])
        if s.loss != HINGE:
            pull_many(s.loss, scores, true, pulls)
            for c in range(classes):
                _move(s, s.weights[c], z, step * pulls[c])
        else:  # at most two classes move
            rival = close_rival(scores, true)
            if rival >= 0:
                _move(s, s.weights[true], z, step)
                _move(s, s.weights[rival], z, -step)
        _count(s, x, z)
