"""Naive Bayes over a record of feature statistics.

Learning a row prepares its class's precisions and logarithms, so that scoring needs only sums.

Each class's variance includes one imaginary row with the feature's spread over all classes. So a
feature that is constant within a class gives no infinite density, and units make no difference.
"""

import math

import numpy as np

from workbench.algorithms.bayes.statistics import (
    BASE,
    MEAN,
    PRECISION,
    SQUARES,
    WEIGHT,
    FeatureStatistics,
)
from workbench.algorithms.elementary import log, log_product
from workbench.core.arrays import Floats
from workbench.core.kernel import kernel

POOL_EVERY = 200  # rows between updates of the spreads; a young record updates them more often


@kernel(inline=True)
def _pool(s: FeatureStatistics, r: int) -> None:
    """Update the spreads. A class that has no value of a feature takes the mean of the others."""
    m = s.moments[r]
    for k in range(s.records[r].numeric):
        weight = mean = squares = 0.0
        for c in range(len(m)):
            if m[c, WEIGHT, k] > 0:
                step, share = m[c, MEAN, k] - mean, m[c, WEIGHT, k] / (weight + m[c, WEIGHT, k])
                squares += m[c, SQUARES, k] + weight * share * step * step
                mean += share * step
                weight += m[c, WEIGHT, k]
        spread = squares / weight
        s.spreads[r, k] = spread if 1e-290 < spread < 1e290 else 0.0
        for c in range(len(m)):
            if m[c, WEIGHT, k] == 0:
                m[c, MEAN, k] = mean


@kernel(inline=True)
def prepare(s: FeatureStatistics, r: int, prior: Floats, changed: int) -> None:
    """Make a record ready to score again, after it observed a row of one class."""
    record, spreads = s.records[r], s.spreads[r]
    first, last = changed, changed + 1
    if record.rows >= record.due:
        record.due = record.rows + min(record.rows + 1, POOL_EVERY)
        _pool(s, r)
        first, last = 0, len(prior)
    record.rows += 1
    for c in range(first, last):
        m = s.moments[r, c]
        for k in range(record.numeric):
            precision = max(m[WEIGHT, k], 1.0) / (m[SQUARES, k] + spreads[k])
            m[PRECISION, k] = precision if spreads[k] > 0 else 0.0
        base = log(prior[c]) + 0.5 * log_product(m[PRECISION], record.numeric)
        base -= log_product(s.cells[r, c], record.nominal)
        s.classes[r, c, BASE] = base if prior[c] > 0 else -math.inf


@kernel(inline=True, reorder=True)
def _distance(s: FeatureStatistics, r: int, c: int) -> float:
    m, total = s.moments[r, c], 0.0
    for k in range(s.records[r].numeric):
        step = s.values[k] - m[MEAN, k]
        term = step * step * m[PRECISION, k]
        total += term if term > 0 else 0.0  # a missing value gives NaN
    return total


@kernel(inline=True)
def _log_counts(s: FeatureStatistics, r: int, c: int) -> float:
    cells, total, product = s.cells[r, c], 0.0, 1.0
    for k in range(s.records[r].nominal):
        product *= cells[s.picks[k]]
        if product > 1e200:
            total += math.log(product)
            product = 1.0
    return total + log(product)


@kernel(inline=True)
def score(s: FeatureStatistics, r: int, missing: bool, scores: Floats) -> int:
    """Each class's log probability, up to a constant, for the row read last. Returns the best."""
    best, highest = 0, -math.inf
    for c in range(len(scores)):
        total = s.classes[r, c, BASE]
        if total > -math.inf:
            total -= 0.5 * min(_distance(s, r, c), 1e300)
            if s.records[r].nominal:
                total += _log_counts(s, r, c)
            if missing:
                for k in range(s.records[r].numeric):
                    if math.isnan(s.values[k]):
                        total -= 0.5 * math.log(max(s.moments[r, c, PRECISION, k], 1e-308))
        scores[c] = total
        best = c if total > highest else best
        highest = max(highest, total)
    return best


@kernel(inline=True)
def normalise(weights: Floats, out: Floats) -> None:
    """Weights as probabilities; equal ones if there is no weight."""
    total = 0.0
    for c in range(len(out)):
        total += weights[c]
    for c in range(len(out)):
        out[c] = weights[c] / total if total > 0 else 1 / len(out)


@kernel(inline=True)
def probabilities(scores: Floats, best: int, out: Floats) -> None:
    highest = scores[np.uint64(best)]
    for c in range(len(out)):
        out[c] = math.exp(scores[c] - highest)
    normalise(out, out)
