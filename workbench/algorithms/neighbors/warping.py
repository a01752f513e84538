"""Dynamic time warping from one series to many, within a Sakoe–Chiba band.

Each cell of the cost table depends on the one before, so one table cannot be vectorised. The
tables of `LANES` stored series are filled side by side instead. A series is its known points in
order, so missing values and padding only make it shorter.
"""

import math
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.kernel import kernel

LANES = 64


class WarpTables(NamedTuple):
    """Scratch memory."""

    series: Floats  # points by lanes
    costs: Floats  # the previous and the present row of each lane's table
    lengths: Ints
    radii: Ints  # widened where lengths differ by more, so that the ends can meet


def warp_tables(length: int) -> WarpTables:
    lengths, radii = np.zeros((2, LANES), np.int64)
    return WarpTables(np.zeros((length, LANES)), np.zeros((2, length + 2, LANES)), lengths, radii)


@kernel(inline=True)
def _load(t: WarpTables, columns: Floats, first: int, lanes: int) -> None:
    for lane in range(lanes):
        t.lengths[lane] = 0
    for j in range(len(columns)):
        for lane in range(lanes):
            value = columns[j, first + lane]
            t.series[t.lengths[lane], lane] = value
            t.lengths[lane] += not math.isnan(value)


@kernel(inline=True)
def _block_off(cell: Floats, lanes: int) -> None:
    for lane in range(lanes):
        cell[lane] = math.inf


@kernel(inline=True)
def _fill_row(t: WarpTables, value: float, i: int, widest: int, lanes: int) -> None:
    above, row = t.costs[(i - 1) % 2], t.costs[i % 2]
    first, last = max(1, i - widest), min(len(t.series), i + widest)
    _block_off(row[first - 1], lanes)
    _block_off(row[last + 1], lanes)
    for j in range(first, last + 1):
        points, diagonal, up, left, cell = (
            t.series[j - 1], above[j - 1], above[j], row[j - 1], row[j]
        )  # fmt: skip
        for lane in range(lanes):
            best = diagonal[lane] if diagonal[lane] < up[lane] else up[lane]
            best = left[lane] if left[lane] < best else best
            step = points[lane] - value
            cell[lane] = best + step * step if abs(i - j) <= t.radii[lane] else math.inf


@kernel
def warped_ranks_to(radius: int, x: Floats, columns: Floats, t: WarpTables, out: Floats) -> None:
    """Fill `out` with the squared DTW distances from `x` to the first `len(out)` stored series."""
    length = 0
    for value in x:
        length += not math.isnan(value)
    for first in range(0, len(out), LANES):
        lanes, widest = min(LANES, len(out) - first), radius
        _load(t, columns, first, lanes)
        for lane in range(lanes):
            t.radii[lane] = max(radius, abs(t.lengths[lane] - length))
            widest = max(widest, t.radii[lane])
        for j in range(min(widest + 2, len(x) + 2)):
            for lane in range(lanes):
                t.costs[0, j, lane] = math.inf if j else 0.0
        i = 0
        for value in x:
            if not math.isnan(value):
                i += 1
                _fill_row(t, value, i, widest, lanes)
        for lane in range(lanes):
            out[first + lane] = t.costs[i % 2, t.lengths[lane], lane] if i else math.inf
