"""Curves with a bounded number of points."""

import numpy as np

from workbench.core.arrays import Floats, Ints

MAX_POINTS = 2_000


def spacing_for(rows: int) -> int:
    """A round number of rows between points that gives a run of this length 400 to 1,000."""
    scale = 1
    while True:
        for step in (1, 2, 5):
            if rows <= step * scale * MAX_POINTS // 2:
                return step * scale
        scale *= 10


class Curve:
    """Values after every `spacing` rows. The spacing doubles as the stream grows.

    Which points are kept depends only on how far the stream has come, not on its blocks.
    """

    def __init__(self, columns: int, spacing: int) -> None:
        self.spacing = spacing
        self.rows: Ints = np.empty(0, np.int64)
        self.values: Floats = np.empty((0, columns))

    def due(self, ids: Ints) -> Ints:
        """The positions in `ids`, which rise, of the rows after which a point is due."""
        first, last = int(ids[0]) + 1, int(ids[-1]) + 1
        while last > self.spacing * MAX_POINTS:
            self.spacing *= 2
            kept = self.rows % self.spacing == 0
            self.rows, self.values = self.rows[kept], self.values[kept]
        if last - first + 1 == len(ids):
            return np.arange(-first % self.spacing, len(ids), self.spacing, dtype=np.int64)
        return np.flatnonzero((ids + 1) % self.spacing == 0)

    def add(self, ids: Ints, values: Floats) -> None:
        """Append the points after the rows with these ids. Earlier arrays are never changed."""
        if len(ids):
            self.rows = np.concatenate([self.rows, ids + 1])
            self.values = np.concatenate([self.values, values])
