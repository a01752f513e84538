"""The parameters and the Python side that the Hoeffding trees share."""

import math
from abc import abstractmethod
from typing import Literal

import numpy as np

from workbench.algorithms.bayes import statistics
from workbench.algorithms.trees import gain
from workbench.algorithms.trees.leaves import ADAPTIVE, BAYES, MAJORITY, GrowthRules
from workbench.algorithms.trees.storage import TreeStorage
from workbench.algorithms.visits import RowVisits, row_visits
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.learner import Learner, OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import TreeView

_LEAVES = {"majority": MAJORITY, "naive_bayes": BAYES, "adaptive": ADAPTIVE}
FINISHED = -1


class TreeLearner(Learner):
    """A tree that splits a leaf once the Hoeffding bound says that it has seen enough."""

    grace_period: int = param(200, "Rows that a leaf sees between attempts to split.", ge=1)
    split_confidence: float = param(
        1e-7, "The allowed chance of a wrong split; larger grows faster.", gt=0, le=1
    )
    tie_threshold: float = param(
        0.05, "Split anyway once the bound on the gain is below this.", ge=0, le=1
    )
    leaves: Literal["adaptive", "naive_bayes", "majority"] = param(
        "adaptive", "How leaves predict; adaptive takes whichever has been right more often."
    )
    max_megabytes: float = param(
        32.0,
        "The memory budget. Near it, the least promising leaves stop growing.",
        ge=0.01,
        le=100_000,
        rare=True,
    )

    def layout(self, schema: Schema) -> statistics.Layout:
        return statistics.layout(schema)

    def objection(self, schema: Schema) -> str | None:
        return super().objection(schema) or self.layout(schema).objection(type(self).__name__)


class TreeModel(OnePassModel):
    """Runs a tree's kernel, and resumes it after each pause."""

    def __init__(self, learner: TreeLearner, schema: Schema, seed: int, extra: int = 0) -> None:
        super().__init__(schema)
        layout = learner.layout(schema)
        self.storage = TreeStorage(layout, schema.n_outputs, learner.max_megabytes, seed, extra)
        self.rules = GrowthRules(
            _LEAVES[learner.leaves],
            float(min(learner.grace_period, 1e300)),
            -math.log(learner.split_confidence),
            float(learner.tie_threshold),
            gain.workspace(layout),
            np.zeros(schema.n_outputs),
        )

    @abstractmethod
    def _resume(self, rows: RowVisits, turn: int) -> int:
        """Run from this visit on. Returns the visit after which it paused, or FINISHED."""

    def _on_event(self, event: int, row: int) -> None:
        """Act on what the kernel left in the head's `event`."""

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        rows, turn = row_visits(block, out, train), -1
        while (turn := self._resume(rows, turn + 1)) != FINISHED:
            head = self.storage.tree.head[0]
            if event := int(head["event"]):
                head["event"] = 0
                self._on_event(event, int(block.ids[turn >> rows.twice]))
            self.storage.make_room()

    def describe(self) -> list[TreeView]:
        return [self.storage.view("Tree")]

    def counters(self) -> dict[str, float]:
        tree = self.storage.tree
        return {"splits": float(tree.nodes["splits"][tree.head["root"][0]])}
