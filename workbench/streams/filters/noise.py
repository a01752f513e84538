"""Noise in the inputs, and in the labels."""

import math
from copy import deepcopy
from statistics import NormalDist
from typing import ClassVar

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.moments import MOMENTS, variance_with
from workbench.core.schema import Schema
from workbench.core.seeds import row_generator
from workbench.core.stream import Filter, Transform
from workbench.streams.filters.cells import FilterCells, row_of
from workbench.streams.generators.base import add_label_noise

_NOMINAL = -1.0  # in place of a variance


class RandomTransform(Transform):
    def __init__(self, schema: Schema, seed: int) -> None:
        self.schema = schema
        self._random = row_generator(seed, type(self).__name__)

    def random(self, learn: bool) -> np.random.Generator:
        return self._random if learn else deepcopy(self._random)


class RowFilter(Filter):
    """A filter that decides about each row as a whole, and leaves its inputs alone."""

    keeps_inputs: ClassVar[bool] = True

    def objection(self, schema: Schema) -> str | None:
        if schema.uncertain:
            return f"{type(self).__name__} would break tuples. Filter before making them uncertain."
        return None


class FeatureNoise(Filter):
    """Blurs numeric features with Gaussian noise, and changes some nominal values.

    In sparse rows, only the values that are stored change.

    >>> schema = Schema.numeric(1)
    >>> rows = Block.of(schema, [[1], [2]], [0, 1])
    >>> FeatureNoise().build(schema).apply(rows).X[1].item() == 2
    False
    """

    stream_only: ClassVar[str] = "adds noise to the data"

    level: float = param(
        0.1,
        "The noise in a number, as a share of the feature's deviation so far; "
        "also the chance that a nominal value changes.",
        ge=0,
        le=1,
    )

    def build(self, schema: Schema, seed: int = 1) -> Transform:
        return _Blur(schema, seed, self.level)


class LabelNoise(RowFilter):
    """Gives some rows a wrong class; in a multi-label stream, flips some labels.

    >>> schema = Schema.numeric(1)
    >>> rows = Block.of(schema, [[1], [2]], [0, 1])
    >>> LabelNoise(share=1).build(schema).apply(rows).y.tolist()
    [1, 0]
    """

    stream_only: ClassVar[str] = "alters labels"

    share: float = param(0.1, "The chance that a label is changed.", ge=0, le=1)

    def build(self, schema: Schema, seed: int = 1) -> Transform:
        return _Mislabel(schema, seed, self.share)


class _Blur(RandomTransform):
    def __init__(self, schema: Schema, seed: int, level: float) -> None:
        super().__init__(schema, seed)
        self.level = level
        self.cut = NormalDist().inv_cdf(min(max(level, 1e-300), 1 - 1e-16))
        self.table = np.zeros((MOMENTS, schema.n_features))

    def apply(self, block: Block, learn: bool = True) -> Block:
        cells = FilterCells.of(block, learn)
        self.random(learn).standard_normal(out=cells.out)
        variances = np.empty_like(cells.out)
        _blur(cells, self.schema.cardinalities, self.table, self.level, self.cut, variances)
        return cells.into(block)


@kernel
def _blur(
    cells: FilterCells, sizes: Ints, table: Floats, level: float, cut: float, variances: Floats
) -> None:
    """Each cell's normal draw waits where its new value goes."""
    for i in range(len(cells.teaches)):
        values, out, features = row_of(cells, i)
        teaches, spreads = cells.teaches[i], variances[cells.starts[i] :]
        for k in range(len(values)):
            j, value = features[k] if cells.sparse else k, values[k]
            spreads[k] = _NOMINAL if sizes[j] else variance_with(table, j, value, teaches)[1]
            if sizes[j] > 1 and out[k] < cut:  # the draw's late digits pick another value
                out[k] = (value + 1 + int(abs(out[k]) * 1e9) % (sizes[j] - 1)) % sizes[j]
            elif sizes[j]:
                out[k] = value
    for k in range(len(variances)):  # in a loop of their own, the roots vectorise
        blurred = cells.values[k] + level * cells.out[k] * math.sqrt(variances[k])
        cells.out[k] = cells.out[k] if variances[k] == _NOMINAL else blurred


class _Mislabel(RandomTransform):
    def __init__(self, schema: Schema, seed: int, share: float) -> None:
        super().__init__(schema, seed)
        self.share = share

    def apply(self, block: Block, learn: bool = True) -> Block:
        classes = 2 if self.schema.multi_label else self.schema.n_outputs
        y = add_label_noise(block.y.flatten(), classes, self.share, self.random(learn))
        return block.with_targets(np.where(block.y < 0, block.y, y.reshape(block.y.shape)))
