"""Feature selection: by hand, and by what has told the classes apart."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from workbench.core import clock
from workbench.core.arrays import Bools, Floats, Matrix
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.errors import ParameterError
from workbench.core.schema import Schema
from workbench.core.stream import Filter, Transform
from workbench.streams.choosing import HOW, Choice, chosen

_LARGEST = 1e100  # larger values count as this, so that their squares stay finite


class SelectFeatures(Filter):
    """Keeps, or removes, the features that you name.

    >>> SelectFeatures("1-2, x5").build(Schema.numeric(9)).schema.n_features
    3
    """

    positional: ClassVar[tuple[str, ...]] = ("features",)

    features: Choice = param("1-2", f"The features: {HOW}.")
    remove: bool = param(False, "Remove these features and keep the rest.")

    def build(self, schema: Schema, seed: int = 1) -> Transform:
        named = np.zeros(schema.n_features, np.bool_)
        names = [feature.name for feature in schema.features]
        named[chosen(self.features, names, "SelectFeatures", "features")] = True
        if (named == self.remove).all():
            raise ParameterError("SelectFeatures would leave no feature. Keep one.", "features")
        return _Columns(schema, named != self.remove)


class _Columns(Transform):
    def __init__(self, schema: Schema, kept: Bools) -> None:
        self.columns = np.flatnonzero(kept)
        self.schema = replace(schema, features=tuple(schema.features[j] for j in self.columns))

    def apply(self, block: Block, learn: bool = True) -> Block:
        X = block.X
        return block.with_inputs(X[:, self.columns] if block.sparse else X.take(self.columns, 1))


class BestFeatures(Filter):
    """Keeps the features that have lately told the classes apart best, and blanks the rest.

    It chooses anew after every period, so it follows a drift. A blanked value is missing, or 0 in
    sparse rows. During the first period it keeps every feature.

    >>> from workbench import SEA, Filtered
    >>> rows = Filtered(SEA(), [BestFeatures(count=2)]).open().take(1001)
    >>> np.isnan(rows.X[-1]).tolist()
    [False, False, True]
    """

    learns: ClassVar[bool] = True
    reads_labels: ClassVar[bool] = True

    count: int = param(5, "How many features to keep.", ge=1, le=10**9)
    period: int = param(1_000, "Labelled rows behind each choice.", ge=10, le=100_000)

    def build(self, schema: Schema, seed: int = 1) -> Transform:
        return _Best(schema, self.count, self.period)


class _Best(Transform):
    def __init__(self, schema: Schema, count: int, period: int) -> None:
        self.schema, self.count, self.period = schema, count, period
        self.kept = np.ones(schema.n_features, np.bool_)
        self.scores = np.zeros(schema.n_features)
        self.waiting: list[Block] = []
        self.waiting_rows = 0

    def apply(self, block: Block, learn: bool = True) -> Block:
        teachers = np.flatnonzero(block.learnable & learn)
        parts, start = [], 0
        while start < len(block):
            needed = self.period - self.waiting_rows
            taught, teachers = teachers[:needed], teachers[needed:]
            end = int(taught[-1]) + 1 if len(taught) == needed else len(block)
            parts.append(self._blanked(block[start:end]))
            start = end
            if len(taught):
                self.waiting.append(block.take(taught))
                self.waiting_rows += len(taught)
            if self.waiting_rows == self.period:
                self._choose(Block.join(self.waiting))
                self.waiting, self.waiting_rows = [], 0
        return Block.join(parts)

    def fit(self, block: Block) -> Block:
        if block.learnable.any():
            self._choose(block[block.learnable])
        return self._blanked(block)

    def _blanked(self, block: Block) -> Block:
        if not block.sparse:
            return block.with_inputs(block.X + np.where(self.kept, 0, np.nan))
        X = block.X.copy()
        X.data[~self.kept[X.indices]] = 0
        X.eliminate_zeros()
        return block.with_inputs(X)

    def _choose(self, rows: Block) -> None:
        self.scores = self.scores / 2 + _relevance(self.schema, rows)
        self.kept[:] = False
        self.kept[np.argsort(-self.scores, kind="stable")[: self.count]] = True


def _relevance(schema: Schema, rows: Block) -> Floats:
    """Per feature, a chi-squared statistic of its tie to the classes, less what chance gives."""
    Y = rows.y > 0 if schema.multi_label else rows.y[:, None] == np.unique(rows.y)
    Y = Y[:, Y.any(axis=0)].astype(np.float64)
    scores = _numeric_relevance(rows.X, Y, rows.sparse)
    if len(nominal := np.flatnonzero(schema.cardinalities)):
        scores[nominal] = _nominal_relevance(rows.X[:, nominal], schema, Y)
    return scores


def _numeric_relevance(X: Matrix, Y: Floats, sparse: bool) -> Floats:
    """The rows times the share of a feature's variance that lies between the classes."""
    if sparse:
        X = X.copy()
        X.data = np.nan_to_num(X.data.clip(-_LARGEST, _LARGEST))
    else:  # centred, with missing values at the mean
        known, X = ~np.isnan(X), X.clip(-_LARGEST, _LARGEST)
        centre = np.where(known, X, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        X = np.where(known, X - centre, 0)
    mean, sizes = X.sum(axis=0) / len(Y), Y.sum(axis=0)
    variance = (X * X).sum(axis=0) / len(Y) - mean**2
    between = (X.T @ Y - np.outer(mean, sizes)) ** 2 @ (1 / sizes)
    varies = variance > 1e-12 * mean**2
    ratio = np.divide(between, variance, out=np.zeros(len(mean)), where=varies)
    return ratio - (1 - sizes / len(Y)).sum()


def _nominal_relevance(codes: Matrix, schema: Schema, Y: Floats) -> Floats:
    """Pearson's statistic. Code 0 is counted as what is left over, and so is a missing value."""
    with clock.uncounted():
        from scipy import sparse

    values = schema.cardinalities[schema.cardinalities > 0]
    first, cells = np.cumsum(values) - values, sparse.coo_array(codes)
    coded = cells.data > 0
    places = (first[cells.col[coded]] + cells.data[coded].astype(np.int64), cells.row[coded])
    holds = sparse.csr_array((np.ones(coded.sum()), places), shape=(values.sum(), len(Y)))
    table = holds @ np.column_stack([Y, np.ones(len(Y))])
    table[first] = np.append(Y.sum(axis=0), len(Y)) - np.add.reduceat(table, first)
    observed, totals, shares = table[:, :-1], table[:, -1], Y.mean(axis=0)
    statistic = (observed - np.outer(totals, shares)) ** 2 @ (1 / shares) / np.maximum(totals, 1)
    freedom = np.maximum(np.add.reduceat(totals > 0, first, dtype=np.int64) - 1, 1)
    return np.add.reduceat(statistic, first) - freedom * (1 - shares).sum()
