"""Which concept each row comes from, and a reader that mixes concepts accordingly."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase

import numpy as np

from workbench.core.arrays import Bools, Floats, Ints
from workbench.core.block import Block
from workbench.core.errors import DataError
from workbench.core.schema import Schema
from workbench.core.seeds import generator
from workbench.core.stream import MAX_DRIFTS, Drift, Reader

MAX_ROWS = 10**12


def concept_name(index: int) -> str:
    """A to Z, then A2 to Z2, and so on."""
    lap, letter = divmod(index, len(ascii_uppercase))
    return ascii_uppercase[letter] + (str(lap + 1) if lap else "")


@dataclass(frozen=True)
class Timeline:
    """Segments that repeat. A segment's transition takes up its first `width` rows."""

    lengths: tuple[int, ...]
    widths: tuple[int, ...]
    concepts: tuple[int, ...]
    renew: bool = False  # each lap brings new concepts, instead of the same again
    laps: int | None = None  # None for ever

    @classmethod
    def cycle(cls, concepts: int | None, period: int, width: int) -> Timeline:
        """Equal segments over so many concepts, or with None over ever new ones."""
        count = concepts or 1
        return cls((period,) * count, (width,) * count, tuple(range(count)), concepts is None)

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum((0, *self.lengths))

    @property
    def rows(self) -> int | None:
        return self.laps and self.laps * int(self._starts[-1])

    def segment(self, row: int) -> int:
        lap, offset = divmod(row, int(self._starts[-1]))
        return lap * len(self.lengths) + int(self._starts.searchsorted(offset, "right")) - 1

    def start(self, segment: int) -> int:
        lap, index = divmod(segment, len(self.lengths))
        return lap * int(self._starts[-1]) + int(self._starts[index])

    def width(self, segment: int) -> int:
        changes = segment > 0 and self.concept(segment) != self.concept(segment - 1)
        return self.widths[segment % len(self.lengths)] if changes else 0

    def concept(self, segment: int) -> int:
        lap, index = divmod(segment, len(self.lengths))
        return self.concepts[index] + (lap * len(self.lengths) if self.renew else 0)

    def is_last(self, segment: int) -> bool:
        return self.start(segment + 1) == self.rows

    def most_rows(self, concept: int) -> int:
        """The rows of a concept's segments, or MAX_ROWS if they go on for ever."""
        pairs = zip(self.lengths, self.concepts, strict=True)
        return sum(n for n, c in pairs if c == concept) * self.laps if self.laps else MAX_ROWS

    def drifts(self, rows: int) -> list[Drift]:
        found = self._found
        if self.renew or len(set(self.concepts)) > 1:
            end = min(rows, self.rows or rows)
            segment = self.segment(found[-1].start) + 1 if found else 1
            while (start := self.start(segment)) < end and len(found) < MAX_DRIFTS:
                if (concept := self.concept(segment)) != self.concept(segment - 1):
                    found.append(Drift(start, start + self.width(segment), concept_name(concept)))
                segment += 1
        return found[: bisect_left(found, rows, key=lambda drift: drift.start)]

    @cached_property
    def _found(self) -> list[Drift]:
        """The drifts listed so far: a run asks for them many times a second."""
        return []


def share_of_new(progress: Floats) -> Floats:
    """The chance of the new concept: an S-curve from exactly 0 to exactly 1 over a transition."""
    return progress * progress * (3 - 2 * progress)


class TimelineReader(Reader):
    """Takes each row from its concept's own reader, which a recurring concept continues.

    `concepts` holds the open readers, or opens one when its turn first comes.
    """

    def __init__(
        self,
        schema: Schema,
        timeline: Timeline,
        concepts: dict[int, Reader] | Callable[[int], Reader],
        seed: int,
    ) -> None:
        super().__init__(schema)
        self.timeline = timeline
        self._readers = concepts if isinstance(concepts, dict) else {}
        self._open_concept = concepts.__getitem__ if isinstance(concepts, dict) else concepts
        self._random = generator(seed, "transition")
        self._spent: int | None = None  # the segment whose concept ran out of rows

    def _concept(self, segment: int) -> Reader:
        concept = self.timeline.concept(segment)
        if concept not in self._readers:
            self._readers[concept] = self._open_concept(concept)
            if self.timeline.renew:
                self._readers.pop(concept - 2, None)
        return self._readers[concept]

    def _read(self, rows: int) -> Block | None:
        if self.position == self.timeline.rows:
            return None
        block = self._next(rows) if self._spent is None else None
        # A file may end the last segment early. Anywhere else, what follows would be lost.
        if block is None and self._spent is not None and not self.timeline.is_last(self._spent):
            name = concept_name(self.timeline.concept(self._spent))
            raise DataError(
                f"Concept {name} has only {self._concept(self._spent).position:,} rows, which ran "
                f"out at row {self.position:,} of the timeline. Shorten its segments."
            )
        return block

    def _next(self, rows: int) -> Block | None:
        segment = self.timeline.segment(self.position)
        offset = self.position - self.timeline.start(segment)
        width = self.timeline.width(segment)
        if offset < width:
            progress = np.arange(offset, min(offset + rows, width)) / width
            return self._mixed(segment, self._random.random(len(progress)) < share_of_new(progress))
        left = self.timeline.start(segment + 1) - self.position
        block = self._concept(segment).read(min(rows, left))
        if block is None:
            self._spent = segment
        return block

    def _mixed(self, segment: int, is_new: Bools) -> Block | None:
        parts, end = [], len(is_new)
        for source, chosen in ((segment - 1, ~is_new), (segment, is_new)):
            places, reader = np.flatnonzero(chosen), self._concept(source)
            first = reader.position
            if (part := reader.take(len(places))) is not None:
                parts.append(replace(part, ids=places[part.ids - first]))
            if (got := reader.position - first) < len(places) and places[got] < end:
                self._spent, end = source, places[got]
        if not end:
            return None
        mixed = Block.join(parts)
        order = np.argsort(mixed.ids, kind="stable")  # the rows of a tuple stay together
        return mixed.take(order[: np.count_nonzero(mixed.ids < end)])

    def expected_rows(self) -> int | None:
        return self.timeline.rows

    def drifts(self, rows: int) -> list[Drift]:
        return self.timeline.drifts(rows)

    def truth(self, X: Floats) -> Ints | None:
        """In a transition, by the concept that now gives most of the rows."""
        row = max(0, self.position - 1)
        segment = self.timeline.segment(row)
        early = row - self.timeline.start(segment) < self.timeline.width(segment) / 2
        return self._concept(segment - early).truth(X)

    def close(self) -> None:
        for reader in self._readers.values():
            reader.close()
