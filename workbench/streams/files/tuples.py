"""Gathers the rows of an uncertain file into whole tuples, and checks each."""

from collections.abc import Iterator

import numpy as np

from workbench.core.arrays import Array
from workbench.core.block import Block
from workbench.core.errors import DataError
from workbench.streams.files.layout import Part
from workbench.streams.files.source import Source, shown

TOLERANCE = 0.0011  # lets three thirds be written as 0.333
MAX_TUPLE_ROWS = 100_000
_REMEMBERED = 100_000  # ids; a scattered tuple from further back shows in its sum


class Tuples:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._recent: set[str] = set()
        self._older: set[str] = set()

    def blocks(self, parts: Iterator[Part]) -> Iterator[Block]:
        """Blocks of whole tuples, whose ids count them from 0 in each block."""
        held: tuple[Block, Array, Array] | None = None  # the last tuple, which may go on
        try:
            for block, lines, ids in parts:
                assert ids is not None
                names = np.array(ids.distinct, dtype=object)[ids.at]
                if held:
                    block = Block.join([held[0], block])
                    lines, names = np.append(held[1], lines), np.append(held[2], names)
                last = int(_starts(names)[-1])
                held = None
                yield from self._checked(block[:last], lines[:last], names[:last])
                if len(block) - last > MAX_TUPLE_ROWS:
                    cause = f"tuple {shown(names[last])} has more than {MAX_TUPLE_ROWS:,} rows."
                    raise self._source.fault(lines[last], cause)
                held = block[last:], lines[last:], names[last:]
        except DataError:
            if held and abs(held[0].w.sum() - 1) <= TOLERANCE:  # complete before the broken row
                yield from self._checked(*held)
            raise
        if held:
            yield from self._checked(*held)

    def _checked(self, block: Block, lines: Array, names: Array) -> Iterator[Block]:
        if not len(block):
            return
        starts = _starts(names)
        ids = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(block)))
        with np.errstate(all="ignore"):
            sums = np.add.reduceat(block.w, starts)
        faults = []
        if (bad := ~(block.w >= 0)).any():
            faults.append((ids[bad.argmax()], 0, "has a negative or missing probability."))
        if (bad := block.y != block.y[starts][ids]).any():
            faults.append((ids[bad.argmax()], 1, "has rows of different classes."))
        if (again := self._first_repeat(names[starts].tolist())) is not None:
            faults.append((again, 2, "is scattered: a tuple's rows must follow one another."))
        if (bad := np.abs(sums - 1) > TOLERANCE).any():
            cause = f"has probabilities that sum to {sums[bad.argmax()]:.6g}, not 1."
            faults.append((bad.argmax(), 3, f"{cause} If it is scattered, put its rows together."))
        end = starts[min(faults)[0]] if faults else len(block)
        if end:
            yield Block(block.X, block.y, block.w, ids)[:end]
        if faults:
            raise self._source.fault(lines[end], f"tuple {shown(names[end])} {min(faults)[2]}")

    def _first_repeat(self, names: list[str]) -> int | None:
        if len(self._recent) > _REMEMBERED:
            self._older, self._recent = self._recent, set()
        for i, name in enumerate(names):
            if name in self._recent or name in self._older:
                return i
            self._recent.add(name)
        return None


def _starts(names: Array) -> Array:
    return np.flatnonzero(np.append(True, names[1:] != names[:-1]))
