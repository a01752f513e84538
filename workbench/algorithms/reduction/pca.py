"""Principal component analysis that never looks ahead."""

import math
from dataclasses import replace
from typing import ClassVar

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.blas import one_blas_thread
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.errors import DataError, ParameterError
from workbench.core.kernel import kernel
from workbench.core.schema import Feature, Schema
from workbench.core.stream import Filter, Transform

MAX_FEATURES = 20_000
_SHRINK = 2.0**-40  # so that sums cannot overflow; a power of two changes no digit


class PCA(Filter):
    """Replaces the numeric features by the few directions in which they vary most.

    In a `Pipeline` under `TrainTest` or `CrossValidation`, it is fitted to the training rows. On a
    stream, the axes are refitted each time the rows so far double, and fixed after `warmup` rows.
    Nominal features pass through, and a missing value counts as the mean.

    >>> schema = Schema.numeric(2)
    >>> PCA(1).build(schema).fit(Block.of(schema, [[0, 0], [3, 4], [6, 8]])).X.ravel().round(9) + 0
    array([-5.,  0.,  5.])
    """

    learns: ClassVar[bool] = True
    positional: ClassVar[tuple[str, ...]] = ("components",)

    components: int = param(2, "How many directions to keep.", ge=1, le=1_000)
    warmup: int = param(
        1_000, "On a stream: rows after which the axes stay fixed.", ge=2, le=100_000
    )

    def objection(self, schema: Schema) -> str | None:
        numeric = int((schema.cardinalities == 0).sum())
        if self.components > numeric:
            return (
                f"PCA cannot find {self.components:,} components in {numeric:,} numeric features. "
                "Use fewer components."
            )
        if schema.n_features > MAX_FEATURES:
            return f"PCA handles up to {MAX_FEATURES:,} features. Hash the features first."
        return None

    def build(self, schema: Schema, seed: int = 1) -> Transform:
        if reason := self.objection(schema):
            raise ParameterError(reason)
        return _Projection(schema, self)


class _Projection(Transform):
    def __init__(self, schema: Schema, pca: PCA) -> None:
        self.numeric = schema.cardinalities == 0
        made = (Feature(f"pc{j + 1}") for j in range(pca.components))
        nominal = (feature for feature in schema.features if feature.values)
        self.schema = replace(schema, features=(*made, *nominal), sparse=False)
        self.mean = np.zeros(self.numeric.sum())
        self.axes = np.eye(pca.components, len(self.mean))
        self.warmup = pca.warmup
        self.sample: Floats | None = np.empty((0, len(self.mean)))  # None once the axes are fixed

    def fit(self, block: Block) -> Block:
        block = block.dense()
        if len(block):
            self._refit(block.X[:, self.numeric])
        self.sample = None
        return self._project(block)

    def apply(self, block: Block, learn: bool = True) -> Block:
        return Block.join([self._follow(piece, learn) for piece in block.dense_pieces()])

    def _follow(self, block: Block, learn: bool) -> Block:
        parts = []
        while learn and self.sample is not None and len(block):
            due = min(self.warmup, max(2, 1 << len(self.sample).bit_length()))
            taken = np.flatnonzero(block.learnable)[: due - len(self.sample)]
            self.sample = np.vstack([self.sample, block.X[taken][:, self.numeric]])
            if len(self.sample) < due:
                break
            parts.append(self._project(block[: taken[-1] + 1]))
            block = block[taken[-1] + 1 :]
            self._refit(self.sample)
            self.sample = None if due == self.warmup else self.sample
        return Block.join([*parts, self._project(block)])

    def _refit(self, X: Floats) -> None:
        known = ~np.isnan(X)
        X = X * _SHRINK
        mean = np.where(known, X, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        self.mean, X = mean / _SHRINK, np.where(known, X - mean, 0)
        X /= np.abs(X).max() or 1  # so that squares cannot overflow
        with one_blas_thread():
            if len(X) >= X.shape[1]:
                found = np.linalg.eigh(X.T @ X)[1].T[::-1]
            else:
                found = np.linalg.svd(X, full_matrices=False)[2]
        found = found[: len(self.axes)]
        # An axis keeps its direction, so that what was learned from it stays roughly true.
        turned = (found * self.axes[: len(found)]).sum(axis=1) < 0
        self.axes = np.zeros_like(self.axes)
        self.axes[: len(found)] = np.where(turned[:, None], -found, found)

    def _project(self, block: Block) -> Block:
        X_test = None if block.X_test is None else self._scores(block.X_test)
        return block.with_inputs(self._scores(block.X), X_test)

    def _scores(self, X: Floats) -> Floats:
        out = np.empty((len(X), self.schema.n_features))
        out[:, len(self.axes) :] = X[:, ~self.numeric]
        numbers = X if self.numeric.all() else X.compress(self.numeric, axis=1)
        _multiply(numbers, self.mean, self.axes, out)
        if not np.isfinite(out[:, : len(self.axes)]).all():
            raise DataError(
                "PCA overflows on values near 1e308. Mark them as missing, or use smaller units."
            )
        return out


@kernel(reorder=True)
def _multiply(X: Floats, mean: Floats, axes: Floats, out: Floats) -> None:
    """Not a matrix product, whose rounding depends on the number of rows."""
    for i in range(len(X)):
        for a in range(len(axes)):
            total = 0.0
            for j in range(len(mean)):
                total += 0.0 if math.isnan(X[i, j]) else (X[i, j] - mean[j]) * axes[a, j]
            out[i, a] = total
