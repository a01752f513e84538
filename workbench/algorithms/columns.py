"""Inputs as the columns of a model that keeps a number per column, such as a weight or a count.

Feature j has column j. A nominal feature of more than two values leaves that column unused, and
has one for each value after those of the features.
"""

from typing import NamedTuple

import numpy as np

from workbench.core import lanes
from workbench.core.arrays import Array, Floats, Ints, Matrix
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, Lanes
from workbench.core.schema import Schema
from workbench.core.views import WeightsView

MAX_CELLS = 250_000_000  # columns times classes
SHOWN = 200  # the columns in a view

SparseRows = tuple[Array, Array, Floats]  # where each row starts, then features and their values


def value_columns(schema: Schema) -> tuple[Ints, int]:
    """The column of each feature's first value, or 0; and the number of columns.

    The array is empty if it would be all 0, which saves a wide model most of its memory.
    """
    sizes = np.where(schema.cardinalities > 2, schema.cardinalities, 0)
    if not sizes.any():
        return np.empty(0, np.int64), schema.n_features
    first = np.where(sizes, schema.n_features + np.cumsum(sizes) - sizes, 0)
    return first, schema.n_features + int(sizes.sum())


class ValuePicks(NamedTuple):
    """The columns of a dense row's nominal values. The arrays are padded."""

    features: int  # with a column per value
    spare: int  # an unused column, for missing values and the padding; keep it at 0
    places: Array  # the features
    starts: Floats  # the columns of their first values
    columns: Array  # those of the row that was picked last


def value_picks(first: Ints) -> ValuePicks:
    nominal = np.flatnonzero(first)
    places, columns = np.zeros((2, lanes.padded(len(nominal))), np.uint32)
    starts = np.full(len(places), np.nan)
    places[: len(nominal)], starts[: len(nominal)] = nominal, first[nominal]
    return ValuePicks(len(nominal), int(nominal[0]) if len(nominal) else 0, places, starts, columns)


@kernel(inline=True)
def pick(p: ValuePicks, x: Floats) -> None:
    for at in range(0, len(p.columns), WIDTH):
        columns = lanes.load(p.starts, at) + lanes.gather(x, p.places, at)
        lanes.store(p.columns, at, lanes.where(columns == columns, columns, p.spare))


@kernel(inline=True)
def add_picked(p: ValuePicks, values: Floats, sums: Lanes) -> Lanes:
    """`sums`, plus the values in the picked columns."""
    for at in range(0, len(p.columns), WIDTH):
        sums += lanes.gather(values, p.columns, at)
    return sums


@kernel(inline=True)
def raise_picked(p: ValuePicks, values: Floats, step: float) -> None:
    if p.features:
        for k in range(p.features):
            values[p.columns[np.uint64(k)]] += step
        values[p.spare] = 0.0


def too_large(name: str, schema: Schema) -> str | None:
    if schema.n_features * schema.n_outputs <= MAX_CELLS:
        return None
    return (
        f"{name} would need too much memory for {schema.n_features:,} features and "
        f"{schema.n_outputs:,} classes. Hash the features to fewer."
    )


def sparse_rows(X: Matrix) -> SparseRows:
    """A CSR matrix as arrays of fixed types. Unsigned indices spare kernels a check."""
    starts, features = (np.asarray(a, np.int32).view(np.uint32) for a in (X.indptr, X.indices))
    return starts, features, X.data


@kernel(inline=True)
def entry(first: Ints, feature: int, value: float) -> tuple[np.uint64, float]:
    """The column and amount of one entry of a sparse row. A missing value amounts to 0."""
    if value != value:
        return np.uint64(feature), 0.0
    if len(first) and first[feature] and value:
        return np.uint64(first[feature] + int(value)), 1.0
    return np.uint64(feature), value


def weights_view(title: str, schema: Schema, rows: tuple[str, ...], values: Array) -> WeightsView:
    """A view of `values`, which are rows by columns. Of many columns, it keeps the largest."""
    first, width = value_columns(schema)
    nominal = np.flatnonzero(first)
    columns = np.delete(np.arange(width), nominal)
    if len(columns) > SHOWN:
        title += f" (the largest {SHOWN} of {len(columns):,})"
        strength = np.abs(values).max(axis=0)[columns]
        columns = np.sort(columns[np.argpartition(-strength, SHOWN)[:SHOWN]])

    def name(column: int) -> str:
        if column < schema.n_features:
            feature, value = schema.features[column], -1
        else:
            j = nominal[first[nominal].searchsorted(column, "right") - 1]
            feature, value = schema.features[j], column - first[j]
        return f"{feature.name} = {feature.values[value]}" if feature.values else feature.name

    names = tuple(map(name, columns.tolist()))
    return WeightsView(title, rows, names, values[:, columns].astype(np.float64))
