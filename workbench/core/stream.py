"""The contract of streams and filters."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import Component
from workbench.core.errors import ParameterError, StartOver
from workbench.core.schema import Schema
from workbench.core.seeds import derive

ENDLESS_ROWS = 100_000  # taken from an endless stream, unless a number is given
MAX_DRIFTS = 10_000  # a stream reports its first so many


@dataclass(frozen=True)
class Drift:
    """A true change. Rows before `start` are all old; rows from `end` on are all new."""

    start: int
    end: int
    concept: str = ""  # the name of what follows; the first concept is "A"


class Reader(ABC):
    """One pass over a stream."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.position = 0  # rows handed out so far; an uncertain tuple counts as one

    @abstractmethod
    def _read(self, rows: int) -> Block | None:
        """From 1 to `rows` more rows, or None at the end. `read` numbers them."""

    def read(self, rows: int) -> Block | None:
        """From 1 to `rows` more rows (whole tuples, if uncertain), or None at the end."""
        block = self._read(rows)
        if block is None:
            return None
        if self.schema.uncertain:
            ids = self.position + np.cumsum(np.diff(block.ids, prepend=block.ids[0]) != 0)
        else:
            ids = np.arange(self.position, self.position + len(block), dtype=np.int64)
        self.position = int(ids[-1]) + 1
        return Block(block.X, block.y, block.w, ids)

    def blocks(self, rows: int | None = None, size: int = 4096) -> Iterator[Block]:
        """The next `rows` rows, or all that are left, in blocks of at most `size`."""
        end = None if rows is None else self.position + rows
        while end is None or self.position < end:
            block = self.read(size if end is None else min(size, end - self.position))
            if block is None:
                return
            yield block

    def take(self, rows: int | None = None) -> Block | None:
        """The next `rows` rows as one block: fewer only at the end, and None after it."""
        parts = list(self.blocks(rows, 65_536))
        return Block.join(parts) if parts else None

    def expected_rows(self) -> int | None:
        """The length of the whole stream, or an estimate that improves; None if it is endless."""
        return None

    def drifts(self, rows: int) -> list[Drift] | None:
        """The true drifts that start within the first `rows` rows; None where nobody knows."""
        return None

    def truth(self, X: Floats) -> Ints | None:
        """The classes that the present concept gives these inputs, without noise, if known."""
        return None

    def close(self) -> None:  # noqa: B027 (most readers hold nothing)
        """Release files."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Relay(Reader):
    """Hands on another reader's rows, changed in some way. The rest it leaves to that source."""

    def __init__(self, source: Reader, schema: Schema | None = None) -> None:
        super().__init__(schema or source.schema)
        self.source = source

    def expected_rows(self) -> int | None:
        return self.source.expected_rows()

    def drifts(self, rows: int) -> list[Drift] | None:
        return self.source.drifts(rows)

    def truth(self, X: Floats) -> Ints | None:
        return self.source.truth(X)

    def close(self) -> None:
        self.source.close()


class Stream(Component):
    """A description of a source of rows."""

    kind: ClassVar[str] = "stream"

    @abstractmethod
    def open(self, seed: int = 1) -> Reader:
        """Start from the first row. The same seed gives the same rows, at any block size."""

    def read_with[Outcome](self, use: Callable[[Reader], Outcome], seed: int = 1) -> Outcome:
        """Open the stream for `use`, and again if a large file turns out to hold more values."""
        while True:
            with suppress(StartOver), self.open(seed) as reader:
                return use(reader)


class Transform(ABC):
    """A filter at work. `schema` describes what comes out."""

    schema: Schema

    @abstractmethod
    def apply(self, block: Block, learn: bool = True) -> Block:
        """Filter rows, each using only itself and the learnable rows before it.

        Without `learn`, no state changes.
        """

    def fit(self, block: Block) -> Block:
        """Filter a whole training set, which a fresh transform may see all at once."""
        return self.apply(block)


class Filter(Component):
    """A description of a change to the rows of a stream."""

    kind: ClassVar[str] = "filter"
    stream_only: ClassVar[str] = ""  # why it cannot be part of a learner, such as "drops rows"
    learns: ClassVar[bool] = False  # what it does to a row depends on the rows before
    reads_labels: ClassVar[bool] = False  # and on their labels
    keeps_inputs: ClassVar[bool] = False  # so that the stream's true concept still applies

    @abstractmethod
    def build(self, schema: Schema, seed: int = 1) -> Transform: ...

    def prepared(self, open_stream: Callable[[], Reader]) -> Filter:
        """The filter to build. One whose schema depends on the rows may read ahead here."""
        return self


class Chain(Transform):
    """Filters at work one after another."""

    def __init__(self, filters: Sequence[Filter], schema: Schema, seed: int = 1) -> None:
        self.steps: list[Transform] = []
        for index, one in enumerate(filters):
            if reason := one.objection(schema):
                raise ParameterError(reason)
            self.steps.append(one.build(schema, derive(seed, "filter", index)))
            schema = self.steps[-1].schema
        self.schema = schema

    def apply(self, block: Block, learn: bool = True) -> Block:
        for step in self.steps:
            if len(block):
                block = step.apply(block, learn)
        return block

    def fit(self, block: Block) -> Block:
        for step in self.steps:
            block = step.fit(block)
        return block
