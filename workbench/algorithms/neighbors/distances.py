"""Distances from one row to many.

Stored rows stand in columns (features by rows), so that every inner loop runs over rows and
vectorises without reordering a sum. Kernels give *ranks*: distances before their final root,
which sort alike. Features that either row lacks are left out, and the rest stand in for them.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from workbench.core.arrays import Bools, Floats, Ints
from workbench.core.component import Component, param
from workbench.core.kernel import kernel
from workbench.core.schema import Schema

DistanceName = Literal[
    "euclidean", "manhattan", "minkowski", "chebyshev", "canberra", "cosine", "dtw"
]
EUCLIDEAN, MANHATTAN, MINKOWSKI, CHEBYSHEV, CANBERRA, COSINE, DTW = range(7)
_NAMES = ("euclidean", "manhattan", "minkowski", "chebyshev", "canberra", "cosine", "dtw")


class Space(NamedTuple):
    """A distance over given features."""

    kind: int
    power: float  # a rank is the distance to this power
    radius: int  # for DTW: how many steps apart two matched points may be
    nominal: Bools  # features that differ by 0 or 1; those with two values do so as numbers

    @property
    def plain(self) -> bool:
        """Whether it is the Euclidean distance between rows of numbers."""
        return self.kind == EUCLIDEAN and not self.nominal.any()


class Measuring(Component):
    """The parameters of whatever measures distances."""

    distance: DistanceName = param("euclidean", "How far apart two rows are.")
    p: float = param(3.0, "The power of the Minkowski distance.", ge=1, le=15, rare=True)
    warping: float = param(
        0.1, "DTW's window: the farthest shift, as a share of the length.", ge=0, le=1, rare=True
    )

    def space(self, cardinalities: Ints) -> Space:
        kind = _NAMES.index(self.distance)
        power = {EUCLIDEAN: 2.0, DTW: 2.0, MINKOWSKI: self.p}.get(kind, 1.0)
        radius = int(self.warping * len(cardinalities) + 1e-9)
        return Space(kind, float(power), radius, cardinalities > 2)

    def objection(self, schema: Schema) -> str | None:
        if self.distance == "dtw" and schema.cardinalities.any():
            return 'DTW compares series of numbers, but some features are nominal. Use "euclidean".'
        return super().objection(schema)


def workspace(rows: int) -> Floats:
    """The scratch memory with which `ranks_to` compares so many stored rows."""
    return np.empty((3, rows))


@kernel(inline=True)
def _known(term: float) -> float:
    return term if term > 0 else 0.0  # NaN fails the test


@kernel(inline=True)
def _whole_power(d: float, p: int) -> float:
    """d ** p for p up to 15. Unlike `pow`, it vectorises."""
    d2 = d * d
    d4 = d2 * d2
    low = (d if p & 1 else 1.0) * (d2 if p & 2 else 1.0)
    return low * (d4 if p & 4 else 1.0) * (d4 * d4 if p & 8 else 1.0)


@kernel(inline=True)
def _add_feature(
    space: Space, nominal: bool, x: float, column: Floats, scale: float, out: Floats
) -> None:
    if space.kind == CHEBYSHEV:
        cap = 1.0 if nominal else math.inf
        for i in range(len(out)):
            out[i] = max(out[i], min(_known(abs(column[i] - x) * scale), cap))
    elif nominal:
        for i in range(len(out)):
            out[i] += 1.0 if abs(column[i] - x) > 0 else 0.0
    elif space.kind == EUCLIDEAN:
        for i in range(len(out)):
            step = (column[i] - x) * scale
            out[i] += _known(step * step)
    elif space.kind == CANBERRA:
        for i in range(len(out)):
            out[i] += _known(abs(column[i] - x) / (abs(column[i]) + abs(x)))
    elif space.kind == MANHATTAN:
        for i in range(len(out)):
            out[i] += _known(abs(column[i] - x) * scale)
    elif space.power == int(space.power):
        for i in range(len(out)):
            out[i] += _known(_whole_power(abs(column[i] - x) * scale, int(space.power)))
    else:
        for i in range(len(out)):
            out[i] += _known((abs(column[i] - x) * scale) ** space.power)


@kernel(inline=True)
def _add_products(nominal: bool, x: float, column: Floats, work: Floats, out: Floats) -> None:
    """For the cosine: the dot product and both squared lengths. Nominal values count as one-hot."""
    own, other = work[1], work[2]
    for i in range(len(out)):
        value = column[i]
        a, b = (1.0, 1.0) if nominal else (x, value)
        known = value == value
        out[i] += a * b if known & ((not nominal) | (value == x)) else 0.0
        own[i] += a * a if known else 0.0
        other[i] += b * b if known else 0.0


@kernel
def ranks_to(
    space: Space, x: Floats, columns: Floats, scale: Floats, gaps: Ints, work: Floats, out: Floats
) -> None:
    """Fill `out` with the ranks from `x` to the first `len(out)` stored rows. Not for DTW.

    scale: what each feature's differences are multiplied by; 1 for a nominal feature. Canberra
        and cosine take no notice of it.
    gaps: for each feature, above 0 if a stored row may lack it.
    work: from `workspace`.
    """
    lacking, present, gapped = work[0], 0, False
    for i in range(len(out)):
        out[i] = lacking[i] = 0.0
    if space.kind == COSINE:
        for i in range(len(out)):
            work[1, i] = work[2, i] = 0.0
    for j in range(len(x)):
        if math.isnan(x[j]):
            continue
        present += 1
        column = columns[j]
        if space.kind == COSINE:
            _add_products(space.nominal[j], x[j], column, work, out)
        else:
            _add_feature(space, space.nominal[j], x[j], column, scale[j], out)
        if gaps[j] > 0:
            gapped = True
            for i in range(len(out)):
                lacking[i] += math.isnan(column[i])
    if space.kind == COSINE:
        for i in range(len(out)):
            lengths = math.sqrt(work[1, i] * work[2, i])
            out[i] = _known(1 - out[i] / lengths) if lengths > 0 else 1.0
    if gapped or present < len(x):
        summed = space.kind != COSINE and space.kind != CHEBYSHEV
        for i in range(len(out)):
            shared = present - lacking[i]
            out[i] = out[i] * (len(x) / shared if summed else 1.0) if shared > 0 else math.inf
