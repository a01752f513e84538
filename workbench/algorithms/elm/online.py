"""One extreme learning machine, whose sums grow with the stream."""

import numpy as np

from workbench.algorithms.elm.chunks import ChunkModel, Machine, Partitioned
from workbench.algorithms.elm.network import HiddenLayer, Network, solve
from workbench.algorithms.elm.partitions import Partitions
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.learner import Model
from workbench.core.schema import Schema
from workbench.core.views import WeightsView

SCALING_TUPLES = 500  # the sums need a fixed scaling, which is taken from the first so many


class ELM(Machine):
    """An extreme learning machine: a random hidden layer, and output weights by least squares.

    It adds each chunk of rows to its sums and solves again, which gives the weights that training
    on all the rows at once would (Huang, Zhu and Siew, 2006). It never forgets.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Uncertain(Hyperplane)", learners=[ELM()], rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.85
    True
    """

    chunk_size: int = param(
        250, "Rows or tuples between solutions; fewer at the start.", ge=1, le=1_000_000
    )

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Online(schema, self, Partitions(), seed)


class DELM(Partitioned):
    """An extreme learning machine that is trained in partitions, on threads or on a cluster.

    Each partition gives the sums of its own rows, and one solve ends the work. However the rows
    are split, the weights are those of ELM (Han, Zhang and Wang).

    >>> from workbench import Experiment
    >>> learners = [DELM(partitions=3), ELM(chunk_size=5000)]
    >>> result = Experiment(stream="Hyperplane", learners=learners, rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] == result.learners[1].metrics["accuracy"]
    True
    """

    chunk_size: int = param(
        5_000, "Rows or tuples between solutions; fewer at the start.", ge=1, le=1_000_000
    )

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Online(schema, self, Partitions(self.partitions, self.scheduler), seed)


class _Online(ChunkModel):
    def __init__(self, schema: Schema, spec: Machine, partitions: Partitions, seed: int) -> None:
        super().__init__(schema, 1)
        self.spec, self.partitions, self.seed = spec, partitions, seed
        self.network: Network | None = None
        self.sums = np.zeros((spec.hidden + schema.n_outputs, spec.hidden))
        self.first_rows: list[Block] = []
        self.learned, self.wanted = 0, 1  # tuples: so far, and in this chunk

    def _test(self, rows: Block) -> tuple[Floats, Floats]:
        classes, no_notes = self.schema.n_outputs, np.empty((len(rows), 0))
        if self.network is None:
            return np.full((len(rows), classes), 1 / classes), no_notes
        return self.network.predict(rows.test_inputs), no_notes

    def _learn(self, chunk: Block, notes: Floats) -> int:
        if self.network is None or self.learned < SCALING_TUPLES:
            chunk = Block.join([*self.first_rows, chunk])
            layer = HiddenLayer.draw(self.schema, self.spec.hidden, chunk.X, self.seed)
            self.sums[:] = 0
        else:
            layer = self.network.layer
        self.sums += self.partitions.sums(layer, self.schema.n_outputs, chunk)
        self.network = Network(layer, solve(self.sums, self.spec.c))
        self.learned += self.wanted
        self.first_rows = [chunk] if self.learned < SCALING_TUPLES else []
        self.wanted = min(1 + self.learned // 4, self.spec.chunk_size)
        return self.wanted

    def describe(self) -> list[WeightsView]:
        nodes = tuple(f"node {n + 1}" for n in range(self.spec.hidden))
        shape = (self.schema.n_outputs, len(nodes))
        beta = np.zeros(shape) if self.network is None else self.network.beta.copy()
        return [WeightsView("Output weights", self.schema.classes, nodes, beta)]
