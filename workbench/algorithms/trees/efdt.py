"""The extremely fast decision tree, which splits early and revises its splits."""

import math

from workbench.algorithms.bayes.statistics import FeatureStatistics
from workbench.algorithms.trees import nodes
from workbench.algorithms.trees.base import FINISHED, TreeLearner, TreeModel
from workbench.algorithms.trees.gain import GAIN, rate_splits
from workbench.algorithms.trees.leaves import (
    GrowthRules,
    hoeffding_bound,
    is_due,
    observe_split,
    split,
    visit_leaf,
)
from workbench.algorithms.trees.nodes import NONE, TreeNodes
from workbench.algorithms.visits import RowVisits, count_visits, visit
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Event, Model
from workbench.core.schema import Schema


class EFDT(TreeLearner):
    """A tree that splits as soon as a split is useful, and replaces it when another proves better.

    It learns from fewer rows than a Hoeffding tree, and does more work per row. See Manapragada,
    Webb and Salehi, "Extremely fast decision tree" (2018).

    >>> import numpy as np
    >>> from workbench import Block
    >>> schema, X = Schema.numeric(2), np.random.default_rng(0).random((6000, 2))
    >>> model = EFDT().build(schema)
    >>> model.learn(Block.of(schema, X[:500], X[:500, 0] > 0.5))
    >>> model.learn(Block.of(schema, X[500:], X[500:, 1] > 0.5))
    >>> int(model.describe()[0].feature[0])
    1
    """

    review_period: int = param(2_000, "Rows that a split node sees between reviews.", ge=1)

    def _build(self, schema: Schema, seed: int) -> Model:
        return _RevisingModel(self, schema, seed)


class _RevisingModel(TreeModel):
    def __init__(self, learner: EFDT, schema: Schema, seed: int) -> None:
        super().__init__(learner, schema, seed)
        self.review_period = float(min(learner.review_period, 1e300))

    def _resume(self, rows: RowVisits, turn: int) -> int:
        storage = self.storage
        return _run(storage.tree, storage.statistics, self.rules, self.review_period, rows, turn)

    def _on_event(self, event: int, row: int) -> None:
        self.events.append(Event(row, "reset", "a better split replaced a subtree"))


@kernel(inline=True)
def _review(t: TreeNodes, s: FeatureStatistics, rules: GrowthRules, at: int) -> None:
    """Take the best split if it surely beats the node's own feature, or in a leaf, no split."""
    node, bound = t.nodes[at], hoeffding_bound(t.counts[at], rules.certainty)
    if bound == math.inf or (node.feature == NONE and not nodes.has_room(t)):
        return
    r = int(node.record)
    slot, advantage, _ = rate_splits(s, r, rules.work)
    for k in range(s.shared[0].slots):
        if s.columns[r, k] == node.feature:
            advantage -= rules.work[GAIN, k]
    worthwhile = 0.0 if node.feature == NONE else rules.tie_threshold / 2
    if advantage > bound or (bound < rules.tie_threshold and advantage > worthwhile):
        if node.feature != NONE:
            nodes.cut_back(t, at)
            t.head[0].event = t.head[0].pause = True
            s.records[r].due = 0  # if it stays a leaf for want of room, its scores need preparing
        if nodes.has_room(t):
            split(t, s, rules.work, at, r, slot)


@kernel(compact=True)
def _run(
    t: TreeNodes,
    s: FeatureStatistics,
    rules: GrowthRules,
    review_period: float,
    rows: RowVisits,
    start: int,
) -> int:
    head = t.head[0]
    for turn in range(start, count_visits(rows)):
        i, x, predicts, learns = visit(rows, turn)
        if not (predicts or learns):
            continue
        at = nodes.route(t, head.root, x)
        out, w = rows.out[i] if predicts else rules.vote, rows.w[i] if learns else 0.0
        visit_leaf(t, s, rules, at, x, out, predicts, rows.y[i], w)
        if not learns:
            continue
        unread, period = t.nodes[at].record < 0, rules.grace_period
        while at != NONE:
            if t.nodes[at].feature != NONE:
                unread, period = observe_split(t, s, at, x, unread, rows.y[i], w), review_period
            if is_due(t, at, period):
                _review(t, s, rules, at)
            at = t.nodes[at].parent
        if head.pause:
            return turn
    return FINISHED
