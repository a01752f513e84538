"""On-demand classification: nearest micro-cluster, over the horizons that suit the present."""

import math
from typing import NamedTuple

import numpy as np

from workbench.algorithms.neighbors.micro_clusters import (
    MicroClusters,
    absorb,
    measure,
    micro_clusters,
)
from workbench.algorithms.neighbors.nearest import nearest, settle
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model, OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import TableView

MAX_CELLS = 100_000_000  # centroids times features


class OnDemand(Learner):
    """Sums up each class in small clusters, and looks back only as far as predicts best just now.

    Snapshots at doubling ages give horizons from a few rows to the whole stream. Each classifies
    by its nearest centroid, and those most right on the latest rows vote. Aggarwal, Han, Wang and
    Yu, "On demand classification of data streams", 2004.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=[OnDemand()], rows=3000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.7
    True
    """

    clusters: int = param(100, "The most micro-clusters, over all classes.", ge=2, le=5_000)
    period: int = param(50, "Rows between snapshots.", ge=1, le=10**9)
    latest: int = param(100, "About how many rows the horizons are scored on.", ge=1, le=10**9)
    voters: int = param(3, "How many of the best horizons vote.", ge=1, le=30)
    snapshots: int = param(10, "Snapshots kept, at doubling ages.", ge=1, le=30, rare=True)
    stale: int = param(
        10_000, "Rows after which an idle cluster may be deleted.", ge=1, le=10**12, rare=True
    )
    scale: bool = param(True, "Divide each numeric feature by its deviation so far.", rare=True)

    def objection(self, schema: Schema) -> str | None:
        width = np.maximum(schema.cardinalities, 1).sum()
        if width * self.clusters * (self.snapshots + 1) > MAX_CELLS:
            return "OnDemand needs too much memory for so many features. Use fewer clusters."
        return super().objection(schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        return _OnDemandModel(schema, self)


class DemandState(NamedTuple):
    period: int
    stale: int
    fading: float
    scaling: bool
    cardinalities: Ints
    clock: Ints  # one number: the rows learned
    # Rows are encoded with a 0/1 column for each nominal value, and their time at the end.
    row: Floats
    known: Floats  # each encoded column's weight, mean and squared deviations, for scaling
    mean: Floats
    squares: Floats
    # By horizon.
    born: Ints
    hits: Floats  # faded, and negated, so that the best are the least
    answers: Ints  # scratch: the nearest cluster, or -1
    # Scratch, by voter.
    best: Floats
    voters: Ints


class _OnDemandModel(OnePassModel):
    def __init__(self, schema: Schema, learner: OnDemand) -> None:
        super().__init__(schema)
        width, horizons = int(np.maximum(schema.cardinalities, 1).sum()), learner.snapshots + 1
        self.clusters = micro_clusters(width, learner.clusters, horizons)
        known, mean, squares = np.zeros((3, width))
        born, answers = np.zeros((2, horizons), np.int64)
        self.state = DemandState(
            period=learner.period,
            stale=learner.stale,
            fading=1 - 1 / learner.latest,
            scaling=learner.scale,
            cardinalities=schema.cardinalities,
            clock=np.zeros(1, np.int64),
            row=np.zeros(width + 1),
            known=known,
            mean=mean,
            squares=squares,
            born=born,
            hits=np.zeros(horizons),
            answers=answers,
            best=np.zeros(learner.voters),
            voters=np.zeros(learner.voters, np.int64),
        )

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        rows = (block.test_inputs, block.X, block.X_test is None, block.y, block.w)
        _run(self.state, self.clusters, *rows, out, train)

    def describe(self) -> list[TableView]:
        s, label = self.state, self.clusters.label
        ages, first = np.unique(s.clock[0] - s.born, return_index=True)
        shares = np.abs(s.hits[first, None]) * (1 - s.fading)
        counts = np.bincount(label[label >= 0], minlength=self.schema.n_outputs)[:, None]
        names = tuple(f"Last {age:,} rows" for age in ages)
        return [
            TableView("Horizons", names, ("Share of the latest rows right",), shares),
            TableView("Micro-clusters", self.schema.classes, ("Clusters",), counts.astype(float)),
        ]


@kernel
def _consult(s: DemandState, c: MicroClusters, x: Floats) -> None:
    """Encode a row, and find each horizon's nearest cluster."""
    column = 0
    for j in range(len(x)):
        for value in range(max(s.cardinalities[j], 1)):
            encoded = 1.0 * (x[j] == value) if s.cardinalities[j] else x[j]
            s.row[column] = s.mean[column] if math.isnan(x[j]) else encoded
            column += 1
    s.row[column] = s.clock[0]
    clusters = len(c.label)
    measure(c, s.row[:column], len(c.weight))
    for h in range(len(s.answers)):
        best, rank, ranks = -1, math.inf, c.ranks[h * clusters : (h + 1) * clusters]
        for m in range(len(ranks)):
            best = m if ranks[m] < rank else best
            rank = ranks[m] if ranks[m] < rank else rank
        s.answers[h] = best


@kernel(inline=True)
def _vote(s: DemandState, c: MicroClusters, votes: Floats) -> None:
    for label in range(len(votes)):
        votes[label] = 0.0
    for place in range(nearest(s.hits, s.best, s.voters)):
        cluster = s.voters[place] = s.answers[s.voters[place]]
        if cluster >= 0:
            votes[c.label[cluster]] += 1
    settle(votes, s.voters, c.label)


@kernel(inline=True)
def _rescale(s: DemandState, c: MicroClusters, x: Floats, w: float) -> None:
    column = 0
    for j in range(len(x)):
        for _ in range(max(s.cardinalities[j], 1)):
            if not math.isnan(x[j]):
                step = s.row[column] - s.mean[column]
                s.known[column] += w
                s.mean[column] += step * (w / s.known[column])
                s.squares[column] += w * step * (s.row[column] - s.mean[column])
                if s.scaling and not s.cardinalities[j] and s.squares[column] > 1e-300:
                    c.scale[column] = math.sqrt(s.known[column] / s.squares[column])
            column += 1


@kernel(inline=True)
def _snapshot(s: DemandState, c: MicroClusters) -> None:
    """Horizon h starts anew at every 2**h-th snapshot, and never together with another."""
    number, h = s.clock[0] // s.period, 1
    while number % 2 == 0 and h < len(s.born) - 1:
        number, h = number // 2, h + 1
    s.born[h], s.hits[h] = s.clock[0], 0.0
    for m in range(len(c.label)):
        c.weight[h * len(c.label) + m] = 0.0


@kernel
def _run(
    s: DemandState,
    c: MicroClusters,
    X_test: Floats,
    X: Floats,
    same: bool,
    y: Ints,
    w: Floats,
    out: Floats,
    train: bool,
) -> None:
    for i in range(len(y)):
        if len(out):
            _consult(s, c, X_test[i])
            _vote(s, c, out[i])
        if train and y[i] >= 0 and w[i] > 0:
            if not (len(out) and same):
                _consult(s, c, X[i])
            for h in range(len(s.hits)):
                right = s.answers[h] >= 0 and c.label[s.answers[h]] == y[i]
                s.hits[h] = s.fading * s.hits[h] - right
            absorb(c, s.row, y[i], w[i], float(s.clock[0] - s.stale))
            _rescale(s, c, X[i], w[i])
            s.clock[0] += 1
            if s.clock[0] % s.period == 0:
                _snapshot(s, c)
