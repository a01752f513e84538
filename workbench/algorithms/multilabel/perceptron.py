"""The multi-class multi-label perceptron."""

import math
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from workbench.algorithms.columns import (
    SparseRows,
    entry,
    sparse_rows,
    too_large,
    value_columns,
    weights_view,
)
from workbench.algorithms.multilabel.thresholds import Thresholding
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.labels import Decision, LabelModel
from workbench.core.learner import Model
from workbench.core.moments import (
    COUNT,
    MEAN,
    MOMENTS,
    SQUARES,
    moments_with,
)
from workbench.core.schema import Schema
from workbench.core.views import WeightsView

CLIP = 6.0  # deviations
BIAS = 0.05  # the square of a constant input beside a row of length 1


class MultiLabelPerceptron(Thresholding):
    """A prototype per label, moved whenever an irrelevant label ranks as high as a relevant one.

    Crammer and Singer, "A family of additive online algorithms for category ranking", 2003.

    >>> from workbench import Experiment
    >>> learner = MultiLabelPerceptron()
    >>> result = Experiment(stream="MultiLabelGenerator", learners=[learner], rows=3000).run()
    >>> result.learners[0].metrics["micro_f1"] > 0.5
    True
    """

    wide: ClassVar[bool] = True

    loss: Literal["is_error", "error_set", "error_share"] = param(
        "is_error",
        "How far a wrong ranking moves the prototypes in all: by 1, by the number of misordered "
        "pairs, or by their share of the pairs.",
    )

    def objection(self, schema: Schema) -> str | None:
        if len(schema.labels) == 1:
            return "MultiLabelPerceptron needs two labels to rank. Use BinaryRelevance."
        return super().objection(schema) or too_large("MultiLabelPerceptron", schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        return self._thresholded(_Prototypes(schema, self.loss))


class LabelPrototypes(NamedTuple):
    per_pair: bool
    per_share: bool
    first: Ints
    weights: Array  # columns, then the bias, by labels
    occurred: Array  # a ranking has no place for "none", so a label scores 0 until it occurs


class _Prototypes(LabelModel):
    def __init__(self, schema: Schema, loss: str) -> None:
        super().__init__(schema)
        first, width = value_columns(schema)
        weights = np.zeros((width + 1, schema.n_outputs), np.float32)
        steps = (loss != "is_error", loss == "error_share")
        self.state = LabelPrototypes(*steps, first, weights, np.zeros(schema.n_outputs, np.bool_))
        self.moments = np.zeros((MOMENTS, 0 if schema.sparse else schema.n_features))

    def _inputs(self, block: Block, w: Floats) -> SparseRows:
        if block.sparse:
            return sparse_rows(block.X)
        Z, (rows, width) = block.X.copy(), block.X.shape
        _standardise(self.moments, self.schema.cardinalities, Z, w)
        starts = np.arange(0, Z.size + 1, width, dtype=np.uint32)
        return starts, np.tile(np.arange(width, dtype=np.uint32), rows), Z.ravel()

    def _decide(self, block: Block, train: bool) -> Decision:
        w, scores = block.w * (block.learnable & train), np.zeros(block.y.shape)
        _run(self.state, self._inputs(block, w), block.y, w, np.empty(block.y.shape[1]), scores)
        return Decision.of(scores)

    def describe(self) -> list[WeightsView]:
        weights = self.state.weights[:-1].T
        return [weights_view("Prototypes", self.schema, self.schema.labels, weights)]


@kernel
def _standardise(moments: Floats, cardinalities: Ints, X: Floats, w: Floats) -> None:
    """In place, each row by those learned before it."""
    for i in range(len(X)):
        for j in range(X.shape[1]):
            if cardinalities[j] or math.isnan(X[i, j]):
                continue
            rows, step, squares = moments[COUNT, j], X[i, j] - moments[MEAN, j], moments[SQUARES, j]
            moments_with(moments, j, X[i, j], w[i] > 0)
            X[i, j] = min(max(step * math.sqrt(rows / squares), -CLIP), CLIP) if squares else 0.0


@kernel(inline=True)
def _rank(s: LabelPrototypes, rows: SparseRows, i: int, scores: Floats) -> float:
    """Each prototype's product with the row, scaled to length 1. Returns that scale."""
    squares = 0.0
    for k in range(rows[0][i], rows[0][i + 1]):
        column, value = entry(s.first, rows[1][k], rows[2][k])
        squares += value * value
        for j in range(len(scores)):
            scores[j] += value * s.weights[column, j]
    scale = 1 / math.sqrt(squares) if squares > 0 else 0.0
    for j in range(len(scores)):
        scores[j] = scores[j] * scale + s.weights[-1, j]
    return scale


@kernel(inline=True)
def _blame(s: LabelPrototypes, scores: Floats, y: Array, moves: Floats) -> float:
    """Count each label's misordered pairs, up or down. Returns the step for one pair."""
    pairs = wrong = 0
    for j in range(len(y)):
        moves[j] = 0.0
    for relevant in range(len(y)):
        if y[relevant] > 0:
            for j in range(len(y)):
                misordered = (y[j] == 0) & (scores[j] >= scores[relevant])
                moves[relevant] += misordered
                moves[j] -= misordered
                pairs, wrong = pairs + (y[j] == 0), wrong + misordered
    if wrong == 0:
        return 0.0
    return 1 / pairs if s.per_share else 1.0 if s.per_pair else 1 / wrong


@kernel
def _run(
    s: LabelPrototypes, rows: SparseRows, y: Array, w: Floats, moves: Floats, out: Floats
) -> None:
    for i in range(len(y)):
        scores = out[i]
        scale = _rank(s, rows, i, scores)
        step = w[i] * _blame(s, scores, y[i], moves) if w[i] > 0 else 0.0
        if step:
            for k in range(rows[0][i], rows[0][i + 1]):
                column, value = entry(s.first, rows[1][k], rows[2][k])
                for j in range(len(moves)):
                    s.weights[column, j] += step * scale * value * moves[j]
            for j in range(len(moves)):
                s.weights[-1, j] += step * BIAS * moves[j]
        squares = 1e-300
        for score in scores:
            squares += score * score
        for j in range(len(scores)):  # into (0, 1), by the row's own spread
            scores[j] = 0.5 + 0.5 * scores[j] / (abs(scores[j]) + math.sqrt(squares / len(scores)))
            scores[j] *= s.occurred[j]
            s.occurred[j] |= (w[i] > 0) & (y[i, j] > 0)
