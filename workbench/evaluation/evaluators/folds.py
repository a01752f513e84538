"""Prequential evaluation in folds, of Bifet, Morales, Read, Holmes and Pfahringer (2015)."""

import functools
from collections.abc import Iterator, Sequence
from copy import copy, deepcopy
from typing import Any, Literal

import numpy as np

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.learner import Model, overcrowding
from workbench.core.schema import Schema
from workbench.core.seeds import derive, generator
from workbench.evaluation.curve import Curve
from workbench.evaluation.evaluator import Bench
from workbench.evaluation.evaluators.prequential import Windowed
from workbench.evaluation.lane import Lane
from workbench.evaluation.scorer import Scorer

_MOST_BYTES = 10**9


class KFoldPrequential(Windowed):
    """Runs several copies of each learner, which learn from different rows, and averages them.

    Every copy is tested on every row. The deviation between them shows how much of a result is
    luck (Bifet, Morales, Read, Holmes and Pfahringer, 2015).

    >>> from workbench import Experiment
    >>> folds = KFoldPrequential(folds=3)
    >>> result = Experiment(stream="SEA", learners=["NaiveBayes"], evaluator=folds, rows=5000).run()
    >>> result.learners[0].metrics["accuracy_deviation"] < 0.02
    True
    """

    folds: int = param(10, "The number of copies.", ge=2, le=100)
    method: Literal["cross", "split", "bootstrap"] = param(
        "cross", "Who learns a row: all copies but one, only one, or each a random number of times."
    )

    def objection(self, schema: Schema) -> str | None:
        row_bytes = 2 * schema.n_outputs + 104 if schema.multi_label else schema.n_outputs + 16
        if not self.fading and self.folds * self.window * row_bytes > _MOST_BYTES:
            return (
                f"{self.folds} windows of {self.window:,} rows would take over 1 GB on this "
                "stream. Use fewer folds, a shorter window, or fading."
            )
        return overcrowding(self.folds, schema)

    def _lessons(self, block: Block, random: np.random.Generator) -> list[Block]:
        """The block as each copy learns it. The rows of a tuple go together."""
        tuples = block.ids - block.ids[0]
        if self.method == "bootstrap":
            counts = random.poisson(1, (tuples[-1] + 1, self.folds))[tuples].T
            return [block.only_labels_of(n > 0).with_weights(block.w * n.clip(1)) for n in counts]
        owners = (random.random(tuples[-1] + 1) * self.folds).astype(np.int64)[tuples]
        only_owner = self.method == "split"
        return [block.only_labels_of((owners == k) == only_owner) for k in range(self.folds)]

    def evaluate(self, bench: Bench) -> Iterator[None]:
        copies: dict[Lane, _Folds] = {}

        def multiply(lane: Lane) -> None:
            seeds = (derive(lane.seed, "fold", k) for k in range(1, self.folds))
            others = [lane.learner.build(lane.scorer.schema, seed) for seed in seeds]
            lane.scorer = copies[lane] = _Folds(lane.scorer, [lane.model, *others])

        def work(lane: Lane, block: Block, lessons: list[Block]) -> None:
            lane.record(block, copies[lane].teach(lessons))

        bench.each(multiply)
        random = generator(bench.seed, "folds")
        for block in bench.blocks():
            bench.each(work, block, self._lessons(block, random))
            yield


class _Folds(Scorer):
    """The mean over the copies of each metric, and the deviation of the first metric.

    Whatever looks at the lane's model or outputs sees the first copy.
    """

    def __init__(self, scorer: Scorer, models: Sequence[Model]) -> None:
        self.schema, self.models = scorer.schema, models
        self.scorers = [deepcopy(scorer) for _ in models]
        self.keys = (*scorer.keys, f"{scorer.keys[0]}_deviation")  # type: ignore[misc]
        self.outputs: list[Array] = []
        self._curve: Curve | None = None

    def teach(self, lessons: Sequence[Block]) -> Array:
        each = zip(self.scorers, self.models, lessons, strict=True)
        self.outputs = [scorer.test_then_train(model, lesson) for scorer, model, lesson in each]
        return self.outputs[0]

    def add(self, block: Block, outputs: Array) -> tuple[Ints, Floats]:
        scored = [s.add(block, own) for s, own in zip(self.scorers, self.outputs, strict=True)]
        self._curve = None
        return scored[0][0], functools.reduce(np.add, (e for _, e in scored)) / len(scored)

    @property
    def curve(self) -> Curve:  # type: ignore[override]
        if self._curve is None:
            self._curve = copy(self.scorers[0].curve)
            self._curve.values = _pooled([scorer.curve.values for scorer in self.scorers])
        return self._curve

    def whole(self) -> Floats:
        return _pooled([scorer.whole() for scorer in self.scorers])

    def recent(self) -> Floats:
        return _pooled([scorer.recent() for scorer in self.scorers])

    def details(self) -> dict[str, Any]:
        """`folds` has each copy's whole-run metrics as a row, in the order of `keys`."""
        folds = np.array([scorer.whole() for scorer in self.scorers])
        return self.scorers[0].details() | {"folds": folds}


def _pooled(values: Sequence[Floats]) -> Floats:
    stacked = np.array(values)
    deviation = stacked[..., :1].std(axis=0, ddof=1)
    return np.concatenate([stacked.mean(axis=0), deviation], axis=-1)
