"""Naive Bayes over a record of feature statistics.

Learning a row prepares its class's precisions and logarithms, so that scoring needs only sums.

Each class's variance includes one imaginary row with the feature's spread over all classes. So a
feature that is constant within a class gives no infinite density, and units make no difference.
A numeric feature that has only been 0 or 1 is no bell curve: it is scored as a nominal one.
"""

import math
from typing import Any

import numpy as np

from workbench.algorithms.bayes.statistics import (
    NO_VALUE,
    FeatureStatistics,
    count_groups,
    count_nominal,
    value_range,
)
from workbench.algorithms.elementary import LN2, exp, log
from workbench.core import lanes
from workbench.core.arrays import Floats
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, Lanes, load, store, where

POOL_EVERY = 200  # rows between updates of the spreads; a young record updates them more often
IGNORED, BINARY = 0.0, -1.0  # in place of a spread
_FACTORS = 12  # so many weights of up to 1e25 can be multiplied


@kernel(inline=True)
def _pool(s: FeatureStatistics, r: int, group: int) -> bool:
    """Update a group's spreads, and say whether one is BINARY."""
    weight = mean = squares = lanes.full(0)
    for c in range(s.seen.shape[1]):
        g = s.gaussians[r, c, group]
        own = load(g.weight, 0)
        step, share = (
            where(own > 0, load(g.mean, 0) - mean, 0),
            where(own > 0, own / (weight + own), 0),
        )
        squares += load(g.squares, 0) + weight * share * step * step
        mean += share * step
        weight += own
    for c in range(s.seen.shape[1]):  # a class with no value of a feature borrows the mean
        g = s.gaussians[r, c, group]
        store(g.mean, 0, where(load(g.weight, 0) > 0, load(g.mean, 0), mean))
    spread = squares / weight
    usable = (spread > 1e-290) & (spread < 1e290)
    usable = usable & (lanes.positions() < s.records[r].numeric - group * WIDTH)
    low, high = value_range(s, r, group)
    # Between 0 and 1, only those two values themselves reach this variance.
    binary = usable & (low == 0) & (high == 1) & (spread > mean * (1 - mean) * (1 - 1e-9))
    store(s.spreads[r], group * WIDTH, where(binary, BINARY, where(usable, spread, IGNORED)))
    return lanes.first(binary) < WIDTH


@kernel(inline=True)
def _times(product: Lanes, exponents: Lanes, factors: Lanes) -> tuple[Lanes, Lanes]:
    """Extend a product that cannot overflow. It saves a logarithm for each factor."""
    product *= factors
    return lanes.mantissa(product), exponents + lanes.exponent(product)


@kernel(inline=True)
def _precision(g: Any, spreads: Lanes) -> Lanes:
    weight = load(g.weight, 0)
    return where(spreads > 0, where(weight > 1, weight, 1) / (load(g.squares, 0) + spreads), 0)


@kernel(inline=True)
def _binary_bell(g: Any, spreads: Lanes) -> tuple[Lanes, Lanes]:
    """The precision and log height of a bell that passes through the chances of 0 and 1."""
    weight, mean = load(g.weight, 0), load(g.mean, 0)
    one = (mean * weight + 1) / (weight + 2)
    at_zero, tilt = log(1 - one), 2 * mean - 1
    precision = where(abs(tilt) > 1e-5, 2 * (log(one) - at_zero) / tilt, 4 * weight / (weight + 2))
    height = at_zero + 0.5 * precision * mean * mean
    return where(spreads == BINARY, precision, 0), where(spreads == BINARY, height, 0)


@kernel(inline=True)
def _prepare_class(s: FeatureStatistics, r: int, c: int, prior: float) -> float:
    """Update a class's precisions. Returns log(prior * heights / totals), its base."""
    record, logs = s.records[r], lanes.full(0)
    # The square of that, as a bell's height goes with the root of its precision.
    product, exponents = lanes.mantissa(lanes.full(prior)), lanes.exponent(lanes.full(prior))
    is_first = lanes.positions() == 0
    product, exponents = where(is_first, product * product, 1), where(is_first, 2 * exponents, 0)
    for group in range(count_groups(s, r)):
        g, spreads = s.gaussians[r, c, group], load(s.spreads[r], group * WIDTH)
        precision = _precision(g, spreads)
        product, exponents = _times(product, exponents, where(spreads > 0, precision, 1))
        if record.binary:
            bend, height = _binary_bell(g, spreads)
            precision, logs = precision + bend, logs + height
        store(g.precision, 0, precision)
    if count_nominal(s, r):
        divisor, below = lanes.full(1), lanes.full(0)
        for at in range(0, count_nominal(s, r), WIDTH):
            divisor, below = _times(divisor, below, load(s.totals[r, c], at))
        product, exponents = product / (divisor * divisor), exponents - 2 * below
    return lanes.total(logs + 0.5 * (log(product) + exponents * LN2))


@kernel(inline=True)
def prepare(s: FeatureStatistics, r: int, prior: Floats, changed: int) -> None:
    """Make a record ready to score again, after it observed a row of one class."""
    record = s.records[r]
    c, last = changed, changed
    if record.rows >= record.due:
        record.due, record.binary = record.rows + min(record.rows + 1, POOL_EVERY), False
        for group in range(count_groups(s, r)):
            record.binary |= _pool(s, r, group)
        c, last = 0, len(prior) - 1
    record.rows += 1
    while c <= last:
        own: int = np.uint64(c)  # type: ignore[assignment]
        base = _prepare_class(s, r, own, prior[own]) if prior[own] > 0 else -math.inf
        # Lanes that are read soon after a write to just one of them would stall the processor.
        at = c & -WIDTH
        store(s.bases[r], at, where(lanes.positions() == c - at, base, load(s.bases[r], at)))
        c += 1


@kernel(inline=True)
def _log_density(s: FeatureStatistics, r: int, c: int) -> float:
    distance = lanes.full(0)
    for group in range(count_groups(s, r)):
        g = s.gaussians[r, c, group]
        step = load(s.values, group * WIDTH) - load(g.mean, 0)
        term = step * step * load(g.precision, 0)
        distance += where(term > 0, term, 0)  # a missing value gives NaN
    return -0.5 * min(lanes.total(distance), 1e300)


@kernel(inline=True)
def _log_cells(s: FeatureStatistics, r: int, first_class: int) -> Lanes:
    cells, nominal = s.cells[r], count_nominal(s, r)
    product, exponents = lanes.full(1), lanes.full(0)
    for start in range(0, nominal, _FACTORS):
        part = lanes.full(1)
        for k in range(start, min(start + _FACTORS, nominal)):
            part *= load(cells, s.picks[np.uint64(k)] + first_class)
        product, exponents = _times(product, exponents, part)
    return log(product) + exponents * LN2


@kernel(inline=True)
def _missing_share(s: FeatureStatistics, r: int, c: int) -> float:
    """What the missing features put into a class's base."""
    record, heights = s.records[r], lanes.full(0)
    for group in range(count_groups(s, r)):
        values, spreads = load(s.values, group * WIDTH), load(s.spreads[r], group * WIDTH)
        g = s.gaussians[r, c, group]
        height = where(spreads > 0, 0.5 * log(load(g.precision, 0)), 0)
        if record.binary:
            height += _binary_bell(g, spreads)[1]
        heights += where(values != values, height, 0)
    share = lanes.total(heights)
    for k in range(count_nominal(s, r)):
        if s.picks[k] == NO_VALUE:
            share -= math.log(s.totals[r, c, k])
    return share


@kernel(inline=True)
def score(s: FeatureStatistics, r: int, out: Floats) -> None:
    """Each class's log probability, up to a constant, for the row read last. `out` is padded."""
    classes, missing = s.seen.shape[1], s.shared[0].missing
    for at in range(0, classes, WIDTH):
        scores = load(s.bases[r], at)
        if count_nominal(s, r):
            scores += _log_cells(s, r, at)
        if count_groups(s, r) or missing:
            lane = lanes.positions()
            for c in range(at, min(at + WIDTH, classes)):
                own: int = np.uint64(c)  # type: ignore[assignment]
                if count_groups(s, r) < 3 or s.bases[r, own] > -math.inf:  # else not worth a branch
                    term = _log_density(s, r, own)
                    if missing:
                        term -= _missing_share(s, r, own)
                    scores = where(lane == 0, scores + term, scores)
                lane -= 1
        store(out, at, scores)


@kernel(inline=True)
def normalise(weights: Floats, out: Floats) -> None:
    """Weights as probabilities; equal ones if there is no weight."""
    if len(out) == 2 and weights[0] + weights[1] > 0:
        total = weights[0] + weights[1]
        out[0], out[1] = weights[0] / total, weights[1] / total
        return
    sums = lanes.full(0)
    for at in range(0, len(out), WIDTH):
        sums += lanes.load_within(weights, at)
    total = lanes.total(sums)
    for at in range(0, len(out), WIDTH):
        shares = lanes.load_within(weights, at) / total
        lanes.store_within(out, at, shares if total > 0 else lanes.full(1 / len(out)))


@kernel(inline=True)
def probabilities(scores: Floats, best: int, out: Floats) -> None:
    """Turn scores into probabilities. The scores are padded with -inf, and are overwritten."""
    if len(out) == 2:  # the usual case, in which one exponential is enough
        odds = exp(scores[1] - scores[0])
        out[0], out[1] = 1 / (1 + odds), odds / (1 + odds)
        return
    highest, sums = scores[np.uint64(best)], lanes.full(0)
    for at in range(0, len(out), WIDTH):
        gap = load(scores, at) - highest
        weights = where(gap > -700, exp(gap), 0)
        store(scores, at, weights)
        sums += weights
    total = lanes.total(sums)
    for at in range(0, len(out), WIDTH):
        lanes.store_within(out, at, load(scores, at) / total)
