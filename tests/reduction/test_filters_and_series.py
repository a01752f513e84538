import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import decomposition

from tests.support import easy_rows, shared
from workbench import (
    CBF,
    PAA,
    PCA,
    Block,
    DataError,
    ParameterError,
    Schema,
    SyntheticControl,
    TwoPatterns,
)


@pytest.mark.parametrize("frames", [1, 5, 12, 17])
def test_paa_shares_boundary_points(frames):
    X = np.random.default_rng(0).normal(size=(4, 17))
    expected = np.repeat(X, frames, axis=1).reshape(4, frames, 17).mean(axis=2)
    np.testing.assert_allclose(PAA(frames).transform(X), expected)


def test_paa_on_short_and_gapped_series():
    X = [[1, 3, 5, 7, np.nan, np.nan], [np.nan, 2, 4, 1, 1, 4], [np.nan] * 6]
    np.testing.assert_array_equal(PAA(2).transform(X), [[2, 6], [3, 2], [np.nan] * 2])


def test_what_does_not_fit_is_refused():
    for reducing, message in ((PAA(2), "nominal"), (PCA(5), "4 numeric")):
        with pytest.raises(ParameterError, match=message):
            reducing.build(easy_rows()[0])
    with pytest.raises(ParameterError, match="fewer frames"):
        PAA(12).build(Schema.numeric(6))


@pytest.mark.parametrize("rows", [40, 400])
def test_pca_matches_scikit_learn_and_is_then_fixed(rows):
    with CBF().open() as reader:
        training, later = reader.take(rows), reader.take(50)
    transform, oracle = PCA(3).build(reader.schema), decomposition.PCA(3, svd_solver="full")
    fitted = transform.fit(training).X
    np.testing.assert_allclose(abs(fitted), abs(oracle.fit_transform(training.X)), atol=1e-8)
    np.testing.assert_allclose(abs(transform.apply(later).X), abs(oracle.transform(later.X)))


def test_pca_on_a_stream_never_looks_ahead():
    schema, rows = easy_rows(400)
    rows.X[::9, 0] = np.nan
    whole = PCA(warmup=100).build(schema).apply(rows)
    transform = PCA(warmup=100).build(schema)
    for row in rows.pieces(1):
        np.testing.assert_array_equal(transform.apply(row, learn=False).X, whole.X[row.ids])
        transform.apply(row)
    np.testing.assert_array_equal(whole.X[:, 2], rows.X[:, 3])
    Block.of(transform.schema, whole.X)


@pytest.mark.parametrize("generator", [CBF, SyntheticControl, TwoPatterns])
def test_generated_series_classify_the_archive_s(generator):
    rows = generator().open().take(3000)
    np.testing.assert_allclose(rows.X.mean(axis=1), 0, atol=1e-9)
    np.testing.assert_allclose(rows.X.std(axis=1), 1)
    real = np.loadtxt(shared(f"data/time-series/{generator.__name__}_TEST.tsv"))[:300]
    nearest = cdist(PAA().transform(real[:, 1:]), PAA().transform(rows.X)).argmin(axis=1)
    assert np.mean(rows.y[nearest] + 1 == real[:, 0]) > 0.85


def test_values_near_the_largest_float_give_finite_results_or_a_clear_error():
    schema, largest = Schema.numeric(4), np.finfo(float).max
    X = np.random.default_rng(0).uniform(0.5, 1, (50, 4))
    plain, huge = (PCA(2).build(schema).fit(Block.of(schema, X * u)).X for u in (1, 2.0**1023))
    np.testing.assert_allclose(huge / 2.0**1023, plain)
    np.testing.assert_allclose(PAA(3).transform(X * largest) / largest, PAA(3).transform(X))
    with pytest.raises(DataError, match="1e308"):
        PCA(1).build(schema).fit(Block.of(schema, [[largest] * 4, [-largest] * 4]))


def test_paa_spreads_wide_sparse_rows_out_only_a_few_at_a_time():
    schema = replace(Schema.numeric(20_000), sparse=True)
    X = sparse.random_array((500, 20_000), density=0.001, rng=0)
    block, frames = Block.of(schema, X), PAA(4).build(schema)
    frames.apply(block[:1])  # compiles
    tracemalloc.start()
    means = frames.apply(block).X
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10e6  # all rows would take 80 MB
    np.testing.assert_allclose(means, X.toarray().reshape(500, 4, -1).mean(axis=2))
