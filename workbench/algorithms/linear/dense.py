"""Gradient descent on dense rows, whose features are standardised as they come."""

import math
from typing import NamedTuple

import numpy as np

from workbench.algorithms.columns import value_columns, weights_view
from workbench.algorithms.linear.losses import chance, chances, pull, pulls
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.learner import OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import WeightsView

REFRESH = 64  # rows between updates of the scaling and the step, once past the first rows
CLIP = 6.0  # deviations; an outlier moves the weights no further than this
FIRST_STEP, LAST_STEP, SETTLING = 0.5, 0.06, 30.0
ROWS, DUE, STEP, LIMIT, SINCE = range(5)


class DenseLinear(NamedTuple):
    loss: int
    rate: float
    penalty: float
    cardinalities: Ints
    nominal: Ints  # the features with a column per value
    first: Ints
    weights: Floats  # scores by columns, then the bias
    clock: Floats  # by ROWS, DUE, STEP, LIMIT and SINCE
    mean: Floats
    scale: Floats
    known: Floats  # values in `mean`
    spread: Floats  # their squared deviations
    # The values since the last refresh, as deviations from `mean`.
    fresh: Floats
    sums: Floats
    squares: Floats


class DenseLinearModel(OnePassModel):
    def __init__(self, schema: Schema, loss: int, rate: float, penalty: float) -> None:
        super().__init__(schema)
        first, width = value_columns(schema)
        weights = np.zeros((1 if schema.n_outputs == 2 else schema.n_outputs, width + 1))
        layout = (schema.cardinalities, np.flatnonzero(first), first)
        moments = (np.zeros(schema.n_features) for _ in range(7))
        self.state = DenseLinear(loss, rate, penalty, *layout, weights, np.zeros(5), *moments)

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        s, same = self.state, block.X_test is None
        z, work = np.empty(self.schema.n_features), np.empty((3, len(s.weights)))
        _run(s, block.test_inputs, block.X, same, block.y, block.w, out, train, z, work)

    def describe(self) -> list[WeightsView]:
        weights = self.state.weights[:, :-1]
        rows = self.schema.classes[-len(weights) :]
        return [weights_view("Weights of the standardised features", self.schema, rows, weights)]


@kernel(inline=True, reorder=True)
def _standardise(s: DenseLinear, x: Floats, z: Floats) -> None:
    for j in range(len(z)):
        value = (x[j] - s.mean[j]) * s.scale[j]
        z[j] = min(max(value, -CLIP), CLIP) if value == value else 0.0


@kernel(inline=True, reorder=True)
def _score(s: DenseLinear, weights: Floats, x: Floats, z: Floats) -> float:
    total = weights[-1]
    for j in range(len(z)):
        total += weights[j] * z[j]
    for j in s.nominal:
        if x[j] == x[j]:
            total += weights[s.first[j] + int(x[j])]
    return total


@kernel(inline=True, reorder=True)
def _move(s: DenseLinear, weights: Floats, x: Floats, z: Floats, step: float) -> None:
    weights[-1] += step
    for j in range(len(z)):
        weights[j] += step * z[j]
    for j in s.nominal:
        if x[j] == x[j]:
            weights[s.first[j] + int(x[j])] += step


@kernel(inline=True, reorder=True)
def _observe(s: DenseLinear, x: Floats) -> None:
    for j in range(len(x)):
        deviation = x[j] - s.mean[j] if x[j] == x[j] else 0.0
        s.fresh[j] += x[j] == x[j]
        s.sums[j] += deviation
        s.squares[j] += deviation * deviation


@kernel
def _refresh(s: DenseLinear) -> None:
    """Take the latest rows into the scaling, apply the penalty, and set the next step."""
    active = 1.0 + len(s.nominal)  # the mean squared length of a scaled row
    for j in range(len(s.mean)):
        known = s.known[j] + s.fresh[j]
        shift = s.sums[j] / max(known, 1.0)
        s.mean[j] += shift
        # The first values deviate from 0, not from a mean, and would lose the spread's digits.
        s.spread[j] += max(s.squares[j] - shift * s.sums[j], 0.0) if s.known[j] else 0.0
        s.known[j], s.fresh[j], s.sums[j], s.squares[j] = known, 0.0, 0.0, 0.0
        if s.cardinalities[j]:  # a rare value is not blown up, as dividing by its deviation would
            s.scale[j] = 2.0 if s.cardinalities[j] == 2 else 0.0
            active += s.scale[j] ** 2 * s.spread[j] / max(known, 1.0)
        elif s.spread[j] > 0:
            s.scale[j] = math.sqrt(known / s.spread[j])
            active += 1
    kept = math.exp(-s.clock[STEP] * s.penalty * s.clock[SINCE])
    for weights in s.weights:
        for column in range(len(weights) - 1):
            weights[column] *= kept
    rows = s.clock[ROWS] = s.clock[ROWS] + s.clock[SINCE]
    step = max(FIRST_STEP / math.sqrt(1 + rows / SETTLING), LAST_STEP) / math.sqrt(active)
    s.clock[STEP], s.clock[LIMIT] = s.rate * step, s.rate * max(step, 4 / active)
    s.clock[SINCE], s.clock[DUE] = 0.0, min(rows / 8, REFRESH)


@kernel(reorder=True)
def _run(
    s: DenseLinear,
    X_test: Floats,
    X: Floats,
    same: bool,
    y: Ints,
    w: Floats,
    out: Floats,
    train: bool,
    z: Floats,
    work: Floats,
) -> None:
    scores, p, directions = work[0], work[1], work[2]
    single = len(scores) == 1
    for i in range(len(y)):
        learns = train and y[i] >= 0 and w[i] > 0
        # One turn serves both to predict and to learn, unless their inputs differ.
        for turn in range(0 if len(out) else 1, 2 if learns else 1):
            x = X[i] if turn else X_test[i]
            if not (turn and same and len(out)):
                _standardise(s, x, z)
                for c in range(len(scores)):
                    scores[c] = _score(s, s.weights[c], x, z)
                if single:
                    p[0] = chance(s.loss, scores[0])
                else:
                    chances(s.loss, scores, p)
            if turn == 0:
                out[i, 0] = 1 - p[0]
                for c in range(len(p)):
                    out[i, c + (out.shape[1] == 2)] = p[c]
        if not learns:
            continue
        step = min(w[i] * s.clock[STEP], s.clock[LIMIT])
        if single:
            directions[0] = pull(s.loss, scores[0], p[0], y[i])
        else:
            pulls(s.loss, scores, p, y[i], directions)
        for c in range(len(scores)):
            if directions[c]:
                _move(s, s.weights[c], X[i], z, step * directions[c])
        _observe(s, X[i])
        s.clock[SINCE] += 1
        if s.clock[SINCE] >= s.clock[DUE]:
            _refresh(s)
