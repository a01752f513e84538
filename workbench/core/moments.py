"""Running means and deviations of features, by Welford's update. Missing values are skipped."""

import math

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.kernel import kernel

COUNT, MEAN, SQUARES, MOMENTS = range(4)  # the rows of a table with a column per feature


@kernel(inline=True)
def variance_with(table: Floats, j: int, value: float, keep: bool) -> tuple[float, float]:
    """A feature's mean and variance with one more value, which stays in the table if `keep`.

    Counting the value itself bounds what the first few rows can come to.
    """
    count = table[COUNT, j] + 1
    share, surprise = 1 / count, value - table[MEAN, j]
    mean = table[MEAN, j] + surprise * share
    squares = min(table[SQUARES, j] + surprise * (value - mean), 1e308)  # never infinite
    if keep and not math.isnan(value):
        table[COUNT, j], table[MEAN, j], table[SQUARES, j] = count, mean, squares
    return mean, squares * share


@kernel(inline=True)
def moments_with(table: Floats, j: int, value: float, keep: bool) -> tuple[float, float]:
    """`variance_with`, but with the deviation."""
    mean, variance = variance_with(table, j, value, keep)
    return mean, math.sqrt(variance)


@kernel
def add_moments(table: Floats, X: Floats) -> None:
    for i in range(len(X)):
        for j in range(X.shape[1]):
            moments_with(table, j, X[i, j], True)


def deviations(table: Floats) -> Floats:
    return np.sqrt(table[SQUARES] / np.maximum(table[COUNT], 1))
