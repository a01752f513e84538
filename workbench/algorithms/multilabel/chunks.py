"""Ensembles that train a member on each chunk of rows: MLAW, MBR and the active ensemble."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from workbench.algorithms.bayes.naive_bayes import NaiveBayes
from workbench.algorithms.drift import adwin
from workbench.algorithms.ensembles.committee import blend
from workbench.algorithms.ensembles.members import Builder
from workbench.algorithms.multilabel.chains import EXACT_LABELS
from workbench.algorithms.multilabel.groups import RAkPCC
from workbench.algorithms.multilabel.inputs import widen, with_label_inputs
from workbench.algorithms.multilabel.relevance import RelevanceModel
from workbench.algorithms.multilabel.transform import Transformation, batches, each
from workbench.core.arrays import Array, Floats
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.labels import Decision, LabelModel, decide
from workbench.core.learner import Event, Learner, Model
from workbench.core.schema import Schema
from workbench.core.seeds import derive
from workbench.core.views import TableView

EPSILON = 1e-9


class ByChunk(Transformation):
    """An ensemble with a member for each of some past chunks of rows."""

    base: Learner = param(NaiveBayes(), "What learns each label in a member.")
    size: int = param(15, "The most members.", ge=1, le=200)
    chunk_size: int = param(1_000, "Rows between new members.", ge=2, le=100_000)

    def _scores(self, labels: int) -> int:
        return labels * self.size


class MLAW(ByChunk):
    """A weighted ensemble of RAkPCC members: one more for each chunk, and at each ADWIN alarm.

    After Sun, Shao and Wang, "Efficient ensemble classification for multi-label data streams with
    concept drift", 2019.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="MultiLabelGenerator", learners=[MLAW()], rows=3000).run()
    >>> result.learners[0].metrics["members_trained"]
    3
    """

    k: int = param(3, "Labels in each of a member's chains.", ge=1, le=EXACT_LABELS)
    delta: float = param(0.002, "ADWIN's confidence; smaller means fewer alarms.", gt=0, lt=1)

    def _build(self, schema: Schema, seed: int) -> Model:
        member = RAkPCC(base=self.base, k=self.k)
        return _Weighted(schema, self, partial(member.build, schema), seed, self.delta)


class MBR(ByChunk):
    """A weighted ensemble of two-level binary relevances, one for each of the newest chunks.

    The second level also sees the first level's predictions. After Qu, Zhang, Zhu and Qiu, "Mining
    multi-label concept-drifting data streams using dynamic classifier ensemble", 2009.
    """

    def _scores(self, labels: int) -> int:
        return 2 * labels * self.size

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Weighted(schema, self, partial(_Stacked, schema, self.base), seed, None)


class _Stacked(LabelModel):
    def __init__(self, schema: Schema, base: Learner, seed: int) -> None:
        super().__init__(schema)
        self.first = RelevanceModel(schema, base, seed)
        self.second = RelevanceModel(with_label_inputs(schema, schema.labels), base, seed)

    def _decide(self, block: Block, train: bool) -> Decision:
        # The first level predicts a row before it learns it, so the second sees honest mistakes.
        predicted = self.first.decide(block, train).sets
        return self.second.decide(block.with_inputs(widen(block.X, predicted)), train)


class ChunkModel(LabelModel):
    """Members stand still. Only the first learns row by row, so that its chunk has predictions."""

    def __init__(self, schema: Schema, learner: ByChunk, build: Builder, seed: int) -> None:
        super().__init__(schema)
        self.build, self.seed = build, seed
        self.places, self.chunk_size = learner.size, learner.chunk_size
        self.members = [build(derive(seed, "member", 0))]
        self.born = [0]  # the row at which each took its place
        self.trained = 0
        self.lacking = learner.chunk_size

    @abstractmethod
    def _step(self, block: Block, train: bool) -> Decision:
        """Decide, and learn, the first rows of a block that ends within the chunk: one at least."""

    def _decide(self, block: Block, train: bool) -> Decision:
        parts, start = [], 0
        while start < len(block):
            piece = block[start : start + self.chunk_size]
            parts.append(
                self._step(piece[next(batches(piece, train, lambda: self.lacking))], train)
            )
            start += len(parts[-1].scores)
        return Decision.join(parts)

    def _poll(self, block: Block, train: bool) -> list[Decision]:
        ask = partial(decide, block=block, train=train and not self.trained)
        return each(ask, self.members, len(block))

    def _seat(self, chunk: Block, weakest: Callable[[], Any], row: int) -> int:
        """Train a member, and give it a free place or else the weakest's. Returns the place."""
        self.trained += 1
        if self.trained == 1:
            return 0
        member = self.build(derive(self.seed, "member", self.trained))
        member.learn(chunk)
        place = len(self.members) if len(self.members) < self.places else int(weakest())
        self.members[place : place + 1], self.born[place : place + 1] = [member], [row]
        return place

    def counters(self) -> dict[str, float]:
        return {"members_trained": self.trained}

    def _table(self, weights: Floats) -> list[Any]:
        names = tuple(f"Member {m + 1}" for m in range(len(self.members)))
        values = np.column_stack([weights / weights.sum(), self.born])
        return [TableView("Members", names, ("Weight", "Trained at row"), values)]


class _Weighted(ChunkModel):
    """With a `delta` it is MLAW, which drops its worst member; without, MBR drops its oldest."""

    def __init__(
        self, schema: Schema, learner: ByChunk, build: Builder, seed: int, delta: float | None
    ) -> None:
        super().__init__(schema, learner, build, seed)
        self.delta, self.window = delta, np.zeros(adwin.WINDOW_SIZE)
        self.weights = np.ones(1)
        self.latest: list[Block] = []
        self.errors: list[Floats] = []  # rows of `latest` by places: NaN before a member's time

    def _step(self, block: Block, train: bool) -> Decision:
        polled = self._poll(block, train)
        scores, weights = np.array([part.scores for part in polled]), self.weights[:, None]
        votes = blend(np.array([part.sets for part in polled], np.float64), weights)
        decision = Decision(blend(scores, weights), votes > 0.5)
        rows = np.flatnonzero(block.learnable & train)
        if not len(rows):
            return decision
        y, changed = block.y[rows], 0
        known = (y >= 0).sum(axis=1)
        if self.delta and self.trained:
            losses = (y == ~decision.sets[rows]).sum(axis=1) / known
            done, changed = _watch(self.window, self.delta, losses)
            rows, y, known = rows[:done], y[:done], known[:done]
        errors = np.full((len(rows), self.places), np.nan)
        errors[:, : len(scores)] = (((scores[:, rows] - y) ** 2 * (y >= 0)).sum(axis=2) / known).T
        self.latest.append(block[rows])
        self.errors.append(errors)
        self.lacking -= len(rows)
        if self.lacking and not changed:
            return decision
        self._renew(min(changed or self.chunk_size, self.chunk_size), int(block.ids[rows[-1]]))
        if changed:
            detail = f"a new member from the last {min(changed, self.chunk_size):,} rows"
            self.events.append(Event(int(block.ids[rows[-1]]), "drift", detail))
        return Decision(decision.scores[: rows[-1] + 1], decision.sets[: rows[-1] + 1])

    def _renew(self, rows: int, row: int) -> None:
        """Weigh the members on the last rows, and train one more on them."""
        chunk, errors = Block.join(self.latest)[-rows:], np.concatenate(self.errors)[-rows:]
        shares = _mean(chunk.y, chunk.y >= 0, chunk.w)
        guessing = np.mean(shares * (1 - shares)) + EPSILON
        weights = 1 / (guessing + _mean(errors, errors >= 0, chunk.w))
        place = self._seat(
            chunk, weights.argmin if self.delta else lambda: np.argmin(self.born), row
        )
        weights[place], errors[:, place] = 1 / guessing, np.nan
        self.weights, self.latest, self.errors = weights[: len(self.members)], [chunk], [errors]
        # After an alarm, the next chunk starts where the change did.
        self.lacking = self.chunk_size - len(chunk) or self.chunk_size

    def describe(self) -> list[Any]:
        return self._table(self.weights)


def _mean(values: Array, known: Array, w: Floats) -> Floats:
    """Each column's weighted mean over its known values."""
    weights = known * w[:, None]
    return (np.where(known, values, 0) * weights).sum(axis=0) / (weights.sum(axis=0) + 1e-300)


@kernel
def _watch(window: Floats, delta: float, losses: Floats) -> tuple[int, int]:
    """Feed losses until they rise. Returns how many were fed, and the rows since the rise or 0."""
    for i in range(len(losses)):
        if adwin.update(window, losses[i], delta) == adwin.ROSE:
            rows = int(window[adwin.WIDTH])
            adwin.clear(window)
            return i + 1, rows
    return len(losses), 0
