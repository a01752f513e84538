"""Evaluation in which only a share of the labels can be had."""

from collections.abc import Iterator
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from workbench.core.arrays import Array, Bools, Floats
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.schema import Schema
from workbench.core.seeds import generator
from workbench.evaluation.evaluator import Bench
from workbench.evaluation.evaluators.prequential import Windowed
from workbench.evaluation.lane import Lane

COMPARED = 128  # a row's margin is ranked among so many before it
EXPLORED = 0.1  # the share of rows chosen at random, so that a confident mistake can be found


class LabelBudget(Windowed):
    """Tests on every row, but gives the learner only some labels: at random, or where it is unsure.

    It never spends more than the budget of the rows so far. By uncertainty, it asks for the rows
    whose margin is among the smallest of late, after Žliobaitė, Bifet, Pfahringer and Holmes
    (2014).

    >>> from workbench import Experiment
    >>> budget = LabelBudget(budget=0.2, strategy="uncertainty")
    >>> result = Experiment(stream="SEA", learners=["NaiveBayes"], evaluator=budget).run()
    >>> round(result.learners[0].metrics["labels_used"], 2)
    0.2
    """

    withholds: ClassVar[str] = "labels"

    budget: float = param(0.1, "The share of rows whose label may be asked for.", ge=0, le=1)
    strategy: Literal["random", "uncertainty"] = param("random", "Which labels are asked for.")
    batch: int = param(
        50,
        "By uncertainty: rows that are judged before their labels come back. 1 is slow.",
        ge=1,
        le=100_000,
        rare=True,
    )

    def objection(self, schema: Schema) -> str | None:
        if schema.uncertain:
            return "LabelBudget cannot count the labels of uncertain tuples. Use Prequential."
        return None

    def evaluate(self, bench: Bench) -> Iterator[None]:
        random = generator(bench.seed, "budget")
        # With every label to be had there is nothing to choose.
        choosy = self.strategy == "uncertainty" and 0 < self.budget < 1
        askers = {lane: _Asker(self.budget, self.batch) for lane in bench.lanes}

        def work(lane: Lane, block: Block, draws: Floats) -> None:
            asker = askers[lane]
            lane.record(
                block, (asker.where_unsure if choosy else asker.at_random)(lane, block, draws)
            )
            offered, spent = asker.purse.tally
            lane.counters["labels_used"] = float(spent / max(offered, 1))

        for block in bench.blocks():
            bench.each(work, block, random.random(len(block)))
            yield


class LabelPurse(NamedTuple):
    tally: Array  # labels offered, and labels taken
    margins: Array  # the latest, as a ring
    budget: float


class _Asker:
    def __init__(self, budget: float, batch: int) -> None:
        self.purse = LabelPurse(np.zeros(2, np.int64), np.zeros(COMPARED, np.float32), budget)
        self.batch = batch
        self.pending: list[Block] = []  # asked for in this batch

    def at_random(self, lane: Lane, block: Block, draws: Floats) -> Array:
        asked = np.zeros(len(block), np.bool_)
        _ask(self.purse, block.learnable, np.empty((0, 0)), False, draws, 0, len(block), asked)
        return lane.test_then_train(block.only_labels_of(asked))

    def where_unsure(self, lane: Lane, block: Block, draws: Floats) -> Array:
        """The model changes only when labels come back, so it can predict up to then at once."""
        parts, start, first_id = [], 0, int(block.ids[0])
        learnable, asked = block.learnable, np.zeros(len(block), np.bool_)
        multi_label, ahead = block.y.ndim == 2, int(min(2 / self.purse.budget, len(block)))
        while start < len(block):
            phase = (first_id + start) % self.batch
            further = 0 if self.pending else ahead // self.batch * self.batch
            rows = slice(start, start + self.batch - phase + further)
            outputs = lane.predict(block[rows])
            scores = np.ascontiguousarray(outputs[:, 0] if multi_label else outputs, np.float64)
            done = _ask(
                self.purse,
                learnable[rows],
                scores,
                multi_label,
                draws[rows],
                phase,
                self.batch,
                asked[rows],
            )
            parts.append(outputs[:done])
            if len(chosen := asked[rows].nonzero()[0]):
                self.pending.append(block.take(start + chosen))
            start += done
            if self.pending and (phase + done) % self.batch == 0:
                lane.model.learn(Block.join(self.pending))
                self.pending = []
        return np.concatenate(parts)


@kernel(inline=True)
def _margin(scores: Floats, multi_label: bool) -> float:
    """The best class's lead over the second, or the labels' total distance from one half."""
    first = second = distance = 0.0
    for score in scores:
        first, second = max(first, score), max(second, min(first, score))
        distance += abs(score - 0.5)
    return distance if multi_label else first - second


@kernel(inline=True)
def _rank(purse: LabelPurse, margin: float, draw: float) -> float:
    """Where a margin stands among the latest, from 0 to 1. The draw breaks ties."""
    known, own = min(purse.tally[0], COMPARED), np.float32(margin)
    below = equal = 0
    for k in range(known):
        below += purse.margins[k] < own
        equal += purse.margins[k] == own
    purse.margins[purse.tally[0] % COMPARED] = own
    if draw < EXPLORED:
        return draw / EXPLORED
    return (below + (equal + 1) * (draw - EXPLORED) / (1 - EXPLORED)) / (known + 1)


@kernel
def _ask(
    purse: LabelPurse,
    learnable: Bools,
    scores: Floats,
    multi_label: bool,
    draws: Floats,
    phase: int,
    batch: int,
    asked: Bools,
) -> int:
    """Choose rows until the end of the first batch that asks for any. Returns the rows done."""
    end = len(learnable)
    for i in range(len(learnable)):
        if i == end:
            break
        if learnable[i]:
            rank = draws[i]
            if len(scores):
                rank = _rank(purse, _margin(scores[i], multi_label), draws[i])
            purse.tally[0] += 1
            if rank < purse.budget and purse.tally[1] + 1 <= purse.budget * purse.tally[0]:
                asked[i] = True
                purse.tally[1] += 1
                end = min(end, i + batch - (phase + i) % batch)
    return end
