"""How the multi-label tree grows. Its statistics have two classes per label: absent, present.

Most nominal values of a wide row are 0. So a leaf notes the rows' weight as owed to every feature's
first value, moves it for the other values only, and settles up when it looks for a split.
"""

import math
from typing import NamedTuple

import numpy as np

from workbench.algorithms.bayes import statistics
from workbench.algorithms.bayes.statistics import NO_VALUE, FeatureStatistics, count_groups
from workbench.algorithms.elementary import LN2
from workbench.algorithms.trees import nodes
from workbench.algorithms.trees.base import FINISHED
from workbench.algorithms.trees.candidates import (
    CUTS,
    cut_spacing,
    sharpness,
    weight_below,
)
from workbench.algorithms.trees.gain import GAIN, SHARPNESS, THRESHOLD, xlogx
from workbench.algorithms.trees.leaves import is_due, open_record, split
from workbench.algorithms.trees.nodes import WAITING, TreeNodes
from workbench.algorithms.trees.storage import TreeStorage
from workbench.core import lanes
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, Lanes, load, store, where

_ROUNDING = 1e-12
_EVEN = np.tile([1.0, 0.0], WIDTH // 2)


class LabelGrowth(NamedTuple):
    grace_period: float
    certainty: float  # ln(1 / split_confidence)
    tie_threshold: float
    max_splits: int
    work: Floats
    weights: Floats  # scratch space: a row's weight in each class, padded to whole lanes


class LabelTreeStorage(TreeStorage):
    def promise(self, counts: Floats) -> Floats:
        return np.minimum(counts[:, ::2], counts[:, 1::2]).sum(axis=1)


@kernel(inline=True)
def _add(cells: Floats, start: int, weights: Floats, sign: float) -> None:
    for at in range(0, len(weights), WIDTH):
        store(cells, start + at, load(cells, start + at) + sign * load(weights, at))


@kernel(inline=True)
def _observe(s: FeatureStatistics, r: int, weights: Floats, owed: Floats) -> None:
    """Count the row that was read last for every class at once."""
    for c in range(s.seen.shape[1]):
        if weights[c] > 0:
            statistics.observe_numeric(s, r, c, weights[c])
    _add(owed, 0, weights, 1.0)
    for k in range(s.records[r].nominal):
        if s.picks[k] != s.starts[r, k]:
            _add(s.cells[r], int(s.starts[r, k]), weights, -1.0)
            if s.picks[k] != NO_VALUE:
                _add(s.cells[r], np.int64(s.picks[k]).item(), weights, 1.0)


@kernel(inline=True)
def _settle(s: FeatureStatistics, r: int, owed: Floats) -> None:
    for k in range(s.records[r].nominal):
        first = s.cells[r, int(s.starts[r, k]) :]
        for c in range(s.seen.shape[1]):
            cell = first[c] + owed[c]
            first[c] = cell if cell > 1 + _ROUNDING * s.seen[r, c] else 1.0
    _add(owed, 0, owed, -1.0)


@kernel(inline=True)
def _disorder(absent: Lanes, present: Lanes) -> Lanes:
    """One label's entropy, in nats, times the weight of the rows."""
    return xlogx(absent + present) - xlogx(absent) - xlogx(present)


@kernel(inline=True)
def _varies(s: FeatureStatistics, r: int, label: int) -> bool:
    return s.seen[r, 2 * label] > 0 and s.seen[r, 2 * label + 1] > 0


@kernel(inline=True)
def _rate_numeric(s: FeatureStatistics, r: int, group: int, work: Floats) -> None:
    labels, sharp = s.seen.shape[1] // 2, work[SHARPNESS]
    unsplit = best = threshold = lanes.full(0)
    for label in range(labels):
        if _varies(s, r, label):
            absent, present = s.gaussians[r, 2 * label, group], s.gaussians[r, 2 * label + 1, group]
            store(sharp, 2 * label * WIDTH, sharpness(absent))
            store(sharp, (2 * label + 1) * WIDTH, sharpness(present))
            unsplit += _disorder(load(absent.weight, 0), load(present.weight, 0))
    low, step = cut_spacing(s, r, group)
    for cut in range(1, CUTS + 1):
        cuts, saved = low + step * cut, unsplit
        for label in range(labels):
            if _varies(s, r, label):
                absent = s.gaussians[r, 2 * label, group]
                present = s.gaussians[r, 2 * label + 1, group]
                a = weight_below(absent, load(sharp, 2 * label * WIDTH), cuts)
                p = weight_below(present, load(sharp, (2 * label + 1) * WIDTH), cuts)
                saved -= _disorder(a, p)
                saved -= _disorder(load(absent.weight, 0) - a, load(present.weight, 0) - p)
        best, threshold = where(saved > best, saved, best), where(saved > best, cuts, threshold)
    store(work[GAIN], group * WIDTH, best)
    store(work[THRESHOLD], group * WIDTH, threshold)


@kernel(inline=True)
def _rate_nominal(s: FeatureStatistics, r: int, k: int, size: int) -> float:
    """The gain, summed over four labels at a time: even lanes have a label's two classes."""
    classes, start, gain = s.seen.shape[1], int(s.starts[r, k]), lanes.full(0)
    even = load(_EVEN, 0) > 0
    for at in range(0, classes, WIDTH):
        absent = present = after = lanes.full(0)
        for cell in range(start + at, start + size * classes, classes):
            a, p = load(s.cells[r], cell) - 1, load(s.cells[r], cell + 1) - 1
            absent, present, after = absent + a, present + p, after + _disorder(a, p)
        counted = even & (lanes.positions() < classes - at) & (absent > 0) & (present > 0)
        gain += where(counted, _disorder(absent, present) - after, 0)
    return lanes.total(gain)


@kernel(compact=True)
def _rate_splits(s: FeatureStatistics, r: int, work: Floats) -> float:
    """Fill in each slot's GAIN, in bits per row and label that varies, and its THRESHOLD.

    Returns the mean weight of the rows behind those labels.
    """
    numeric, slots = s.records[r].numeric, s.shared[0].slots
    for group in range(count_groups(s, r)):
        _rate_numeric(s, r, group, work)
    for k in range(numeric, slots):
        gain = _rate_nominal(s, r, k - numeric, s.sizes[s.columns[r, k]])
        work[GAIN, k], work[THRESHOLD, k] = gain, math.nan
    seen = varying = 0.0
    for label in range(s.seen.shape[1] // 2):
        if _varies(s, r, label):
            seen, varying = seen + s.seen[r, 2 * label] + s.seen[r, 2 * label + 1], varying + 1
    for k in range(slots):
        work[GAIN, k] /= max(seen, 1e-300) * LN2
    return seen / max(varying, 1.0)


@kernel(inline=True)
def _try_split(t: TreeNodes, s: FeatureStatistics, rules: LabelGrowth, leaf: int, r: int) -> None:
    _settle(s, r, t.extra[leaf])
    bound = math.sqrt(rules.certainty / (2 * _rate_splits(s, r, rules.work)))
    slot, best, second = 0, 0.0, 0.0
    for k in range(s.shared[0].slots):
        gain = rules.work[GAIN, k]
        if gain > best:
            slot, best, second = k, gain, best
        else:
            second = max(second, gain)
    if best > 1e-9 and (best - second > bound or bound < rules.tie_threshold):
        split(t, s, rules.work, leaf, r, slot)
        nodes.close_record(t, leaf)


@kernel(compact=True)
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
    """Note each row's leaf, and learn it if it has weight. Returns where it paused, or FINISHED."""
    for i in range(start, len(y)):
        leaf = reached[i] = nodes.route(t, 0, X[i])
        if w[i] == 0:
            continue
        if t.nodes[leaf].record == WAITING:  # what was owed to a retired record goes with it
            _add(t.extra[leaf], 0, t.extra[leaf], -1.0)
        open_record(t, s, leaf)
        r = np.int64(t.nodes[leaf].record).item()
        growing = r >= 0 and t.nodes[0].splits < rules.max_splits
        for label in range(y.shape[1]):
            for has in range(2):
                weight = rules.weights[2 * label + has] = w[i] * (y[i, label] == has)
                t.counts[leaf, 2 * label + has] += weight
        if growing:
            statistics.read(s, r, X[i])
            _observe(s, r, rules.weights, t.extra[leaf])
        t.nodes[leaf].unchecked += w[i]
        if growing and is_due(t, leaf, rules.grace_period) and nodes.has_room(t):
            _try_split(t, s, rules, leaf, r)
        if t.head[0].pause:
            return i
    return FINISHED
