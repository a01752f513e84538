"""Naive Bayes, with a Gaussian per class for each numeric feature."""

import numpy as np

from workbench.algorithms.bayes import likelihood, statistics
from workbench.algorithms.bayes.statistics import FeatureStatistics, Layout
from workbench.algorithms.visits import RowVisits, count_visits, row_visits, visit
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model, OnePassModel
from workbench.core.schema import Schema
from workbench.core.views import DensityView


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
        return _NaiveBayesModel(schema, statistics.layout(schema))


class _NaiveBayesModel(OnePassModel):
    def __init__(self, schema: Schema, layout: Layout) -> None:
        super().__init__(schema)
        self.statistics = layout.allocate(1)
        self.prior = np.zeros(schema.n_outputs)

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        _run(self.statistics, self.prior, row_visits(block, out, train))

    def describe(self) -> list[DensityView]:
        return [statistics.densities("Class densities", self.statistics, 0, self.prior)]


@kernel(compact=True)
def _run(s: FeatureStatistics, prior: Floats, rows: RowVisits) -> None:
    for turn in range(count_visits(rows)):
        i, x, predicts, learns = visit(rows, turn)
        if not (predicts or learns):
            continue
        fresh = s.records[0].rows == 0
        if fresh and learns:
            statistics.start(s, 0)
        statistics.read(s, 0, x)
        if predicts:
            out = rows.out[i]
            if fresh:
                likelihood.normalise(prior, out)
            else:
                likelihood.probabilities(s, likelihood.score(s, 0), out)
        if learns:
            c: int = np.uint64(rows.y[i])  # type: ignore[assignment]
            prior[c] += rows.w[i]
            statistics.observe(s, 0, c, rows.w[i])
            likelihood.prepare(s, 0, prior, rows.y[i])
