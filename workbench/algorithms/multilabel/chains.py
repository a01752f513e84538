"""Classifier chains: each label's learner also sees the labels before it."""

from typing import Any, Literal

import numpy as np

from workbench.algorithms.multilabel.inputs import widen, with_label_inputs
from workbench.algorithms.multilabel.transform import (
    BINARY,
    LOGISTIC,
    Transformation,
    for_label,
    label_views,
    run,
    with_classes,
)
from workbench.algorithms.scores import favourite
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import UNLABELLED, Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.labels import Decision, LabelModel
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.seeds import generator

EXACT_LABELS = 12  # up to here, the probabilistic chain tries every set
BEAM, BEAM_LABELS = 8, 30  # beyond it: the sets kept, and the labels for which so few will do
_CELLS = 1 << 19  # in the inputs that one link is given at once


class Chain(Transformation):
    """A learner that predicts the labels in turn."""

    base: Learner = param(LOGISTIC, "What learns each link.")
    order: Literal["given", "random"] = param("given", "The order of the labels in the chain.")

    def _scores(self, labels: int) -> int:
        return labels

    def objection(self, schema: Schema) -> str | None:
        return super().objection(schema) or self.base.objection(
            with_label_inputs(with_classes(schema, BINARY), schema.labels[:-1])
        )

    def _order(self, schema: Schema, seed: int) -> Ints:
        order = np.arange(schema.n_outputs)
        return order if self.order == "given" else generator(seed, "chain").permutation(order)


class ClassifierChain(Chain):
    """Learns the labels in turn, each with the earlier ones as further features.

    A link learns from the true labels before it, and predicts from the predicted ones. Read,
    Pfahringer, Holmes and Frank, "Classifier chains for multi-label classification", 2011.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="MultiLabelGenerator", learners=ClassifierChain, rows=3000).run()
    >>> result.learners[0].metrics["micro_f1"] > 0.6
    True
    """

    def _build(self, schema: Schema, seed: int) -> Model:
        return _GreedyChain(schema, self.base, self._order(schema, seed), seed)


class ProbabilisticChain(Chain):
    """A chain that predicts the most probable whole set, instead of one label after another.

    Scores are the labels' marginal probabilities. Dembczyński, Cheng and Hüllermeier, "Bayes
    optimal multilabel classification via probabilistic classifier chains", 2010.
    """

    beam: int | None = param(
        None,
        f"Partial sets to keep after each link. By default all, for up to {EXACT_LABELS} labels; "
        f"then {BEAM}, for up to {BEAM_LABELS}.",
        ge=1,
        le=2**EXACT_LABELS,
    )

    def objection(self, schema: Schema) -> str | None:
        if self.beam is None and len(schema.labels) > BEAM_LABELS:
            return (
                f"ProbabilisticChain cannot search all sets of {schema.n_outputs:,} labels. Use "
                "RAkPCC or ClassifierChain, or set a beam for an approximate search."
            )
        return super().objection(schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        labels = schema.n_outputs
        beam = self.beam or (2**labels if labels <= EXACT_LABELS else BEAM)
        return SearchedChain(schema, self.base, self._order(schema, seed), seed, beam)


class _Links(LabelModel):
    def __init__(self, schema: Schema, base: Learner, order: Ints, seed: int) -> None:
        super().__init__(schema)
        self.order = order
        self.names = [schema.labels[label] for label in order]
        binary = with_classes(schema, BINARY)
        schemas = (with_label_inputs(binary, self.names[:j]) for j in range(len(order)))
        self.links = [base.build(inputs, seed) for inputs in schemas]

    def learn(self, block: Block) -> None:
        X = block.X
        for link, label in zip(self.links, self.order, strict=True):
            link.learn(for_label(block.with_inputs(X), label))
            X = widen(X, block.y[:, [label]])
        self.adopt_events(self.links, self.names)

    def describe(self) -> list[Any]:
        return label_views(self.names, self.links)


class _GreedyChain(_Links):
    def _decide(self, block: Block, train: bool) -> Decision:
        scores = np.empty((len(block), len(self.links)))
        true = predicted = block.X
        for link, label in zip(self.links, self.order, strict=True):
            inputs = block.with_inputs(true, predicted) if train else block.with_inputs(predicted)
            scores[:, label] = chances = run(link, for_label(inputs, label), train)[:, 1]
            if link is not self.links[-1]:
                predicted = widen(predicted, chances[:, None] > 0.5)
                true = widen(true, block.y[:, label : label + 1]) if train else predicted
        self.adopt_events(self.links, self.names)
        return Decision.of(scores)


class SearchedChain(_Links):
    """Extends every kept path at each link, so that a link sees the rows in the stream's order."""

    def __init__(self, schema: Schema, base: Learner, order: Ints, seed: int, beam: int) -> None:
        super().__init__(schema, base, order, seed)
        self.beam = min(beam, 2 ** len(order))

    def _decide(self, block: Block, train: bool) -> Decision:
        width = len(self.links) + (128 if block.sparse else self.schema.n_features)
        step = max(1, _CELLS // (self.beam * width))
        decision = Decision.join([self._search(piece, train) for piece in block.pieces(step)])
        self.adopt_events(self.links, self.names)
        return decision

    def _search(self, block: Block, train: bool) -> Decision:
        rows = np.arange(len(block))[:, None]
        paths, joint = np.zeros((len(block), 1, 0), np.int8), np.ones((len(block), 1))
        for j in range(len(self.links)):
            chances = self._ask(j, block, paths, train)
            joint = np.concatenate([joint * chances[:, :, 0], joint * chances[:, :, 1]], axis=1)
            longer = np.zeros((len(block), 2, paths.shape[1], j + 1), np.int8)
            longer[..., :j], longer[:, 1, :, j] = paths[:, None], 1
            paths = longer.reshape(len(block), -1, j + 1)
            if joint.shape[1] > self.beam:
                kept = np.argsort(-joint, axis=1, kind="stable")[:, : self.beam]
                paths, joint = paths[rows, kept], joint[rows, kept]
                joint /= joint.sum(axis=1, keepdims=True)
        decision = Decision.empty(len(block), len(self.links))
        _conclude(paths, joint, self.order, *decision)
        return decision

    def _ask(self, j: int, block: Block, paths: Array, train: bool) -> Floats:
        """Link j's probabilities for each row and path. A further copy of each row teaches it."""
        if j == 0:
            return run(self.links[0], for_label(block, self.order[0]), train)[:, None]
        asked = paths.shape[1]
        y = np.full((len(block), asked + train), UNLABELLED)
        if train:
            paths = np.concatenate([paths, block.y[:, None, self.order[:j]]], axis=1)
            y[:, -1] = block.y[:, self.order[j]]
        copies = y.shape[1]
        X = widen(block.X, paths.reshape(-1, j), copies)
        rows = Block(X, y.ravel(), block.w.repeat(copies), block.ids.repeat(copies))
        return run(self.links[j], rows, train).reshape(len(block), copies, 2)[:, :asked]


@kernel
def _conclude(paths: Array, joint: Floats, order: Ints, scores: Floats, sets: Array) -> None:
    """The labels' marginal probabilities, and the first of the most probable paths."""
    for i in range(len(joint)):
        best = favourite(joint[i])
        for j in range(len(order)):
            total = 0.0
            for path in range(joint.shape[1]):
                total += joint[i, path] * paths[i, path, j]
            scores[i, order[j]], sets[i, order[j]] = min(total, 1.0), paths[i, best, j] > 0
