"""Methods that rank the labels, and then cut the ranking."""

from itertools import combinations
from typing import Any

import numpy as np

from workbench.algorithms.multilabel.relevance import RelevanceModel
from workbench.algorithms.multilabel.thresholds import Thresholding
from workbench.algorithms.multilabel.transform import (
    BINARY,
    LOGISTIC,
    Transformation,
    run,
    with_classes,
)
from workbench.core.arrays import Floats
from workbench.core.block import UNLABELLED, Block
from workbench.core.component import param
from workbench.core.labels import Decision, LabelModel
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.threads import share_out

MAX_PAIRED = 64  # labels: about 2,000 models


class RankingThreshold(Thresholding, Transformation):
    """One learner whose classes are the labels, taught a copy of each row for each of its labels.

    >>> from workbench import Experiment
    >>> learner = RankingThreshold()
    >>> result = Experiment(stream="MultiLabelGenerator", learners=[learner], rows=3000).run()
    >>> result.learners[0].metrics["micro_f1"] > 0.5
    True
    """

    base: Learner = param(LOGISTIC, "What ranks the labels.")

    def _scores(self, labels: int) -> int:
        return labels

    def objection(self, schema: Schema) -> str | None:
        if len(schema.labels) == 1:
            return "RankingThreshold needs two labels to rank. Use BinaryRelevance."
        return super().objection(schema) or self.base.objection(with_classes(schema, schema.labels))

    def _build(self, schema: Schema, seed: int) -> Model:
        model = self.base.build(with_classes(schema, schema.labels), seed)
        return self._thresholded(_Copies(schema, model))


class _Copies(LabelModel):
    def __init__(self, schema: Schema, model: Model) -> None:
        super().__init__(schema)
        self.model = model

    def _decide(self, block: Block, train: bool) -> Decision:
        present = (block.y > 0) & train
        # A first column stands for the unlabelled copy by which a row with no label is predicted.
        rows, columns = np.nonzero(np.column_stack([~present.any(axis=1), present]))
        chances = run(self.model, block[rows].with_targets(columns + UNLABELLED), train)
        self.events += self.model.take_events()
        return Decision.of(chances[np.diff(rows, prepend=-1) > 0])

    def describe(self) -> list[Any]:
        return self.model.describe()


class CalibratedPairwise(Transformation):
    """A learner for each pair of labels votes. A virtual label parts the relevant from the rest.

    Fürnkranz, Hüllermeier, Loza Mencía and Brinker, "Multilabel classification via calibrated
    label ranking", 2008.
    """

    base: Learner = param(LOGISTIC, "What learns each pair.")

    def _scores(self, labels: int) -> int:
        return labels * (labels + 1) // 2

    def objection(self, schema: Schema) -> str | None:
        if len(schema.labels) > MAX_PAIRED:
            return (
                f"CalibratedPairwise would need {self._scores(schema.n_outputs):,} models for "
                f"{schema.n_outputs:,} labels. Use RankingThreshold or MultiLabelPerceptron."
            )
        return super().objection(schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Pairs(schema, self.base, seed)


class _Pairs(LabelModel):
    def __init__(self, schema: Schema, base: Learner, seed: int) -> None:
        super().__init__(schema)
        self.virtual = RelevanceModel(schema, base, seed)  # each label against the virtual one
        self.pairs = list(combinations(range(schema.n_outputs), 2))
        binary = with_classes(schema, BINARY)
        self.models = [base.build(binary, seed) for _ in self.pairs]

    def _decide(self, block: Block, train: bool) -> Decision:
        y = np.ascontiguousarray(block.y.T, np.int64)

        def lead(pair: int) -> Floats:
            """1 where the second label wins, -1 where the first does, and 0 for a draw."""
            first, second = (y[label] for label in self.pairs[pair])
            classes = np.where((first + second == 1), second, UNLABELLED)
            chances = run(self.models[pair], block.with_targets(classes), train)
            return np.sign(chances[:, 1] - chances[:, 0]).astype(np.int8)

        relevance, relevant = self.virtual.decide(block, train)
        self.events += self.virtual.take_events()
        labels = len(y)
        votes = relevant.T + (labels - 1) / 2
        leads = share_out(lead, range(len(self.pairs)), len(block))
        for (first, second), won in zip(self.pairs, leads, strict=True):
            votes[first] -= won / 2
            votes[second] += won / 2
        # Between labels with as many votes, their contests with the virtual label decide.
        scores = (votes.T + relevance / 4) / (labels + 0.25)
        return Decision(np.ascontiguousarray(scores), (~relevant).sum(axis=1)[:, None] < votes.T)

    def describe(self) -> list[Any]:
        return self.virtual.describe()
