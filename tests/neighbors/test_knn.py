import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from workbench import KNN, Block, Feature, ParameterError, Schema
from workbench.algorithms.neighbors.sparse_rows import cosine_to, put_sparse, sparse_rows, with_room


def plain_knn(X, y, w, k, window, metric, **options):
    """Class shares among the nearest k of the window, scaled by its ranges."""
    for i in range(k, len(y)):
        rows = slice(max(0, i - window), i)
        spread = np.ptp(X[rows], axis=0) if metric not in ("canberra", "cosine") else 1
        near = cdist(X[i : i + 1] / spread, X[rows] / spread, metric, **options)[0].argsort()[:k]
        yield np.bincount(y[rows][near], w[rows][near], 3) / w[rows][near].sum()


@pytest.mark.parametrize(
    ("distance", "metric", "options"),
    [
        *((name, name, {}) for name in ("euclidean", "chebyshev", "canberra", "cosine")),
        ("manhattan", "cityblock", {}),
        *(("minkowski", "minkowski", {"p": p}) for p in (1.5, 3, 13)),
    ],
)
def test_it_matches_a_plain_version(distance, metric, options):
    random = np.random.default_rng(0)
    X = random.normal(size=(250, 4)) * [1, 10, 100, 1] + np.arange(250)[:, None] * [0, 0, 0, 1]
    y, w = random.integers(3, size=250), random.uniform(0.5, 2, 250)
    schema = Schema.numeric(4, 3)
    model = KNN(k=5, window=70, distance=distance, **options).build(schema)
    outputs = model.test_then_train(Block.of(schema, X, y, w))
    np.testing.assert_allclose(outputs[5:], list(plain_knn(X, y, w, 5, 70, metric, **options)))


def test_a_tied_vote_goes_to_the_nearest():
    schema = Schema.numeric(1)
    model = KNN(k=2).build(schema)
    model.learn(Block.of(schema, [[0], [10]], [0, 1]))
    assert model.predict(Block.of(schema, [[1], [9]])).argmax(axis=1).tolist() == [0, 1]


def test_nominal_values_differ_by_one_and_equally_near_rows_all_vote():
    schema = Schema((Feature("colour", tuple("abcd")),), ("no", "yes"))
    model = KNN(k=1).build(schema)
    model.learn(Block.of(schema, [[1], [2], [3]], [0, 1, 1]))
    np.testing.assert_allclose(model.predict(Block.of(schema, [[0]])), [[1 / 3, 2 / 3]])


def test_dtw_finds_a_shifted_peak():
    schema = Schema.numeric(10)
    rows = Block.of(schema, [5 * np.eye(10)[3], np.zeros(10), 5 * np.eye(10)[5]], [1, 0, 1])
    for distance, expected in (("dtw", 1), ("euclidean", 0)):
        model = KNN(k=1, distance=distance, warping=0.2, scale=False).build(schema)
        assert model.test_then_train(rows)[2].argmax() == expected


def test_what_cannot_work_is_refused():
    with pytest.raises(ParameterError, match="nominal"):
        KNN(distance="dtw").build(Schema((Feature("a", ("p", "q")),), ("0", "1")))
    with pytest.raises(ParameterError, match="at most 250,000 rows"):
        KNN(window=10**7).build(Schema.numeric(1000))


def test_cosine_on_sparse_rows():
    X = sparse.random_array((30, 50), density=0.3, format="csr", rng=0)
    rows = [(X.indices[a:b], X.data[a:b]) for a, b in zip(X.indptr, X.indptr[1:], strict=False)]
    store, out = sparse_rows(30, 50), np.empty((30, 30))
    for slot, row in enumerate(rows):
        store = with_room(store, X[slot : slot + 1])
        put_sparse(store, slot, *row)
    for row, distances in zip(rows, out, strict=True):
        cosine_to(store, *row, distances)
    np.testing.assert_allclose(out, cdist(X.toarray(), X.toarray(), "cosine"), atol=1e-12)
