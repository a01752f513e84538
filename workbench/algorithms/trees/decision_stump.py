"""A tree with one split."""

from collections.abc import Iterator

import numpy as np

from workbench.algorithms.bayes import likelihood, statistics
from workbench.algorithms.bayes.statistics import FeatureStatistics
from workbench.algorithms.trees import nodes
from workbench.algorithms.trees.base import FINISHED, TreeModel
from workbench.algorithms.trees.gain import rate_splits
from workbench.algorithms.trees.hoeffding_tree import HoeffdingTree
from workbench.algorithms.trees.leaves import GrowthRules, is_due, observe_split, split
from workbench.algorithms.trees.nodes import NONE, TreeNodes
from workbench.algorithms.visits import RowVisits, count_visits, visit
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema

_UNSUITED = FINISHED - 1


class DecisionStump(Learner):
    """Predicts from a single test: the one with the most information gain so far.

    See Iba and Langley, "Induction of one-level decision trees" (1992).

    >>> import numpy as np
    >>> from workbench import Block
    >>> schema, X = Schema.numeric(3), np.random.default_rng(0).random((1000, 3))
    >>> model = DecisionStump().build(schema)
    >>> model.learn(Block.of(schema, X, X[:, 1] > 0.5))
    >>> model.describe()[0].feature.tolist()
    [1, -1, -1]
    """

    grace_period: int = param(1_000, "Rows between choices of the test.", ge=1)

    def objection(self, schema: Schema) -> str | None:
        return super().objection(schema) or statistics.layout(schema).objection("DecisionStump")

    def _build(self, schema: Schema, seed: int) -> Model:
        # One split needs no budget.
        settings = HoeffdingTree(grace_period=self.grace_period, max_megabytes=100_000)
        return _StumpModel(settings, schema, seed)


class _StumpModel(TreeModel):
    def fit(self, block: Block) -> Iterator[float]:
        """A training set shorter than the grace period still gets its test."""
        period = min(self.rules.grace_period, 0.999 * float(block.w[block.learnable].sum()))
        self.rules = self.rules._replace(grace_period=period)
        return super().fit(block)

    def _resume(self, rows: RowVisits, turn: int) -> int:
        return _run(self.storage.tree, self.storage.statistics, self.rules, rows, turn)


@kernel(inline=True)
def _visit_rows(
    t: TreeNodes, s: FeatureStatistics, rules: GrowthRules, rows: RowVisits, start: int
) -> int:
    root: int = np.uint32(t.head[0].root)  # type: ignore[assignment]
    for turn in range(start, count_visits(rows)):
        i, x, predicts, learns = visit(rows, turn)
        if predicts:
            likelihood.normalise(t.counts[nodes.route(t, root, x)], rows.out[i])
        if not learns:
            continue
        observe_split(t, s, root, x, True, rows.y[i], rows.w[i])
        if is_due(t, root, rules.grace_period):
            r = int(t.nodes[root].record)
            slot, best, _ = rate_splits(s, r, rules.work)
            if best > 0 and nodes.has_room(t):
                if t.nodes[root].feature != NONE:
                    nodes.cut_back(t, root)
                split(t, s, rules.work, root, r, slot)
        if t.head[0].pause:
            return turn
    return FINISHED


@kernel(compact=True)
def _run_small(
    t: TreeNodes, s: FeatureStatistics, rules: GrowthRules, rows: RowVisits, start: int
) -> int:
    """The same loop, but the compiler knows the shapes here, and does away with the inner loops."""
    two = rows.out.shape[1] == 2 and t.counts.shape[1] == 2 and s.seen.shape[1] == 2
    if not two or s.gaussians.shape[2] != 1 or len(s.picks):
        return _UNSUITED
    return _visit_rows(t, s, rules, rows, start)


@kernel(compact=True)
def _run(
    t: TreeNodes, s: FeatureStatistics, rules: GrowthRules, rows: RowVisits, start: int
) -> int:
    turn = _run_small(t, s, rules, rows, start)
    return _visit_rows(t, s, rules, rows, start) if turn == _UNSUITED else turn
