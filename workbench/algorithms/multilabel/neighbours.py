"""Multi-label nearest neighbours: ML-kNN and Multiple Windows."""

import math
from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from workbench.algorithms.multilabel.stores import row_store
from workbench.algorithms.multilabel.thresholds import RULE_HELP, Rule, Thresholding
from workbench.algorithms.multilabel.transform import batches
from workbench.algorithms.neighbors.nearest import insert, nearest
from workbench.algorithms.neighbors.window import MAX_CELLS
from workbench.core.arrays import Array, Bools, Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.labels import Decision, LabelLearner, LabelModel
from workbench.core.learner import Model
from workbench.core.schema import Schema
from workbench.core.views import TableView

_DISTANCES = 1 << 19  # held at once


class Storing(LabelLearner):
    """A learner that keeps rows."""

    wide: ClassVar[bool] = True

    k: int = param(10, "Neighbours that count.", ge=1, le=1_000)

    @abstractmethod
    def _rows(self, labels: int) -> int:
        """The most rows that it can hold."""

    def objection(self, schema: Schema) -> str | None:
        width = 200 if schema.sparse else schema.n_features
        if self._rows(len(schema.labels)) * (width + len(schema.labels) // 8) > MAX_CELLS:
            return (
                f"{type(self).__name__} would need too much memory. Use smaller windows, or SMART."
            )
        return super().objection(schema)


class MLKNN(Storing):
    """ML-kNN on a sliding window: Bayes' rule on how many of the k nearest rows have each label.

    Zhang and Zhou, "ML-KNN: a lazy learning approach to multi-label learning", 2007.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="MultiLabelGenerator", learners=[MLKNN()], rows=2000).run()
    >>> result.learners[0].metrics["micro_f1"] > 0.5
    True
    """

    window: int = param(1_000, "The latest rows that are kept.", ge=1, le=1_000_000)
    smoothing: float = param(1.0, "Added to every count.", ge=1e-6, le=1_000, rare=True)

    def _rows(self, labels: int) -> int:
        return self.window

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Posterior(schema, self)


class MultipleWindows(Thresholding, Storing):
    """Nearest neighbours over two windows per label, so that a rare label keeps its positives.

    Spyromitros-Xioufis, Spiliopoulou, Tsoumakas and Vlahavas, "Dealing with concept drift and class
    imbalance in multi-label stream classification", 2011.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="MultiLabelGenerator", learners=MultipleWindows, rows=2000).run()
    >>> result.learners[0].metrics["micro_f1"] > 0.5
    True
    """

    k: int = param(11, "Neighbours that vote.", ge=1, le=1_000)
    positives: int = param(400, "The latest rows with a label that are kept.", ge=1, le=100_000)
    negatives: int = param(600, "The latest rows without it that are kept.", ge=1, le=100_000)
    rule: Rule = param("per_label", RULE_HELP)

    def _rows(self, labels: int) -> int:
        return labels * self.positives + self.negatives

    def _build(self, schema: Schema, seed: int) -> Model:
        return self._thresholded(_Windows(schema, self))


class _Neighbours(LabelModel):
    def __init__(self, schema: Schema, k: int, period: int) -> None:
        super().__init__(schema)
        self.k, self.store = k, row_store(schema, period)

    @abstractmethod
    def _vote(self, distances: Floats, size: int, y: Array, stored: Bools, out: Floats) -> None:
        """Score rows, and note those that are stored. The store had `size` rows before them."""

    @abstractmethod
    def _needed(self) -> Ints:
        """The slots to keep, in order. From now on they are numbered from 0."""

    def _decide(self, block: Block, train: bool) -> Decision:
        store, scores = self.store, np.empty((len(block), self.schema.n_outputs))
        stored = block.learnable & train
        for rows in batches(block, train, lambda: store.room):
            step = max(1, _DISTANCES // (store.settled + store.period))
            for start in range(rows.start, rows.stop, step):
                some, size = slice(start, min(start + step, rows.stop)), store.size
                distances = store.visit(block.X[some], stored[some])
                self._vote(distances, size, block.y[some], stored[some], scores[some])
            if not store.room:
                store.keep(self._needed())
        return Decision.of(scores)


class NeighbourCounts(NamedTuple):
    smoothing: float
    seen: Ints  # one number: the rows so far
    y: Array  # a ring of the window's labels
    counts: Array  # and how many of each row's neighbours had each label when it came
    table: Floats  # labels by (absent, present) by that count: the rows in the window
    totals: Floats  # its sums over the counts


class _Posterior(_Neighbours):
    def __init__(self, schema: Schema, learner: MLKNN) -> None:
        super().__init__(schema, learner.k, max(64, learner.window // 8))
        labels, ring = schema.n_outputs, (learner.window, schema.n_outputs)
        self.state = NeighbourCounts(
            float(learner.smoothing),
            np.zeros(1, np.int64),
            np.full(ring, -1, np.int8),
            np.zeros(ring, np.uint16),
            np.zeros((labels, 2, learner.k + 1)),
            np.zeros((labels, 2)),
        )

    def _vote(self, distances: Floats, size: int, y: Array, stored: Bools, out: Floats) -> None:
        work = (np.empty(self.k), np.empty(self.k, np.int64), np.empty(y.shape[1], np.uint16))
        _infer(self.state, distances, size, y, stored, *work, out)

    def _needed(self) -> Ints:
        return np.arange(max(0, self.store.size - len(self.state.y)), self.store.size)

    def describe(self) -> list[TableView]:
        values = self.state.totals[:, ::-1].copy()
        return [TableView("The window", self.schema.labels, ("Positives", "Negatives"), values)]


class _Windows(_Neighbours):
    def __init__(self, schema: Schema, learner: MultipleWindows) -> None:
        super().__init__(schema, learner.k, 500)
        # For each label, a ring of negatives' slots and then one of positives'; -1 where empty.
        self.sizes = np.array([learner.negatives, learner.positives], np.int64)
        self.slots = np.full((schema.n_outputs, self.sizes.sum()), -1, np.int32)
        self.added = np.zeros((schema.n_outputs, 2), np.int64)

    def _vote(self, distances: Floats, size: int, y: Array, stored: Bools, out: Floats) -> None:
        work = (np.empty(self.k), np.empty(self.k, np.int64))
        _poll(self.slots, self.sizes, self.added, distances, size, y, stored, *work, out)

    def _needed(self) -> Ints:
        held = np.zeros(self.store.size + 1, np.bool_)
        held[self.slots] = True
        self.slots = np.append(np.cumsum(held[:-1]) - 1, -1).astype(np.int32)[self.slots]
        return np.flatnonzero(held[:-1])

    def counters(self) -> dict[str, float]:
        return {"rows_stored": self.store.size}

    def describe(self) -> list[TableView]:
        values = np.minimum(self.added, self.sizes)[:, ::-1].astype(np.float64)
        return [TableView("The windows", self.schema.labels, ("Positives", "Negatives"), values)]


@kernel(inline=True)
def _tally(s: NeighbourCounts, place: int, change: float) -> None:
    for j in range(len(s.table)):
        if s.y[place, j] >= 0:
            s.table[j, s.y[place, j], s.counts[place, j]] += change
            s.totals[j, s.y[place, j]] += change


@kernel(inline=True)
def _joint(s: NeighbourCounts, j: int, value: int, count: int) -> float:
    rows = s.totals[j, value]
    likelihood = (s.smoothing + s.table[j, value, count]) / (s.smoothing * s.table.shape[2] + rows)
    return (s.smoothing + rows) * likelihood


@kernel
def _infer(
    s: NeighbourCounts,
    distances: Floats,
    size: int,
    y: Array,
    stored: Bools,
    ranks: Floats,
    near: Ints,
    counts: Array,
    out: Floats,
) -> None:
    window = len(s.y)
    for i in range(len(y)):
        held = min(s.seen[0], window)
        for j in range(len(counts)):
            counts[j] = 0
        for n in range(nearest(distances[i, size - held : size], ranks, near)):
            labels = s.y[(s.seen[0] - held + near[n]) % window]
            for j in range(len(counts)):
                counts[j] += labels[j] > 0
        for j in range(len(counts)):
            present = _joint(s, j, 1, counts[j])
            out[i, j] = present / (present + _joint(s, j, 0, counts[j])) if s.totals[j, 1] else 0.0
        if stored[i]:
            place = s.seen[0] % window
            _tally(s, place, -1.0)
            for j in range(len(counts)):
                s.y[place, j], s.counts[place, j] = y[i, j], counts[j]
            _tally(s, place, 1.0)
            s.seen[0] += 1
            size += 1


@kernel(inline=True)
def _share_of_positives(
    slots: Array, sizes: Ints, added: Ints, distances: Floats, ranks: Floats, sides: Ints
) -> float:
    """Negatives are met first, and so win ties."""
    for n in range(len(ranks)):
        ranks[n], sides[n] = math.inf, -1
    bound = math.inf
    for side in range(2):
        ring = slots[side * sizes[0] :]
        for place in range(min(added[side], sizes[side])):
            distance = distances[np.uint32(ring[place])]
            if distance < bound:
                insert(distance, side, ranks, sides)
                bound = ranks[len(ranks) - 1]
    positives = found = 0
    for side in sides:
        positives, found = positives + (side > 0), found + (side >= 0)
    return positives / max(found, 1)


@kernel
def _poll(
    slots: Array,
    sizes: Ints,
    added: Ints,
    distances: Floats,
    size: int,
    y: Array,
    stored: Bools,
    ranks: Floats,
    sides: Ints,
    out: Floats,
) -> None:
    for i in range(len(y)):
        for j in range(len(slots)):
            out[i, j] = _share_of_positives(slots[j], sizes, added[j], distances[i], ranks, sides)
            side = y[i, j]
            if stored[i] and side >= 0:
                slots[j, side * sizes[0] + added[j, side] % sizes[side]] = size
                added[j, side] += 1
        size += stored[i]
