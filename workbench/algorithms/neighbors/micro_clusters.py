"""Class-pure micro-clusters, as each of several horizons sees them.

A horizon is the present minus a snapshot. It is kept as that difference: every row is added to all
horizons, and taking a snapshot empties one. Horizon 0 never empties, and is the clusters proper.
"""

import math
from typing import NamedTuple

import numpy as np

from workbench.algorithms.neighbors.distances import EUCLIDEAN, Space, ranks_to, workspace
from workbench.core.arrays import Floats, Ints
from workbench.core.kernel import kernel

REACH = 2.0  # a cluster absorbs rows within so many radii


class MicroClusters(NamedTuple):
    space: Space
    scale: Floats  # by feature
    gaps: Ints  # none
    label: Ints  # by cluster; -1 while unused
    weight: Floats  # by horizon, then cluster
    centroids: Floats  # a column for each weight; below the features, the mean time
    squares: Floats  # clusters by features and time: squared deviations from the mean
    point: Floats  # scratch, like the next two
    ranks: Floats
    work: Floats


def micro_clusters(features: int, clusters: int, horizons: int) -> MicroClusters:
    return MicroClusters(
        space=Space(EUCLIDEAN, 2.0, 0, np.zeros(features, np.bool_)),
        scale=np.ones(features),
        gaps=np.zeros(features, np.int64),
        label=np.full(clusters, -1),
        weight=np.zeros(horizons * clusters),
        centroids=np.zeros((features + 1, horizons * clusters)),
        squares=np.zeros((clusters, features + 1)),
        point=np.zeros(features),
        ranks=np.zeros(horizons * clusters),
        work=workspace(horizons * clusters),
    )


@kernel
def measure(s: MicroClusters, x: Floats, count: int) -> None:
    """Fill `s.ranks` for the first `count` centroids; infinity for the empty ones."""
    ranks_to(s.space, x, s.centroids, s.scale, s.gaps, s.work, s.ranks[:count])
    for m in range(count):
        s.ranks[m] = s.ranks[m] if s.weight[m] > 0 else math.inf


@kernel
def _measure_from(s: MicroClusters, cluster: int, count: int) -> None:
    for j in range(len(s.point)):
        s.point[j] = s.centroids[j, cluster]
    measure(s, s.point, count)


@kernel(inline=True)
def _nearest_of_class(s: MicroClusters, label: int, count: int) -> tuple[int, float]:
    best, rank = -1, math.inf
    for m in range(count):
        if (s.label[m] == label) & (s.ranks[m] < rank):
            best, rank = m, s.ranks[m]
    return best, rank


@kernel(inline=True)
def _squared_reach(s: MicroClusters, cluster: int) -> float:
    """A cluster with no spread yet reaches as far as the nearest other."""
    spread = 0.0
    for j in range(len(s.scale)):
        spread += s.squares[cluster, j] * s.scale[j] ** 2
    if spread > 0:
        return REACH**2 * spread / s.weight[cluster]
    _measure_from(s, cluster, len(s.label))
    reach = math.inf
    for m in range(len(s.label)):
        reach = min(reach, s.ranks[m]) if m != cluster else reach
    return reach


@kernel(inline=True)
def _blend(s: MicroClusters, m: int, mean: Floats, w: float) -> None:
    """Add weight at this mean to one column."""
    share = w / (s.weight[m] + w)
    for j in range(len(mean)):
        step = mean[j] - s.centroids[j, m]
        if m < len(s.label):
            s.squares[m, j] += step * step * s.weight[m] * share
        s.centroids[j, m] = s.centroids[j, m] + step * share if share < 1 else mean[j]
    s.weight[m] += w


@kernel
def _make_room(s: MicroClusters, stale_before: float) -> int:
    """Free a cluster: a stale one, or else one of the two nearest of a class, by merging them.

    Nearness is Ward's: the spread that merging adds. By centroids alone, the large clusters
    swallow each other and leave the room to single outliers.
    """
    clusters, time = len(s.label), len(s.scale)
    freed, oldest = 0, math.inf
    for m in range(clusters):
        latest = s.centroids[time, m] + 2 * math.sqrt(s.squares[m, time] / s.weight[m])
        if latest < oldest:
            freed, oldest = m, latest
    heir, gap = -1, math.inf
    for m in range(1, clusters if oldest >= stale_before else 0):
        _measure_from(s, m, m)
        for n in range(m):
            s.ranks[n] *= s.weight[m] * s.weight[n] / (s.weight[m] + s.weight[n])
        other, rank = _nearest_of_class(s, s.label[m], m)
        if rank < gap:
            freed, heir, gap = m, other, rank
    for first in range(0, len(s.weight), clusters):
        if heir >= 0 and s.weight[first + freed] > 0:
            _blend(s, first + heir, s.centroids[:, first + freed], s.weight[first + freed])
        s.weight[first + freed] = 0.0
    for j in range(time + 1):
        if heir >= 0:
            s.squares[heir, j] += s.squares[freed, j]
        s.squares[freed, j] = 0.0
    return freed


@kernel
def absorb(s: MicroClusters, row: Floats, label: int, w: float, stale_before: float) -> None:
    """Add a row, whose last value is its time. `s.ranks` must hold its ranks to the clusters."""
    clusters, time = len(s.label), int(row[len(row) - 1])
    if time < clusters:  # the first rows each start a cluster
        home = time
    else:
        home, rank = _nearest_of_class(s, label, clusters)
        if home < 0 or rank > _squared_reach(s, home):
            home = _make_room(s, stale_before)
    s.label[home] = label
    for first in range(0, len(s.weight), clusters):
        _blend(s, first + home, row, w)
