"""Piecewise aggregate approximation."""

import math
from dataclasses import replace
from typing import ClassVar

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.errors import ParameterError
from workbench.core.kernel import kernel
from workbench.core.schema import Feature, Schema
from workbench.core.stream import Filter, Transform

_SHRINK = 2.0**-40  # so that sums cannot overflow; a power of two changes no digit


class PAA(Filter):
    """Shortens each series to the means of a few equal frames.

    A point on a boundary is shared in proportion. Missing values at the end make a series shorter;
    others are left out of their frame. Keogh, Chakrabarti, Pazzani and Mehrotra, "Dimensionality
    reduction for fast similarity search in large time series databases", 2001.

    >>> PAA(3).transform([[-1, -2, -1, 0, 2, 1, 1, 0]])
    array([[-1.375,  0.75 ,  0.625]])
    """

    positional: ClassVar[tuple[str, ...]] = ("frames",)

    frames: int = param(12, "How many means describe a series.", ge=1, le=100_000)

    def brief(self) -> str:
        return f"PAA {self.frames}"

    def objection(self, schema: Schema) -> str | None:
        if schema.cardinalities.any():
            return "PAA averages series of numbers, but some features are nominal. Use PCA."
        if self.frames > schema.n_features:
            return (
                f"PAA cannot make {self.frames:,} frames of {schema.n_features:,} features. "
                "Use fewer frames."
            )
        return None

    def build(self, schema: Schema, seed: int = 1) -> Transform:
        if reason := self.objection(schema):
            raise ParameterError(reason)
        return _Frames(schema, self.frames)

    def transform(self, X: Floats) -> Floats:
        """The frames of a plain table with a series in each row."""
        schema = Schema.numeric(np.shape(X)[-1])
        return self.build(schema).apply(Block.of(schema, X)).X


class _Frames(Transform):
    def __init__(self, schema: Schema, frames: int) -> None:
        features = tuple(Feature(f"frame{j + 1}") for j in range(frames))
        self.schema = replace(schema, features=features, sparse=False)

    def apply(self, block: Block, learn: bool = True) -> Block:
        return Block.join([self._framed(piece) for piece in block.dense_pieces()])

    def _framed(self, block: Block) -> Block:
        X_test = None if block.X_test is None else self._means(block.X_test)
        return block.with_inputs(self._means(block.X), X_test)

    def _means(self, X: Floats) -> Floats:
        out = np.empty((len(X), self.schema.n_features))
        _frame_means(X, out)
        return out


@kernel
def _frame_means(X: Floats, out: Floats) -> None:
    frames = out.shape[1]
    for i in range(len(X)):
        length = X.shape[1]
        while length and math.isnan(X[i, length - 1]):
            length -= 1
        # On a scale of length * frames steps, a point is `frames` long and a frame `length`.
        for frame in range(frames):
            start, end = frame * length, (frame + 1) * length
            total, known = 0.0, 0
            for j in range(start // frames, (end + frames - 1) // frames):
                if not math.isnan(X[i, j]):
                    share = min(end, (j + 1) * frames) - max(start, j * frames)
                    total += share * (X[i, j] * _SHRINK)
                    known += share
            out[i, frame] = total / known / _SHRINK if known else math.nan
