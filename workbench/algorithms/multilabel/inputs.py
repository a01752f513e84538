"""Labels as further inputs, for dense and sparse rows alike."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.algorithms.columns import SparseRows, sparse_rows
from workbench.algorithms.multilabel.transform import BINARY
from workbench.core.arrays import Array, Floats, Matrix
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, load_within, store_within
from workbench.core.schema import Feature, Schema


def with_label_inputs(schema: Schema, labels: Sequence[str]) -> Schema:
    added = tuple(Feature(f"[{label}]", BINARY) for label in labels)
    return replace(schema, features=schema.features + added)


def widen(X: Matrix, labels: Array, copies: int = 1) -> Matrix:
    """So many copies of each row, each followed by its own row of `labels`. -1 becomes missing."""
    labels = np.ascontiguousarray(labels, np.int8)
    shape = (len(labels), X.shape[1] + labels.shape[1])
    if isinstance(X, np.ndarray):
        wider = np.empty(shape)
        _widen_dense(X, labels, copies, wider)
        return wider
    size = X.nnz * copies + np.count_nonzero(labels)
    starts, features = np.zeros(shape[0] + 1, np.int32), np.empty(size, np.int32)
    values = np.empty(size)
    _widen_sparse(sparse_rows(X), X.shape[1], labels, copies, starts, features, values)
    return type(X)((values, features, starts), shape=shape)


@kernel(compact=True)
def _widen_dense(X: Floats, labels: Array, copies: int, out: Floats) -> None:
    for source in range(len(X)):
        for i in range(source * copies, (source + 1) * copies):
            x, row, added = X[source], out[i], out[i, X.shape[1] :]
            for at in range(0, len(x), WIDTH):
                store_within(row, at, load_within(x, at))
            for j in range(len(added)):
                added[j] = labels[i, j] if labels[i, j] >= 0 else np.nan


@kernel
def _widen_sparse(
    rows: SparseRows,
    width: int,
    labels: Array,
    copies: int,
    starts: Array,
    features: Array,
    values: Floats,
) -> None:
    end = 0
    for i in range(len(labels)):
        first, last = rows[0][i // copies], rows[0][i // copies + 1]
        old_features, new_features = rows[1][first:last], features[end:]
        old_values, new_values = rows[2][first:last], values[end:]
        for k in range(len(old_values)):
            new_features[k], new_values[k] = old_features[k], old_values[k]
        end += len(old_values)
        for j in range(labels.shape[1]):
            if labels[i, j]:
                features[end], values[end] = width + j, 1.0 if labels[i, j] > 0 else np.nan
                end += 1
        starts[i + 1] = end
