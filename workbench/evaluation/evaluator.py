"""The contract of evaluators, and the bench that they work on."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar

from workbench.core.block import Block
from workbench.core.component import Component, parts
from workbench.core.errors import ParameterError
from workbench.core.stream import Filter, Reader, Stream
from workbench.core.threads import parallel_map
from workbench.evaluation.lane import Lane
from workbench.evaluation.scorer import Horizon

_WORTH_THREADS = 200  # rows; handing smaller blocks to another thread costs more than it saves


class Bench:
    """An open stream and the lanes that share its rows."""

    def __init__(self, reader: Reader, lanes: Sequence[Lane], limit: int | None, seed: int) -> None:
        self.reader, self.lanes, self.limit, self.seed = reader, lanes, limit, seed
        self.block_rows = 1  # how many rows the driver wants done before the next yield
        self.rows = 0  # progress along the plots' x axis; `read` keeps it up to date
        self.planned_rows: int | None = None  # where `rows` will end, if not with the stream
        self.latest: Block | None = None  # the block last read, for observers

    def read(self, at_most: int | None = None) -> Block | None:
        """The next block, or None once the stream or the experiment's rows have ended."""
        rows = min(self.block_rows, at_most or self.block_rows)
        if self.limit is not None:
            rows = min(rows, self.limit - self.reader.position)
        self.latest = self.reader.read(rows) if rows > 0 else None
        self.rows = self.reader.position
        return self.latest

    def blocks(self, rows: int | None = None) -> Iterator[Block]:
        """The next `rows` rows, or all that are left."""
        end = None if rows is None else self.reader.position + rows
        while end is None or self.reader.position < end:
            block = self.read(None if end is None else end - self.reader.position)
            if block is None:
                return
            yield block

    def each(self, work: Callable[..., object], *args: object) -> None:
        """Call `work(lane, *args)` for every lane that has not failed, timed, across the cores."""
        lanes = [lane for lane in self.lanes if lane.error is None]
        self.each_of(lanes, work, *args, threads=self.block_rows >= _WORTH_THREADS)

    def each_of(
        self,
        lanes: Sequence[Lane],
        work: Callable[..., object],
        *args: object,
        threads: bool = True,
    ) -> None:
        def attempt(lane: Lane) -> None:
            lane.attempt(lambda lane: work(lane, *args))

        if threads:
            parallel_map(attempt, lanes)
        else:
            for lane in lanes:
                attempt(lane)

    def expected_rows(self) -> int:
        known = [rows for rows in (self.limit, self.reader.expected_rows()) if rows is not None]
        return max(self.rows, self.planned_rows or min(known))


class Evaluator(Component):
    """A description of which rows are tested and which are learned, and when."""

    kind: ClassVar[str] = "evaluator"
    ordered: ClassVar[bool] = True  # it scores rows in the stream's order, so drift has a meaning
    withholds: ClassVar[str] = ""  # what learners must not learn from: some "rows" or "labels"

    def leak(self, stream: Stream) -> str | None:
        """Why the stream's filters would learn what is withheld from learners, if they would."""
        for part in parts((stream, self)) if self.withholds else ():
            if isinstance(part, Filter) and (
                part.learns if self.withholds == "rows" else part.reads_labels
            ):
                return (
                    f"In the stream, {part} would learn from {self.withholds} that "
                    f"{type(self).__name__} holds back. Take it out of the stream, and use the "
                    f"learner Pipeline(filters=[{part}], base=...)."
                )
        return None

    def open(self, stream: Stream, seed: int) -> Reader:
        """The reader that the bench will hold."""
        if reason := self.leak(stream):
            raise ParameterError(reason)
        return self._open(stream, seed)

    def _open(self, stream: Stream, seed: int) -> Reader:
        return stream.open(seed)

    @abstractmethod
    def horizon(self) -> Horizon: ...

    @abstractmethod
    def evaluate(self, bench: Bench) -> Iterator[None]:
        """Do the work, yielding after every block so that the run can pause, stop and be seen."""


def train(lane: Lane, block: Block) -> None:
    lane.model.learn(block)


def test(lane: Lane, block: Block) -> None:
    lane.record(block, lane.predict(block))


def test_then_train(lane: Lane, block: Block) -> None:
    lane.record(block, lane.test_then_train(block))
