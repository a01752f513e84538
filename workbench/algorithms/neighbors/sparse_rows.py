"""Sparse rows in numbered slots, and the cosine distance to them."""

import math
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Array, Floats, Ints, Matrix
from workbench.core.kernel import kernel


class SparseRows(NamedTuple):
    """Rows scaled to length 1. Missing values count as zero."""

    features: Array  # slots by entries
    values: Floats
    lengths: Ints  # the entries in each slot
    query: Floats  # scratch: a dense row, all zero between calls


def sparse_rows(slots: int, features: int) -> SparseRows:
    entries = (slots, 0)
    return SparseRows(
        np.zeros(entries, np.uint32),
        np.zeros(entries),
        np.zeros(slots, np.int64),
        np.zeros(features),
    )


def with_room(s: SparseRows, X: Matrix) -> SparseRows:
    """The same rows, in slots that any row of this CSR matrix fits. Call it before `put_sparse`."""
    more = int(np.diff(X.indptr).max(initial=0)) - s.values.shape[1]
    if more <= 0:
        return s
    padding = ((0, 0), (0, more))
    return s._replace(features=np.pad(s.features, padding), values=np.pad(s.values, padding))


@kernel(inline=True)
def inverse_length(values: Floats) -> float:
    squares = 0.0
    for value in values:
        squares += 0.0 if math.isnan(value) else value * value
    return 1 / math.sqrt(squares) if squares > 0 else 0.0


@kernel
def put_sparse(s: SparseRows, slot: int, features: Array, values: Floats) -> None:
    """Store a row, given as its slices of a CSR matrix's `indices` and `data`."""
    factor = inverse_length(values)
    s.lengths[slot] = len(values)
    for e in range(len(values)):
        s.features[slot, e] = features[e]
        s.values[slot, e] = 0.0 if math.isnan(values[e]) else values[e] * factor


@kernel
def cosine_to(s: SparseRows, features: Array, values: Floats, out: Floats) -> None:
    """Fill `out` with the cosine distances from a row to the first `len(out)` slots."""
    factor = inverse_length(values)
    for e in range(len(values)):
        s.query[features[e]] = 0.0 if math.isnan(values[e]) else values[e] * factor
    for slot in range(len(out)):
        stored, weights, dot = s.features[slot], s.values[slot], 0.0
        for e in range(s.lengths[slot]):
            dot += s.query[stored[e]] * weights[e]
        out[slot] = max(1 - dot, 0.0)
    for e in range(len(values)):
        s.query[features[e]] = 0.0
