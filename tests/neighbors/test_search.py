import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import nan_euclidean_distances

from workbench.algorithms.neighbors.distances import Measuring
from workbench.algorithms.neighbors.kd_tree import indexed
from workbench.algorithms.neighbors.search import Points
from workbench.algorithms.reduction.reducer import finish

RANDOM = np.random.default_rng(0)


def points(X, sizes=None, **distance):
    sizes = np.zeros(X.shape[1], np.int64) if sizes is None else np.array(sizes)
    return Points(Measuring(**distance).space(sizes), X)


@pytest.mark.parametrize(
    "X",
    [
        RANDOM.normal(size=(1500, 20)),
        RANDOM.integers(3, size=(1500, 6)) / 10,
        RANDOM.integers(2, size=(1500, 3)) * 1.0,
        RANDOM.normal(size=(1500, 9)) + 1e9,
        RANDOM.normal(size=(1500, 9)) * 1e-4 + RANDOM.integers(2, size=(1500, 1)) * 1e4,
        RANDOM.standard_cauchy(size=(1500, 9)) ** 3,
        RANDOM.normal(size=(1500, 9)) * 1e-24,
        RANDOM.normal(size=(1500, 9)) * 1e24,
    ],
    ids=["plain", "ties", "duplicates", "offset", "tight clusters", "outliers", "tiny", "huge"],
)
def test_screening_never_changes_an_answer(X):
    stored, Q = points(X[300:]), X[:300]
    every = stored.ranks(Q)
    np.testing.assert_allclose(every, cdist(Q, X[300:], "sqeuclidean"))
    ranks, rows = stored.nearest(Q, 3)
    np.testing.assert_array_equal(rows, every.argsort(axis=1, kind="stable")[:, :3])
    np.testing.assert_array_equal(ranks, np.sort(every, axis=1)[:, :3])
    np.testing.assert_array_equal(stored.farthest(Q)[1], every.argmax(axis=1))
    among = stored.ranks(stored.X) + np.diag([np.inf] * len(stored))
    expected = among.argsort(axis=1, kind="stable")[:, :3]
    np.testing.assert_array_equal(finish(stored.nearest_others(3)), expected)


@pytest.mark.parametrize("digits", [12, 2, 0])
def test_a_tree_never_changes_an_answer(digits):
    X = (RANDOM.normal(size=(12_000, 3)) * 3).round(digits)
    X[RANDOM.integers(len(X), size=300)] = X[RANDOM.integers(40, size=300)]  # duplicates
    plain, Q = points(X), np.vstack([X[:500], X[:500] + 0.005])
    tree = indexed(plain.space, X)
    assert (type(tree) is Points) == (digits == 0)  # a coarse grid is all ties
    for k in (1, 5):
        np.testing.assert_equal(tree.nearest(Q, k), plain.nearest(Q, k))
    np.testing.assert_equal(finish(tree.nearest_others(3)), finish(plain.nearest_others(3)))
    Q[3, 1] = np.nan
    np.testing.assert_equal(tree.nearest(Q), plain.nearest(Q))


def test_missing_values_are_left_out_as_in_scikit_learn():
    X = np.where(RANDOM.random((300, 4)) < 0.3, np.nan, RANDOM.normal(size=(300, 4)))
    expected = np.nan_to_num(nan_euclidean_distances(X, squared=True), nan=np.inf)
    np.testing.assert_allclose(points(X).ranks(X), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("distance", "rank"),
    [
        *(("euclidean", 1.25), ("manhattan", 1.5), ("minkowski", 1.125), ("chebyshev", 1)),
        *(("canberra", 1.2), ("cosine", 1 - 1.5 / np.sqrt(2 * 3.25))),
    ],
)
def test_nominal_values_differ_by_one(distance, rank):
    X = np.array([[1, 0], [1.5, 3]])
    assert points(X, [0, 4], distance=distance).ranks(X[:1])[0] == pytest.approx([0, rank])


def plain_dtw(a, b, radius):
    a, b = a[~np.isnan(a)], b[~np.isnan(b)]
    radius = max(radius, abs(len(a) - len(b)))
    cost = np.full((len(a) + 1, len(b) + 1), np.inf)
    cost[0, 0] = 0
    for i, j in np.ndindex(len(a), len(b)):
        if abs(i - j) <= radius:
            before = min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
            cost[i + 1, j + 1] = before + (a[i] - b[j]) ** 2
    return cost[-1, -1]


@pytest.mark.parametrize("warping", [0, 0.25, 1])
def test_dtw_matches_a_plain_version_on_unequal_lengths(warping):
    X = RANDOM.normal(size=(80, 12))
    X[1::3, 7:] = X[2::7, 4] = X[20] = np.nan
    expected = [[plain_dtw(a, b, 12 * warping) for b in X] for a in X[:3]]
    np.testing.assert_allclose(points(X, distance="dtw", warping=warping).ranks(X[:3]), expected)
