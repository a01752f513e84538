"""Exact nearest rows by a k-d tree, which beats comparing all pairs for many rows of few features.

The tree only proposes rows. They are measured as `Points` does, and ties are left to it, so the
answers are the same to the last bit.
"""

from collections.abc import Generator
from functools import cached_property
from typing import Any

import numpy as np

from workbench.algorithms.neighbors.distances import Space
from workbench.algorithms.neighbors.search import Points
from workbench.core import clock
from workbench.core.arrays import Bools, Floats, Ints

_FEWEST_ROWS = 10_000
_ROWS_PER_CORNER = 400  # the rows from which a tree pays double with each feature
_LARGEST = 1e150  # squares stay finite
_PROBES, _MOST_TIED = 200, 0.1  # where more rows tie, as on a coarse grid, a tree saves nothing
_STEP = 4_096  # queries


def indexed(space: Space, X: Floats) -> Points:
    """Rows that are to be searched many times, with a tree if that pays."""
    enough = len(X) >= max(_FEWEST_ROWS, _ROWS_PER_CORNER << X.shape[1])
    if enough and space.plain and _moderate(X):
        points = _TreePoints(space, X)
        if points.proposed(X[:: len(X) // _PROBES], 4)[2].mean() <= _MOST_TIED:
            return points
    return Points(space, X)


def _moderate(X: Floats) -> bool:
    return bool((np.abs(X) < _LARGEST).all())  # NaN fails the test


class _TreePoints(Points):
    @cached_property
    def _tree(self) -> Any:
        with clock.uncounted():
            from scipy.spatial import KDTree

        return KDTree(self.X, leafsize=32)

    def proposed(self, Q: Floats, k: int) -> tuple[Floats, Ints, Bools]:
        """As `nearest`, and for which queries a further row may be as near as the last."""
        rows = np.sort(self._tree.query(Q, k + 1)[1], axis=1)
        ranks = np.zeros(rows.shape)
        for j in range(Q.shape[1]):
            ranks += (self.X[rows, j] - Q[:, j, None]) ** 2
        order = ranks.argsort(axis=1, kind="stable")
        ranks, rows = np.take_along_axis(ranks, order, 1), np.take_along_axis(rows, order, 1)
        tied = ranks[:, k] <= ranks[:, k - 1] * (1 + 1e-9) + 1 / _LARGEST**2
        return ranks[:, :k].copy(), rows[:, :k].copy(), tied

    def nearest(self, Q: Floats, k: int = 1, stop: Ints | None = None) -> tuple[Floats, Ints]:
        if stop is not None or not _moderate(Q):
            return super().nearest(Q, k, stop)
        ranks, rows, tied = self.proposed(Q, k)
        ranks[tied], rows[tied] = super().nearest(Q[tied], k)
        return ranks, rows

    def nearest_others(self, k: int) -> Generator[float, None, Ints]:
        others = np.empty((len(self), k), np.int64)
        for first in range(0, len(self), _STEP):
            own = self._tree.indices[first : first + _STEP]  # near one another, so the cache helps
            rows = self.nearest(self.X[own], k + 1)[1]
            # A row is among its own nearest, unless earlier duplicates take all the places.
            itself_last = (rows == own[:, None]).argsort(axis=1, kind="stable")
            others[own] = np.take_along_axis(rows, itself_last[:, :k], 1)
            yield (first + len(own)) / len(self)
        return others
