"""The hashing trick of Weinberger and others (2009)."""

import math
import zlib
from dataclasses import replace

import numpy as np

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.schema import Feature, Schema
from workbench.core.stream import Filter, Transform
from workbench.streams.filters.cells import LARGEST, FilterCells, row_of

MAX_DENSE = 1_024  # a wider result is sparse, whatever came in


class HashFeatures(Filter):
    """Folds any number of features into a fixed number, by a hash of their names.

    A number adds itself to its feature's bucket, and a nominal value adds 1 to its own; missing
    values add nothing (Weinberger and others, 2009). Sparse rows stay sparse.

    >>> HashFeatures(size=16).build(Schema.numeric(500)).schema.n_features
    16
    """

    size: int = param(256, "The number of features that come out.", ge=1, le=2**20)
    signed: bool = param(False, "Subtract half of the features, so that collisions cancel out.")

    def build(self, schema: Schema, seed: int = 1) -> Transform:
        return _Buckets(schema, self.size, self.signed)


class _Buckets(Transform):
    def __init__(self, schema: Schema, size: int, signed: bool) -> None:
        features = tuple(Feature(f"hash{j + 1}") for j in range(size))
        self.schema = replace(schema, features=features, sparse=schema.sparse or size > MAX_DENSE)
        self.sizes = schema.cardinalities
        keys = [
            f"{name}={value}" if values else name
            for name, values in schema.features
            for value in values or ("",)
        ]
        # A checksum keeps patterns in similar names; multiplying spreads them over the high bits.
        sums = np.array([zlib.crc32(key.encode()) for key in keys], np.uint64)
        hashes = sums * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
        self.buckets = (hashes % np.uint64(size)).astype(np.int32)
        self.signs = np.where(signed & (hashes >= 2**31), -1.0, 1.0)
        entries = np.maximum(self.sizes, 1)
        self.first = np.cumsum(entries) - entries
        if schema.sparse:  # a first value is absence, whether it is stored or not
            self.signs[self.first[self.sizes > 0]] = 0

    def apply(self, block: Block, learn: bool = True) -> Block:
        cells, shape = FilterCells.of(block, False), (len(block), self.schema.n_features)
        columns = np.empty(len(cells.values), np.int32)
        _hash(cells, self.sizes, self.first, self.buckets, self.signs, columns)
        if not self.schema.sparse:
            X = np.zeros(shape)
            _add_up(cells.out.reshape(block.X.shape), columns.reshape(block.X.shape), X)
            return block.with_inputs(X.clip(-LARGEST, LARGEST, out=X))
        from scipy import sparse

        folded = sparse.csr_array((cells.out, columns, cells.starts.astype(np.int32)), shape=shape)
        folded.sum_duplicates()
        folded.data.clip(-LARGEST, LARGEST, out=folded.data)
        folded.eliminate_zeros()
        return block.with_inputs(folded)


@kernel
def _hash(
    cells: FilterCells, sizes: Ints, first: Ints, buckets: Array, signs: Floats, columns: Array
) -> None:
    for i in range(len(cells.teaches)):
        values, out, features = row_of(cells, i)
        for k in range(len(values)):
            j, amount = features[k] if cells.sparse else k, values[k]
            key = first[j]
            if math.isnan(amount):
                amount = 0.0
            elif sizes[j]:
                key, amount = key + int(amount), 1.0
            columns[cells.starts[i] + k], out[k] = buckets[key], signs[key] * amount


@kernel
def _add_up(amounts: Floats, columns: Array, X: Floats) -> None:
    for i in range(len(X)):
        for k in range(amounts.shape[1]):
            X[i, columns[i, k]] += amounts[i, k]
