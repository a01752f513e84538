"""A block as a series of visits, so that a kernel has one loop body to predict, learn or do both.

A row takes one visit, in which both share their work; or two, if its test inputs are different.
"""

from typing import NamedTuple

import numpy as np

from workbench.core import lanes
from workbench.core.arrays import Array, Floats
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.lanes import Lanes

_AHEAD = 512  # values; rows that come from memory would otherwise take twice as long


class RowVisits(NamedTuple):
    first: Floats  # the inputs of a row's first visit
    X: Floats
    y: Array
    w: Floats
    out: Floats
    train: bool
    twice: int  # 1 if each row takes two visits


def row_visits(block: Block, out: Floats, train: bool) -> RowVisits:
    first = block.test_inputs if len(out) else block.X
    twice = int(train and first is not block.X)
    return RowVisits(first, block.X, block.y, block.w, out, train, twice)


@kernel(inline=True)
def count_visits(rows: RowVisits) -> int:
    return len(rows.w) << rows.twice


@kernel(inline=True)
def visit(rows: RowVisits, turn: int) -> tuple[int, Floats, bool, bool]:
    """The row, its inputs, whether to predict it now, and whether to learn it."""
    i, second = np.uint64(turn >> rows.twice), turn & rows.twice
    x = rows.X[i] if second else rows.first[i]
    learns = rows.train & (second == rows.twice) & (rows.y[i] >= 0) & (rows.w[i] > 0)
    return i, x, (len(rows.out) > 0) & (second == 0), learns  # type: ignore[return-value]


@kernel(inline=True)
def read_inputs(x: Floats, at: int) -> Lanes:
    """Eight of a row's inputs, with zeros past its end. It also sends for those of later rows."""
    lanes.prefetch(x, at + _AHEAD)
    return lanes.load_within(x, at)
