"""What each filter does, against plain calculations."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.support import easy_rows, in_blocks
from workbench import Block, Feature, Schema
from workbench.streams.in_memory import stream_of

SCHEMA, ROWS = easy_rows(3000)
SPARSE = replace(SCHEMA, sparse=True)
HOLES = np.where(np.random.default_rng(0).random(ROWS.X.shape) < 0.2, np.nan, ROWS.X)


def filtered(one, X=ROWS.X, schema=SCHEMA):
    return one.build(schema).apply(Block.of(schema, X, ROWS.y)).dense().X


def test_scaling_uses_the_rows_so_far_and_leaves_codes_alone():
    numbers = pd.DataFrame(HOLES[:, :3] + 1e6)
    X, seen = np.column_stack([numbers, ROWS.X[:, 3:]]), numbers.expanding()
    for method, expected in [
        ("standard", (numbers - seen.mean()) / seen.std(ddof=0)),
        ("range", (numbers - seen.min()) / (seen.max() - seen.min())),
    ]:
        out = filtered(wb.Scale(method=method), X)
        np.testing.assert_allclose(out[9:, :3], expected[9:], atol=1e-6)
        np.testing.assert_array_equal(out[:, 3:], ROWS.X[:, 3:] * [1, 0])


def test_sparse_rows_are_scaled_by_their_largest_magnitude():
    X = np.where(ROWS.X > 4, ROWS.X * [1, -1, 1, 1, 1], 0)
    largest = np.maximum(np.maximum.accumulate(np.abs(X)), 1e-9)
    np.testing.assert_allclose(filtered(wb.Scale(), X, SPARSE), X / largest)


@pytest.mark.parametrize("schema", [SCHEMA, SPARSE], ids=["dense", "sparse"])
def test_missing_values_are_filled_from_earlier_rows(schema):
    X = np.where(HOLES < 0.9, 0, HOLES)
    frame = pd.DataFrame(X)
    usual = frame.expanding().mean().fillna(0)
    usual[3] = np.cumsum(X[:, 3:4] == np.arange(3), axis=0).argmax(axis=1)
    expected = {"mean": frame.fillna(usual), "last": frame.ffill(), "zero": frame}
    for method, values in expected.items():
        out = filtered(wb.FillMissing(method=method), X, schema)
        np.testing.assert_allclose(out, values.fillna(0))


def test_noise_has_the_level_asked_for():
    change = filtered(wb.FeatureNoise(level=0.3)) - ROWS.X
    np.testing.assert_allclose(change[:, :3].std(axis=0) / ROWS.X[:, :3].std(axis=0), 0.3, 0.05)
    assert np.mean(change[:, 3] != 0) == pytest.approx(0.3, abs=0.03)
    noisy = wb.LabelNoise(share=0.3).build(SCHEMA)
    assert np.mean(noisy.apply(ROWS).y != ROWS.y) == pytest.approx(0.3, abs=0.03)
    assert (noisy.apply(ROWS.unlabelled()).y == -1).all()


def test_noise_added_twice_does_not_cancel():
    once = wb.Filtered(wb.STAGGER(), [wb.LabelNoise()])
    reader = wb.Filtered(once, [wb.LabelNoise()]).open()
    rows = reader.take(10_000)
    assert np.mean(rows.y != reader.truth(rows.X)) == pytest.approx(0.18, abs=0.02)


@pytest.mark.parametrize(
    ("stream", "one", "shares"),
    [
        ("SEA", wb.Imbalance(), [0.9, 0.1]),
        ("STAGGER", wb.Imbalance(ratio=1), [0.5, 0.5]),
        ("Waveform", wb.Imbalance(shares=[1, 0, 3]), [0.25, 0, 0.75]),
    ],
)
def test_imbalance_reaches_its_shares(stream, one, shares):
    y = wb.Filtered(stream, [one]).open().take(10_000).y
    np.testing.assert_allclose(np.bincount(y) / len(y), shares, atol=0.02)


@pytest.mark.parametrize("size", [7, 5000])
def test_true_drifts_follow_the_rows_that_are_kept(size):
    source = wb.SEA(concepts=2, period=1000, width=100)
    reader = wb.Filtered(source, [wb.Imbalance()]).open()
    kept = Block.join(list(reader.blocks(1000, size)))
    positions = np.flatnonzero(np.isin(source.open().take(4000).X[:, 0], kept.X[:, 0]))
    drift = reader.drifts(1000)[0]
    assert [drift.start, drift.end] == positions.searchsorted([1000, 1100]).tolist()


def test_a_filter_that_keeps_nothing_ends_with_a_message():
    stream = wb.Filtered(wb.MovingCircle(radius=1e-9, noise=0), [wb.Imbalance(shares=[0, 1])])
    with pytest.raises(wb.DataError, match="dropped"):
        stream.open().take(5000)


@pytest.mark.parametrize("choice", ["a, kind", "4,1", ["A", 4], " KIND , 1-1,"])
def test_features_are_selected_as_people_type_them(choice):
    np.testing.assert_array_equal(filtered(wb.SelectFeatures(choice)), ROWS.X[:, [0, 3]])
    out = filtered(wb.SelectFeatures(choice, remove=True), schema=SPARSE)
    np.testing.assert_array_equal(out, ROWS.X[:, [1, 2, 4]])


@pytest.mark.parametrize(
    ("choice", "words"), [("knid", "mean kind"), ("0", "1 to 5"), ("2-9", "1 to 5"), ("", "no f")]
)
def test_a_bad_selection_is_explained(choice, words):
    with pytest.raises(wb.ParameterError, match=words):
        wb.SelectFeatures(choice).build(SCHEMA)


@pytest.mark.parametrize("sparse", [False, True])
def test_the_best_features_follow_a_drift(sparse):
    random = np.random.default_rng(0)
    features = (*map(Feature, "abcd"), *(Feature(n, tuple("0123456789")) for n in "ef"))
    schema = Schema(features, ("0", "1"), sparse=sparse)
    X = np.column_stack(
        [random.random((3000, 4)) * [1, 1e6, 1, 1], random.integers(1, 10, (3000, 2))]
    )
    y = np.where(np.arange(3000) < 1000, X[:, 2] > 0.5, X[:, 5] % 2)
    out = wb.BestFeatures(count=1, period=500).build(schema).apply(Block.of(schema, X, y))
    kept = [np.flatnonzero(out.dense().X[row] > 0).tolist() for row in (499, 500, 1499, 2999)]
    assert kept == [[0, 1, 2, 3, 4, 5], [2], [2], [5]]


def test_hashing_keeps_each_rows_sum_and_spreads_the_features():
    X = filtered(wb.HashFeatures(size=3), HOLES)
    expected = np.nansum(HOLES[:, [0, 1, 2, 4]], axis=1) + ~np.isnan(HOLES[:, 3])
    np.testing.assert_allclose(X.sum(axis=1), expected)
    wide = replace(Schema.numeric(32_000), sparse=True)
    out = wb.HashFeatures(size=64).build(wide).apply(Block.of(wide, np.ones((1, 32_000)), [0]))
    assert out.sparse and out.X.data.min() > 400 and out.X.data.max() < 600


def test_a_pipeline_is_its_base_on_the_filtered_stream():
    filters = [wb.FillMissing(), wb.Scale(), wb.SelectFeatures("1-4")]
    rows = Block.of(SCHEMA, HOLES, ROWS.y)
    reader = wb.Filtered(stream_of(SCHEMA, rows), filters).open()
    expected = wb.NaiveBayes().build(reader.schema).test_then_train(reader.take())
    model = wb.Pipeline(filters=filters, base="NaiveBayes").build(SCHEMA)
    np.testing.assert_array_equal(in_blocks(model, rows, 97), expected)


def test_a_pipeline_is_not_fitted_on_test_rows():
    pipeline = wb.Pipeline(filters=["Scale"], base="NaiveBayes")
    plain, tested = pipeline.build(SCHEMA), pipeline.build(SCHEMA)
    wild = ROWS.X * [1e3, 1, 1, 1, 1]
    tested.predict(ROWS.with_inputs(wild))
    tested.test_then_train(ROWS.with_inputs(wild).unlabelled())
    tested.test_then_train(ROWS.with_inputs(ROWS.X, wild))
    plain.learn(ROWS)
    np.testing.assert_array_equal(tested.predict(ROWS), plain.predict(ROWS))


def test_a_pipeline_passes_on_objections_to_the_filtered_schema():
    wide = replace(Schema.numeric(30_000), sparse=True)
    assert "hash" in wb.Pipeline().objection(wide)
    assert wb.Pipeline(filters=["HashFeatures"]).objection(wide) is None
    assert "Filtered" in wb.Pipeline(filters=["Imbalance"]).objection(SCHEMA)


def test_fitted_to_a_training_set_filters_agree_with_scikit_learn():
    from sklearn import impute, preprocessing

    schema, X = Schema.numeric(3, 3), HOLES[:, :3]
    train, test = Block.of(schema, X[:50], ROWS.y[:50]), Block.of(schema, X[50:])
    for one, oracle in [
        (wb.Scale(), preprocessing.StandardScaler()),
        (wb.Scale(method="range"), preprocessing.MinMaxScaler()),
        (wb.FillMissing(), impute.SimpleImputer()),
    ]:
        transform = one.build(schema)
        np.testing.assert_allclose(transform.fit(train).X, oracle.fit_transform(train.X), atol=1e-9)
        out = transform.apply(test, learn=False).X
        np.testing.assert_allclose(out, oracle.transform(test.X), atol=1e-9)


@pytest.mark.parametrize("schema", [Schema.numeric(4), replace(Schema.numeric(4), sparse=True)])
def test_the_largest_numbers_do_not_become_infinite(schema):
    X = np.full((20, 4), -1.7e308)
    X[5::5, 0] = np.nan
    stream = stream_of(schema, Block.of(schema, X, np.arange(20) % 2))
    for one in (wb.HashFeatures(size=2), wb.FillMissing()):
        assert np.isfinite(wb.Filtered(stream, [one]).open().take().dense().X).all()
    assert not np.isinf(wb.Uncertain(stream).open().take().dense().X).any()
