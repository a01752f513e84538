"""The Hoeffding tree, with the options that forests and bags of it need."""

from typing import Any, Literal

from pydantic import field_validator

from workbench.algorithms.bayes import statistics
from workbench.algorithms.bayes.statistics import FeatureStatistics
from workbench.algorithms.trees import nodes
from workbench.algorithms.trees.base import FINISHED, TreeLearner, TreeModel
from workbench.algorithms.trees.leaves import GrowthRules, is_due, try_split, visit_leaf
from workbench.algorithms.trees.nodes import NONE, TreeNodes
from workbench.algorithms.visits import RowVisits, count_visits, visit
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Event, Model
from workbench.core.schema import Schema

_UNLIMITED = 1 << 40


class HoeffdingTree(TreeLearner):
    """A decision tree that grows as rows arrive. The usual first choice.

    A leaf splits once the Hoeffding bound shows that its best feature would still be the best on
    endless data. See Domingos and Hulten, "Mining high-speed data streams" (2000).

    >>> import numpy as np
    >>> from workbench import Block
    >>> schema, X = Schema.numeric(3), np.random.default_rng(0).random((300, 3))
    >>> model = HoeffdingTree().build(schema)
    >>> model.learn(Block.of(schema, X, X[:, 2] > 0.5))
    >>> model.describe()[0].feature.tolist()
    [2, -1, -1]
    """

    max_features: int | float | None = param(
        None,
        "Each leaf sees only so many random features: a count such as 3, or a share such as 0.6.",
        rare=True,
    )
    max_nodes: int | None = param(
        None, "The tree is cut back when it has so many split nodes.", ge=1, rare=True
    )
    when_full: Literal["prune", "reset"] = param(
        "prune", "At max_nodes: drop the root and keep the newest branch, or start anew.", rare=True
    )

    @field_validator("max_features")
    @classmethod
    def _count_or_share(cls, value: Any) -> Any:
        if value is not None and (value <= 0 or (isinstance(value, float) and value > 1)):
            raise ValueError(
                f"max_features must be a count from 1, or a share above 0 and up to 1.0, "
                f"not {value}."
            )
        return value

    def layout(self, schema: Schema) -> statistics.Layout:
        wanted, features = self.max_features, schema.n_features
        if isinstance(wanted, float):
            wanted = max(1, int(wanted * features + 0.5))
        return statistics.layout(schema, wanted and min(wanted, features))

    def _build(self, schema: Schema, seed: int) -> Model:
        return _HoeffdingModel(self, schema, seed)


class _HoeffdingModel(TreeModel):
    def __init__(self, learner: HoeffdingTree, schema: Schema, seed: int) -> None:
        super().__init__(learner, schema, seed)
        self.max_nodes = min(learner.max_nodes or _UNLIMITED, _UNLIMITED)
        self.resets = learner.when_full == "reset"

    def _resume(self, rows: RowVisits, turn: int) -> int:
        storage = self.storage
        return _run(storage.tree, storage.statistics, self.rules, self.max_nodes, rows, turn)

    def _on_event(self, event: int, row: int) -> None:
        """The tree is full. The event is the child of the root that the row went to."""
        if self.resets:
            self.storage.replant(NONE)
            self.events.append(Event(row, "reset", "the tree was full"))
        else:
            self.storage.replant(event)


@kernel(compact=True)
def _run(
    t: TreeNodes,
    s: FeatureStatistics,
    rules: GrowthRules,
    max_nodes: int,
    rows: RowVisits,
    start: int,
) -> int:
    head = t.head[0]
    for turn in range(start, count_visits(rows)):
        i, x, predicts, learns = visit(rows, turn)
        if not (predicts or learns):
            continue
        leaf = nodes.route(t, head.root, x)
        out, w = rows.out[i] if predicts else rules.vote, rows.w[i] if learns else 0.0
        visit_leaf(t, s, rules, leaf, x, out, predicts, rows.y[i], w)
        if learns and is_due(t, leaf, rules.grace_period) and try_split(t, s, rules, leaf):
            nodes.close_record(t, leaf)
            if t.nodes[head.root].splits >= max_nodes:
                head.event, head.pause = nodes.descend(t, head.root, x), True
        if head.pause:
            return turn
    return FINISHED
