"""The multi-label Hoeffding tree, and its two bags."""

import math
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from workbench.algorithms.bayes import statistics
from workbench.algorithms.ensembles.adwin_bagging import OzaBagADWIN
from workbench.algorithms.ensembles.bagging import OzaBag
from workbench.algorithms.multilabel.powerset import PrunedSets
from workbench.algorithms.multilabel.transform import batches, with_classes
from workbench.algorithms.multilabel.tree_growth import (
    LabelGrowth,
    LabelTreeStorage,
    grow,
)
from workbench.algorithms.trees.base import FINISHED
from workbench.algorithms.trees.gain import workspace
from workbench.core import lanes
from workbench.core.arrays import Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.labels import Decision, LabelLearner, LabelModel, decide
from workbench.core.learner import MAX_DENSE_FEATURES, Learner, Model
from workbench.core.schema import Schema

TRIAL = 200  # rows over which a new leaf's model is compared with its parent's


class MultiLabelHoeffdingTree(LabelLearner):
    """A Hoeffding tree that splits on the labels' summed entropy, with a learner in each leaf.

    Read, Bifet, Holmes and Pfahringer, "Scalable and efficient multi-label classification for
    evolving data streams", 2012.

    >>> from workbench import Experiment
    >>> tree = MultiLabelHoeffdingTree(leaves="ClassIncremental")
    >>> result = Experiment(stream="MultiLabelGenerator", learners=[tree], rows=4000).run()
    >>> result.learners[0].metrics["splits"] > 0
    True
    """

    leaves: Learner = param(
        PrunedSets(), "What predicts in a leaf: PrunedSets, ClassIncremental, MajorityLabelSet, ..."
    )
    grace_period: int = param(
        200, "Rows that a leaf sees between attempts to split.", ge=1, le=10**12
    )
    split_confidence: float = param(
        1e-7, "The allowed chance of a wrong split; larger grows faster.", gt=0, le=1
    )
    tie_threshold: float = param(
        0.05, "Split anyway once the bound on the gain is below this.", ge=0, le=1
    )
    max_splits: int = param(200, "The tree stops growing here.", ge=0, le=100_000, rare=True)
    max_megabytes: float = param(
        128.0,
        "The memory for split statistics. Near it, the least promising leaves stop growing.",
        ge=0.01,
        le=100_000,
        rare=True,
    )

    def objection(self, schema: Schema) -> str | None:
        if schema.multi_label and schema.n_features > MAX_DENSE_FEATURES:
            return (
                f"MultiLabelHoeffdingTree handles up to {MAX_DENSE_FEATURES:,} features, and the "
                f"stream has {schema.n_features:,}. Use SMART, MultipleWindows or BinaryRelevance."
            )
        return (
            super().objection(schema)
            or _layout(schema).objection("MultiLabelHoeffdingTree")
            or self.leaves.objection(schema)
        )

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Tree(schema, self, seed)


class MultiLabelOzaBag(OzaBag):
    """Online bagging over multi-label Hoeffding trees."""

    single_label: ClassVar[bool] = False

    base: Learner = param(MultiLabelHoeffdingTree(), "What each member is.")


class EaHTps(OzaBagADWIN):
    """ADWIN bagging over multi-label Hoeffding trees with Pruned Sets in their leaves.

    Read, Bifet, Holmes and Pfahringer (2012).
    """

    single_label: ClassVar[bool] = False

    base: Learner = param(MultiLabelHoeffdingTree(), "What each member is.")

    @classmethod
    def title(cls) -> str:
        return cls.__name__


def _layout(schema: Schema) -> statistics.Layout:
    return statistics.layout(with_classes(schema, schema.labels * 2))


class _Leaf(LabelModel):
    """A leaf's learner. Its parent's, frozen, predicts until it does as well over a trial."""

    def __init__(self, model: Model, elder: Model | None) -> None:
        super().__init__(model.schema)
        self.model, self.elder = model, elder
        self.lacking, self.lead = TRIAL, 0

    def _decide(self, block: Block, train: bool) -> Decision:
        decision = decide(self.model, block, train)
        for rows in batches(block, train, lambda: self.lacking):
            if self.elder is None:
                break
            piece, older = block[rows], decide(self.elder, block[rows])
            if train:
                taught = piece.learnable
                right = (decision.sets[rows] == piece.y).sum(axis=1)
                self.lead += int((right - (older.sets == piece.y).sum(axis=1))[taught].sum())
                self.lacking -= int(taught.sum())
            decision.put(rows, older)
            if not self.lacking:
                self.elder = None if self.lead >= 0 else self.elder
                self.lacking, self.lead = TRIAL, 0
        return decision


class _Tree(LabelModel):
    """Splits do not depend on the leaves' learners. So it routes a block first, then runs them."""

    def __init__(self, schema: Schema, learner: MultiLabelHoeffdingTree, seed: int) -> None:
        super().__init__(schema)
        self.learner, self.seed = learner, seed
        layout = _layout(schema)
        padded = lanes.padded(layout.classes)
        self.storage = LabelTreeStorage(layout, layout.classes, learner.max_megabytes, seed, padded)
        self.rules = LabelGrowth(
            float(learner.grace_period),
            -math.log(learner.split_confidence),
            float(learner.tie_threshold),
            learner.max_splits,
            workspace(layout),
            np.zeros(padded),
        )
        self.leaves = {0: _Leaf(learner.leaves.build(schema, seed), None)}

    def _route(self, block: Block, train: bool) -> Ints:
        storage, reached, row = self.storage, np.empty(len(block), np.int64), -1
        rows = (block.X, block.y, block.w * (block.learnable & train), reached)
        while (
            row := grow(storage.tree, storage.statistics, self.rules, *rows, row + 1)
        ) != FINISHED:
            storage.make_room()
        return reached

    def _decide(self, block: Block, train: bool) -> Decision:
        reached = np.concatenate([self._route(piece, train) for piece in block.dense_pieces()])
        decision = Decision.empty(len(block), self.schema.n_outputs)
        order = np.argsort(reached, kind="stable")
        places, starts = np.unique(reached[order], return_index=True)
        for place, rows in zip(places.tolist(), np.split(order, starts[1:]), strict=True):
            leaf = self.leaves[place]  # parents come before their children
            decision.put(rows, leaf.decide(block[rows], train))
            self.events += leaf.model.take_events()
            self._hand_down(place)
        return decision

    def _hand_down(self, place: int) -> None:
        node = self.storage.tree.nodes[place]
        if node["branches"]:
            parent = self.leaves.pop(place)
            for child in range(node["child"], node["child"] + node["branches"]):
                model = self.learner.leaves.build(self.schema, self.seed)
                self.leaves[child] = _Leaf(model, parent.elder or parent.model)

    def counters(self) -> dict[str, float]:
        return {"splits": float(self.storage.tree.nodes["splits"][0])}

    def describe(self) -> list[Any]:
        view = self.storage.view("Tree")
        return [replace(view, counts=view.counts[:, 1::2])]
