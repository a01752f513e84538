"""Turns rows into small codes, so that every test of change is a comparison of counts."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.schema import Feature, Schema
from workbench.core.tuples import first_rows

MAX_FEATURES = 1_000  # of a sparse stream, only the commonest so many are looked at


@dataclass(frozen=True)
class Sample:
    """Labelled rows as dense arrays, over the features that are looked at."""

    X: Floats
    y: Array

    @classmethod
    def of(cls, block: Block, columns: Ints) -> Sample:
        block = block[first_rows(block.ids) & block.learnable]  # one row of an uncertain tuple
        X = block.X[:, columns]
        return cls(X.toarray() if block.sparse else X, block.y)


def columns_of(block: Block) -> Ints:
    if not block.sparse:
        return np.arange(block.X.shape[1])
    used = np.bincount(block.X.indices, minlength=block.X.shape[1])
    return np.sort(np.argsort(-used, kind="stable")[:MAX_FEATURES])


def features_of(schema: Schema, columns: Ints) -> list[Feature]:
    return [schema.features[j] for j in columns.tolist()]


class Bins:
    """Up to `count` equally filled bins per feature, and a last one for missing values."""

    def __init__(self, X: Floats, count: int, nominal: Array) -> None:
        self.size = count + 1
        ordered = np.sort(X, axis=0)  # NaN sorts last
        known = (~np.isnan(X)).sum(axis=0)
        places = np.arange(1, count)[:, None] * np.maximum(known - 1, 0) // count
        self._edges = np.take_along_axis(ordered, places, axis=0)
        self._nominal = {
            j: commonest(np.nan_to_num(X[:, j]).astype(np.int64), count)
            for j in np.flatnonzero(nominal).tolist()
        }

    def codes(self, X: Floats) -> Ints:
        codes = np.zeros(X.shape, np.int64)
        for edge in self._edges:
            codes += edge < X
        for j, ranks in self._nominal.items():
            codes[:, j] = recode(np.nan_to_num(X[:, j]).astype(np.int64), ranks)
        codes[np.isnan(X)] = self.size - 1
        return codes


def commonest(values: Ints, count: int) -> Ints:
    """A code per value: 0 for the commonest, and `count - 1` for all the rare or unseen ones."""
    order = np.argsort(-np.bincount(values), kind="stable")
    return np.append(np.minimum(np.argsort(order), count - 1), count - 1)


def recode(values: Ints, codes: Ints) -> Ints:
    return codes[np.minimum(values, len(codes) - 1)]


def counts(codes: Ints, bins: int, y: Ints, classes: int, weights: Floats | None = None) -> Floats:
    """The rows, or their weight, by feature, bin and class."""
    features = codes.shape[1]
    cells = (np.arange(features) * bins + codes) * classes + y[:, None]
    spread = None if weights is None else np.repeat(weights, features)
    found = np.bincount(cells.ravel(), spread, features * bins * classes)
    return found.reshape(features, bins, classes).astype(np.float64)
