"""A stream seen through filters."""

from functools import partial
from typing import ClassVar

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.errors import DataError
from workbench.core.stream import Chain, Drift, Filter, Reader, Relay, Stream
from workbench.streams.filters.scale import Scale
from workbench.streams.generators.hyperplane import Hyperplane

MAX_DROPPED = 1_000_000  # in a row, from an endless stream


class Filtered(Stream):
    """Another stream, passed through filters: scaling, noise, imbalance, selection and more.

    Every learner sees the filtered rows. To filter for one learner only, use `Pipeline`.

    >>> Filtered("SEA", ["SelectFeatures('1-2')", "Scale"]).open().schema.n_features
    2
    """

    positional: ClassVar[tuple[str, ...]] = ("stream", "filters")

    stream: Stream = param(Hyperplane(), "Where the rows come from.")
    filters: tuple[Filter, ...] = param((Scale(),), "What is done to them, in order.")

    def open(self, seed: int = 1) -> Reader:
        filters: list[Filter] = []
        for one in self.filters:
            before = self.replace(filters=filters)
            filters.append(one.prepared(partial(before.open, seed)))
        source = self.stream.open(seed)
        try:
            # A seed by depth, or a filtered stream filtered again would repeat its draws.
            chain = Chain(filters, source.schema, seed + repr(self.stream).count("Filtered("))
        except BaseException:
            source.close()
            raise
        return _FilteredReader(source, chain, all(one.keeps_inputs for one in self.filters))


class _FilteredReader(Relay):
    def __init__(self, source: Reader, chain: Chain, keeps_inputs: bool) -> None:
        super().__init__(source, chain.schema)
        self.chain, self.keeps_inputs = chain, keeps_inputs
        # Dropping rows moves the true drifts. The source's rows at which they start and end:
        self._passed: dict[int, int] = {}  # with where they landed
        self._ahead: list[int] = []  # the nearest last
        self._listed_to = 0

    def _read(self, rows: int) -> Block | None:
        start = self.source.position
        while (block := self.source.read(rows)) is not None:
            kept = self.chain.apply(block)
            self._follow_drifts(kept.ids)
            if len(kept):
                return kept
            if self.source.position - start > MAX_DROPPED and self.source.expected_rows() is None:
                raise DataError(f"The filters dropped {MAX_DROPPED:,} rows on end. Keep more.")
        return None

    def _follow_drifts(self, kept: Ints) -> None:
        reached = self.source.position
        if reached > self._listed_to:
            self._listed_to = 2 * reached
            drifts = self.source.drifts(self._listed_to) or []
            edges = {edge for drift in drifts for edge in (drift.start, drift.end)}
            self._ahead = sorted(edges - self._passed.keys(), reverse=True)
        while self._ahead and self._ahead[-1] < reached:
            edge = self._ahead.pop()
            self._passed[edge] = self.position + int(kept.searchsorted(edge))

    def _landing(self, row: int) -> int:
        """Where a row of the source came out or, at the rate so far, will."""
        if row in self._passed:
            return self._passed[row]
        return self.position + round((row - self.source.position) * self._rate())

    def _rate(self) -> float:
        return (self.position + 1) / (self.source.position + 1)

    def expected_rows(self) -> int | None:
        rows = self.source.expected_rows()
        return None if rows is None else self._landing(rows)

    def drifts(self, rows: int) -> list[Drift] | None:
        if self.position == self.source.position:
            return self.source.drifts(rows)
        drifts = self.source.drifts(max(self.source.position, round(rows / self._rate())) + 1)
        if drifts is None:
            return None
        moved = (Drift(self._landing(d.start), self._landing(d.end), d.concept) for d in drifts)
        return [drift for drift in moved if drift.start < rows]

    def truth(self, X: Floats) -> Ints | None:
        return self.source.truth(X) if self.keeps_inputs else None
