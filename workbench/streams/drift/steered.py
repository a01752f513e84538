"""Changes made by hand while a stream runs, written down so that they can be replayed."""

from collections.abc import Sequence
from typing import ClassVar

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import Component, param
from workbench.core.errors import ParameterError
from workbench.core.schema import Schema
from workbench.core.seeds import generator, retake
from workbench.core.stream import Drift, Reader, Stream
from workbench.streams.drift.timeline import concept_name
from workbench.streams.generators.base import Generator, add_label_noise
from workbench.streams.generators.hyperplane import Hyperplane


class Change(Component):
    """A change at one row: to the generator's next concept, or to more or less noise."""

    kind: ClassVar[str] = "change"

    row: int = param(0, "The first row that it affects.", ge=0)
    noise: float | None = param(
        None,
        "The share of labels to spoil from here on, beyond the stream's own noise. "
        "If not set, the concept changes instead.",
        ge=0,
        le=1,
    )


class Steered(Stream):
    """A stream with changes made by hand, as Drift now records them.

    From the first change of concept on, the generator's own drifts no longer happen.

    >>> Steered(Hyperplane(), changes=[Change(row=500)]).open().drifts(100_000)
    [Drift(start=500, end=500, concept='B')]
    """

    positional: ClassVar[tuple[str, ...]] = ("stream",)

    stream: Stream = param(Hyperplane(), "The stream to change.")
    changes: tuple[Change, ...] = param((), "What changes, and where.", max_length=1_000)

    def open(self, seed: int = 1) -> Reader:
        inner = self.stream.open(seed)
        try:
            reader = SteeredReader(self.stream, inner, seed)
            reader.plan(self.changes)
        except ParameterError:
            inner.close()
            raise
        return reader


def steering_fault(stream: Stream, schema: Schema, change: Change) -> str | None:
    """Why this change cannot be made to such a stream."""
    if change.noise is None and not isinstance(stream, Generator):
        return f"Only a generator has a next concept, and {type(stream).__name__} is none."
    if change.noise is not None and (schema.multi_label or schema.uncertain):
        return "Noise can be added only to a certain stream with one class per row."
    return None


class SteeredReader(Reader):
    """Takes over a reader, also part of the way through, without changing its rows so far."""

    def __init__(self, stream: Stream, inner: Reader, seed: int) -> None:
        super().__init__(inner.schema)
        self.position = inner.position
        self._stream, self._own, self._seed = stream, inner, seed
        self._source, self._noise = inner, 0.0
        self._spoiler = generator(seed, "steered")
        self._planned: list[tuple[Change, int]] = []  # each with the concept that follows it
        self._done = 0  # how many of them have been made

    def plan(self, changes: Sequence[Change]) -> None:
        """Set all the changes. Those made so far must stay among them."""
        planned, concept = [], None
        for change in sorted(changes, key=lambda change: change.row):
            if fault := steering_fault(self._stream, self.schema, change):
                raise ParameterError(fault)
            if change.noise is None:
                if concept is None:
                    passed = len(self._own.drifts(change.row) or ())
                    concept = passed % getattr(self._stream, "concepts", passed + 1)
                concept += 1
            planned.append((change, concept or 0))
        self._planned = planned

    def _read(self, rows: int) -> Block | None:
        for change, concept in self._planned[self._done :]:
            if change.row > self.position:
                rows = min(rows, change.row - self.position)
                break
            self._done += 1
            if change.noise is not None:
                self._noise = change.noise
            elif isinstance(self._stream, Generator):
                # A retake, so that a concept seen before does not repeat its rows.
                self._source = self._stream.open_concept(retake(self._seed, concept), concept)
        block = self._source.read(rows)
        if block is None or not self._noise:
            return block
        y = add_label_noise(block.y.clip(0), self.schema.n_outputs, self._noise, self._spoiler)
        y[block.y < 0] = -1
        return block.with_targets(y)

    def expected_rows(self) -> int | None:
        return self._own.expected_rows()

    def drifts(self, rows: int) -> list[Drift] | None:
        own = self._own.drifts(min([rows, *(c.row for c, _ in self._planned if c.noise is None)]))
        if own is None:
            return None
        made = {
            c.row: Drift(
                c.row, c.row, concept_name(k) if c.noise is None else f"{c.noise:.0%} noise"
            )
            for c, k in self._planned
            if c.row < rows
        }
        return sorted(({d.start: d for d in own} | made).values(), key=lambda drift: drift.start)

    def truth(self, X: Floats) -> Ints | None:
        return self._source.truth(X)

    def close(self) -> None:
        self._own.close()
