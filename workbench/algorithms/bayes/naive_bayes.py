"""Naive Bayes, with a Gaussian per class for each numeric feature."""

import math
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model, OnePassModel
from workbench.core.schema import Schema


class NaiveBayes(Learner):
    """Treats the features as independent given the class. Fast, and quick to learn.

    Numeric features get a Gaussian per class, nominal ones counts with Laplace's correction.
    Missing values are skipped.
    """

    def _build(self, schema: Schema, seed: int) -> Model:
        return _NaiveBayesModel(schema)


class BayesState(NamedTuple):
    cardinalities: Ints
    offsets: Ints  # where each nominal feature's values start in `counts`
    prior: Floats
    weight: Floats  # classes by features, like the next two
    mean: Floats
    squares: Floats
    counts: Floats


class _NaiveBayesModel(OnePassModel):
    def __init__(self, schema: Schema) -> None:
        super().__init__(schema)
        sizes, classes = schema.cardinalities, schema.n_outputs
        weight, mean, squares = np.zeros((3, classes, len(sizes)))
        counts = np.zeros((classes, sizes.sum()))
        offsets = np.cumsum(sizes) - sizes
        self.state = BayesState(sizes, offsets, np.zeros(classes), weight, mean, squares, counts)

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        _run(self.state, block.test_inputs, block.X, block.y, block.w, out, train)


@kernel(inline=True)
def _log_joint(s: BayesState, x: Floats, c: int) -> float:
    total = math.log(s.prior[c])
    for j in range(len(x)):
        if math.isnan(x[j]):
            continue
        if s.cardinalities[j]:
            count = s.counts[c, s.offsets[j] + int(x[j])]
            total += math.log((count + 1) / (s.weight[c, j] + s.cardinalities[j]))
        else:
            variance = s.squares[c, j] / max(s.weight[c, j] - 1, 1.0) + 1e-9
            total -= 0.5 * (math.log(variance) + (x[j] - s.mean[c, j]) ** 2 / variance)
    return total


@kernel(inline=True)
def _predict(s: BayesState, x: Floats, out: Floats) -> None:
    best = -math.inf
    for c in range(len(out)):
        out[c] = _log_joint(s, x, c)
        best = max(best, out[c])
    total = 0.0
    for c in range(len(out)):
        out[c] = math.exp(out[c] - best) if best > -math.inf else 1.0
        total += out[c]
    for c in range(len(out)):
        out[c] /= total


@kernel(inline=True)
def _learn(s: BayesState, x: Floats, c: int, w: float) -> None:
    s.prior[c] += w
    for j in range(len(x)):
        if math.isnan(x[j]):
            continue
        s.weight[c, j] += w
        if s.cardinalities[j]:
            s.counts[c, s.offsets[j] + int(x[j])] += w
        else:
            step = x[j] - s.mean[c, j]
            s.mean[c, j] += step * (w / s.weight[c, j])
            s.squares[c, j] += w * step * (x[j] - s.mean[c, j])


@kernel
def _run(
    s: BayesState, X_test: Floats, X: Floats, y: Ints, w: Floats, out: Floats, train: bool
) -> None:
    for i in range(len(y)):
        if len(out):
            _predict(s, X_test[i], out[i])
        if train and y[i] >= 0 and w[i] > 0:
            _learn(s, X[i], y[i], w[i])
