"""Groups of rows: their diameter, their overlap, their halves and their means."""

import math
from typing import NamedTuple

import numpy as np

from workbench.algorithms.neighbors.distances import COSINE, DTW
from workbench.algorithms.neighbors.search import Points
from workbench.algorithms.reduction.reducer import MADE, Ruler, Steps
from workbench.core.arrays import Array, Bools, Floats, Ints
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.schema import Schema

_WORTH_PRUNING = 200  # rows


class Diameter(NamedTuple):
    rank: float  # 0 if the rows cannot be told apart
    ends: tuple[int, int]  # positions in the group, in order


def diameter(X: Floats, ruler: Ruler) -> Steps[Diameter]:
    """The two farthest rows, exactly.

    Two rows are at most the sum of their distances from the centre apart. Where that law holds,
    rows are taken from the outside in, and pairs that cannot beat the best so far are passed over.
    """
    space, rows = ruler.space, len(X)
    best = Diameter(0.0, (0, 0))
    if X[0].tobytes() == X[-1].tobytes() and X.tobytes() == X[0].tobytes() * rows:
        return best
    order, radii = np.arange(rows), np.full(rows, np.inf)
    if rows >= _WORTH_PRUNING and space.kind not in (COSINE, DTW) and not np.isnan(X).any():
        centre = Points(space, X.mean(axis=0, keepdims=True))
        radii = Points(space, X).ranks(centre.X)[0] ** (1 / space.power) * (1 + 1e-9)
        order = np.argsort(-radii, kind="stable")
        X, radii = X[order], radii[order]
        ruler.distances += rows
    points, inward = Points(space, X), -radii
    for part in points.steps(rows):
        for first in range(part.start, part.stop, 256):
            queries = np.arange(first, min(first + 256, part.stop))
            with np.errstate(invalid="ignore"):
                needed = best.rank ** (1 / space.power) - radii[queries]
            stop = np.minimum(queries, np.searchsorted(inward, -needed))
            if best.rank == math.inf or (first > 0 and stop[0] == 0):
                return best
            ranks, partners = points.farthest(X[queries], stop)
            ruler.distances += int(stop.sum())
            if ranks[top := ranks.argmax()] > best.rank:
                a, b = sorted((int(order[queries[top]]), int(order[partners[top]])))
                best = Diameter(float(ranks[top]), (a, b))
        yield part.stop / rows
    return best


def halves(X: Floats, ends: tuple[int, int], ruler: Ruler) -> tuple[Ints, Ints]:
    """The rows nearer each end. A tie goes to the first."""
    ranks = Points(ruler.space, X).ranks(X[list(ends)])
    ruler.distances += 2 * len(X)
    second = ranks[1] < ranks[0]
    second[ends[0]], second[ends[1]] = False, True
    return np.flatnonzero(~second), np.flatnonzero(second)


def overlap(X: Floats, y: Ints, ruler: Ruler) -> Steps[float]:
    """The mean distance within classes over the mean distance between them."""
    points, sums = Points(ruler.space, X), np.zeros((2, 2))
    for part in points.steps(len(X), screened=False):
        stop = np.arange(part.start, part.stop)
        _add_pairs(points.ranks(X[part], stop) ** (1 / ruler.space.power), part.start, y, sums)
        ruler.distances += int(stop.sum())
        yield part.stop / len(X)
    between, inside = sums[:, 0] / np.maximum(sums[:, 1], 1)
    return float(inside / between) if between > 0 else math.inf


@kernel
def _add_pairs(distances: Floats, first: int, y: Ints, sums: Floats) -> None:
    for q in range(len(distances)):
        between = inside = pairs = alike = 0.0
        for i in range(first + q):
            if distances[q, i] < math.inf:
                same = y[i] == y[first + q]
                inside += distances[q, i] if same else 0.0
                between += 0.0 if same else distances[q, i]
                pairs, alike = pairs + 1, alike + same
        sums[0, 0], sums[0, 1] = sums[0, 0] + between, sums[0, 1] + pairs - alike
        sums[1, 0], sums[1, 1] = sums[1, 0] + inside, sums[1, 1] + alike


def means(rows: Block, group: Ints, schema: Schema, by_class: bool) -> Block:
    """A prototype for each group, of its heaviest class; or one for each class in each group.

    It has its rows' weighted mean, their commonest nominal values and their mean weight. The mean
    of one row is that row, and keeps its id.
    """
    # The heaviest class of a group comes first, and so wins among prototypes that coincide.
    _, y, first, member = _tally(group, rows.y, rows.w)
    if not by_class:
        member, y = group, y[first]
    X, known = np.full((len(y), rows.X.shape[1]), np.nan), np.zeros((len(y), rows.X.shape[1]))
    _average(rows.X, rows.w, member, X, known)
    for j in np.flatnonzero(schema.cardinalities):
        present = ~np.isnan(rows.X[:, j])
        groups, values, first = _tally(member[present], rows.X[present, j], rows.w[present])[:3]
        X[groups[first], j] = values[first]
    sizes, ids = np.bincount(member), np.empty(len(y), np.int64)
    ids[member] = rows.ids
    return Block(X, y, np.bincount(member, rows.w) / sizes, np.where(sizes == 1, ids, MADE))


def _tally(group: Ints, codes: Array, w: Floats) -> tuple[Ints, Ints, Bools, Ints]:
    """The pairs of a group and a code that occur, by group and then from the heaviest down.

    Returns their groups, their codes, which of them lead their group, and each row's pair.
    """
    size = int(codes.max(initial=0)) + 1
    pairs, pair = np.unique(group * size + codes.astype(np.int64), return_inverse=True)
    order = np.lexsort((-np.bincount(pair, w), pairs // size))
    groups, values = np.divmod(pairs[order], size)
    return groups, values, np.diff(groups, prepend=-1) > 0, np.argsort(order)[pair]


@kernel
def _average(X: Floats, w: Floats, member: Ints, mean: Floats, known: Floats) -> None:
    """A running mean, which is exact for identical rows. In halves, it cannot overflow."""
    for i in range(len(X)):
        row, weight = mean[member[i]], known[member[i]]
        for j in range(X.shape[1]):
            if not math.isnan(X[i, j]):
                step = (X[i, j] / 2 - row[j] / 2) * (w[i] / (weight[j] + w[i]))
                row[j] = 2 * (row[j] / 2 + step) if weight[j] > 0 else X[i, j]
                weight[j] += w[i]
