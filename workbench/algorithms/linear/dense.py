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
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, load, store, where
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
    cardinalities: Ints
    nominal: ValuePicks
    weights: Floats  # scores by columns, then padding, and last the bias
    clock: Floats  # by ROWS, DUE, STEP, LIMIT, SINCE, SKIP, OVERLAP and OWED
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
        layout = (schema.cardinalities, value_picks(first))
        moments = lanes.table(9, schema.n_features)
        self.state = DenseLinear(loss, rate, penalty, *layout, weights, np.zeros(8), *moments)

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        s, rows = self.state, row_visits(block, out, train)
        z = lanes.table(1, self.schema.n_features)[0]
        if self.schema.n_outputs == 2:
            _run_two(s, rows, z)
        else:
            _run_many(s, rows, z, lanes.table(2, len(s.weights)))
        finish(s.loss, out)

    def describe(self) -> list[WeightsView]:
        s, features = self.state, self.schema.n_features
        weights = s.weights[:, : value_columns(self.schema)[1]].copy()
        weights[:, :features] += s.clock[OWED] * s.lag[:features]
        rows = self.schema.classes[-len(weights) :]
        return [weights_view("Weights of the standardised features", self.schema, rows, weights)]


@kernel(inline=True)
def _standardise(s: DenseLinear, x: Floats, z: Floats) -> None:
    """The padding of z stays 0, and so does a missing value, which fails every comparison."""
    for at in range(0, len(z), WIDTH):
        value = (read_inputs(x, at) - load(s.mean, at)) * load(s.scale, at)
        clipped = where(value > CLIP, CLIP, where(value < -CLIP, -CLIP, 0.0))
        store(z, at, where(abs(value) <= CLIP, value, clipped))
    pick(s.nominal, x)


@kernel(inline=True, reorder=True)
def _score(s: DenseLinear, weights: Floats, z: Floats) -> float:
    sums = lanes.full(0)
    for at in range(0, len(z), WIDTH):
        sums += load(weights, at) * load(z, at)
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


@kernel
def _refresh(s: DenseLinear) -> None:
    """Take the latest rows into the scaling, apply the penalty, and set the next step."""
    active = 1.0 + s.nominal.features  # the mean squared length of a scaled row
    for j in range(len(s.cardinalities)):
        known = s.known[j] + s.fresh[j]
        shift = s.sums[j] / max(known, 1.0)
        s.mean[j] += shift
        # The first values deviate from 0, not from a mean, and would lose the spread's digits.
        s.spread[j] += max(s.squares[j] - shift * s.sums[j], 0.0) if s.known[j] else 0.0
        s.known[j], s.fresh[j], s.sums[j], s.squares[j] = known, 0.0, 0.0, 0.0
        if s.cardinalities[j]:  # a rare value is not blown up, as dividing by its deviation would
            s.scale[j] = 1.0 if s.cardinalities[j] == 2 else 0.0
            active += s.scale[j] * s.spread[j] / max(known, 1.0)
        elif s.spread[j] > 0:
            s.scale[j] = math.sqrt(known / s.spread[j])
            active += 1
    kept = math.exp(-s.clock[STEP] * s.penalty * s.clock[SINCE])
    for weights in s.weights:
        for column in range(len(weights) - 1):
            weights[column] *= kept
    for j in range(len(s.lag)):
        s.lag[j] *= kept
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
def _visit_two(s: DenseLinear, rows: RowVisits, z: Floats) -> None:
    weights, owed = s.weights[0], s.clock[OWED]
    for turn in range(count_visits(rows)):
        i, x, predicts, learns = visit(rows, turn)
        if not (predicts or learns):
            continue
        _standardise(s, x, z)
        out = rows.out[i] if predicts else z
        products = lanes.full(0)
        for at in range(0, len(z), WIDTH):
            products += load(s.lag, at) * load(z, at)
        score = _score(s, weights, z) + owed * lanes.total(products)
        pull = judge_one(s.loss, score, rows.y[i], predicts, out)
        if learns:
            for at in range(0, len(z), WIDTH):
                store(weights, at, load(weights, at) + owed * load(s.lag, at))
                store(s.lag, at, load(z, at))
            owed = _step(s, rows.w[i]) * pull
            _move_unscaled(s, weights, owed)
            _count(s, x, z)
    s.clock[OWED] = owed


@kernel(reorder=True, compact=True)
def _run_narrow(s: DenseLinear, rows: RowVisits, z: Floats) -> bool:
    """The same loop, but the compiler knows the shapes here, and does away with the inner loops."""
    if len(z) != WIDTH or len(s.nominal.columns) or s.nominal.features or rows.twice:
        return False
    _visit_two(s, rows, z)
    return True


@kernel(reorder=True, compact=True)
def _run_two(s: DenseLinear, rows: RowVisits, z: Floats) -> None:
    if not _run_narrow(s, rows, z):
        _visit_two(s, rows, z)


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
