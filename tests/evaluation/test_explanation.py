"""Planted changes must be named rightly, over many seeds."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from workbench import SEA, Checkerboard, Hyperplane, RandomTree, explain_drift
from workbench.core.block import Block
from workbench.core.schema import Schema
from workbench.evaluation.change.contrast import contrast
from workbench.evaluation.change.explanation import explain_change
from workbench.evaluation.change.history import ChangeHistory

SCHEMA = Schema.numeric(8)
SEEDS = range(30)


def rows(random, n=3000, shift=0.0, offset=0.0, weights=(1, 1, 1), positives=None):
    """The class follows x1 to x3. `shift` moves x2 before labelling, and `offset` after it."""
    X = random.normal(size=(4 * n, 8))
    X[:, 1] += shift
    y = (X[:, :3] @ weights + 0.5 * random.normal(size=4 * n) > 0).astype(int)
    X[:, 1] += offset
    if positives:
        kept = random.random(4 * n) < np.where(y, positives, 1 - positives)
        X, y = X[kept], y[kept]
    return Block.of(SCHEMA, X[:n], y[:n])


def explanations(**change):
    randoms = map(np.random.default_rng, SEEDS)
    return [explain_change(SCHEMA, rows(random), rows(random, **change)) for random in randoms]


def named(found, flag):
    return {change.feature.name for change in found.features if getattr(change, flag)}


@pytest.mark.parametrize("change", [{"shift": 0.7}, {"offset": 0.7}, {"shift": 3}, {"offset": 9}])
def test_one_shifted_feature(change):
    found = explanations(**change)
    assert sum(f.kind == "inputs" and named(f, "moved_clearly") == {"x2"} for f in found) >= 29
    assert all(f.features[0].feature.name == "x2" and "x2" in f.sentence for f in found)


def test_a_changed_balance():
    found = explanations(positives=0.8)
    assert sum(f.kind == "balance" for f in found) >= 29
    np.testing.assert_allclose(found[0].balance, [[0.5, 0.5], [0.2, 0.8]], atol=0.04)


def test_a_changed_concept_with_the_same_inputs():
    found = explanations(weights=(1, 1, -1))
    assert all(f.kind == "concept" and f.features[0].feature.name == "x3" for f in found)
    assert sum(named(f, "relation_clearly") == {"x3"} for f in found) >= 29
    assert sum(not named(f, "moved_clearly") for f in found) >= 29


def test_a_changed_concept_beside_a_shifted_feature():
    found = explanations(weights=(1, 1, -1), shift=0.7)
    assert all(f.kind == "concept" and "x2" in named(f, "moved_clearly") for f in found)


def test_no_change():
    assert sum(f.kind == "nothing" for f in explanations()) >= 29


@pytest.mark.parametrize(
    "stream",
    [
        Hyperplane(period=5000),
        RandomTree(concepts=2, period=5000),
        Checkerboard(period=5000, width=0),
    ],
    ids=repr,
)
def test_generators_drift_in_their_concept_and_only_at_their_drifts(stream):
    at = Counter(explain_drift(stream, 5000, seed=seed).kind for seed in range(10))
    away = Counter(explain_drift(stream, 2500, window=2500, seed=seed).kind for seed in range(10))
    assert at["concept"] >= 9
    assert away["nothing"] >= 9


def test_an_irrelevant_feature_is_not_blamed_when_the_balance_follows_the_concept():
    for seed in range(10):
        found = explain_drift(SEA(concepts=4, period=5000), 10_000, seed=seed)
        assert found.kind == "concept" and "x3" not in found.sentence
        assert found.features[-1].feature.name == "x3"


@pytest.mark.parametrize(
    ("change", "kind"),
    [({}, "nothing"), ({"weights": (1, 1, -1)}, "concept"), ({"positives": 0.8}, "balance")],
)
def test_a_time_stamp_neither_counts_as_a_change_nor_hides_one(change, kind):
    random = np.random.default_rng(0)
    before, after = rows(random), rows(random, **change)
    before.X[:, 7], after.X[:, 7] = np.arange(6000).reshape(2, -1) // 48
    found = explain_change(SCHEMA, before, after)
    assert found.kind == kind and "x8" not in found.sentence


def test_a_feature_that_leaves_its_range_does_not_hide_a_new_concept():
    assert all(f.kind == "concept" for f in explanations(weights=(1, 1, -1), offset=20))


def test_missing_values_count_as_a_change_of_inputs():
    random = np.random.default_rng(0)
    after = rows(random)
    after.X[::3, 5] = np.nan
    found = explain_change(SCHEMA, rows(random), after)
    assert (found.kind, named(found, "moved_clearly")) == ("inputs", {"x6"})


def test_the_label_that_changed_is_named_in_a_sparse_multi_label_stream():
    schema = replace(SCHEMA, classes=(), labels=("steady", "fickle"), sparse=True)
    X = np.random.default_rng(0).random((2, 2000, 8)) < 0.3
    found = explain_change(
        schema, Block.of(schema, X[0], X[0][:, [0, 1]]), Block.of(schema, X[1], X[1][:, [0, 2]])
    )
    assert found.kind == "concept" and found.sentence.startswith("For the label fickle")


def test_too_few_rows_are_not_explained():
    assert explain_drift(Hyperplane(), 20).kind == "unknown"


def test_the_contrast_is_pearsons_test():
    table = np.array([[30.0, 50, 20], [45, 35, 40]])
    expected = stats.chi2_contingency(table, correction=False).pvalue
    assert contrast(table[None, :1], table[None, 1:]).p[0] == pytest.approx(expected)


def test_the_history_shows_which_feature_moved_and_when():
    random = np.random.default_rng(0)
    whole = Block.join([rows(random, 5000), rows(random, 5000, offset=1)])
    whole = Block.plain(whole.X, whole.y)
    samples = [(500 * (k + 1), piece) for k, piece in enumerate(whole.pieces(500))]
    moved = ChangeHistory(SCHEMA, samples[0][1]).changes(samples).moved
    feature, point = np.unravel_index(moved.argmax(), moved.shape)
    assert (feature, samples[point][0]) == (1, 5000)
    assert np.delete(moved, 1, axis=0).max() < moved.max() / 3
