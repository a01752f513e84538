"""An ensemble that asks for the labels of only some rows."""

from functools import partial
from typing import Any

import numpy as np

from workbench.algorithms.multilabel.chunks import ByChunk, ChunkModel
from workbench.algorithms.multilabel.relevance import RelevanceModel
from workbench.algorithms.notebook import Notebook
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.labels import Decision
from workbench.core.learner import Model
from workbench.core.schema import Schema


class ActiveEnsemble(ByChunk):
    """An ensemble per label that learns only the rows it is least sure of, within a label budget.

    After Wang, Zhang and Guo, "Mining multi-label data streams using ensemble-based active
    learning", 2012. Every row is still scored.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="MultiLabelGenerator", learners=ActiveEnsemble, rows=3000).run()
    >>> result.learners[0].metrics["rows_queried"]
    750
    """

    size: int = param(10, "The most members.", ge=1, le=200)
    budget: float = param(0.25, "The share of each chunk whose labels it may ask for.", gt=0, le=1)
    floor: float = param(
        0.5, "The least weight of a member, as a share of the mean weight.", gt=0, le=1, rare=True
    )

    def objection(self, schema: Schema) -> str | None:
        if self.budget * self.chunk_size < 1:
            return "ActiveEnsemble could not ask for any label. Raise its budget or its chunk_size."
        return super().objection(schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Active(schema, self, seed)


class _Active(ChunkModel):
    def __init__(self, schema: Schema, learner: ActiveEnsemble, seed: int) -> None:
        super().__init__(schema, learner, partial(RelevanceModel, schema, learner.base), seed)
        self.quota, self.floor = int(learner.budget * learner.chunk_size + 1e-9), learner.floor
        self.weights = np.ones((1, schema.n_outputs))  # members by labels
        self.latest = Notebook()  # with each row's margin
        self.queried = 0

    def _step(self, block: Block, train: bool) -> Decision:
        taught = block.learnable & train
        polled = self._poll(self._sampled(block, taught) if self.pupil else block, train)
        scores = sum(w * part.scores for w, part in zip(self.weights, polled, strict=True))
        scores = np.minimum(scores / self.weights.sum(axis=0), 1)
        if taught.any():
            self.latest.add(block[taught], np.abs(scores[taught] - 0.5).mean(axis=1))
            self.lacking = self.chunk_size - self.latest.rows
        if not self.lacking:
            self._renew()
        return Decision.of(scores)

    def _sampled(self, block: Block, taught: np.ndarray) -> Block:
        """With no member to have doubts, the first chunk's budget goes to evenly spaced rows."""
        position = self.chunk_size - self.lacking + np.cumsum(taught)
        asked = taught & (position * self.quota % self.chunk_size < self.quota)
        self.queried += int(asked.sum())
        return block.with_weights(block.w * asked)

    def _renew(self) -> None:
        chunk, margins = self.latest.read()
        doubtful = np.argsort(margins, kind="stable")[: self.quota]
        queried = chunk[np.sort(doubtful)]
        if not self.pupil:
            self.queried += len(queried)
            self._reweigh(queried)
        place = self._seat(queried, self.weights.sum(axis=1).argmin, int(chunk.ids[-1]))
        self.weights = np.insert(np.delete(self.weights, slice(place, place + 1), 0), place, 1, 0)
        self.latest, self.lacking = Notebook(), self.chunk_size

    def _reweigh(self, queried: Block) -> None:
        scores = np.stack([part.scores for part in self._poll(queried, False)], axis=1)
        y = queried.y[:, None]
        for likelihood in np.where(y < 0, 1, np.where(y > 0, scores, 1 - scores) + 1e-9):
            self.weights *= likelihood
            self.weights *= len(self.weights) / self.weights.sum(axis=0)
            np.maximum(self.weights, self.floor, out=self.weights)

    def counters(self) -> dict[str, float]:
        return super().counters() | {"rows_queried": self.queried}

    def describe(self) -> list[Any]:
        return self._table(self.weights.sum(axis=1))
