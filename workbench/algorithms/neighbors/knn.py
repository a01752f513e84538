"""k nearest neighbours over a sliding window."""

from typing import NamedTuple

import numpy as np

from workbench.algorithms.neighbors.distances import DTW, Measuring, Space
from workbench.algorithms.neighbors.nearest import nearest, settle
from workbench.algorithms.neighbors.warping import WarpTables, warp_tables, warped_ranks_to
from workbench.algorithms.neighbors.window import (
    MAX_CELLS,
    RowWindow,
    filled,
    push,
    row_window,
    window_ranks,
)
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import Component, param
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model, OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import TableView


class _WindowParameters(Component):
    k: int = param(10, "Neighbours that vote.", ge=1, le=10_000)
    window: int = param(1_000, "The latest rows that are kept.", ge=1, le=10_000_000)
    scale: bool = param(True, "Divide each numeric feature by its range in the window.")


class KNN(Measuring, _WindowParameters, Learner):
    """Lets the k nearest of the latest rows vote. It forgets as its window slides.

    Rows as near as the k-th vote too, each with its weight, and a tied vote goes to the nearest.
    Cover and Hart, "Nearest neighbor pattern classification", 1967.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=[KNN(k=5)], rows=2000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.7
    True
    """

    def objection(self, schema: Schema) -> str | None:
        if reason := super().objection(schema):
            return reason
        if self.window * schema.n_features > MAX_CELLS:
            largest = MAX_CELLS // schema.n_features
            return f"With so many features, KNN's window can hold at most {largest:,} rows."
        return None

    def _build(self, schema: Schema, seed: int) -> Model:
        return _KNNModel(schema, self)


class KNNVoters(NamedTuple):
    y: Ints  # by slot
    w: Floats
    ranks: Floats  # of the nearest k
    slots: Ints


class _KNNModel(OnePassModel):
    def __init__(self, schema: Schema, learner: KNN) -> None:
        super().__init__(schema)
        self.space = learner.space(schema.cardinalities)
        rows, k = learner.window, learner.k
        self.window = row_window(self.space, rows, learner.scale)
        self.voters = KNNVoters(
            np.zeros(rows, np.int64), np.zeros(rows), np.zeros(k), np.zeros(k, np.int64)
        )
        # None spares the other distances from compiling DTW.
        self.tables = warp_tables(schema.n_features) if self.space.kind == DTW else None

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        state = (self.window, self.voters, self.space, self.tables)
        _run(*state, block.test_inputs, block.X, block.y, block.w, out, train)

    def describe(self) -> list[TableView]:
        weights = np.bincount(self.voters.y, self.voters.w, self.schema.n_outputs)
        return [
            TableView(
                "The window", self.schema.classes, ("Weight",), weights[:, None].astype(float)
            )
        ]


@kernel(inline=True)
def _poll(v: KNNVoters, ranks: Floats, votes: Floats) -> None:
    for c in range(len(votes)):
        votes[c] = 0.0
    found = nearest(ranks, v.ranks, v.slots)
    bound, within = v.ranks[max(found - 1, 0)], 0
    for i in range(len(ranks)):
        within += ranks[i] <= bound
    if within == found:
        for slot in v.slots[:found]:
            votes[v.y[slot]] += v.w[slot]
    else:
        for slot in range(len(ranks)):
            if ranks[slot] <= bound:
                votes[v.y[slot]] += v.w[slot]
    settle(votes, v.slots, v.y)


@kernel
def _run(
    window: RowWindow,
    voters: KNNVoters,
    space: Space,
    tables: WarpTables | None,
    X_test: Floats,
    X: Floats,
    y: Ints,
    w: Floats,
    out: Floats,
    train: bool,
) -> None:
    for i in range(len(y)):
        if len(out):
            ranks = window.ranks[: filled(window)]
            if tables is None:
                window_ranks(window, space, X_test[i])
            else:
                warped_ranks_to(space.radius, X_test[i], window.columns, tables, ranks)
            _poll(voters, ranks, out[i])
        if train and y[i] >= 0 and w[i] > 0:
            slot = push(window, X[i])
            voters.y[slot], voters.w[slot] = y[i], w[i]
