"""What the leaves of single-label trees do: predict, learn, and split when the evidence is in."""

import math
from typing import NamedTuple

import numpy as np

from workbench.algorithms.bayes import likelihood, statistics
from workbench.algorithms.bayes.statistics import FeatureStatistics
from workbench.algorithms.elementary import LN2
from workbench.algorithms.scores import favourite
from workbench.algorithms.trees import nodes
from workbench.algorithms.trees.candidates import branch_weight
from workbench.algorithms.trees.gain import THRESHOLD, entropy, rate_splits
from workbench.algorithms.trees.nodes import WAITING, TreeNodes
from workbench.core.arrays import Floats
from workbench.core.kernel import kernel

MAJORITY, BAYES, ADAPTIVE = range(3)
TRACE = 1e-6  # the weight of its parent's classes with which an empty branch starts


class GrowthRules(NamedTuple):
    leaves: int
    grace_period: float
    certainty: float  # ln(1 / split_confidence)
    tie_threshold: float
    work: Floats  # for `rate_splits`
    vote: Floats  # scratch space for a leaf's probabilities


@kernel(inline=True)
def open_record(t: TreeNodes, s: FeatureStatistics, at: int) -> None:
    if t.nodes[at].record == WAITING and nodes.take_record(t, at):
        statistics.start(s, t.nodes[at].record)


@kernel(inline=True)
def visit_leaf(
    t: TreeNodes,
    s: FeatureStatistics,
    rules: GrowthRules,
    leaf: int,
    x: Floats,
    out: Floats,
    predicts: bool,
    y: int,
    w: float,
) -> int:
    """Fill `out` if the leaf `predicts`, then learn unless w is 0. Returns the predicted class."""
    node, counts = t.nodes[np.uint64(leaf)], t.counts[np.uint64(leaf)]
    informed = node.record >= 0 and s.records[np.uint32(node.record)].due > 0  # it was prepared
    if w > 0:
        open_record(t, s, leaf)
    r: int = np.uint32(node.record)  # type: ignore[assignment]
    trusted = informed and node.lead >= 0
    majority = bayes = favourite(counts)
    if node.record >= 0 and (trusted or w > 0):
        statistics.read(s, r, x)
        if informed:
            likelihood.score(s, r, s.scores)
            bayes = favourite(s.scores[: len(counts)])
    if predicts:
        if trusted:
            likelihood.probabilities(s.scores, bayes, out)
        else:
            likelihood.normalise(counts, out)
    if w > 0:
        if rules.leaves == ADAPTIVE:
            node.lead += w * (np.int64(bayes == y) - np.int64(majority == y))
        counts[np.uint64(y)] += w
        node.unchecked += w
        if node.record >= 0:
            statistics.observe(s, r, np.uint64(y), w)  # type: ignore[arg-type]
            if rules.leaves != MAJORITY:
                likelihood.prepare(s, r, counts, y)
    return bayes if trusted else majority


@kernel(inline=True)
def observe_split(
    t: TreeNodes, s: FeatureStatistics, at: int, x: Floats, unread: bool, y: int, w: float
) -> bool:
    """Count a row at a split node that keeps its record. Says whether the row is still `unread`.

    Records that follow every feature have the same slots, so one reading serves them all.
    """
    node = t.nodes[np.uint64(at)]
    t.counts[np.uint64(at), np.uint64(y)] += w
    open_record(t, s, at)
    if node.record < 0:
        return unread
    r: int = np.uint32(node.record)  # type: ignore[assignment]
    if unread:
        statistics.read(s, r, x)
    node.unchecked += w
    statistics.observe(s, r, np.uint64(y), w)  # type: ignore[arg-type]
    return False


@kernel(inline=True)
def add_vote(out: Floats, vote: Floats, weight: float) -> None:
    for c in range(len(out)):
        out[c] += weight * vote[c]


@kernel(inline=True)
def is_due(t: TreeNodes, at: int, period: float) -> bool:
    """Whether a node should look for a split now. If so, its next period starts."""
    node = t.nodes[np.uint64(at)]
    if node.unchecked < period or node.record < 0:
        return False
    node.unchecked = 0.0
    return True


@kernel(inline=True)
def hoeffding_bound(counts: Floats, certainty: float) -> float:
    """How far a mean gain may be from the truth; infinite while there is only one class."""
    total, classes = 0.0, 0
    for c in range(len(counts)):
        total += counts[c]
        classes += counts[c] > TRACE
    return math.log(classes) / LN2 * math.sqrt(certainty / (2 * total)) if classes > 1 else math.inf


@kernel(inline=True)
def split(t: TreeNodes, s: FeatureStatistics, work: Floats, at: int, r: int, slot: int) -> None:
    """Split a leaf on a rated slot of record r. Children start with their estimated classes."""
    feature, threshold = s.columns[r, slot], work[THRESHOLD, slot]
    branches = s.sizes[feature] or 2
    first = nodes.branch_out(t, at, feature, threshold, branches)
    heaviest = 0.0
    for branch in range(branches):
        counts, total = t.counts[first + branch], 0.0
        for c in range(len(counts)):
            counts[c] = branch_weight(s, r, c, slot, threshold, branch)
            total += counts[c]
        if total > heaviest:
            t.nodes[at].usual, heaviest = branch, total
        if total == 0:
            likelihood.normalise(t.counts[at], counts)
            for c in range(len(counts)):
                counts[c] *= TRACE


@kernel(inline=True)
def try_split(t: TreeNodes, s: FeatureStatistics, rules: GrowthRules, leaf: int) -> bool:
    """Split a leaf if one feature is surely the best, or if the best are too close to matter."""
    bound, r = hoeffding_bound(t.counts[leaf], rules.certainty), np.int64(t.nodes[leaf].record)
    hopeless = bound >= rules.tie_threshold and bound > entropy(s.seen[r])  # no gain exceeds that
    if hopeless or not nodes.has_room(t):
        return False
    slot, best, second = rate_splits(s, r, rules.work)  # type: ignore[arg-type]
    if best == 0 or (best - second <= bound and bound >= rules.tie_threshold):
        return False
    split(t, s, rules.work, leaf, r, slot)  # type: ignore[arg-type]
    return True
