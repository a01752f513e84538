"""Binary relevance: a learner for each label."""

from typing import Any

import numpy as np

from workbench.algorithms.multilabel.transform import (
    BINARY,
    LOGISTIC,
    Transformation,
    for_label,
    label_views,
    run,
    with_classes,
)
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.labels import Decision, LabelModel
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.threads import share_out


class BinaryRelevance(Transformation):
    """Learns each label on its own, with a copy of any single-label learner.

    >>> from workbench import Experiment
    >>> learners = [BinaryRelevance(), BinaryRelevance(base="NaiveBayes", freeze_after=1000)]
    >>> result = Experiment(stream="MultiLabelGenerator", learners=learners, rows=3000).run()
    >>> [learner.metrics["micro_f1"] > 0.6 for learner in result.learners]
    [True, True]
    """

    base: Learner = param(LOGISTIC, "What learns each label.")
    freeze_after: int | None = param(
        None, "For the static form: rows to learn from before it stops learning.", ge=1
    )

    def _scores(self, labels: int) -> int:
        return labels

    def _build(self, schema: Schema, seed: int) -> Model:
        return RelevanceModel(schema, self.base, seed, self.freeze_after)


class RelevanceModel(LabelModel):
    def __init__(self, schema: Schema, base: Learner, seed: int, left: int | None = None) -> None:
        super().__init__(schema)
        binary = with_classes(schema, BINARY)
        self.models = [base.build(binary, seed) for _ in schema.labels]
        self.left = left  # rows to learn before it freezes

    def _teaching(self, block: Block) -> Block:
        if self.left is None:
            return block
        learnable = block.learnable
        allowed = learnable & (np.cumsum(learnable) <= min(self.left, len(block)))
        self.left -= int(allowed.sum())
        return block.with_weights(block.w * allowed)

    def _decide(self, block: Block, train: bool) -> Decision:
        train = train and self.left != 0
        rows = self._teaching(block) if train else block
        scores = np.empty((len(block), len(self.models)))

        def score(label: int) -> None:
            scores[:, label] = run(self.models[label], for_label(rows, label), train)[:, 1]

        share_out(score, range(len(self.models)), len(block))
        self.adopt_events(self.models, self.schema.labels)
        return Decision.of(scores)

    def learn(self, block: Block) -> None:
        rows = self._teaching(block)
        share_out(
            lambda j: self.models[j].learn(for_label(rows, j)), range(len(self.models)), len(rows)
        )
        self.adopt_events(self.models, self.schema.labels)

    def describe(self) -> list[Any]:
        return label_views(self.schema.labels, self.models)
