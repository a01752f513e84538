"""How the multi-label tree grows. In its statistics, class 2j is "without label j"; 2j + 1, "with"."""

import math
from typing import NamedTuple

import numpy as np

from workbench.algorithms.bayes import statistics
from workbench.algorithms.bayes.statistics import SEEN, FeatureStatistics
from workbench.algorithms.elementary import LN2
from workbench.algorithms.trees import nodes
from workbench.algorithms.trees.base import FINISHED
from workbench.algorithms.trees.candidates import CUTS, place_cuts, value_weight, weigh_cuts
from workbench.algorithms.trees.gain import GAIN, THRESHOLD, xlogx
from workbench.algorithms.trees.leaves import is_due, open_record, split
from workbench.algorithms.trees.nodes import TreeNodes
from workbench.algorithms.trees.storage import TreeStorage
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.kernel import kernel

# The rows of a workspace, after the two results that `split` reads. All are by cut.
CUT, ABSENT_BELOW, ABSENT, PRESENT_BELOW, PRESENT, SAVED, WORK_ROWS = range(2, 9)


class LabelGrowth(NamedTuple):
    grace_period: float
    certainty: float  # ln(1 / split_confidence)
    tie_threshold: float
    max_splits: int
    work: Floats


class LabelTreeStorage(TreeStorage):
    def promise(self, counts: Floats) -> Floats:
        return np.minimum(counts[:, ::2], counts[:, 1::2]).sum(axis=1)


@kernel(inline=True)
def _disorder(absent: float, present: float) -> float:
    """One label's entropy, in nats, times the weight of the rows."""
    return xlogx(absent + present) - xlogx(absent) - xlogx(present)


@kernel(inline=True)
def _rate_numeric(s: FeatureStatistics, r: int, label: int, work: Floats) -> None:
    weigh_cuts(s, r, 2 * label, work[CUT], work[ABSENT_BELOW], work[ABSENT])
    weigh_cuts(s, r, 2 * label + 1, work[CUT], work[PRESENT_BELOW], work[PRESENT])
    for cut in range(s.records[r].numeric * CUTS):
        absent, present = work[ABSENT, cut], work[PRESENT, cut]
        a, p = work[ABSENT_BELOW, cut], work[PRESENT_BELOW, cut]
        after = _disorder(a, p) + _disorder(absent - a, present - p)
        work[SAVED, cut] += _disorder(absent, present) - after


@kernel(inline=True)
def _rate_nominal(s: FeatureStatistics, r: int, label: int, k: int, size: int) -> float:
    absent = present = after = 0.0
    for value in range(size):
        a, p = value_weight(s, r, 2 * label, k, value), value_weight(s, r, 2 * label + 1, k, value)
        absent, present, after = absent + a, present + p, after + _disorder(a, p)
    return _disorder(absent, present) - after


@kernel
def _rate_splits(s: FeatureStatistics, r: int, work: Floats) -> float:
    """Fill in each slot's GAIN, in bits per row and label that varies, and its THRESHOLD.

    Returns the mean weight of the rows behind those labels.
    """
    numeric, slots = s.records[r].numeric, s.columns.shape[1]
    place_cuts(s, r, work[CUT])
    for at in range(work.shape[1]):
        work[GAIN, at], work[THRESHOLD, at], work[SAVED, at] = 0.0, math.nan, 0.0
    seen = varying = 0.0
    for label in range(s.classes.shape[1] // 2):
        absent, present = s.classes[r, 2 * label, SEEN], s.classes[r, 2 * label + 1, SEEN]
        if absent > 0 and present > 0:
            seen, varying = seen + absent + present, varying + 1
            _rate_numeric(s, r, label, work)
            for k in range(numeric, slots):
                work[GAIN, k] += _rate_nominal(s, r, label, k - numeric, s.sizes[s.columns[r, k]])
    for cut in range(numeric * CUTS):
        if work[SAVED, cut] > work[GAIN, cut // CUTS]:
            work[GAIN, cut // CUTS], work[THRESHOLD, cut // CUTS] = work[SAVED, cut], work[CUT, cut]
    for k in range(slots):
        work[GAIN, k] /= max(seen, 1e-300) * LN2
    return seen / max(varying, 1.0)


@kernel(inline=True)
def _try_split(t: TreeNodes, s: FeatureStatistics, rules: LabelGrowth, leaf: int, r: int) -> None:
    bound = math.sqrt(rules.certainty / (2 * _rate_splits(s, r, rules.work)))
    slot, best, second = 0, 0.0, 0.0
    for k in range(s.columns.shape[1]):
        gain = rules.work[GAIN, k]
        if gain > best:
            slot, best, second = k, gain, best
        else:
            second = max(second, gain)
    if best > 1e-9 and (best - second > bound or bound < rules.tie_threshold):
        split(t, s, rules.work, leaf, r, slot)
        nodes.close_record(t, leaf)


@kernel
def grow(
    t: TreeNodes,
    s: FeatureStatistics,
    rules: LabelGrowth,
    X: Floats,
    y: Array,
    w: Floats,
    reached: Ints,
    start: int,
) -> int:
    """Note each row's leaf, then learn it if it has weight. Returns where it paused, or FINISHED."""
    for i in range(start, len(y)):
        leaf = reached[i] = nodes.route(t, 0, X[i])
        if w[i] == 0:
            continue
        open_record(t, s, leaf)
        r = np.int64(t.nodes[leaf].record).item()
        growing = r >= 0 and t.nodes[0].splits < rules.max_splits
        if growing:
            statistics.read(s, r, X[i])
        for label in range(y.shape[1]):
            if y[i, label] >= 0:
                t.counts[leaf, 2 * label + y[i, label]] += w[i]
                if growing:
                    statistics.observe(s, r, 2 * label + y[i, label], w[i])
        t.nodes[leaf].unchecked += w[i]
        if growing and is_due(t, leaf, rules.grace_period):
            _try_split(t, s, rules, leaf, r)
        if t.head[0].pause:
            return i
    return FINISHED
