"""Evaluators in which labels come late: after a delay, or at the end of a chunk."""

from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.learner import Model
from workbench.evaluation.evaluator import Bench, test, train
from workbench.evaluation.evaluators.prequential import Windowed
from workbench.evaluation.lane import Lane

_LONG_CHUNK = 256  # rows; from here on, stopping at each chunk's end beats interleaving


class Deferred(Windowed):
    """Tests each row as it comes, and learns it once its label has arrived."""

    withholds: ClassVar[str] = "labels"

    @abstractmethod
    def arrival(self, ids: Ints) -> Ints:
        """For each row, the row after whose test its label arrives."""

    def _next(self, bench: Bench) -> Block | None:
        return bench.read()

    def evaluate(self, bench: Bench) -> Iterator[None]:
        bench.each(_leave_uncounted)
        waiting: deque[Block] = deque()
        while (block := self._next(bench)) is not None:
            waiting.append(block)
            arrived = self._arrived(waiting, int(block.ids[-1]))
            if arrived and self.arrival(arrived[0].ids[:1])[0] < block.ids[-1]:
                bench.each(_test_among, block, *self._interleaved(block, Block.join(arrived)))
                yield
                continue
            bench.each(test, block)
            for part in arrived[:-1]:  # in the pieces that were read, so that Stop is heard
                bench.each(train, part)
                yield
            if arrived:
                bench.each(train, arrived[-1])
            yield

    def _arrived(self, waiting: deque[Block], now: int) -> list[Block]:
        arrived = []
        while waiting and (count := int(self.arrival(waiting[0].ids).searchsorted(now, "right"))):
            first = waiting.popleft()
            arrived.append(first[:count])
            if count < len(first):
                waiting.appendleft(first[count:])
                break
        return arrived

    def _interleaved(self, block: Block, arrived: Block) -> tuple[Block, Ints]:
        """One block of both in order of time, and where the tested rows stand in it."""
        times = np.concatenate([block.ids, self.arrival(arrived.ids)])
        order = np.argsort(times, kind="stable")
        mixed = Block.join([block.unlabelled(), arrived]).take(order)
        return mixed, np.flatnonzero(order < len(block))


class DelayedLabels(Deferred):
    """Tests on each row at once, but learns from it only some rows later, when its label arrives.

    >>> from workbench import Experiment
    >>> def score(delay):
    ...     late = DelayedLabels(delay=delay)
    ...     run = Experiment(stream="Hyperplane", learners=["HoeffdingTree"], evaluator=late).run()
    ...     return run.learners[0].metrics["accuracy"]
    >>> score(10_000) < score(0)
    True
    """

    delay: int = param(1_000, "Rows that pass before a row's label arrives.", ge=0, le=1_000_000)

    def arrival(self, ids: Ints) -> Ints:
        return ids + self.delay


class InterleavedChunks(Deferred):
    """Tests on a whole chunk of rows, then learns from it. The first chunk is only learned.

    >>> from workbench import Experiment
    >>> chunks = InterleavedChunks(chunk=500)
    >>> result = Experiment(stream="SEA", learners=["NoChange"], evaluator=chunks, rows=1200).run()
    >>> result.learners[0].details["confusion"].sum().item()
    700.0
    """

    chunk: int = param(1_000, "Rows in a chunk.", ge=1, le=1_000_000)

    def arrival(self, ids: Ints) -> Ints:
        return (ids // self.chunk + 1) * self.chunk - 1

    def _next(self, bench: Bench) -> Block | None:
        to_end = self.chunk - bench.rows % self.chunk
        return bench.read(to_end if self.chunk >= _LONG_CHUNK else None)

    def evaluate(self, bench: Bench) -> Iterator[None]:
        for block in bench.blocks(self.chunk):
            bench.each(train, block)
            yield
        yield from super().evaluate(bench)


def _leave_uncounted(lane: Lane) -> None:
    """A model counts this as it tests and learns a row at once, which here depends on the block."""
    if "prototypes" in lane.model.counters():
        lane.counters["classifying_distances"] = None


def _test_among(lane: Lane, block: Block, mixed: Block, tested: Ints) -> None:
    schema = lane.scorer.schema
    if schema.uncertain:  # the scorer pools whole tuples, so it must see the tested ones alone
        given = _Given(lane.model, lane.model.test_then_train(mixed).take(tested, axis=0))
        lane.record(block, lane.scorer.predict(given, block))
    else:
        lane.record(block, lane.test_then_train(mixed).take(tested, axis=0))


class _Given(Model):
    """Stands in for a model whose outputs are already known."""

    def __init__(self, model: Model, outputs: Floats) -> None:
        super().__init__(model.schema)
        self.outputs = outputs

    def predict(self, block: Block) -> Floats:
        return self.outputs

    test_then_train = predict
