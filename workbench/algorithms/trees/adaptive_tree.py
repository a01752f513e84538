"""The Hoeffding adaptive tree, which regrows the branches that drift has spoiled.

Each node's extras are an ADWIN window of the errors made below it. A split node's `other` is the
root of its alternate, which has no parent and, until it takes over, no alternates of its own.
"""

import math

import numpy as np

from workbench.algorithms.bayes import likelihood
from workbench.algorithms.bayes.statistics import FeatureStatistics
from workbench.algorithms.drift import adwin
from workbench.algorithms.drift.adwin import ROSE, WIDTH, WINDOW_SIZE
from workbench.algorithms.trees import nodes
from workbench.algorithms.trees.base import FINISHED, TreeLearner, TreeModel
from workbench.algorithms.trees.leaves import GrowthRules, add_vote, is_due, try_split, visit_leaf
from workbench.algorithms.trees.nodes import NONE, WAITING, TreeNodes
from workbench.algorithms.visits import RowVisits, count_visits, visit
from workbench.core.arrays import Floats
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Event, Model
from workbench.core.schema import Schema

# MOA's leaves learn each row max(1, Poisson(1)) times, so they split sooner than a plain tree's.
# This is the mean of that, without its noise.
EAGERNESS = 1 + math.exp(-1)
TRIAL_ROWS = 300  # before a subtree and its alternate are compared
TRIAL_CERTAINTY = math.log(2 / 0.05)


class HoeffdingAdaptiveTree(TreeLearner):
    """A Hoeffding tree that watches each branch for drift, and regrows the ones that get worse.

    When ADWIN sees a node's errors rise, an alternate subtree starts beside it, and takes over
    once it is surely better. See Bifet and Gavaldà, "Adaptive learning from evolving data
    streams" (2009).

    >>> import numpy as np
    >>> from workbench import Block
    >>> schema, X = Schema.numeric(2), np.random.default_rng(0).random((4000, 2))
    >>> model = HoeffdingAdaptiveTree().build(schema)
    >>> model.learn(Block.of(schema, X, np.r_[X[:3000, 0], X[3000:, 1]] > 0.5))
    >>> int(model.describe()[0].feature[0])
    1
    """

    delta: float = param(
        0.002, "ADWIN's confidence; smaller starts fewer alternates.", gt=0, lt=1, rare=True
    )

    def _build(self, schema: Schema, seed: int) -> Model:
        return _AdaptiveModel(self, schema, seed)


class _AdaptiveModel(TreeModel):
    def __init__(self, learner: HoeffdingAdaptiveTree, schema: Schema, seed: int) -> None:
        super().__init__(learner, schema, seed, WINDOW_SIZE)
        self.delta = learner.delta

    def _resume(self, rows: RowVisits, turn: int) -> int:
        return _run(self.storage.tree, self.storage.statistics, self.rules, self.delta, rows, turn)

    def _on_event(self, event: int, row: int) -> None:
        self.events.append(Event(row, "reset", "a subtree was replaced"))


@kernel(inline=True)
def _say(window: Floats) -> float:
    """The weight of a vote: one over the squared recent error, which starts at a half."""
    return ((window[WIDTH] + 2) / (window[adwin.TOTAL] + 1)) ** 2


@kernel(inline=True)
def _drop_alternate(t: TreeNodes, at: int) -> None:
    if t.nodes[at].other != NONE:
        nodes.discard(t, t.nodes[at].other)
        t.nodes[at].other = NONE


@kernel(inline=True)
def _start_alternate(t: TreeNodes, at: int) -> None:
    _drop_alternate(t, at)
    if nodes.has_room(t):
        t.nodes[at].other = nodes.add_leaves(t, NONE, 1)
    elif not t.head[0].pause:  # the budget is spent, so the subtree makes way at once
        nodes.cut_back(t, at)
        t.nodes[at].record, t.nodes[at].lead = WAITING, 0.0
        likelihood.normalise(t.counts[at], t.counts[at])
        t.head[0].event = t.head[0].pause = True


@kernel(inline=True)
def _promote_alternate(t: TreeNodes, at: int) -> None:
    alternate, parent = t.nodes[at].other, t.nodes[at].parent
    nodes.cut_back(t, at)
    t.nodes[at] = t.nodes[alternate]
    node = t.nodes[at]
    node.parent = parent
    nodes.count_splits(t, parent, node.splits)
    for branch in range(node.branches):
        t.nodes[node.child + branch].parent = at
    for c in range(t.counts.shape[1]):
        t.counts[at, c] = t.counts[alternate, c]
    for k in range(WINDOW_SIZE):
        t.extra[at, k] = t.extra[alternate, k]
    t.head[0].event = t.head[0].pause = True


@kernel(inline=True)
def _judge_alternate(t: TreeNodes, at: int) -> None:
    own, rival = t.extra[at], t.extra[t.nodes[at].other]
    if min(own[WIDTH], rival[WIDTH]) > TRIAL_ROWS:
        error = adwin.mean(own)
        gap = error - adwin.mean(rival)
        variance = error * (1 - error) * (1 / own[WIDTH] + 1 / rival[WIDTH])
        if gap * gap > 2 * variance * TRIAL_CERTAINTY:
            if gap > 0:
                _promote_alternate(t, at)
            else:
                _drop_alternate(t, at)


@kernel(inline=True)
def _watch_path(t: TreeNodes, leaf: int, error: float, delta: float) -> None:
    at = leaf
    while at != NONE:
        node = t.nodes[np.uint64(at)]
        if adwin.update(t.extra[np.uint64(at)], error, delta) == ROSE and node.feature != NONE:
            _start_alternate(t, at)
        elif node.other != NONE:
            _judge_alternate(t, at)
        at = node.parent


@kernel(compact=True)
def _run(
    t: TreeNodes,
    s: FeatureStatistics,
    rules: GrowthRules,
    delta: float,
    rows: RowVisits,
    start: int,
) -> int:
    for turn in range(start, count_visits(rows)):
        i, x, predicts, learns = visit(rows, turn)
        if not (predicts or learns):
            continue
        y, w = rows.y[i], rows.w[i] * EAGERNESS if learns else 0.0
        own = leaf = host = nodes.route(t, t.head[0].root, x)
        wrong, voted = False, False
        while True:  # the row's own leaf, then one in each alternate on the way up
            out = rows.out[i] if predicts and leaf == own else rules.vote
            error = visit_leaf(t, s, rules, leaf, x, out, predicts, y, w) != y
            if leaf == own:
                wrong = error
            else:
                window = t.extra[t.nodes[host].other]
                if predicts:
                    add_vote(rows.out[i], out, _say(window) / _say(t.extra[own]))
                    voted = True
                if learns:
                    adwin.update(window, 1.0 * error, delta)
            if learns and is_due(t, leaf, rules.grace_period) and try_split(t, s, rules, leaf):
                nodes.close_record(t, leaf)
            host = t.nodes[host].parent
            while host != NONE and t.nodes[host].other == NONE:
                host = t.nodes[host].parent
            if host == NONE:
                break
            leaf = nodes.route(t, t.nodes[host].other, x)
        if voted:
            likelihood.normalise(rows.out[i], rows.out[i])
        if learns:
            _watch_path(t, own, 1.0 * wrong, delta)
        if t.head[0].pause:
            return turn
    return FINISHED
