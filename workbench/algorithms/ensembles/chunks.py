"""Ensembles that add a member for each chunk of rows, and weigh all members on that chunk."""

from abc import abstractmethod
from functools import partial

import numpy as np

from workbench.algorithms.ensembles.committee import (
    LEAST_WEIGHT,
    MAX_MEMBERS,
    Committee,
    Ensemble,
    recruit,
)
from workbench.algorithms.ensembles.members import Member
from workbench.algorithms.notebook import Notebook
from workbench.algorithms.trees.hoeffding_tree import HoeffdingTree
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.seeds import derive, generator
from workbench.core.threads import share_out


class _ByChunk(Ensemble):
    chunk_size: int = param(500, "Rows between new members.", ge=2, le=100_000)


class AccuracyWeightedEnsemble(_ByChunk):
    """Trains a member on each chunk of rows; those that fit the latest chunk best vote.

    A member's weight is how far its squared error lies below that of guessing. Members never
    learn again, so old ones return when their concept does (Wang, Fan, Yu and Han, 2003).

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=AccuracyWeightedEnsemble, rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.8
    True
    """

    base: Learner = param(
        HoeffdingTree(grace_period=100, split_confidence=0.01, leaves="naive_bayes"),
        "What each member is.",
    )
    reserve: int = param(20, "Further members that are kept without a vote.", ge=0, le=MAX_MEMBERS)
    folds: int = param(10, "Cross-validation folds to weigh a new member.", ge=2, le=100, rare=True)

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Weighted(schema, self, seed)


class AccuracyUpdatedEnsemble(_ByChunk):
    """Swaps its weakest member for a new one at each chunk of rows, and keeps training them all.

    A member's weight is the inverse of its squared error on the latest chunk plus that of
    guessing (Brzezinski and Stefanowski, 2014).

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=AccuracyUpdatedEnsemble, rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.8
    True
    """

    base: Learner = param(
        HoeffdingTree(grace_period=100, split_confidence=0.01), "What each member is."
    )

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Updated(schema, self, self.size, seed)


class _Chunked(Committee):
    """Members stand still within a chunk, so the outputs that were tested also weigh them.

    Only the first member learns row by row, so that the first chunk has predictions too.
    """

    def __init__(self, schema: Schema, spec: _ByChunk, places: int, seed: int) -> None:
        self.build, self.seed = partial(spec.base.build, schema), seed
        super().__init__(schema, recruit(self.build, 1, seed))
        self.weights = np.eye(1, places)[0]
        self.chunk_size = spec.chunk_size
        self.chunk = Notebook()  # with each member's probability of the true class
        self.chunks = 0

    @abstractmethod
    def _renew(self, chunk: Block, errors: Floats, guessing: float) -> None:
        """End a chunk, given each member's mean squared error on it and that of guessing."""

    def _step(self, block: Block) -> Floats:
        room = self.chunk_size - self.chunk.rows
        block = block[: 4 * self.chunk_size]
        rows = np.flatnonzero(block.y >= 0)[:room]
        if len(rows) == room:
            block = block[: rows[-1] + 1]
        if self.chunks:
            votes = self._ask(lambda m: self.members[m].model.predict(block), block)
        else:
            votes = self._ask(lambda m: self.members[m].model.test_then_train(block), block)
        outputs = self._count(votes)
        if len(rows):
            flat = votes[: len(self.members)].reshape(len(self.members), -1)
            beliefs = flat.take(rows * self.schema.n_outputs + block.y[rows], axis=1)
            self.chunk.add(block.with_inputs(block.X).take(rows), beliefs.T)
            for member in self.members:
                member.age += len(rows)
        if self.chunk.rows == self.chunk_size:
            self._end_chunk()
        return outputs

    def _end_chunk(self) -> None:
        chunk, beliefs = self.chunk.read()
        if self.chunks:
            shares = np.bincount(chunk.y, chunk.w) / chunk.w.sum()
            errors = _squared_error(np.ascontiguousarray(beliefs.T), chunk.w)
            self._renew(chunk, errors, float(np.sum(shares * (1 - shares) ** 2)))
        self.chunk = Notebook()
        self.chunks += 1

    def _admit(self, merits: Floats, merit: float) -> int | None:
        """Seat a fresh model, in a free place or that of a member with less merit, if any."""
        place = len(self.members)
        if place < len(self.weights):
            self.members.append(Member(self.build, derive(self.seed, "member", place)))
            return place
        place = int(merits.argmin())
        if merits[place] > merit:
            return None
        self.members[place].replace(self.members[place].successor())
        return place


def _squared_error(beliefs: Floats, w: Floats) -> Floats:
    return ((1 - beliefs) ** 2 * w).sum(axis=-1) / w.sum()


class _Weighted(_Chunked):
    def __init__(self, schema: Schema, spec: AccuracyWeightedEnsemble, seed: int) -> None:
        super().__init__(schema, spec, spec.size + spec.reserve, seed)
        self.voters, self.folds = spec.size, min(spec.folds, spec.chunk_size)
        self.random = generator(seed, "folds")

    def _renew(self, chunk: Block, errors: Floats, guessing: float) -> None:
        merits = np.full(len(self.weights), -np.inf)
        merits[: len(errors)] = guessing - errors
        merit = guessing - self._cross_validate(chunk)
        place = self._admit(merits, merit)
        if place is not None:
            merits[place] = merit
            self.members[place].model.learn(chunk)
        best = np.argsort(-merits, kind="stable")[: min(self.voters, len(self.members))]
        self.weights[:] = 0
        self.weights[best] = np.maximum(merits[best], LEAST_WEIGHT)

    def _cross_validate(self, chunk: Block) -> float:
        chunk = chunk.take(self.random.permutation(len(chunk)))
        outputs = np.empty((len(chunk), self.schema.n_outputs))

        def hold_out(k: int) -> None:
            fold = slice(k * len(chunk) // self.folds, (k + 1) * len(chunk) // self.folds)
            w = chunk.w.copy()
            w[fold] = 0
            model = self.build(derive(self.seed, "fold", self.chunks, k))
            model.learn(chunk.with_weights(w))
            outputs[fold] = model.predict(chunk[fold])

        share_out(hold_out, range(self.folds), len(chunk))
        return float(_squared_error(outputs[np.arange(len(chunk)), chunk.y], chunk.w))


class _Updated(_Chunked):
    def _renew(self, chunk: Block, errors: Floats, guessing: float) -> None:
        self.weights[: len(errors)] = 1 / (guessing + errors + LEAST_WEIGHT)
        faultless = 1 / (guessing + LEAST_WEIGHT)
        self.weights[self._admit(self.weights, np.inf)] = faultless
        share_out(lambda member: member.model.learn(chunk), self.members, len(chunk))
