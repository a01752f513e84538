"""Exact nearest and farthest rows for many queries at once, a small tile of distances at a time.

For the Euclidean distance, a single-precision matrix product gives each pair a lower bound, and
only the few pairs that could matter are then measured in full. Either way, answers are the same
to the last bit.
"""

from collections.abc import Generator, Iterator
from functools import cached_property

import numpy as np

from workbench.algorithms.neighbors.distances import DTW, Space, ranks_to, workspace
from workbench.algorithms.neighbors.nearest import any_below, insert
from workbench.algorithms.neighbors.warping import WarpTables, warp_tables, warped_ranks_to
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.blas import one_blas_thread
from workbench.core.kernel import kernel
from workbench.core.threads import parallel_map

QUERIES = 256  # a tile's height
PANEL = 256  # its width where every pair is measured
SCREEN = 1_024  # and where pairs are screened
RUN = 64
_STEP_WORK = 1.5e8  # differences of two values: about 20 ms
_WORTH_SCREENING = 200_000  # differences
_LARGEST = 1e30  # a squared length that single precision still multiplies safely


class Points:
    """Dense rows to search among."""

    def __init__(self, space: Space, X: Floats) -> None:
        self.space, self.X = space, X

    def __len__(self) -> int:
        return len(self.X)

    def __getstate__(self) -> dict[str, object]:
        return {"space": self.space, "X": self.X}  # the rest is made again when it is needed

    def nearest(self, Q: Floats, k: int = 1, stop: Ints | None = None) -> tuple[Floats, Ints]:
        """For each query, the ranks and positions of its k nearest; infinity and -1 for too few.

        Of equally near rows the earlier comes first. Each query sees only the rows before its
        `stop`.
        """
        return self._best(Q, k, 1.0, stop)

    def farthest(self, Q: Floats, stop: Ints | None = None) -> tuple[Floats, Ints]:
        ranks, rows = self._best(Q, 1, -1.0, stop)
        return -ranks[:, 0], rows[:, 0]

    def nearest_others(self, k: int) -> Generator[float, None, Ints]:
        """Each row's k nearest other rows. Yields the share done. A pair is compared only once."""
        X = self.X
        ranks, rows = np.full((len(X), k), np.inf), np.full((len(X), k), -1)
        for part in self.steps(len(X)):
            for first in range(part.start, part.stop, QUERIES):
                own = slice(first, min(first + QUERIES, part.stop))
                stop = np.arange(own.start, own.stop)
                for start, tile, Q in self._tiles(X[own], 1.0, stop):
                    _offer(tile, start, Q, X, 1.0, stop, ranks[own], rows[own])
                    _offer_back(tile, start, Q, X, first, np.empty_like(tile[0]), ranks, rows)
            yield (part.stop / len(X)) ** 2
        return rows

    def ranks(self, Q: Floats, stop: Ints | None = None) -> Floats:
        """Queries by rows, all measured; zero from each query's `stop` on."""
        stop = np.full(len(Q), len(self)) if stop is None else stop
        tiles = [tile for _, tile in self._measured(Q, stop)]
        return tiles[0] if len(tiles) == 1 else np.hstack([np.empty((len(Q), 0)), *tiles])

    def steps(self, queries: int, screened: bool = True) -> Iterator[slice]:
        """So many queries in batches, each of which takes a moment only."""
        space, work = self.space, max(len(self), 1) * max(self.X.shape[1], 16.0)
        if space.kind == DTW:
            work *= 4 * min(2 * space.radius + 1, self.X.shape[1])
        elif space.power % 1:
            work *= 100
        elif screened and work * queries > _STEP_WORK and self._screen is not None:
            work /= 12
        size = max(1, int(_STEP_WORK / work))
        return (slice(first, min(first + size, queries)) for first in range(0, queries, size))

    def _best(self, Q: Floats, k: int, sign: float, stop: Ints | None) -> tuple[Floats, Ints]:
        """The k smallest of `sign` times the rank."""
        ranks, rows = np.full((len(Q), k), np.inf), np.full((len(Q), k), -1)
        stops = np.full(len(Q), len(self)) if stop is None else stop

        def search(first: int) -> None:
            part = slice(first, first + QUERIES)
            for start, tile, queries in self._tiles(Q[part], sign, stops[part]):
                _offer(tile, start, queries, self.X, sign, stops[part], ranks[part], rows[part])

        parallel_map(search, range(0, len(Q), QUERIES))
        return ranks, rows

    def _tiles(
        self, Q: Floats, sign: float, stop: Ints
    ) -> Iterator[tuple[int, Array, Floats | None]]:
        """Each tile's first row, its signed ranks, and `Q` if these are only lower bounds."""
        large = len(Q) >= 8 and len(Q) * self.X.size > _WORTH_SCREENING
        screen = self._screen if large else None
        if screen is None or (queries := self._lifted(Q, sign)) is None:
            for start, tile in self._measured(Q, stop):
                yield start, tile if sign > 0 else -tile, None
            return
        with one_blas_thread():
            for start in range(0, end := stop.max(), SCREEN):
                yield start, queries @ screen[start : min(start + SCREEN, end)].T, Q

    def _measured(self, Q: Floats, stop: Ints) -> Iterator[tuple[int, Floats]]:
        features = self.X.shape[1]
        tables = warp_tables(features) if self.space.kind == DTW else None
        scratch = (tables, np.ones(features), workspace(PANEL))
        for start in range(0, stop.max(initial=0), PANEL):
            columns, gaps = self._panels[start // PANEL]
            tile = np.zeros((len(Q), columns.shape[1]))
            _measure(self.space, Q, stop - start, columns, gaps, *scratch, tile)
            yield start, tile

    @cached_property
    def _panels(self) -> list[tuple[Floats, Ints]]:
        panels = [self.X[first : first + PANEL].T.copy() for first in range(0, len(self), PANEL)]
        return [(panel, np.isnan(panel).sum(axis=1)) for panel in panels]

    @cached_property
    def _centre(self) -> Floats:
        """Near the middle of the rows, so that an offset costs no precision."""
        sample = np.sort(self.X[:: len(self) // 9 + 1], axis=0)
        return sample[len(sample) // 2]

    @cached_property
    def _screen(self) -> Array | None:
        return self._lifted(self.X, 0.0) if self.space.plain and len(self) else None

    def _lifted(self, X: Floats, sign: float) -> Array | None:
        lifted = np.empty((len(X), X.shape[1] + 2), np.float32)
        return lifted if _lift(X, self._centre, sign, lifted) else None


@kernel(reorder=True)
def _lift(X: Floats, centre: Floats, sign: float, out: Array) -> bool:
    """Stored rows (sign 0) and queries whose product is at most sign * |q - r|², despite rounding.

    False if a row has a missing value or is too large.
    """
    features = X.shape[1]
    factor = -2 * sign if sign else 1.0
    shrunk = sign - (features + 8) * 2.0**-22
    for i in range(len(X)):
        squares = 0.0
        for j in range(features):
            value = X[i, j] - centre[j]
            squares += value * value
            out[i, j] = factor * value
        if not squares < _LARGEST:
            return False
        out[i, features] = shrunk if sign else squares
        out[i, features + 1] = shrunk * squares - 1 / _LARGEST if sign else 1.0
    return True


@kernel
def _measure(
    space: Space,
    Q: Floats,
    stop: Ints,
    columns: Floats,
    gaps: Ints,
    tables: WarpTables | None,
    scale: Floats,
    work: Floats,
    tile: Floats,
) -> None:
    for q in range(len(Q)):
        if stop[q] > 0:
            if tables is None:
                ranks_to(space, Q[q], columns, scale, gaps, work, tile[q, : stop[q]])
            else:
                warped_ranks_to(space.radius, Q[q], columns, tables, tile[q, : stop[q]])


@kernel(inline=True)
def _squared_distance(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += (b[j] - a[j]) * (b[j] - a[j])
    return total


@kernel
def _offer(
    tile: Array,
    start: int,
    Q: Floats | None,
    X: Floats,
    sign: float,
    stop: Ints,
    ranks: Floats,
    rows: Ints,
) -> None:
    """Merge a tile into each query's best. With `Q`, it holds lower bounds only."""
    last = ranks.shape[1] - 1
    for q in range(len(tile)):
        values, bound = tile[q, : max(stop[q] - start, 0)], ranks[q, last]
        for first in range(0, len(values), RUN):
            if sign > 0 and bound == 0:
                break  # duplicates: nothing can be nearer
            run = values[first : first + RUN]
            if not any_below(run, tile.dtype.type(bound)):
                continue
            for i in range(len(run)):
                row, rank = start + first + i, float(run[i])
                if rank < bound:
                    if Q is not None:
                        rank = sign * _squared_distance(Q[q], X[row])
                    if rank < bound:
                        insert(rank, row, ranks[q], rows[q])
                        bound = ranks[q, last]


@kernel
def _offer_back(
    tile: Array,
    start: int,
    Q: Floats | None,
    X: Floats,
    first_query: int,
    limits: Array,
    ranks: Floats,
    rows: Ints,
) -> None:
    """Offer each query, itself a stored row, to the tile's rows before it. `limits` is scratch."""
    last = ranks.shape[1] - 1
    for i in range(len(limits)):
        limits[i] = ranks[start + i, last] or -np.inf  # nothing is nearer than a duplicate
    for q in range(len(tile)):
        values = tile[q, : max(first_query + q - start, 0)]
        for first in range(0, len(values), RUN):
            run, limit, below = values[first : first + RUN], limits[first : first + RUN], False
            for i in range(len(run)):
                below |= run[i] < limit[i]
            for i in range(len(run) if below else 0):
                if run[i] < limit[i]:
                    row = start + first + i
                    rank = float(run[i]) if Q is None else _squared_distance(Q[q], X[row])
                    if rank < ranks[row, last]:
                        insert(rank, first_query + q, ranks[row], rows[row])
                        limit[i] = ranks[row, last] or -np.inf
