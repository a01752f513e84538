"""Naive Bayes, with a Gaussian per class for each numeric feature."""

from typing import Any

import numpy as np

from workbench.algorithms.bayes import likelihood, statistics
from workbench.algorithms.bayes.sparse_nominal import SparseNominalModel
from workbench.algorithms.bayes.statistics import FeatureStatistics, Layout
from workbench.algorithms.scores import favourite
from workbench.algorithms.visits import RowVisits, count_visits, row_visits, visit
from workbench.core import lanes
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model, OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import DensityView

ONLY: Any = np.uint32(0)  # the record; typed as in a tree, so that helpers compile once for both
_BATCH = 64


class NaiveBayes(Learner):
    """Treats the features as independent given the class. Fast, and quick to learn.

    Numeric features get a Gaussian per class, nominal ones counts with Laplace's correction.
    Missing values are skipped. See John and Langley, "Estimating continuous distributions in
    Bayesian classifiers" (1995).

    >>> schema = Schema.numeric(1)
    >>> model = NaiveBayes().build(schema)
    >>> model.learn(Block.of(schema, [[1.0], [9.0], [2.0], [8.0]], [0, 1, 0, 1]))
    >>> model.predict(Block.of(schema, [[3.0], [7.0]])).argmax(axis=1).tolist()
    [0, 1]
    """

    def objection(self, schema: Schema) -> str | None:
        return super().objection(schema) or statistics.layout(schema).objection("NaiveBayes")

    def _build(self, schema: Schema, seed: int) -> Model:
        if schema.sparse and schema.cardinalities.all():
            return SparseNominalModel(schema)
        return _NaiveBayesModel(schema, statistics.layout(schema))


class _NaiveBayesModel(OnePassModel):
    def __init__(self, schema: Schema, layout: Layout) -> None:
        super().__init__(schema)
        self.statistics = layout.allocate(1)
        _start(self.statistics)

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        batch = np.empty((_BATCH, lanes.padded(self.schema.n_outputs)))
        _run(self.statistics, batch, row_visits(block, out, train))

    def describe(self) -> list[DensityView]:
        return [
            statistics.densities("Class densities", self.statistics, 0, self.statistics.seen[ONLY])
        ]


@kernel(compact=True)
def _start(s: FeatureStatistics) -> None:
    statistics.start(s, ONLY)
    for c in range(s.seen.shape[1]):  # until the first row, all classes are alike
        s.bases[ONLY, c] = 0.0


@kernel(inline=True)
def _visit_rows(s: FeatureStatistics, batch: Floats, rows: RowVisits) -> None:
    """Scores become probabilities a batch at a time, so that the next row need not wait for it."""
    classes, step = s.seen.shape[1], len(batch) << rows.twice
    for start in range(0, count_visits(rows), step):
        first, end = start >> rows.twice, min(start + step, count_visits(rows))
        for turn in range(start, end):
            i, x, predicts, learns = visit(rows, turn)
            if predicts or learns:
                statistics.read(s, ONLY, x)
            if predicts:
                likelihood.score(s, ONLY, batch[np.uint64(np.int64(i) - first)])
            if learns:
                statistics.observe(s, ONLY, np.uint64(rows.y[i]), rows.w[i])  # type: ignore[arg-type]
                likelihood.prepare(s, ONLY, s.seen[ONLY], rows.y[i])
        out = rows.out[first : end >> rows.twice]
        for k in range(len(out)):
            likelihood.probabilities(batch[k], favourite(batch[k, :classes]), out[k])


@kernel(compact=True)
def _run_small(s: FeatureStatistics, batch: Floats, rows: RowVisits) -> bool:
    """The same loop, but the compiler knows the shapes here, and does away with the inner loops."""
    if s.seen.shape[1] != 2 or s.gaussians.shape[2] != 1 or len(s.picks):
        return False
    _visit_rows(s, batch, rows)
    return True


@kernel(compact=True)
def _run(s: FeatureStatistics, batch: Floats, rows: RowVisits) -> None:
    if not _run_small(s, batch, rows):
        _visit_rows(s, batch, rows)
