"""Naive Bayes against scikit-learn, a plain NumPy version, and awkward data."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import norm
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB

from workbench import Block, Feature, HoeffdingTree, NaiveBayes, Schema

POOLED = 256  # the spreads are brought up to date at this row


def schema_of(sizes, classes):
    features = (Feature(f"x{j}", tuple(map(str, range(size)))) for j, size in enumerate(sizes))
    return Schema(tuple(features), tuple(map(str, range(classes))))


def probabilities(schema, X, y, w=None, tests=None, learner=NaiveBayes()):  # noqa: B008
    model = learner.build(schema)
    model.learn(Block.of(schema, X, y, w))
    return model.predict(Block.of(schema, X if tests is None else tests))


def plain_bayes(sizes, classes, X, y, w):
    scores = np.tile(np.log(np.bincount(y, w, classes)), (len(y), 1))
    for x, size in zip(X.T, sizes, strict=True):
        known = ~np.isnan(x)
        spread = np.cov(x[known], aweights=w[known], ddof=0)
        for c in range(classes):
            own, weights = x[known & (y == c)], w[known & (y == c)]
            if size:
                cells = np.bincount(own.astype(int), weights, size) + 1
                scores[known, c] += np.log(cells / cells.sum())[x[known].astype(int)]
            else:
                mean = np.average(own, weights=weights)
                variance = (weights @ (own - mean) ** 2 + spread) / max(weights.sum(), 1)
                scores[known, c] += norm.logpdf(x[known], mean, variance**0.5)
    return softmax(scores, axis=1)


@pytest.mark.parametrize(
    "learner", [NaiveBayes(), HoeffdingTree(leaves="naive_bayes", grace_period=10**6)]
)
@pytest.mark.parametrize(
    ("sizes", "classes"), [([0] * 3, 2), ([0, 3] * 13, 11), ([0] * 30, 3), ([4, 2], 9)]
)
def test_it_matches_a_plain_version_with_weights_and_missing_values(sizes, classes, learner):
    random = np.random.default_rng(0)
    y, w = random.integers(classes, size=POOLED), random.choice([0.01, 0.5, 1, 3], POOLED)
    X = np.column_stack(
        [
            random.integers(size, size=POOLED) if size else random.normal(y / 5, 1 + y % 2)
            for size in sizes
        ]
    ).astype(float)
    X[random.random(X.shape) < 0.1] = np.nan
    ours = probabilities(schema_of(sizes, classes), X, y, w, learner=learner)
    np.testing.assert_allclose(ours, plain_bayes(sizes, classes, X, y, w), atol=1e-9)


def test_it_approaches_scikit_learns_gaussian_version():
    random = np.random.default_rng(1)
    y = random.integers(3, size=20_000)
    X = random.normal(y[:, None], 1 + y[:, None], (len(y), 5))
    expected = GaussianNB().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(probabilities(Schema.numeric(5, 3), X, y), expected, atol=2e-3)


@pytest.mark.parametrize(("size", "oracle"), [(0, BernoulliNB), (2, CategoricalNB)])
def test_wide_sparse_bits_match_scikit_learn(size, oracle):
    random = np.random.default_rng(2)
    y = (random.random(POOLED) < 0.1).astype(int)
    X = random.random((POOLED, 2000)) < 0.01 + 0.2 * y[:, None] * (np.arange(2000) < 40)
    X = X[:, X.any(axis=0)].astype(float)
    expected = oracle().fit(X, y).predict_proba(X)
    ours = probabilities(schema_of([size] * X.shape[1], 2), X, y)
    np.testing.assert_allclose(ours, expected, rtol=1e-6, atol=1e-200)


def test_sparse_nominal_rows_get_the_answers_of_dense_ones():
    random, sizes = np.random.default_rng(4), [2, 2, 3, 5] * 10
    y = random.integers(3, size=600)
    X = random.integers(sizes, size=(600, 40)) * (random.random((600, 40)) < 0.1 + 0.1 * y[:, None])
    X = np.where(random.random(X.shape) < 0.05, np.nan, X)
    w = random.choice([0, 0.5, 1, 3], 600)
    dense, sparse = (
        NaiveBayes().build(schema).test_then_train(Block.of(schema, X, y, w))
        for schema in (schema_of(sizes, 3), replace(schema_of(sizes, 3), sparse=True))
    )
    np.testing.assert_allclose(sparse, dense, atol=1e-7)


def bells(rows=500):
    random = np.random.default_rng(3)
    y = random.integers(3, size=rows)
    return random.normal(y[:, None], 1, (rows, 2)), y


@pytest.mark.parametrize(("scale", "shift"), [(1e-120, 0), (1e120, 0), (1, 1e9)])
def test_units_make_no_difference(scale, shift):
    schema, (X, y) = Schema.numeric(2, 3), bells()
    moved = probabilities(schema, X * [scale, 1] + [shift, 0], y)
    np.testing.assert_allclose(moved, probabilities(schema, X, y), atol=1e-4)


@pytest.mark.parametrize("value", [0, 0.1, 1e200, np.nan])
def test_a_constant_feature_says_nothing_even_when_it_changes(value):
    X, y = bells()
    wider, tests = (np.column_stack([X, np.full(len(X), v)]) for v in (value, 5))
    ours = probabilities(Schema.numeric(3, 3), wider, y, tests=tests)
    np.testing.assert_allclose(ours, probabilities(Schema.numeric(2, 3), X, y), atol=1e-9)


def test_a_feature_that_is_constant_in_one_class_does_not_veto_it():
    random = np.random.default_rng(4)
    y = np.arange(400) % 2
    X = np.column_stack([random.normal(10 * y), np.where(y, 0, random.normal(size=400))])
    assert probabilities(Schema.numeric(2), X, y, tests=[[10, 0.01]])[0, 1] > 0.99


def test_unseen_classes_get_nothing_and_wild_values_give_probabilities():
    schema, (X, y) = Schema.numeric(2, 5), bells()
    outputs = probabilities(schema, X, y, tests=[[0, 0], [1e300, -1e300]])
    assert (outputs[:, 3:] == 0).all()
    np.testing.assert_allclose(outputs.sum(axis=1), 1)


def test_it_describes_each_class():
    schema = schema_of([2, 0], 3)
    model = NaiveBayes().build(schema)
    model.learn(Block.of(schema, [[0, 1], [0, 3], [1, 7]], [0, 0, 1]))
    (view,) = model.describe()
    np.testing.assert_allclose(view.prior, [2 / 3, 1 / 3, 0])
    np.testing.assert_allclose(view.mean, [[np.nan, 2], [np.nan, 7], [np.nan, np.nan]])
    np.testing.assert_allclose(view.deviation[:2, 1], [1, 0])
    np.testing.assert_allclose(view.frequencies[0], [[3 / 4, 1 / 4], [1 / 3, 2 / 3], [0.5, 0.5]])
