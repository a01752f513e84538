"""Rows in numbered slots, and the distances to all of them, for the multi-label neighbour methods.

Rows are appended for a period. The owner then says which to `keep`, and they are numbered anew.
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from workbench.algorithms import columns
from workbench.algorithms.neighbors import sparse_rows
from workbench.algorithms.neighbors.distances import Measuring, Space, ranks_to, workspace
from workbench.core import clock
from workbench.core.arrays import Bools, Floats, Ints, Matrix
from workbench.core.kernel import kernel
from workbench.core.schema import Schema


class RowStore(ABC):
    def __init__(self, period: int) -> None:
        self.period = period
        self.settled = self.size = 0  # the rows at the start of the period, and now

    @property
    def room(self) -> int:
        return self.settled + self.period - self.size

    def visit(self, X: Matrix, stored: Bools) -> Floats:
        """Each row's distances to the slots in use before it. If `stored`, it takes the next."""
        added = int(stored.sum())
        distances = np.empty((X.shape[0], self.size + added))
        self._visit(X, stored, distances)
        self.size += added
        return distances

    def keep(self, slots: Ints) -> None:
        self._keep(slots)
        self.settled = self.size = len(slots)

    @abstractmethod
    def _visit(self, X: Matrix, stored: Bools, distances: Floats) -> None: ...

    @abstractmethod
    def _keep(self, slots: Ints) -> None: ...


def row_store(schema: Schema, period: int) -> RowStore:
    return (_SparseStore if schema.sparse else _DenseStore)(schema, period)


class StoredColumns(NamedTuple):
    columns: Floats  # features by slots
    low: Floats
    high: Floats
    scale: Floats
    gaps: Ints


class _DenseStore(RowStore):
    """Euclidean distance, with each numeric feature divided by its range in the store."""

    def __init__(self, schema: Schema, period: int) -> None:
        super().__init__(period)
        self.space = Measuring().space(schema.cardinalities)
        self._settle(np.empty((schema.n_features, 0)))

    def _settle(self, kept: Floats) -> None:
        self.state = StoredColumns(
            np.concatenate([kept, np.zeros((len(kept), self.period))], axis=1),
            np.fmin.reduce(kept, axis=1, initial=math.inf),
            np.fmax.reduce(kept, axis=1, initial=-math.inf),
            np.zeros(len(kept)),
            np.isnan(kept).sum(axis=1),
        )

    def _keep(self, slots: Ints) -> None:
        self._settle(self.state.columns.take(slots, axis=1))

    def _visit(self, X: Matrix, stored: Bools, distances: Floats) -> None:
        work = workspace(distances.shape[1])
        _visit_dense(self.state, self.space, self.size, X, stored, work, distances)


class _SparseStore(RowStore):
    """Cosine distance. Settled rows are indexed by feature, so only shared features cost time."""

    def __init__(self, schema: Schema, period: int) -> None:
        super().__init__(period)
        with clock.uncounted():
            from scipy import sparse
        self.fresh = sparse_rows.sparse_rows(period, schema.n_features)
        self.rows = sparse.csr_array((0, schema.n_features))
        self.index = columns.sparse_rows(self.rows.tocsc())

    def _keep(self, slots: Ints) -> None:
        from scipy import sparse

        features, values, lengths = (part[: self.size - self.settled] for part in self.fresh[:3])
        used = np.arange(values.shape[1]) < lengths[:, None]
        parts = (
            values[used],
            features[used].astype(np.int32),
            np.cumsum([0, *lengths], dtype=np.int32),
        )
        fresh = sparse.csr_array(parts, shape=(len(lengths), self.rows.shape[1]))
        self.rows = sparse.vstack([self.rows, fresh], format="csr")[slots]
        self.index = columns.sparse_rows(self.rows.tocsc())

    def _visit(self, X: Matrix, stored: Bools, distances: Floats) -> None:
        self.fresh = sparse_rows.with_room(self.fresh, X)
        rows = columns.sparse_rows(X)
        _visit_sparse(self.index, self.fresh, self.settled, self.size, rows, stored, distances)


@kernel
def _visit_dense(
    s: StoredColumns, space: Space, size: int, X: Floats, stored: Bools, work: Floats, out: Floats
) -> None:
    for i in range(len(X)):
        for j in range(len(s.scale)):
            spread = s.high[j] - s.low[j]
            s.scale[j] = 1.0 if space.nominal[j] else 1 / spread if spread > 1e-300 else 0.0
        ranks_to(space, X[i], s.columns, s.scale, s.gaps, work, out[i, :size])
        if stored[i]:
            for j in range(len(s.scale)):
                value = s.columns[j, size] = X[i, j]
                if math.isnan(value):
                    s.gaps[j] += 1
                else:
                    s.low[j], s.high[j] = min(s.low[j], value), max(s.high[j], value)
            size += 1


@kernel(inline=True)
def _cosine_by_index(
    index: columns.SparseRows, features: Ints, values: Floats, out: Floats
) -> None:
    starts, slots, weights = index
    for slot in range(len(out)):
        out[slot] = 1.0
    factor = sparse_rows.inverse_length(values)
    for e in range(len(values)):
        if not math.isnan(values[e]):
            value = values[e] * factor
            for k in range(starts[features[e]], starts[features[e] + 1]):
                out[slots[k]] -= value * weights[k]


@kernel
def _visit_sparse(
    index: columns.SparseRows,
    fresh: sparse_rows.SparseRows,
    settled: int,
    size: int,
    rows: columns.SparseRows,
    stored: Bools,
    out: Floats,
) -> None:
    for i in range(len(out)):
        first, last = rows[0][i], rows[0][i + 1]
        features, values = rows[1][first:last], rows[2][first:last]
        _cosine_by_index(index, features, values, out[i, :settled])
        sparse_rows.cosine_to(fresh, features, values, out[i, settled:size])
        if stored[i]:
            sparse_rows.put_sparse(fresh, size - settled, features, values)
            size += 1
