"""The Hoeffding option tree, in which a row can take several paths.

A split node keeps its record while it may still gain options. An option is a further split node
whose parent is that host; a host's options are chained by `other`.
"""

import numpy as np

from workbench.algorithms.bayes import likelihood
from workbench.algorithms.bayes.statistics import FeatureStatistics
from workbench.algorithms.trees import nodes
from workbench.algorithms.trees.base import FINISHED, TreeLearner, TreeModel
from workbench.algorithms.trees.gain import GAIN, rate_splits
from workbench.algorithms.trees.leaves import (
    GrowthRules,
    add_vote,
    hoeffding_bound,
    is_due,
    observe_split,
    split,
    try_split,
    visit_leaf,
)
from workbench.algorithms.trees.nodes import CLOSED, NONE, TreeNodes
from workbench.algorithms.visits import RowVisits, count_visits, visit
from workbench.core.arrays import Floats, Ints
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Model
from workbench.core.schema import Schema

# A node's extras: the most further paths that a row can take below it and through its options.
BELOW, ASIDE, IS_OPTION, EXTRAS = range(4)


class HoeffdingOptionTree(TreeLearner):
    """A Hoeffding tree whose nodes can gain further tests. The leaves that a row reaches vote.

    It has some of an ensemble's accuracy at the size of one tree. See Pfahringer, Holmes and
    Kirkby, "New options for Hoeffding trees" (2007).

    >>> import numpy as np
    >>> from workbench import Block
    >>> schema, X = Schema.numeric(2), np.random.default_rng(0).random((20_000, 2))
    >>> model = HoeffdingOptionTree().build(schema)
    >>> model.learn(Block.of(schema, X[:500], X[:500, 0] + X[:500, 1] / 2 > 0.75))
    >>> model.learn(Block.of(schema, X[500:], X[500:, 1] > 0.5))
    >>> model.counters()["options"] > 0
    True
    """

    max_paths: int = param(5, "The most leaves that one row can reach.", ge=1, le=1_000)
    option_confidence: float = param(
        0.1, "The allowed chance of misjudging an option's gain.", gt=0, le=1, rare=True
    )

    def _build(self, schema: Schema, seed: int) -> Model:
        return _OptionModel(self, schema, seed)


class _OptionModel(TreeModel):
    def __init__(self, learner: HoeffdingOptionTree, schema: Schema, seed: int) -> None:
        super().__init__(learner, schema, seed, EXTRAS)
        self.certainty = -float(np.log(learner.option_confidence))
        self.pending = np.zeros(learner.max_paths, np.int64)

    def _resume(self, rows: RowVisits, turn: int) -> int:
        t, s = self.storage.tree, self.storage.statistics
        return _run(t, s, self.rules, self.certainty, self.pending, rows, turn)

    def counters(self) -> dict[str, float]:
        return {**super().counters(), "options": float(self.storage.tree.extra[:, IS_OPTION].sum())}


@kernel(inline=True)
def _paths_with_option(t: TreeNodes, at: int, commit: bool) -> float:
    """The most paths that a row could take if this node had one more option."""
    column, rise, further = ASIDE, 1.0, 0.0
    while at != NONE:
        if column == BELOW:
            rise = max(further - t.extra[at, BELOW], 0.0)
        further = t.extra[at, BELOW] + t.extra[at, ASIDE] + rise
        if commit:
            t.extra[at, column] += rise
        at, column = t.nodes[at].parent, ASIDE if t.extra[at, IS_OPTION] else BELOW
    return 1 + further


@kernel(inline=True)
def _try_option(
    t: TreeNodes, s: FeatureStatistics, rules: GrowthRules, certainty: float, host: int
) -> None:
    """Add a new feature's test if it surely gains, and not surely less than the host's."""
    r, work = int(t.nodes[host].record), rules.work
    rate_splits(s, r, work)
    slot, best, to_beat = 0, 0.0, 0.0
    for k in range(s.shared[0].slots):
        at, used = host, False
        while at != NONE:
            used |= t.nodes[at].feature == s.columns[r, k]
            at = t.nodes[at].other
        if used:
            to_beat = max(to_beat, work[GAIN, k])
        elif work[GAIN, k] > best:
            slot, best = k, work[GAIN, k]
    bound = hoeffding_bound(t.counts[host], certainty)
    if best > bound and best - to_beat > -bound and nodes.has_room(t):
        option = nodes.add_leaves(t, host, 1)
        t.nodes[option].other, t.nodes[host].other = t.nodes[host].other, option
        t.nodes[option].record, t.extra[option, IS_OPTION] = CLOSED, True
        add_vote(t.counts[option], t.counts[host], 1.0)
        split(t, s, work, option, r, slot)
        _paths_with_option(t, host, True)


@kernel(inline=True)
def _reach_leaf(t: TreeNodes, at: int, x: Floats, pending: Ints, waiting: int) -> tuple[int, int]:
    """Route a row, and add the next option of each node that it passes to the waiting ones."""
    while t.nodes[at].feature != NONE:
        if t.nodes[at].other != NONE:
            pending[waiting] = t.nodes[at].other
            waiting += 1
        at = nodes.descend(t, at, x)
    return at, waiting


@kernel(compact=True)
def _run(
    t: TreeNodes,
    s: FeatureStatistics,
    rules: GrowthRules,
    certainty: float,
    pending: Ints,
    rows: RowVisits,
    start: int,
) -> int:
    for turn in range(start, count_visits(rows)):
        i, x, predicts, learns = visit(rows, turn)
        if not (predicts or learns):
            continue
        y, w = rows.y[i], rows.w[i] if learns else 0.0
        pending[0], waiting, votes = t.head[0].root, 1, 0
        while waiting:
            top = pending[waiting - 1]
            at, waiting = _reach_leaf(t, top, x, pending, waiting - 1)
            out = rows.out[i] if predicts and not votes else rules.vote
            visit_leaf(t, s, rules, at, x, out, predicts, y, w)
            if predicts and votes:
                add_vote(rows.out[i], out, 1.0)
            votes += 1
            if not learns:
                continue
            unread = t.nodes[at].record < 0
            if is_due(t, at, rules.grace_period):
                try_split(t, s, rules, at)
            while at != top:
                at = t.nodes[at].parent
                unread = observe_split(t, s, at, x, unread, y, w)
                if is_due(t, at, rules.grace_period):
                    if _paths_with_option(t, at, False) > len(pending):
                        nodes.close_record(t, at)
                    else:
                        _try_option(t, s, rules, certainty, at)
        if predicts and votes > 1:
            likelihood.normalise(rows.out[i], rows.out[i])
        if t.head[0].pause:
            return turn
    return FINISHED
