"""Reducers that keep some of the rows as they are."""

import numpy as np

from workbench.algorithms.neighbors.kd_tree import indexed
from workbench.algorithms.neighbors.nearest import vote
from workbench.algorithms.neighbors.search import Points
from workbench.algorithms.reduction.reducer import Reducer, Ruler, Steps
from workbench.core.arrays import Bools, Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param

_CHUNK = 256  # the most rows that a sweep brings up to date at once


class ENN(Reducer):
    """Editing: drops each row that its nearest others misclassify. It removes noise.

    All rows are judged against the original set. Wilson, "Asymptotic properties of nearest
    neighbor rules using edited data", 1972.

    >>> ENN().fit_resample([[0], [1], [2], [3], [4]], list("aabaa"))[0].ravel()
    array([0., 1., 3., 4.])
    """

    k: int = param(3, "Neighbours that judge each row.", ge=1, le=1_000)

    def reduce(self, rows: Block, ruler: Ruler) -> Steps[Block]:
        judges = yield from indexed(ruler.space, rows.X).nearest_others(self.k)
        ruler.distances += len(rows) * (len(rows) - 1) // 2
        verdict = vote(judges, rows.y, rows.w, ruler.schema.n_outputs).argmax(axis=1)
        return rows[(verdict == rows.y) | (judges[:, 0] < 0)]


class CNN(Reducer):
    """Condensing: keeps only rows enough for 1-NN to classify all the others correctly.

    It starts with the first row and sweeps the rest, adding at once each that the kept rows
    misclassify, until a sweep adds none. Hart, "The condensed nearest neighbor rule", 1968.

    >>> CNN().fit_resample([[0], [1], [2], [8], [9]], list("aaabb"))[0].ravel()
    array([0., 8.])
    """

    def reduce(self, rows: Block, ruler: Ruler) -> Steps[Block]:
        sweeper = _Sweeper(rows, ruler)
        sweeps, before = 0, 0
        while len(sweeper.kept) > before:
            before, start = len(sweeper.kept), 0
            while start < len(rows):
                start = sweeper.visit(start)
                yield 1 - 0.4**sweeps * (1 - 0.6 * start / len(rows))  # later sweeps are shorter
            sweeps += 1
        return rows[sweeper.is_kept]


class _Sweeper:
    """Each row remembers its nearest kept row, so that no pair is ever compared twice."""

    def __init__(self, rows: Block, ruler: Ruler) -> None:
        self.rows, self.ruler = rows, ruler
        self.kept = [0]  # in the order of keeping
        self.is_kept: Bools = np.arange(len(rows)) == 0
        self.met = np.zeros(len(rows), np.int64)  # how many of `kept` each row was compared with
        self.rank = np.full(len(rows), np.inf)
        self.nearest = np.zeros(len(rows), np.int64)

    def visit(self, start: int) -> int:
        """Sweep some rows from `start` on, and return where to go on."""
        X, y, space = self.rows.X, self.rows.y, self.ruler.space
        chunk = start + np.flatnonzero(~self.is_kept[start : start + _CHUNK])
        end = start + _CHUNK
        if len(chunk) and (met := self.met[chunk].min()) < len(self.kept):
            new = np.sort(self.kept[met:])
            points = Points(space, X[new])
            affordable = next(points.steps(len(chunk))).stop
            if affordable < len(chunk):
                chunk, end = chunk[:affordable], int(chunk[affordable])
            ranks, found = points.nearest(X[chunk])
            self._meet(chunk, ranks[:, 0], new[found[:, 0]], len(new))
        members, place = Points(space, X[chunk]), 0
        while len(wrong := np.flatnonzero(y[self.nearest[chunk[place:]]] != y[chunk[place:]])):
            place += int(wrong[0]) + 1
            row = int(chunk[place - 1])
            self.kept.append(row)
            self.is_kept[row] = True
            self._meet(chunk, members.ranks(X[row : row + 1])[0], row, 1)
        self.met[chunk] = len(self.kept)
        return min(end, len(y))

    def _meet(self, chunk: Ints, ranks: Floats, rows: Ints | int, compared: int) -> None:
        """Of equally near rows the earlier wins, as it will in classifying."""
        known, nearest = self.rank[chunk], self.nearest[chunk]
        better = (ranks < known) | ((ranks == known) & (rows < nearest))
        self.rank[chunk] = np.minimum(ranks, known)
        self.nearest[chunk] = np.where(better, rows, nearest)
        self.ruler.distances += len(chunk) * compared
