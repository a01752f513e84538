"""The splits that a record of statistics offers, and the weight that each would send each way.

A nominal feature offers a branch per value. A numeric one offers evenly spaced cuts, with each
class's weight below a cut estimated from its Gaussian and its range.
"""

import math

from workbench.algorithms.bayes.statistics import (
    HIGH,
    LOW,
    MEAN,
    SQUARES,
    WEIGHT,
    FeatureStatistics,
)
from workbench.algorithms.elementary import normal_cdf
from workbench.core.arrays import Floats
from workbench.core.kernel import kernel

CUTS = 10  # per numeric slot; the cuts of slot k are numbered from k * CUTS


@kernel(inline=True)
def place_cuts(s: FeatureStatistics, r: int, cuts: Floats) -> None:
    m = s.moments[r]
    for k in range(s.records[r].numeric):
        low, high = math.inf, -math.inf
        for c in range(len(m)):
            low, high = min(low, m[c, LOW, k]), max(high, m[c, HIGH, k])
        step = (high - low) / (CUTS + 1)
        for cut in range(CUTS):
            cuts[k * CUTS + cut] = low + step * (cut + 1)


@kernel(inline=True)
def _sharpness(m: Floats, k: int) -> float:
    """One over the standard deviation."""
    weight = m[WEIGHT, k]
    return math.sqrt(max(weight - 1, weight / 2) / m[SQUARES, k])


@kernel(inline=True)
def _standardise(cut: float, low: float, high: float, mean: float, sharpness: float) -> float:
    z = (cut - mean) * sharpness
    z = z if cut < high else 40.0
    return z if cut >= low else -40.0


@kernel(inline=True)
def weigh_cuts(
    s: FeatureStatistics, r: int, c: int, cuts: Floats, below: Floats, whole: Floats
) -> None:
    """For every cut: the weight of class c at or below it, and on both sides together."""
    m, numeric = s.moments[r, c], s.records[r].numeric
    for k in range(numeric):
        low, high, mean, weight = m[LOW, k], m[HIGH, k], m[MEAN, k], m[WEIGHT, k]
        sharpness = _sharpness(m, k)
        for cut in range(CUTS):
            below[k * CUTS + cut] = _standardise(cuts[k * CUTS + cut], low, high, mean, sharpness)
            whole[k * CUTS + cut] = weight
    for cut in range(numeric * CUTS):
        below[cut] = whole[cut] * normal_cdf(below[cut])


@kernel(inline=True)
def value_weight(s: FeatureStatistics, r: int, c: int, nominal_slot: int, value: int) -> float:
    return s.cells[r, c, s.starts[r, nominal_slot] + value] - 1


@kernel(inline=True)
def branch_weight(
    s: FeatureStatistics, r: int, c: int, slot: int, threshold: float, branch: int
) -> float:
    """The weight of class c that a split on this slot would send down one branch."""
    numeric = s.records[r].numeric
    if slot >= numeric:
        return value_weight(s, r, c, slot - numeric, branch)
    m = s.moments[r, c]
    z = _standardise(threshold, m[LOW, slot], m[HIGH, slot], m[MEAN, slot], _sharpness(m, slot))
    share = normal_cdf(-z if branch else z)
    return m[WEIGHT, slot] * share if share > 1e-9 else 0.0
