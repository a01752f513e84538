"""Which concept each row comes from, and a reader that mixes concepts accordingly."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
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
    """Segments that repeat for ever. A segment's transition takes up its first `width` rows."""

    lengths: tuple[int, ...]
    widths: tuple[int, ...]
    concepts: tuple[int, ...]
    renew: bool = False  # each lap brings new concepts, instead of the same again

    @classmethod
    def cycle(cls, concepts: int | None, period: int, width: int) -> "Timeline":
        """Equal segments over so many concepts, or with None over ever new ones."""
        count = concepts or 1
        return cls((period,) * count, (width,) * count, tuple(range(count)), concepts is None)

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum((0, *self.lengths))

    def segment(self, row: int) -> int:
        lap, offset = divmod(row, int(self._starts[-1]))
        return lap * len(self.lengths) + int(self._starts.searchsorted(offset, "right")) - 1

    def start(self, segment: int) -> int:
        lap, index = divmod(segment, len(self.lengths))
        return int(lap * self._starts[-1] + self._starts[index])

    def width(self, segment: int) -> int:
        changes = segment > 0 and self.concept(segment) != self.concept(segment - 1)
        return self.widths[segment % len(self.lengths)] if changes else 0

    def concept(self, segment: int) -> int:
        lap, index = divmod(segment, len(self.lengths))
        return self.concepts[index] + (lap * len(self.lengths) if self.renew else 0)

    def drifts(self, rows: int) -> list[Drift]:
        if not self.renew and len(set(self.concepts)) == 1:
            return []
        found: list[Drift] = []
        segment = 1
        while (start := self.start(segment)) < rows and len(found) < MAX_DRIFTS:
            if (concept := self.concept(segment)) != self.concept(segment - 1):
                found.append(Drift(start, start + self.width(segment), concept_name(concept)))
            segment += 1
        return found


def share_of_new(progress: Floats) -> Floats:
    """The chance of the new concept: an S-curve from exactly 0 to exactly 1 over a transition."""
    return progress * progress * (3 - 2 * progress)


class TimelineReader(Reader):
    """Takes each row from its concept's own reader, which a recurring concept continues."""

    def __init__(
        self, schema: Schema, timeline: Timeline, open_concept: Callable[[int], Reader], seed: int
    ) -> None:
        super().__init__(schema)
        self.timeline = timeline
        self._open_concept = open_concept
        self._readers: dict[int, Reader] = {}
        self._random = generator(seed, "transition")

    def _concept(self, segment: int) -> Reader:
        concept = self.timeline.concept(segment)
        if concept not in self._readers:
            self._readers[concept] = self._open_concept(concept)
            if self.timeline.renew:
                self._readers.pop(concept - 2, None)
        return self._readers[concept]

    def _read(self, rows: int) -> Block | None:
        segment = self.timeline.segment(self.position)
        offset = self.position - self.timeline.start(segment)
        width = self.timeline.width(segment)
        if offset >= width:
            left = self.timeline.start(segment + 1) - self.position
            return self._concept(segment).read(min(rows, left))
        progress = np.arange(offset, min(offset + rows, width)) / width
        is_new = self._random.random(len(progress)) < share_of_new(progress)
        old = self._concept(segment - 1).take(int((~is_new).sum()))
        new = self._concept(segment).take(int(is_new.sum()))
        order = np.argsort(np.argsort(is_new, kind="stable"))
        return Block.join([part for part in (old, new) if part is not None])[order]

    def drifts(self, rows: int) -> list[Drift]:
        return self.timeline.drifts(rows)

    def truth(self, X: Floats) -> Ints | None:
        return self._concept(self.timeline.segment(max(0, self.position - 1))).truth(X)

    def close(self) -> None:
        for reader in self._readers.values():
            reader.close()
