"""Ensembles that train a member on each chunk of rows: MLAW, MBR and the active ensemble."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from workbench.algorithms.bayes.naive_bayes import NaiveBayes
from workbench.algorithms.drift.adwin import ADWIN
from workbench.algorithms.ensembles.committee import blend
from workbench.algorithms.ensembles.members import Builder
from workbench.algorithms.multilabel.chains import EXACT_LABELS
from workbench.algorithms.multilabel.groups import RAkPCC
from workbench.algorithms.multilabel.inputs import widen, with_label_inputs
from workbench.algorithms.multilabel.relevance import RelevanceModel
from workbench.algorithms.multilabel.transform import Transformation, batches
from workbench.algorithms.notebook import Notebook
from workbench.core.arrays import Array, Floats
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.detector import DRIFT, Detector
from workbench.core.labels import Decision, LabelModel, decide
from workbench.core.learner import Event, Learner, Model
from workbench.core.schema import Schema
from workbench.core.seeds import derive
from workbench.core.threads import share_out
from workbench.core.views import TableView

EPSILON = 1e-9
LEAST_ROWS = 10  # on which members are judged after an alarm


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
        return _Weighted(schema, self, partial(member.build, schema), seed, ADWIN(delta=self.delta))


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
    """Members stand still, but for a `pupil`, which learns its chunk row by row as it votes."""

    def __init__(self, schema: Schema, learner: ByChunk, build: Builder, seed: int) -> None:
        super().__init__(schema)
        self.build, self.seed = build, seed
        self.places, self.chunk_size = learner.size, learner.chunk_size
        self.members = [build(derive(seed, "member", 0))]
        self.born = [0]  # the row at which each took its place
        self.trained = 1
        self.pupil: Model | None = self.members[0]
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
        return share_out(
            lambda m: decide(m, block, train and m is self.pupil), self.members, len(block)
        )

    def _seat(self, chunk: Block, weakest: Callable[[], Any], row: int) -> int:
        """Train a member, and give it a free place or else the weakest's. Returns the place."""
        if self.pupil:  # it has learned the chunk already
            place, self.pupil = self.members.index(self.pupil), None
            return place
        self.trained += 1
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
    """With a detector it is MLAW, which drops its worst member; without, MBR drops its oldest."""

    def __init__(
        self, schema: Schema, learner: ByChunk, build: Builder, seed: int, detector: Detector | None
    ) -> None:
        super().__init__(schema, learner, build, seed)
        self.detector, self.monitor = detector, detector.build() if detector else None
        self.weights = np.ones(1)
        self.latest = Notebook()  # with the error at each place: NaN before a member's time

    def _step(self, block: Block, train: bool) -> Decision:
        polled = self._poll(block, train)
        scores, weights = np.array([part.scores for part in polled]), self.weights[:, None]
        votes = blend(np.array([part.sets for part in polled], np.float64), weights)
        decision = Decision(blend(scores, weights), votes > 0.5)
        rows = np.flatnonzero(block.learnable & train)
        if not len(rows):
            return decision
        y, changed = block.y[rows], False
        known = (y >= 0).sum(axis=1)
        if self.detector and self.monitor and not self.pupil:
            losses = (y == ~decision.sets[rows]).sum(axis=1) / known
            if len(alarms := np.flatnonzero(self.monitor.watch(losses) == DRIFT)):
                rows, y, known = (part[: alarms[0] + 1] for part in (rows, y, known))
                changed, self.monitor = True, self.detector.build()
        errors = np.full((len(rows), self.places), np.nan)
        errors[:, : len(scores)] = (((scores[:, rows] - y) ** 2 * (y >= 0)).sum(axis=2) / known).T
        self.latest.add(block[rows], errors)
        self.lacking -= len(rows)
        if self.lacking and not changed:
            return decision
        self._renew(changed, int(block.ids[rows[-1]]))
        return Decision(decision.scores[: rows[-1] + 1], decision.sets[: rows[-1] + 1])

    def _renew(self, changed: bool, row: int) -> None:
        """Weigh the members on the last chunk, or the rows since a change, and train one more."""
        latest, errors = self.latest.read()
        errors = errors[-self.chunk_size :]
        if changed:
            errors = errors[_change_point(_mean(errors.T, errors.T >= 0, np.ones(self.places))) :]
        chunk = latest[-len(errors) :]
        shares = _mean(chunk.y, chunk.y >= 0, chunk.w)
        guessing = np.mean(shares * (1 - shares)) + EPSILON
        mistakes = _mean(errors, errors >= 0, chunk.w)
        if changed:
            # Their weights alone would let many outdated members outvote the new one for long.
            kept = np.flatnonzero(mistakes[: len(self.members)] <= guessing)
            dropped = len(self.members) - len(kept)
            self.events.append(Event(row, "reset", f"a new member; {dropped} dropped"))
            self.members, self.born = [self.members[m] for m in kept], [self.born[m] for m in kept]
            mistakes[: len(kept)], errors[:, : len(kept)] = mistakes[kept], errors[:, kept]
            errors[:, len(kept) :] = np.nan
        weakest = mistakes.argmax if self.detector else lambda: np.argmin(self.born)
        place = self._seat(chunk, weakest, row)
        mistakes[place], errors[:, place] = 0, np.nan
        self.weights = 1 / (guessing + mistakes[: len(self.members)])
        self.latest, self.lacking = Notebook(), self.chunk_size
        self.latest.add(chunk, errors)
        if len(chunk) < self.chunk_size:  # the new member's chunk starts where the change did
            self.pupil, self.lacking = self.members[place], self.chunk_size - len(chunk)

    def describe(self) -> list[Any]:
        return self._table(self.weights)


def _mean(values: Array, known: Array, w: Floats) -> Floats:
    """Each column's weighted mean over its known values."""
    weights = known * w[:, None]
    return (np.where(known, values, 0) * weights).sum(axis=0) / (weights.sum(axis=0) + 1e-300)


def _change_point(errors: Floats) -> int:
    """Where the mean rises most significantly. ADWIN's own cut leaves many older rows in."""
    before = np.arange(1, len(errors) - LEAST_ROWS)
    shortfall = np.cumsum(errors.mean() - errors)[: len(before)]
    rise = shortfall / np.sqrt(before * (len(errors) - before))
    return int(before[rise.argmax()]) if len(before) else 0
