"""Information gain, in bits, of the best split on each feature."""

import math

import numpy as np

from workbench.algorithms.bayes.statistics import FeatureStatistics, Layout, count_groups
from workbench.algorithms.elementary import LN2, log
from workbench.algorithms.trees.candidates import (
    CUTS,
    cut_spacing,
    sharpness,
    value_weight,
    weight_below,
)
from workbench.core import lanes
from workbench.core.arrays import Floats
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, Lanes, load, store, where

MIN_BRANCH = 0.01  # a split needs two branches with more than this share of the weight

# The rows of a workspace: the results by slot, then scratch space.
GAIN, THRESHOLD, SHARPNESS, ROWS = range(4)


def workspace(layout: Layout) -> Floats:
    return np.zeros((ROWS, max(lanes.padded(layout.slots), WIDTH * layout.classes)))


@kernel(inline=True)
def xlogx(weight: Lanes) -> Lanes:
    """A weight n with n_c of each class has n * entropy = xlogx(n) - sum(xlogx(n_c))."""
    return weight * log(weight)


@kernel(inline=True)
def entropy(weights: Floats) -> float:
    sums = terms = lanes.full(0)
    for at in range(0, len(weights), WIDTH):
        part = lanes.load_within(weights, at)
        sums, terms = sums + part, terms + xlogx(part)
    total = lanes.total(sums)
    return (log(total) - lanes.total(terms) / total) / LN2


@kernel(inline=True)
def _rate_numeric(s: FeatureStatistics, r: int, group: int, work: Floats) -> None:
    seen = s.seen[r]
    total = unsplit = threshold = lanes.full(0)
    for c in range(len(seen)):
        g = s.gaussians[r, c, group]
        store(work[SHARPNESS], c * WIDTH, sharpness(g))
        total, unsplit = total + load(g.weight, 0), unsplit + xlogx(load(g.weight, 0))
    low, step = cut_spacing(s, r, group)
    least, best = MIN_BRANCH * total, lanes.full(-math.inf)
    for cut in range(1, CUTS + 1):
        cuts = low + step * cut
        left = purity = lanes.full(0)
        for c in range(len(seen)):
            if seen[c] > 0:
                g = s.gaussians[r, c, group]
                below = weight_below(g, load(work[SHARPNESS], c * WIDTH), cuts)
                left += below
                purity += xlogx(below) + xlogx(load(g.weight, 0) - below)
        purity -= xlogx(left) + xlogx(total - left)
        better = (purity > best) & (left > least) & (total - left > least)
        best, threshold = where(better, purity, best), where(better, cuts, threshold)
    store(work[GAIN], group * WIDTH, xlogx(total) - unsplit + best)
    store(work[THRESHOLD], group * WIDTH, threshold)


@kernel(inline=True)
def _rate_nominal(s: FeatureStatistics, r: int, k: int, size: int) -> float:
    classes, start = s.seen.shape[1], int(s.starts[r, k])
    cells, terms = s.cells[r, start : start + size * classes], lanes.full(0)
    for at in range(0, len(cells), WIDTH):
        weights = lanes.load_within(cells, at) - 1
        terms += where(weights > 0, xlogx(weights), 0)
    total, gain, large = 0.0, lanes.total(terms), 0
    for c in range(classes):
        weight = s.totals[r, c, k] - size
        if weight > 0:
            total, gain = total + weight, gain - xlogx(weight)
    for value in range(size):
        branch = 0.0
        for c in range(classes):
            branch += value_weight(s, r, c, k, value)
        gain -= xlogx(branch)
        large += branch > MIN_BRANCH * total
    return gain + xlogx(total) if large > 1 else 0.0


@kernel(compact=True)
def rate_splits(s: FeatureStatistics, r: int, work: Floats) -> tuple[int, float, float]:
    """Fill in each slot's GAIN and THRESHOLD. Returns the best slot, its gain, and the next best.

    Not splitting is a candidate too, with no gain. Rows that lack a value gain nothing from it.
    """
    record, seen = s.records[r], 0.0
    for c in range(s.seen.shape[1]):
        seen += s.seen[r, c]
    for group in range(count_groups(s, r)):
        _rate_numeric(s, r, group, work)
    for k in range(record.nominal):
        slot = record.numeric + k
        work[GAIN, slot] = _rate_nominal(s, r, k, s.sizes[s.columns[r, slot]])
        work[THRESHOLD, slot] = math.nan
    slot, best, second, scale = 0, 0.0, 0.0, 1 / (seen * LN2)
    for k in range(s.shared[0].slots):
        gain = work[GAIN, k] * scale
        gain = work[GAIN, k] = gain if gain > 1e-9 else 0.0
        slot = k if gain > best else slot
        best, second = max(best, gain), max(second, min(best, gain))
    return slot, best, second
