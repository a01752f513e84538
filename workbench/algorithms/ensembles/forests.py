"""Ensembles whose members see different features, and each watch for drift on their own."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from workbench.algorithms.drift.adwin import ADWIN
from workbench.algorithms.ensembles.committee import Committee, Ensemble, blend
from workbench.algorithms.ensembles.guarded import Guarded
from workbench.algorithms.ensembles.members import Builder, needs_tree, with_schema
from workbench.algorithms.ensembles.resampling import MAX_RATE, Resampler
from workbench.algorithms.scores import favourite
from workbench.algorithms.trees.hoeffding_tree import HoeffdingTree
from workbench.core.arrays import Floats, Ints, Matrix
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.detector import Detector
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.seeds import derive, generator

_DRIFT_HELP = "What replaces a member. With None, members stay."
_WARNING_HELP = "What starts a replacement in the background."
_EAGER_TREE = HoeffdingTree(grace_period=50, split_confidence=0.01)


class _Forest(Ensemble):
    base: Learner = param(_EAGER_TREE, "What each member is.")
    feature_share: float = param(0.6, "The share of the features in each draw.", gt=0, le=1)
    rate: float = param(6.0, "How often a member learns a row, on average.", ge=0.01, le=MAX_RATE)
    weighted: bool = param(True, "Weigh each vote by the odds of its being right.", rare=True)
    detector: Detector | None
    warning_detector: Detector | None

    def _features(self, schema: Schema) -> int:
        return max(1, int(self.feature_share * schema.n_features + 0.5))


class AdaptiveRandomForest(_Forest):
    """A random forest for streams, in which each tree is replaced when its own errors rise.

    Each leaf draws its own features. A warning starts a tree in the background, which takes over
    at a drift (Gomes and others, 2017).

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=[AdaptiveRandomForest()], rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.75
    True
    """

    detector: Detector | None = param(ADWIN(delta=1e-3), _DRIFT_HELP, rare=True)
    warning_detector: Detector | None = param(ADWIN(delta=1e-2), _WARNING_HELP, rare=True)

    def objection(self, schema: Schema) -> str | None:
        unfit = needs_tree(self, "max_features", "StreamingRandomPatches")
        return unfit or Learner.objection(self, schema) or self._tree(schema).objection(schema)

    def _tree(self, schema: Schema) -> Learner:
        """The base's own max_features, if it has one, overrides the share."""
        return self.base.replace(**{"max_features": self._features(schema), **self.base.changed()})

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Grove(
            schema, self, [partial(self._tree(schema).build, schema)] * self.size, True, seed
        )


class StreamingRandomPatches(_Forest):
    """Members that each learn from their own features and rows, and are replaced on drift.

    Unlike a random forest, it draws features once for a whole member, so any learner can be its
    base (Gomes, Read and Bifet, 2019).

    >>> from workbench import Experiment
    >>> patches = StreamingRandomPatches(base="NaiveBayes")
    >>> result = Experiment(stream="Hyperplane", learners=[patches], rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.75
    True
    """

    detector: Detector | None = param(ADWIN(delta=1e-5), _DRIFT_HELP, rare=True)
    warning_detector: Detector | None = param(ADWIN(delta=1e-4), _WARNING_HELP, rare=True)
    resample: bool = param(True, "Draw rows too. Without it, only features differ.", rare=True)

    def _build(self, schema: Schema, seed: int) -> Model:
        # Members share the features out evenly: among ten independent draws, a feature that matters
        # is often missing from most. They keep them, as only those with telling features see drift:
        # with a new draw at each reset, the useless draws would be the ones that stay.
        random, uses = generator(seed, "patches"), np.zeros(schema.n_features)
        builders: list[Builder] = []
        for _ in range(self.size):
            columns = np.sort(np.argsort(uses + random.random(len(uses)))[: self._features(schema)])
            uses[columns] += 1
            narrow = replace(schema, features=tuple(schema.features[j] for j in columns.tolist()))
            builders.append(partial(_Patch, schema, columns, partial(self.base.build, narrow)))
        return _Grove(schema, self, builders, self.resample, seed)


class _Patch(Model):
    """A model of some of the features."""

    def __init__(self, schema: Schema, columns: Ints, build: Builder, seed: int) -> None:
        super().__init__(schema)
        self.columns, self.model = columns, build(seed)

    def _cut(self, X: Matrix) -> Matrix:
        return X.take(self.columns, axis=1) if isinstance(X, np.ndarray) else X[:, self.columns]

    def _narrow(self, block: Block) -> Block:
        X_test = None if block.X_test is None else self._cut(block.X_test)
        return block.with_inputs(self._cut(block.X), X_test)

    def predict(self, block: Block) -> Floats:
        return self.model.predict(self._narrow(block))

    def test_then_train(self, block: Block) -> Floats:
        return self.model.test_then_train(self._narrow(block))

    def learn(self, block: Block) -> None:
        self.model.learn(self._narrow(block))

    def describe(self) -> list[Any]:
        return with_schema(self.model)


class _Grove(Committee):
    def __init__(
        self, schema: Schema, spec: _Forest, builders: list[Builder], resample: bool, seed: int
    ) -> None:
        self.guards = [
            Guarded(build, derive(seed, "member", m), spec.detector, spec.warning_detector)
            for m, build in enumerate(builders)
        ]
        super().__init__(schema, self.guards)
        self.resamplers = [Resampler(spec.rate, seed, m) for m in range(spec.size) if resample]
        self.weighted = spec.weighted
        self.records = np.ones((spec.size, 2))  # right and wrong, with Laplace's correction

    def _step(self, block: Block) -> Floats:
        learnable = block.learnable
        history = np.empty((len(self.members), len(block)))
        replaced: list[tuple[int, int]] = []

        def teach(m: int) -> Floats:
            lesson = self.resamplers[m](block, learnable) if self.resamplers else block
            outputs, _, resets = self.guards[m].run(lesson)
            replaced.extend([(row, m) for row in resets])
            if self.weighted:
                ends = np.array([*resets, -1], np.int64)
                self.weights[m] = _odds(self.records[m], outputs, block.y, ends, history[m])
            return outputs

        votes = self._ask(teach, block)
        for row, m in sorted(replaced):
            self._note_reset(block.ids[row], m)
        return blend(votes, history) if self.weighted else self._count(votes)


@kernel
def _odds(record: Floats, outputs: Floats, y: Ints, resets: Ints, history: Floats) -> float:
    """Note the odds of being right since the last reset, before each row; return the next one's."""
    right, wrong, passed = record[0], record[1], 0
    for i in range(len(y)):
        history[i] = right / wrong
        if i == resets[passed]:
            right, wrong, passed = 1.0, 1.0, passed + 1
        elif y[i] >= 0:
            hit = favourite(outputs[i]) == y[i]
            right, wrong = right + hit, wrong + (not hit)
    record[0], record[1] = right, wrong
    return right / wrong
