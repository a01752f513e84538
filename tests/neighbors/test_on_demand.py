import numpy as np

from tests.support import easy_rows
from workbench import Block, OnDemand, RandomRBF, Schema


def accuracy(outputs, y):
    return np.mean(outputs.argmax(axis=1) == y)


def test_short_horizons_recover_from_a_drift_that_long_ones_miss():
    schema, rows = easy_rows(3400)
    rows = rows.with_targets(np.where(rows.ids < 3000, rows.y, (rows.y + 1) % 3))
    recovered, unaware = (
        accuracy(learner.build(schema).test_then_train(rows)[-150:], rows.y[-150:])
        for learner in (OnDemand(), OnDemand(period=10**6))
    )
    assert recovered > 0.9
    assert unaware < 0.8


def test_merging_keeps_each_class_s_sums_in_every_horizon():
    random, schema = np.random.default_rng(0), Schema.numeric(2)
    rows = Block.of(schema, random.standard_t(2, (1030, 2)), random.integers(2, size=1030))
    model = OnDemand(clusters=12, snapshots=4).build(schema)
    model.learn(rows)
    clusters = model.clusters
    assert model.state.born.tolist() == [0, 950, 900, 1000, 800]
    for h, born in enumerate(model.state.born):
        for label in (0, 1):
            own = 12 * h + np.flatnonzero(clusters.label == label)
            expected = rows.X[born:][rows.y[born:] == label].sum(axis=0)
            np.testing.assert_allclose(clusters.centroids[:2, own] @ clusters.weight[own], expected)


def test_stale_clusters_are_deleted():
    random, schema = np.random.default_rng(0), Schema.numeric(2)
    X = random.normal(size=(2000, 2)) + 1000 * (np.arange(2000)[:, None] // 500)
    for stale, forgets in ((100, True), (10**6, False)):
        model = OnDemand(clusters=6, stale=stale, scale=False).build(schema)
        model.learn(Block.of(schema, X, np.arange(2000) % 2))
        assert (model.clusters.weight[:6].sum() < 2000) == forgets


def test_clusters_do_not_collapse_into_one_per_class():
    with RandomRBF().open() as reader:
        rows = reader.take(8000)
    assert accuracy(OnDemand().build(reader.schema).test_then_train(rows), rows.y) > 0.85


def test_more_classes_than_clusters():
    schema, rows = easy_rows(300, classes=9)
    outputs = OnDemand(clusters=2, snapshots=1, voters=30).build(schema).test_then_train(rows)
    np.testing.assert_allclose(outputs.sum(axis=1), 1)
