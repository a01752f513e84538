"""Information gain, in bits, of the best split on each feature."""

import math

import numpy as np

from workbench.algorithms.bayes.statistics import SEEN, WEIGHT, FeatureStatistics, Layout
from workbench.algorithms.elementary import LN2, log
from workbench.algorithms.trees.candidates import CUTS, place_cuts, value_weight, weigh_cuts
from workbench.core.arrays import Floats
from workbench.core.kernel import kernel

MIN_BRANCH = 0.01  # a split needs two branches with more than this share of the weight

# The rows of a workspace. The first two hold the results, by slot; the rest are by cut.
GAIN, THRESHOLD, CUT, BELOW, WHOLE, ALL_BELOW, PURITY, ROWS = range(8)


def workspace(layout: Layout) -> Floats:
    return np.zeros((ROWS, max(layout.slots, CUTS * layout.numeric)))


@kernel(inline=True)
def xlogx(weight: float) -> float:
    return weight * log(weight)


@kernel(inline=True)
def _rate_numeric(s: FeatureStatistics, r: int, work: Floats) -> None:
    # A weight n with n_c of each class has n * entropy = xlogx(n) - sum(xlogx(n_c)).
    numeric, classes = s.records[r].numeric, s.classes.shape[1]
    below, whole, all_below, purity = work[BELOW], work[WHOLE], work[ALL_BELOW], work[PURITY]
    place_cuts(s, r, work[CUT])
    for cut in range(numeric * CUTS):
        all_below[cut] = purity[cut] = 0.0
    for c in range(classes):
        if s.classes[r, c, SEEN] > 0:
            weigh_cuts(s, r, c, work[CUT], below, whole)
            for cut in range(numeric * CUTS):
                all_below[cut] += below[cut]
                purity[cut] += xlogx(below[cut]) + xlogx(whole[cut] - below[cut])
    for k in range(numeric):
        total = unsplit = 0.0
        for c in range(classes):
            total += s.moments[r, c, WEIGHT, k]
            unsplit += xlogx(s.moments[r, c, WEIGHT, k])
        work[GAIN, k] = xlogx(total) - unsplit
        for cut in range(CUTS):
            whole[k * CUTS + cut] = total
    for cut in range(numeric * CUTS):
        left, right = all_below[cut], whole[cut] - all_below[cut]
        split = purity[cut] - xlogx(left) - xlogx(right)
        purity[cut] = split if min(left, right) > MIN_BRANCH * whole[cut] else -math.inf
    for k in range(numeric):
        best, highest = 0, -math.inf
        for cut in range(k * CUTS, (k + 1) * CUTS):
            best = cut if purity[cut] > highest else best
            highest = purity[cut] if purity[cut] > highest else highest
        work[GAIN, k] += highest
        work[THRESHOLD, k] = work[CUT, best]


@kernel(inline=True)
def _rate_nominal(s: FeatureStatistics, r: int, k: int, size: int) -> float:
    classes = s.classes.shape[1]
    total = gain = 0.0
    for c in range(classes):
        total += s.cells[r, c, k] - size
        gain -= xlogx(s.cells[r, c, k] - size)
    large = 0
    for value in range(size):
        branch = 0.0
        for c in range(classes):
            weight = value_weight(s, r, c, k, value)
            branch += weight
            gain += xlogx(weight)
        gain -= xlogx(branch)
        large += branch > MIN_BRANCH * total
    return gain + xlogx(total) if large > 1 else 0.0


@kernel
def rate_splits(s: FeatureStatistics, r: int, work: Floats) -> tuple[int, float, float]:
    """Fill in each slot's GAIN and THRESHOLD. Returns the best slot, its gain, and the next best.

    Not splitting is a candidate too, with no gain. Rows that lack a value gain nothing from it.
    """
    numeric, seen = s.records[r].numeric, 0.0
    for c in range(s.classes.shape[1]):
        seen += s.classes[r, c, SEEN]
    _rate_numeric(s, r, work)
    slot, best, second = 0, 0.0, 0.0
    for k in range(s.columns.shape[1]):
        if k >= numeric:
            work[GAIN, k] = _rate_nominal(s, r, k - numeric, s.sizes[s.columns[r, k]])
            work[THRESHOLD, k] = math.nan
        gain = work[GAIN, k] / (seen * LN2)
        gain = work[GAIN, k] = gain if gain > 1e-9 else 0.0
        if gain > best:
            slot, best, second = k, gain, best
        else:
            second = max(second, gain)
    return slot, best, second
