"""Nearest neighbours over a reduced training set."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from workbench.algorithms.neighbors.distances import Measuring
from workbench.algorithms.neighbors.kd_tree import indexed
from workbench.algorithms.neighbors.nearest import vote
from workbench.algorithms.neighbors.search import Points
from workbench.algorithms.reduction.partitioning import RSP3
from workbench.algorithms.reduction.reducer import Reducer, Reduction, Ruler, Steps, chain, finish
from workbench.algorithms.reduction.selection import ENN
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import Component, param
from workbench.core.learner import Learner, Model, OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import TableView


class _PrototypeParameters(Component):
    k: int = param(1, "Prototypes that vote.", ge=1, le=1_000)
    reducers: tuple[Reducer, ...] = param(
        (ENN(), RSP3()), "What shrinks the training set, in order. With none, this is plain k-NN."
    )
    block: int = param(500, "On a stream: rows that are reduced together.", ge=1, le=100_000)
    budget: int = param(
        2_000, "On a stream: the most prototypes kept. The oldest go first.", ge=1, le=1_000_000
    )


class PrototypeKNN(Measuring, _PrototypeParameters, Learner):
    """Nearest neighbours among the few prototypes that are left after reducing the data.

    Features are not scaled, which suits time series. `TrainTest` and `CrossValidation` have it
    reduce the whole training set as one. On a stream it reduces each block as it fills; until
    then, the block's rows vote beside the prototypes.

    >>> from workbench import Experiment
    >>> study = Experiment(stream="CBF", learners=[PrototypeKNN()], evaluator="TrainTest", rows=900)
    >>> metrics = study.run().learners[0].metrics
    >>> metrics["accuracy"] > 0.95, metrics["reduction_rate"] > 0.8
    (True, True)
    """

    stepless: ClassVar[str] = "No reduction"

    def steps(self) -> tuple[tuple[Component, ...], Learner]:
        return self.reducers, self.replace(reducers=())

    def _build(self, schema: Schema, seed: int) -> Model:
        return PrototypeModel(schema, self)


class PrototypeModel(OnePassModel):
    def __init__(self, schema: Schema, learner: PrototypeKNN) -> None:
        super().__init__(schema)
        self.learner = learner
        self.ruler = Ruler(schema, learner.space(schema.cardinalities))
        self.waiting = 0  # the rows at the end of `voters` that are not reduced yet
        self.seen = self.reduced_to = 0  # rows that were reduced, and the prototypes they gave
        self.classifying = 0  # distances, for the rows that were tested and then learned
        self._keep(Block.plain(np.empty((0, schema.n_features)), np.empty(0, np.int64)))

    def _keep(self, voters: Block) -> None:
        self.voters, self.points = voters, Points(self.ruler.space, voters.X)

    def fit(self, block: Block) -> Iterator[float]:
        self._keep((yield from self.reduce(block[block.learnable].dense())).prototypes)
        self.points = indexed(self.ruler.space, self.voters.X)  # they will not change

    def reduce(self, rows: Block) -> Steps[Reduction]:
        """Reduce dense, learnable rows as one set, and count the cost."""
        reduction = yield from chain(self.learner.reducers, rows, self.ruler)
        self.seen += len(rows)
        self.reduced_to += len(reduction.prototypes)
        return reduction

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        if not train:
            out[:] = self._poll(block.test_inputs, None)
            return
        learnable, start = np.flatnonzero(block.learnable), 0
        while start < len(block):
            room = self.learner.block - self.waiting
            taken, learnable = learnable[:room], learnable[room:]
            end = taken[-1] + 1 if len(taken) == room else len(block)
            # Each row sees the voters so far, and the rows that came before it.
            visible = len(self.voters) + np.searchsorted(taken, np.arange(start, end))
            if len(taken):
                self._keep(Block.join([self.voters, block.with_inputs(block.X)[taken]]))
                self.waiting += len(taken)
            if len(out):
                out[start:end] = self._poll(block.test_inputs[start:end], visible)
                self.classifying += int(visible[taken - start].sum())
            if self.waiting == self.learner.block:
                self._reduce_waiting()
            start = end

    def _reduce_waiting(self) -> None:
        made = finish(self.reduce(self.voters[-self.waiting :])).prototypes
        self._keep(Block.join([self.voters[: -self.waiting], made])[-self.learner.budget :])
        self.waiting = 0

    def _poll(self, X: Floats, visible: Ints | None) -> Floats:
        _, neighbours = self.points.nearest(X, self.learner.k, visible)
        return vote(neighbours, self.voters.y, self.voters.w, self.schema.n_outputs)

    def size(self) -> int:
        return sum(part.nbytes for part in (self.voters.X, self.voters.y, self.voters.w))

    def counters(self) -> dict[str, float]:
        figures = {
            "reduction_rate": 1 - self.reduced_to / self.seen if self.seen else 0.0,
            "prototypes": len(self.voters),
            "reducing_distances": self.ruler.distances,
        }
        return figures | ({"classifying_distances": self.classifying} if self.classifying else {})

    def describe(self) -> list[TableView]:
        parts = np.split(self.voters.y, [len(self.voters) - self.waiting])
        counts = [np.bincount(y, minlength=self.schema.n_outputs) for y in parts]
        columns = ("Prototypes", "Rows not yet reduced")
        return [TableView("Voters", self.schema.classes, columns, np.array(counts, float).T)]
