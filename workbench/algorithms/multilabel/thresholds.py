"""From scores to sets: a fixed threshold, or one that is fitted to each batch of rows."""

from typing import Any, ClassVar, Literal

import numpy as np

from workbench.algorithms.multilabel.relevance import BinaryRelevance
from workbench.algorithms.multilabel.transform import batches
from workbench.core.arrays import Array, Floats
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.labels import Decision, LabelLearner, LabelModel, decide
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.views import TableView

Rule = Literal["fixed", "cardinality", "per_label"]
RULE_HELP = (
    "Keep the threshold fixed; or fit one, or one per label, so that as many labels are "
    "predicted as were true in the last batch."
)
FIRST_BATCH = 25  # batches double from here, so that a poor first threshold does not last


class Thresholding(LabelLearner):
    """A learner that predicts the labels whose scores are above a threshold."""

    rule: Rule = param("cardinality", RULE_HELP)
    threshold: float = param(0.5, "The fixed threshold, or the first.", ge=0, le=1, rare=True)
    batch: int = param(1_000, "Rows between fits of the threshold.", ge=1, le=100_000, rare=True)

    def _thresholded(self, model: Model) -> Model:
        return _ThresholdModel(model, self)


class Thresholded(Thresholding):
    """Chooses the sets of another multi-label learner with a fixed or fitted threshold.

    >>> from workbench import Experiment
    >>> learner = Thresholded(base="BinaryRelevance", rule="per_label")
    >>> result = Experiment(stream="MultiLabelGenerator", learners=[learner], rows=3000).run()
    >>> result.learners[0].metrics["micro_f1"] > 0.6
    True
    """

    wide: ClassVar[bool] = True

    base: Learner = param(BinaryRelevance(), "The multi-label learner that gives the scores.")
    threshold: float = param(0.5, "The fixed threshold, or the first.", ge=0, le=1)

    def objection(self, schema: Schema) -> str | None:
        return super().objection(schema) or self.base.objection(schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        return self._thresholded(self.base.build(schema, seed))


def matching_threshold(scores: Floats, y: Array, usual: float) -> float:
    """The threshold above which the number of scores is closest to that of the true labels."""
    values, counts = np.unique(scores[y >= 0], return_counts=True)
    if not len(values):
        return usual
    above = counts.sum() - np.cumsum(counts)
    # Of two as close, the higher; below every score only if that is better than all others.
    misses = np.abs(np.append(counts.sum(), above) - np.count_nonzero(y > 0))
    best = len(values) - int(misses[::-1].argmin())
    if best == len(values):
        return max(float(values[-1]), usual)
    lower = values[best - 1] if best else min(np.nextafter(values[0], -1), 0.0)
    middle = (lower + values[best]) / 2
    return float(middle if middle < values[best] else lower)


class _ThresholdModel(LabelModel):
    def __init__(self, model: Model, learner: Thresholding) -> None:
        super().__init__(model.schema)
        self.model, self.rule = model, learner.rule
        self.thresholds = np.full(self.schema.n_outputs, learner.threshold)
        self.scores = np.zeros((learner.batch, self.schema.n_outputs))
        self.y = np.zeros(self.scores.shape, np.int8)
        self.filled, self.due = 0, min(FIRST_BATCH, learner.batch)

    def _decide(self, block: Block, train: bool) -> Decision:
        scores = decide(self.model, block, train).scores
        self.events += self.model.take_events()
        if self.rule == "fixed" or not train:
            return Decision(scores, scores > self.thresholds)
        sets, learnable = np.empty(scores.shape, np.bool_), block.learnable
        for rows in batches(block, train, lambda: self.due - self.filled):
            sets[rows] = scores[rows] > self.thresholds
            self._keep(scores[rows][learnable[rows]], block.y[rows][learnable[rows]])
        return Decision(scores, sets)

    def _keep(self, scores: Floats, y: Array) -> None:
        start, self.filled = self.filled, self.filled + len(y)
        self.scores[start : self.filled], self.y[start : self.filled] = scores, y
        if self.filled < self.due:
            return
        scores, y = self.scores[: self.due], self.y[: self.due]
        if self.rule == "cardinality":
            self.thresholds[:] = matching_threshold(scores, y, self.thresholds[0])
        else:
            each = map(matching_threshold, scores.T, y.T, self.thresholds, strict=True)
            self.thresholds[:] = list(each)
        self.filled, self.due = 0, min(2 * self.due, len(self.y))

    def counters(self) -> dict[str, float]:
        return self.model.counters()

    def describe(self) -> list[Any]:
        values = self.thresholds[:, None].copy()
        return [
            *self.model.describe(),
            TableView("Thresholds", self.schema.labels, ("Threshold",), values),
        ]
