"""Fills missing values from the rows before them."""

import math
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.schema import Schema
from workbench.core.stream import Filter, Transform
from workbench.streams.filters.cells import LARGEST, FilterCells, row_of


class FillMissing(Filter):
    """Replaces missing values by the mean or commonest value so far, or by the last one.

    Until a feature has had a value, it gets 0 or its first nominal value.

    >>> schema = Schema.numeric(1)
    >>> rows = Block.of(schema, [[1], [2], [np.nan]], [0, 1, 0])
    >>> FillMissing().build(schema).apply(rows).X.ravel().tolist()
    [1.0, 2.0, 1.5]
    """

    learns: ClassVar[bool] = True

    method: Literal["mean", "last", "zero"] = param(
        "mean", "The mean (for nominal features the commonest value), the last value, or zero."
    )

    def build(self, schema: Schema, seed: int = 1) -> Transform:
        return _Filler(schema, self.method)


class KnownValues(NamedTuple):
    """Zeros are never counted, since sparse rows leave them out: they are what is left over."""

    rows: Ints  # one number
    sizes: Ints
    missing: Floats  # per feature
    total: Floats
    first_value: Ints  # where a nominal feature's values start in `counts`
    counts: Floats


class _Filler(Transform):
    def __init__(self, schema: Schema, method: str) -> None:
        self.schema, self.method = schema, method
        sizes, width = schema.cardinalities, schema.n_features
        self.known = KnownValues(
            rows=np.zeros(1, np.int64),
            sizes=sizes,
            missing=np.zeros(width),
            total=np.zeros(width),
            first_value=np.cumsum(sizes) - sizes,
            counts=np.zeros(sizes.sum()),
        )
        self.last, self.last_row = np.zeros(width), np.zeros(width, np.int64)

    def fit(self, block: Block) -> Block:
        filled = self.apply(block)
        return self.apply(block, learn=False) if self.method == "mean" else filled

    def apply(self, block: Block, learn: bool = True) -> Block:
        cells = FilterCells.of(block, learn)
        if self.method == "mean":
            _fill_usual(cells, self.known)
        elif self.method == "last":
            _fill_last(cells, self.known.rows, self.last, self.last_row)
        else:
            cells.out[:] = np.where(np.isnan(cells.values), 0, cells.values)
        return cells.into(block)


@kernel(inline=True)
def _usual(known: KnownValues, j: int) -> float:
    rows = known.rows[0] - known.missing[j]
    if not known.sizes[j]:
        return min(max(known.total[j], -LARGEST), LARGEST) / rows if rows else 0.0
    counts = known.counts[known.first_value[j] :]
    best, zeros = 0, rows
    for code in range(1, known.sizes[j]):
        zeros -= counts[code]
        best = code if counts[code] > counts[best] else best
    return best if counts[best] > zeros else 0.0


@kernel
def _fill_usual(cells: FilterCells, known: KnownValues) -> None:
    for i in range(len(cells.teaches)):
        values, out, features = row_of(cells, i)
        teaches = cells.teaches[i]
        for k in range(len(values)):
            j, value = features[k] if cells.sparse else k, values[k]
            out[k] = value
            if math.isnan(value):
                out[k] = _usual(known, j)
                known.missing[j] += teaches
            elif teaches and not known.sizes[j]:
                known.total[j] += value
            elif teaches and value:
                known.counts[known.first_value[j] + int(value)] += 1
        known.rows[0] += teaches


@kernel
def _fill_last(cells: FilterCells, rows: Ints, last: Floats, last_row: Ints) -> None:
    for i in range(len(cells.teaches)):
        values, out, features = row_of(cells, i)
        for k in range(len(values)):
            j, value = features[k] if cells.sparse else k, values[k]
            if math.isnan(value):  # a feature that the previous row left out was 0 there
                value = last[j] if last_row[j] == rows[0] else 0.0
            out[k] = value
            if cells.teaches[i]:
                last[j], last_row[j] = value, rows[0] + 1
        rows[0] += cells.teaches[i]
