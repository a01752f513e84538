"""Rows in bulk: the unit in which all data moves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core.arrays import Array, Bools, Floats, Ints, Matrix
from workbench.core.errors import DataError
from workbench.core.schema import Schema

UNLABELLED = -1
_DENSE_CELLS = 1 << 18

# Once it has freed this much in one piece, glibc keeps freed blocks for the next ones. Otherwise
# it hands each back to the system, and faulting the pages in again is a sixth of a fast run.
np.empty(30 << 20, np.uint8)


@dataclass(slots=True, eq=False)
class Block:
    """Consecutive rows of a stream. Treat the arrays as read-only: learners share them.

    The constructor trusts its arguments, because kernels do not check bounds. Build a block from
    outside data with `Block.of`.
    """

    X: Matrix  # C-ordered float64, or CSR; nominal values as codes, missing as NaN
    y: Array  # int64 class codes, or an int8 0/1 matrix for multi-label; -1 where unknown
    w: Floats  # row weights; probabilities in an uncertain stream
    ids: Ints  # each row's position in the stream; the rows of an uncertain tuple share one
    X_test: Matrix | None = None  # inputs to predict from, where they differ from those learned

    @classmethod
    def plain(cls, X: Matrix, y: Array, w: Floats | None = None) -> Block:
        """A block of arrays that already have the right types, with weight 1 by default."""
        return cls(X, y, np.ones(len(y)) if w is None else w, np.arange(len(y), dtype=np.int64))

    @classmethod
    def of(cls, schema: Schema, X: Any, y: Any = None, w: Any = None) -> Block:
        """Convert and check arrays of codes. Without `y`, the rows are unlabelled."""
        X = _inputs(schema, X)
        shape = (X.shape[0], schema.n_outputs) if schema.multi_label else (X.shape[0],)
        y = np.full(shape, UNLABELLED) if y is None else np.asarray(y)
        top = 1 if schema.multi_label else schema.n_outputs - 1
        if y.shape != shape or not np.isin(y, np.arange(UNLABELLED, top + 1)).all():
            raise DataError(f"y must have shape {shape} and hold codes from 0 to {top}, or -1.")
        w = np.ones(len(y)) if w is None else np.array(w, dtype=np.float64)
        if w.shape != shape[:1] or not (np.isfinite(w) & (w >= 0)).all():
            raise DataError("Weights must be one finite number per row, none of them negative.")
        return cls.plain(X, np.array(y, np.int8 if schema.multi_label else np.int64, order="C"), w)

    @classmethod
    def join(cls, blocks: Sequence[Block]) -> Block:
        """The rows of several blocks, in order."""
        if len(blocks) == 1:
            return blocks[0]
        differs = any(block.X_test is not None for block in blocks)
        return cls(
            _stack([block.X for block in blocks]),
            np.concatenate([block.y for block in blocks]),
            np.concatenate([block.w for block in blocks]),
            np.concatenate([block.ids for block in blocks]),
            _stack([block.test_inputs for block in blocks]) if differs else None,
        )

    def __len__(self) -> int:
        return len(self.w)

    def __getitem__(self, rows: slice | Array) -> Block:
        """Rows by a slice without a step (a view), or by a mask or positions (a copy)."""
        X_test = None if self.X_test is None else self.X_test[rows]
        return Block(self.X[rows], self.y[rows], self.w[rows], self.ids[rows], X_test)

    def take(self, rows: Ints) -> Block:
        """A copy of the rows at these positions: for narrow rows, much faster than indexing."""
        if self.sparse:
            return self[rows]
        X_test = None if self.X_test is None else self.X_test.take(rows, axis=0)
        X, y = self.X.take(rows, axis=0), self.y.take(rows, axis=0)
        return Block(X, y, self.w.take(rows), self.ids.take(rows), X_test)

    @property
    def sparse(self) -> bool:
        return not isinstance(self.X, np.ndarray)

    @property
    def test_inputs(self) -> Matrix:
        return self.X if self.X_test is None else self.X_test

    @property
    def learnable(self) -> Bools:
        """The rows that teach: labelled and with weight. The others are only predicted."""
        known = self.y >= 0
        if known.all():  # spares a slow pass through many short rows of labels
            return self.w > 0
        return (known if known.ndim == 1 else known.any(axis=1)) & (self.w > 0)

    def with_weights(self, w: Floats) -> Block:
        return Block(self.X, self.y, w, self.ids, self.X_test)

    def with_targets(self, y: Array) -> Block:
        return Block(self.X, y, self.w, self.ids, self.X_test)

    def with_inputs(self, X: Matrix, X_test: Matrix | None = None) -> Block:
        return Block(X, self.y, self.w, self.ids, X_test)

    def unlabelled(self) -> Block:
        return self.with_targets(np.full_like(self.y, UNLABELLED))

    def only_labels_of(self, rows: Bools) -> Block:
        """The block with the other rows unlabelled."""
        return self.with_targets(np.where(rows if self.y.ndim == 1 else rows[:, None], self.y, -1))

    def test_before_train(self) -> Block:
        """Each row as two: its test inputs without a label, then the row as it is learned."""
        tested = self.with_inputs(self.test_inputs).unlabelled()
        both = Block.join([tested, self.with_inputs(self.X)])
        return both.take(np.arange(2 * len(self)).reshape(2, -1).T.ravel())

    def dense(self) -> Block:
        if not self.sparse:
            return self
        X_test = None if self.X_test is None else self.X_test.toarray()
        return self.with_inputs(self.X.toarray(), X_test)

    def dense_pieces(self) -> Iterator[Block]:
        """The block itself if it is dense or empty; otherwise a few rows at a time, made dense."""
        if self.sparse and len(self):
            return map(Block.dense, self.pieces(max(1, _DENSE_CELLS // self.X.shape[1])))
        return iter([self.dense()])

    def pieces(self, rows: int) -> Iterator[Block]:
        """The block in slices of at most `rows` rows."""
        for start in range(0, len(self), rows):
            yield self[start : start + rows]


def _stack(parts: list[Matrix]) -> Matrix:
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    from scipy import sparse

    return sparse.vstack(parts, format="csr")


def _inputs(schema: Schema, X: Any) -> Matrix:
    if schema.sparse:
        from scipy import sparse

        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.sum_duplicates()
    else:
        X = np.array(X.toarray() if hasattr(X, "toarray") else X, dtype=np.float64, order="C")
    if X.ndim != 2 or X.shape[1] != schema.n_features:
        raise DataError(f"X must have {schema.n_features} columns, but its shape is {X.shape}.")
    values = X.data if schema.sparse else X
    sizes = schema.cardinalities[X.indices] if schema.sparse else schema.cardinalities
    wrong = np.isinf(values)
    if sizes.any():
        wrong |= (sizes > 0) & ((values < 0) | (values >= sizes) | (values > np.floor(values)))
    if wrong.any():
        raise DataError("X must hold finite numbers, codes of nominal values, or NaN for missing.")
    return X
