"""Methods that learn small random groups of labels: RAkPCC and RAkEL."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.algorithms.bayes.naive_bayes import NaiveBayes
from workbench.algorithms.multilabel.chains import EXACT_LABELS, ProbabilisticChain
from workbench.algorithms.multilabel.powerset import LabelPowerset
from workbench.algorithms.multilabel.transform import LOGISTIC, Transformation
from workbench.core.arrays import Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.labels import Decision, LabelModel, decide
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.seeds import generator
from workbench.core.threads import share_out
from workbench.core.views import TableView


class RAkPCC(Transformation):
    """Splits the labels at random into groups of k, with a probabilistic chain for each.

    After Sun, Shao and Wang (2019). Scores are the marginal probabilities.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="MultiLabelGenerator", learners=[RAkPCC()], rows=3000).run()
    >>> result.learners[0].metrics["micro_f1"] > 0.6
    True
    """

    base: Learner = param(NaiveBayes(), "What learns each link.")
    k: int = param(3, "Labels in a group.", ge=1, le=EXACT_LABELS)

    def _scores(self, labels: int) -> int:
        return labels

    def _build(self, schema: Schema, seed: int) -> Model:
        order = generator(seed, "groups").permutation(schema.n_outputs)
        groups = [order[start : start + self.k] for start in range(0, len(order), self.k)]
        return _Groups(schema, ProbabilisticChain(base=self.base), groups, seed, averaged=False)


class RAkEL(Transformation):
    """Averages label powersets, each over a random group of k labels.

    Every label is in about as many groups as any other. Tsoumakas, Katakis and Vlahavas, "Random
    k-labelsets for multilabel classification", 2011.
    """

    base: Learner = param(LOGISTIC, "What learns each group's sets.")
    k: int = param(3, "Labels in a group.", ge=1, le=8)
    size: int | None = param(
        None,
        "Groups: at least enough to hold every label. By default twice the labels.",
        ge=1,
        le=2_000,
    )

    def _size(self, labels: int) -> int:
        return max(self.size or 2 * labels, -(-labels // self.k))

    def _scores(self, labels: int) -> int:
        return self._size(labels) * 2**self.k

    def _build(self, schema: Schema, seed: int) -> Model:
        labels = schema.n_outputs
        random, uses, groups = generator(seed, "groups"), np.zeros(labels), []
        for _ in range(self._size(labels)):
            groups.append(np.argsort(uses + random.random(labels))[: self.k])  # the least used
            uses[groups[-1]] += 1
        member = LabelPowerset(base=self.base, max_sets=2**self.k)
        return _Groups(schema, member, groups, seed, averaged=True)


class _Groups(LabelModel):
    def __init__(
        self, schema: Schema, member: Learner, groups: Sequence[Ints], seed: int, averaged: bool
    ) -> None:
        super().__init__(schema)
        self.groups, self.averaged = groups, averaged
        names = [tuple(schema.labels[label] for label in group) for group in groups]
        self.names = tuple(map(", ".join, names))
        self.members = [member.build(replace(schema, labels=labels), seed) for labels in names]
        self.uses = np.bincount(np.concatenate(groups))

    def _rows(self, block: Block, member: int) -> Block:
        return block.with_targets(block.y.take(self.groups[member], axis=1))

    def _decide(self, block: Block, train: bool) -> Decision:
        parts = share_out(
            lambda m: decide(self.members[m], self._rows(block, m), train),
            range(len(self.members)),
            len(block),
        )
        self.adopt_events(self.members, self.names)
        scores, sets = Decision.empty(len(block), len(self.uses))
        for group, part in zip(self.groups, parts, strict=True):
            scores[:, group] += part.scores
            sets[:, group] = part.sets
        return Decision.of(scores / self.uses) if self.averaged else Decision(scores, sets)

    def learn(self, block: Block) -> None:
        members = range(len(self.members))
        share_out(lambda m: self.members[m].learn(self._rows(block, m)), members, len(block))
        self.adopt_events(self.members, self.names)

    def describe(self) -> list[TableView]:
        sizes = np.array([[len(group)] for group in self.groups], np.float64)
        return [TableView("Groups", self.names, ("Labels",), sizes)]
