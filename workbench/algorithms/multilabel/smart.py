"""SMART: random trees whose nodes keep fading label counts."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from workbench.algorithms.columns import SparseRows, sparse_rows
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.labels import Decision, LabelLearner, LabelModel
from workbench.core.learner import Model
from workbench.core.schema import Schema
from workbench.core.seeds import generator
from workbench.core.views import TableView

MAX_BYTES = 8_000_000_000
# Later rows count more, which is the same as fading and touches less memory. After so many
# half-lives the count starts again, and a node is scaled down on its next visit.
ERA = 32
RANDOM_NODE = np.dtype(
    [("cut", "f8"), ("feature", "u4"), ("era", "i4"), ("children", "u4", 2), ("weight", "f4")],
    align=True,
)
_DENSE = np.empty(0, np.uint32)


class SMART(LabelLearner):
    """Random trees that never look at a label to split, and whose label counts fade.

    It predicts as many labels as are usual where a row lands. Kong and Yu, "An ensemble-based
    approach to fast classification of multi-label data streams", 2011.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="MultiLabelGenerator", learners=[SMART()], rows=3000).run()
    >>> result.learners[0].metrics["micro_f1"] > 0.5
    True
    """

    wide: ClassVar[bool] = True

    trees: int = param(20, "The number of trees.", ge=1, le=1_000)
    height: int = param(15, "The most tests on the way to a leaf.", ge=1, le=24)
    half_life: float = param(200.0, "Rows in which a row's weight halves.", ge=1, le=1e12)

    def objection(self, schema: Schema) -> str | None:
        size = self.trees * 2 ** (self.height + 1) * (4 * schema.n_outputs + RANDOM_NODE.itemsize)
        if schema.multi_label and size > MAX_BYTES:
            return f"SMART could grow to {size / 1e9:,.0f} GB. Use fewer trees or a lower height."
        return super().objection(schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Forest(schema, self, seed)


class RandomTreeNodes(NamedTuple):
    used: Ints  # one number
    nodes: Array
    sums: Array  # nodes by labels
    draws: Floats  # by node: what picks its feature


class FadedRows(NamedTuple):
    inputs: SparseRows  # for dense rows: no starts or features, and all the values
    cardinalities: Ints
    y: Array
    w: Floats  # 0 for a row that is not learned
    eras: Ints


class _Forest(LabelModel):
    def __init__(self, schema: Schema, learner: SMART, seed: int) -> None:
        super().__init__(schema)
        self.height, self.half_life = learner.height, learner.half_life
        self.randoms = [generator(seed, "tree", t) for t in range(learner.trees)]
        nodes, sums = np.zeros(0, RANDOM_NODE), np.zeros((0, schema.n_outputs), np.float32)
        self.trees = [
            RandomTreeNodes(np.zeros(1, np.int64), nodes, sums, np.zeros(0)) for _ in self.randoms
        ]
        self.seen = 0

    def _make_room(self, t: int, rows: int) -> None:
        used, nodes, sums, draws = self.trees[t]
        most = 2 ** (self.height + 1) - 1
        if min(used[0] + rows, most) > len(nodes):
            more = min(int(used[0] * 1.25) + rows, most) - len(nodes)
            self.trees[t] = RandomTreeNodes(
                used,
                np.concatenate([nodes, np.zeros(more, RANDOM_NODE)], dtype=RANDOM_NODE),
                np.pad(sums, ((0, more), (0, 0))),
                np.append(draws, self.randoms[t].random(more)),
            )

    def _decide(self, block: Block, train: bool) -> Decision:
        taught = block.learnable & train
        eras, lives = np.divmod((self.seen + np.cumsum(taught)) / self.half_life, ERA)
        inputs = sparse_rows(block.X) if block.sparse else (_DENSE, _DENSE, block.X.ravel())
        w = np.where(taught, np.clip(block.w, 1e-15, 1e15) * np.exp2(lives), 0)  # fits a float32
        rows = FadedRows(inputs, self.schema.cardinalities, block.y, w, eras.astype(np.int64))
        learned = int(taught.sum())
        self.seen += learned
        scores, sets = Decision.empty(len(block), self.schema.n_outputs)
        for t in range(len(self.trees)):
            self._make_room(t, learned)
            _run(self.trees[t], self.height, rows, scores)
        scores = np.minimum(scores / len(self.trees), 1)
        _choose(scores, sets)
        return Decision(scores, sets)

    def describe(self) -> list[TableView]:
        names = tuple(f"Tree {t + 1}" for t in range(len(self.trees)))
        nodes = np.array([tree.used for tree in self.trees], np.float64)
        return [TableView("Trees", names, ("Nodes",), nodes)]


@kernel(inline=True)
def _branch(rows: FadedRows, i: int, feature: int, cut: float) -> bool:
    starts, features, values = rows.inputs
    if len(starts):
        present = False
        for k in range(starts[i], starts[i + 1]):
            present |= (features[k] == feature) & (abs(values[k]) > 0)
        return present
    value = values[i * len(rows.cardinalities) + feature]
    if rows.cardinalities[feature]:
        return value == cut
    return value >= cut if cut > 0 else value > cut  # so that 0 and 1 part, whichever is the cut


@kernel(inline=True)
def _add_node(t: RandomTreeNodes, rows: FadedRows, i: int) -> int:
    """A node that tests a random feature at this row's value: of a sparse row, one that it has."""
    at = t.used[0]
    t.used[0] += 1
    node, (starts, features, values) = t.nodes[at], rows.inputs
    node.era, node.feature = rows.eras[i], int(t.draws[at] * len(rows.cardinalities))
    if not len(starts):
        node.cut = values[i * len(rows.cardinalities) + node.feature]
    elif starts[i + 1] > starts[i]:
        node.feature = features[starts[i] + int(t.draws[at] * (starts[i + 1] - starts[i]))]
    return at


@kernel(inline=True)
def _count(t: RandomTreeNodes, at: int, rows: FadedRows, i: int) -> None:
    node, sums, y, w = t.nodes[at], t.sums[at], rows.y[i], np.float32(rows.w[i])
    if node.era != rows.eras[i]:
        faded = np.float32(math.exp2(ERA * (node.era - rows.eras[i])))
        node.era, node.weight = rows.eras[i], node.weight * faded
        for j in range(len(sums)):
            sums[j] *= faded
    # A missing label leaves its relevance as it was.
    growth = w / node.weight if node.weight > w * np.float32(1e-30) else np.float32(0)
    for j in range(len(sums)):
        sums[j] += sums[j] * growth if y[j] < 0 else w * np.float32(y[j])
    node.weight += w


@kernel
def _run(t: RandomTreeNodes, height: int, rows: FadedRows, scores: Floats) -> None:
    """Adds the relevance in each row's deepest node. A row that is learned makes one node more."""
    for i in range(len(scores)):
        learns = rows.w[i] > 0
        if t.used[0] == 0:
            if learns:
                _count(t, _add_node(t, rows, i), rows, i)
            continue
        at = 0
        for depth in range(height + 1):
            node = t.nodes[at]
            side = np.uint8(_branch(rows, i, node.feature, node.cut))
            child = node.children[side]
            if child == 0:
                share = 1 / np.float64(node.weight)
                for j in range(scores.shape[1]):
                    scores[i, j] += t.sums[at, j] * share
            if learns:
                _count(t, at, rows, i)
            if child == 0:
                if learns and depth < height:
                    node.children[side] = _add_node(t, rows, i)
                    _count(t, node.children[side], rows, i)
                break
            at = child


@kernel
def _choose(scores: Floats, sets: Array) -> None:
    """The top labels. Their number is the mean cardinality, which is the sum of the relevances."""
    for i in range(len(scores)):
        cardinality = 0.0
        for score in scores[i]:
            cardinality += score
        for _ in range(int(cardinality + 0.5)):
            best, highest = 0, -1.0
            for j in range(scores.shape[1]):
                if scores[i, j] > highest and not sets[i, j]:
                    best, highest = j, scores[i, j]
            sets[i, best] = True
