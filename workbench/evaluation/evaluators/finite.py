"""Evaluators for finite data, which train on one part and test on another."""

import time
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator
from typing import ClassVar

import numpy as np

from workbench.core.arrays import Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.errors import DataError
from workbench.core.schema import Schema
from workbench.core.seeds import generator
from workbench.core.stream import Reader, Stream
from workbench.core.threads import thread_count
from workbench.evaluation.evaluator import Bench, Evaluator
from workbench.evaluation.evaluators.matching import PairedReader
from workbench.evaluation.lane import Lane
from workbench.evaluation.scorer import Horizon

_SLICE = 0.03  # seconds of training between yields
_READ_ROWS = 8_192


class Examples:
    """Rows in memory, counted and picked by example: a row, or a whole uncertain tuple."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.bounds = np.append(np.flatnonzero(np.diff(block.ids, prepend=-1)), len(block))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def pick(self, examples: Ints, first_id: int = 0) -> Block:
        """The rows of these examples, numbered anew from `first_id`."""
        starts = self.bounds[examples]
        sizes = self.bounds[examples + 1] - starts
        owner = np.repeat(np.arange(len(examples)), sizes)
        rows = self.block.take((starts - np.cumsum(sizes) + sizes)[owner] + np.arange(len(owner)))
        return Block(rows.X, rows.y, rows.w, first_id + owner)

    def shuffled(self, schema: Schema, seed: int) -> tuple[Ints, Ints]:
        """A random order, and the same order sorted by class, from which to deal evenly."""
        order = generator(seed, "shuffle").permutation(len(self))
        if schema.multi_label:
            return order, order
        return order, order[np.argsort(self.block.y[self.bounds[order]], kind="stable")]


def _load(reader: Reader, limit: int | None, what: str) -> Generator[None, None, Examples]:
    blocks = []
    for block in reader.blocks(limit, _READ_ROWS):
        blocks.append(block)
        yield
    if not blocks:
        raise DataError(f"The {what} has no rows.")
    return Examples(Block.join(blocks))


class _Rounds:
    """Trains every lane afresh and tests it, once or many times, and sums up its counters."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.sums: dict[Lane, Counter[str]] = defaultdict(Counter)
        self.count = 0
        self.test_rows = 8  # the driver's block size has seen only training, which may be quick

    def train(self, rows: Block, until: int) -> Iterator[None]:
        """Progress moves on to row `until`."""
        bench, start = self.bench, self.bench.rows
        if self.count:
            bench.each(Lane.restart)
        steps: dict[Lane, Iterator[float]] = {}
        shares = dict.fromkeys(bench.lanes, 0.0)
        busy = {lane for lane in bench.lanes if lane.error is None}

        def advance(lane: Lane, seconds: float) -> None:
            if lane not in steps:
                steps[lane] = iter(lane.model.fit(rows))
            deadline = time.perf_counter() + seconds
            for share in steps[lane]:
                shares[lane] = share
                if time.perf_counter() > deadline:
                    return
            shares[lane] = 1.0
            busy.discard(lane)

        while busy:
            # A few lanes at a time, so that the pause is short however many there are.
            turn = sorted((lane for lane in bench.lanes if lane in busy), key=shares.__getitem__)
            bench.each_of(turn[: thread_count()], advance, _SLICE)
            busy -= {lane for lane in busy if lane.error}
            bench.rows = start + int((until - start) * sum(shares.values()) / len(shares))
            yield
        self.count += 1
        bench.each(self._count_training)

    def test(self, examples: Examples, chosen: Ints, first_id: int) -> Iterator[None]:
        """Progress moves on to the row after the last that is tested."""
        bench, start, done = self.bench, self.bench.rows, 0
        while done < len(chosen):
            part = chosen[done : done + min(bench.block_rows, self.test_rows)]
            began = time.perf_counter()
            bench.latest = examples.pick(part, first_id + done)
            bench.each(self._test, bench.latest)
            if (seconds := time.perf_counter() - began) > 2 * _SLICE:
                self.test_rows = max(len(part) // 2, 1)
            elif seconds < _SLICE / 2:
                self.test_rows = max(4 * len(part), self.test_rows)
            done += len(part)
            bench.rows = start + (first_id + len(chosen) - start) * done // len(chosen)
            yield

    def _count_training(self, lane: Lane) -> None:
        self.sums[lane].update(lane.model.counters())
        for key, total in self.sums[lane].items():
            value = total if key == "reducing_distances" else total / self.count
            lane.counters[key] = round(value) if key == "prototypes" else value

    def _test(self, lane: Lane, block: Block) -> None:
        lane.record(block, lane.predict(block))
        if "prototypes" in lane.counters:
            before = lane.counters.get("classifying_distances") or 0
            distances = len(block) * lane.model.counters()["prototypes"]
            lane.counters["classifying_distances"] = before + distances


class FiniteEvaluator(Evaluator):
    """Holds all rows in memory. Its curves show the score over the test rows so far."""

    ordered: ClassVar[bool] = False
    withholds: ClassVar[str] = "rows"

    def horizon(self) -> Horizon:
        return Horizon(fading=1.0)

    def evaluate(self, bench: Bench) -> Iterator[None]:
        examples = yield from _load(bench.reader, bench.limit, "stream")
        yield from self._evaluate(bench, examples)

    @abstractmethod
    def _evaluate(self, bench: Bench, examples: Examples) -> Iterator[None]: ...


class TrainTest(FiniteEvaluator):
    """Learns from a training set, then tests on a test file or on rows that were set aside.

    A test file's classes, features and nominal values are matched by name.

    >>> from workbench import Experiment
    >>> split = TrainTest(test_fraction=0.5)
    >>> result = Experiment(stream="CBF", learners=["KNN"], evaluator=split, rows=400).run()
    >>> int(result.learners[0].details["confusion"].sum())
    200
    """

    test: Stream | None = param(None, "The test set. Without one, a part of the stream is used.")
    test_fraction: float = param(0.3, "Without a test set: the share set aside.", gt=0, lt=1)
    shuffle: bool = param(
        True, "Without a test set: set aside a random part of each class, not the last rows."
    )

    def _open(self, stream: Stream, seed: int) -> Reader:
        return stream.open(seed) if self.test is None else PairedReader(stream, self.test, seed)

    def _evaluate(self, bench: Bench, examples: Examples) -> Iterator[None]:
        if isinstance(bench.reader, PairedReader):
            reader, limit = yield from bench.reader.test_rows(len(examples))
            tests = yield from _load(reader, limit, "test set")
            training, testing = np.arange(len(examples)), np.arange(len(tests))
        else:
            tests, (training, testing) = examples, self._split(bench, examples)
        bench.planned_rows = len(training) + len(testing)
        rounds = _Rounds(bench)
        yield from rounds.train(examples.pick(training), len(training))
        yield from rounds.test(tests, testing, len(training))

    def _split(self, bench: Bench, examples: Examples) -> tuple[Ints, Ints]:
        total = len(examples)
        if total < 2:
            raise DataError("TrainTest needs two rows at least: one to learn and one to test.")
        size = min(max(round(self.test_fraction * total), 1), total - 1)
        if not self.shuffle:
            return np.arange(total - size), np.arange(total - size, total)
        order, by_class = examples.shuffled(bench.reader.schema, bench.seed)
        aside = np.zeros(total, np.bool_)
        aside[by_class[(2 * np.arange(size) + 1) * total // (2 * size)]] = True
        return order[~aside[order]], order[aside[order]]


class CrossValidation(FiniteEvaluator):
    """Shuffles the rows into folds, and tests on each with a model that learned the others.

    Each class is spread evenly over the folds. Metrics cover all rows, each tested once.

    >>> from workbench import Experiment
    >>> folds = CrossValidation(folds=3)
    >>> result = Experiment(stream="CBF", learners=["KNN"], evaluator=folds, rows=300).run()
    >>> int(result.learners[0].details["confusion"].sum())
    300
    """

    folds: int = param(5, "How many parts the rows are dealt into.", ge=2, le=10**9)
    leave_one_out: bool = param(False, "Make each row a fold of its own.")

    def _evaluate(self, bench: Bench, examples: Examples) -> Iterator[None]:
        total = bench.planned_rows = len(examples)
        folds = max(total, 2) if self.leave_one_out else self.folds
        if folds > total:
            raise DataError(f"{folds:,} folds need as many rows, but the stream has {total:,}.")
        order, by_class = examples.shuffled(bench.reader.schema, bench.seed)
        fold_of = np.empty(total, np.int64)
        fold_of[by_class] = np.arange(total) % folds
        rounds, tested = _Rounds(bench), 0
        for fold in range(folds):
            held = fold_of[order] == fold
            size = int(held.sum())
            yield from rounds.train(examples.pick(order[~held]), tested + size // 2)
            yield from rounds.test(examples, order[held], tested)
            tested += size
