"""The latest rows of a stream, kept so that distances to all of them are quick."""

import math
from typing import NamedTuple

import numpy as np

from workbench.algorithms.neighbors.distances import Space, ranks_to, workspace
from workbench.core.arrays import Bools, Floats, Ints
from workbench.core.kernel import kernel

MAX_CELLS = 250_000_000  # rows times features: 2 GB
LOW, HIGH = range(2)


class RowWindow(NamedTuple):
    """A ring of rows. Its owner keeps their labels, by the slot that `push` returns."""

    columns: Floats  # features by slots
    pushed: Ints  # one number: the rows so far
    gaps: Ints  # stored rows that lack each feature
    scaled: Bools  # the features that are divided by their range in the window
    scale: Floats
    extremes: Floats  # features by LOW and HIGH; LOW is negated, so that both are maxima
    holders: Ints  # stored rows at each extreme: it is sought anew only when the last one leaves
    work: Floats
    ranks: Floats


def row_window(space: Space, rows: int, scale: bool) -> RowWindow:
    features = len(space.nominal)
    return RowWindow(
        columns=np.zeros((features, rows)),
        pushed=np.zeros(1, np.int64),
        gaps=np.zeros(features, np.int64),
        scaled=~space.nominal & scale,
        scale=np.ones(features),
        extremes=np.full((features, 2), -np.inf),
        holders=np.zeros((features, 2), np.int64),
        work=workspace(rows),
        ranks=np.zeros(rows),
    )


@kernel(inline=True)
def filled(s: RowWindow) -> int:
    return min(s.pushed[0], len(s.ranks))


@kernel(inline=True)
def window_ranks(s: RowWindow, space: Space, x: Floats) -> None:
    """Fill `s.ranks[: filled(s)]` with the ranks from `x` to the row in each slot."""
    ranks_to(space, x, s.columns, s.scale, s.gaps, s.work, s.ranks[: filled(s)])


@kernel(inline=True)
def _meet(s: RowWindow, j: int, side: int, value: float) -> None:
    if value > s.extremes[j, side]:
        s.extremes[j, side], s.holders[j, side] = value, 1
    elif value == s.extremes[j, side]:
        s.holders[j, side] += 1


@kernel(inline=True)
def _follow_range(s: RowWindow, j: int, new: float, old: float) -> None:
    for side in range(2):
        sign = 1.0 if side == HIGH else -1.0
        _meet(s, j, side, sign * new)
        if sign * old == s.extremes[j, side]:
            s.holders[j, side] -= 1
            if s.holders[j, side] == 0:
                s.extremes[j, side] = -math.inf
                for value in s.columns[j]:
                    _meet(s, j, side, sign * value)
    spread = s.extremes[j, HIGH] + s.extremes[j, LOW]
    s.scale[j] = 1 / spread if spread > 1e-300 else 0.0


@kernel
def push(s: RowWindow, x: Floats) -> int:
    """Store a row in place of the oldest, and return its slot."""
    slot, full = s.pushed[0] % len(s.ranks), s.pushed[0] >= len(s.ranks)
    s.pushed[0] += 1
    for j in range(len(x)):
        old, s.columns[j, slot] = s.columns[j, slot], x[j]
        s.gaps[j] += int(math.isnan(x[j])) - int(math.isnan(old))
        if s.scaled[j]:
            _follow_range(s, j, x[j], old if full else math.nan)
    return slot
