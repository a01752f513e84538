"""Scaling by running statistics."""

import math
from typing import ClassVar, Literal

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.moments import MEAN, MOMENTS, deviations, variance_with
from workbench.core.schema import Schema
from workbench.core.stream import Filter, Transform
from workbench.streams.filters.cells import FilterCells, row_of

LOW, HIGH = range(2)


class Scale(Filter):
    """Puts numeric features on one scale, using the rows so far.

    Sparse rows are divided by each feature's largest magnitude instead, so that zeros stay zeros.

    >>> schema = Schema.numeric(1)
    >>> rows = Block.of(schema, [[10], [30], [15]], [0, 1, 0])
    >>> Scale(method="range").build(schema).apply(rows).X.ravel().tolist()
    [0.0, 1.0, 0.25]
    """

    learns: ClassVar[bool] = True

    method: Literal["standard", "range"] = param(
        "standard", "To mean 0 and deviation 1, or to the range from 0 to 1."
    )

    def build(self, schema: Schema, seed: int = 1) -> Transform:
        return _Scaler(schema, self.method == "standard" and not schema.sparse)


class _Scaler(Transform):
    def __init__(self, schema: Schema, standard: bool) -> None:
        self.schema, self.standard = schema, standard
        self.table = np.zeros((MOMENTS if standard else 2, schema.n_features))
        if not standard:
            self.table[LOW], self.table[HIGH] = np.inf, -np.inf
        self.fitted: tuple[Floats, Floats] | None = None  # what to subtract, and to multiply by

    def fit(self, block: Block) -> Block:
        """From now on, every row gets the scale of these rows."""
        self.apply(block)
        if self.standard:
            origin, unit = self.table[MEAN], deviations(self.table)
        else:
            low, high = np.where(np.isfinite(self.table), self.table, 0)
            origin, unit = (0 * low, np.maximum(high, -low)) if block.sparse else (low, high - low)
        nominal = self.schema.cardinalities > 0
        self.fitted = np.where(nominal, 0, origin), 1 / np.where(nominal | (unit == 0), 1, unit)
        return self.apply(block)

    def apply(self, block: Block, learn: bool = True) -> Block:
        cells = FilterCells.of(block, learn)
        if self.fitted:
            origin, factor = self.fitted
            if not block.sparse:
                return block.with_inputs((block.X - origin) * factor)
            np.multiply(cells.values, factor[cells.features], out=cells.out)
            return cells.into(block)
        if self.standard:
            _standardise(cells, self.schema.cardinalities, self.table, np.empty_like(cells.out))
        else:
            _stretch(cells, self.schema.cardinalities, self.table)
        return cells.into(block)


@kernel
def _standardise(cells: FilterCells, sizes: Ints, table: Floats, variances: Floats) -> None:
    for i in range(len(cells.teaches)):
        values, out, _ = row_of(cells, i)
        teaches, spreads = cells.teaches[i], variances[cells.starts[i] :]
        for j in range(len(values)):
            if sizes[j]:
                out[j], spreads[j] = values[j], 1.0
            else:
                mean, spreads[j] = variance_with(table, j, values[j], teaches)
                out[j] = values[j] - mean
    for k in range(len(variances)):  # in a loop of their own, roots and divisions vectorise
        cells.out[k] = 0.0 if variances[k] == 0 else cells.out[k] / math.sqrt(variances[k])


@kernel
def _stretch(cells: FilterCells, sizes: Ints, table: Floats) -> None:
    for i in range(len(cells.teaches)):
        values, out, features = row_of(cells, i)
        for k in range(len(values)):
            j, value = features[k] if cells.sparse else k, values[k]
            if sizes[j] or math.isnan(value):
                out[k] = value
                continue
            low, high = min(table[LOW, j], value), max(table[HIGH, j], value)
            if cells.teaches[i]:
                table[LOW, j], table[HIGH, j] = low, high
            if cells.sparse:
                low, high = 0.0, max(high, -low)
            out[k] = (value - low) / (high - low) if high > low else 0.0
