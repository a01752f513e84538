from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from tests.support import in_blocks, shared
from workbench import SGD, Experiment, MultinomialNaiveBayes, Perceptron
from workbench.algorithms.elementary import exp
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.schema import Feature, Schema

LINEAR = pytest.mark.parametrize("learner", [SGD(), SGD(loss="logistic"), Perceptron()], ids=str)
LAYOUTS = pytest.mark.parametrize("is_sparse", [False, True], ids=["dense", "sparse"])


def softmax_rows(rows, classes):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 5))
    scores = X @ random.normal(size=(5, classes)) + random.gumbel(size=(rows, classes))
    return X, scores.argmax(axis=1)


def texts(rows, words, classes=2):
    """Rows of 20 words: half from a hundred that their class favours, half from anywhere."""
    random = np.random.default_rng(0)
    y = random.integers(classes, size=rows)
    topical = random.integers(100, size=(rows, 10)) + 100 * y[:, None]
    columns = np.hstack([topical, random.integers(words, size=(rows, 10))]).ravel()
    X = sparse.csr_array((np.ones(rows * 20), (np.arange(rows).repeat(20), columns)), (rows, words))
    schema = replace(Schema.numeric(words, classes), sparse=True)
    return schema, Block.of(schema, X, y)


def late_accuracy(learner, schema, rows):
    outputs = learner.build(schema).test_then_train(rows)
    return np.mean((outputs.argmax(axis=1) == rows.y)[len(rows) // 2 :])


@LAYOUTS
@pytest.mark.parametrize("classes", [2, 4])
def test_logistic_loss_finds_the_probabilities_of_batch_logistic_regression(classes, is_sparse):
    X, y = softmax_rows(20_000, classes)
    schema = replace(Schema.numeric(5, classes), sparse=is_sparse)
    model = SGD(loss="logistic", learning_rate=0.5).build(schema)
    model.learn(Block.of(schema, X, y))
    expected = LogisticRegression().fit(X, y).predict_proba(X[:500])
    assert np.abs(model.predict(Block.of(schema, X[:500])) - expected).mean() < 0.035


@LINEAR
@LAYOUTS
def test_units_do_not_matter(learner, is_sparse):
    X, y = softmax_rows(600, 3)
    schema = replace(Schema.numeric(5, 3), sparse=is_sparse)
    other = X * [2.0**-30, 1, 2.0**40, 8, 0.5] + (0 if is_sparse else [0, 1e6, 0, -50, 0])
    first, second = (
        learner.build(schema).test_then_train(Block.of(schema, x, y)) for x in (X, other)
    )
    np.testing.assert_allclose(first, second, atol=1e-5)


@LAYOUTS
@pytest.mark.parametrize("learner", [SGD(), Perceptron(), MultinomialNaiveBayes()], ids=str)
def test_nominal_values_have_no_order(learner, is_sparse):
    codes = np.random.default_rng(0).integers(5, size=(1500, 2))
    features = (Feature("a", tuple("vwxyz")), Feature("b", tuple("vwxyz")))
    schema = Schema(features, ("even", "odd"), sparse=is_sparse)
    assert late_accuracy(learner, schema, Block.of(schema, codes, codes[:, 0] % 2)) > 0.98


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("learner", [SGD(), Perceptron(), MultinomialNaiveBayes()], ids=str)
def test_wide_text_is_learned_alike_at_any_block_size(learner, classes):
    schema, rows = texts(1000, 30_000, classes)
    whole = learner.build(schema).test_then_train(rows)
    np.testing.assert_array_equal(in_blocks(learner.build(schema), rows, 37), whole)
    apart = rows.with_inputs(rows.X, rows.X.copy())
    np.testing.assert_array_equal(learner.build(schema).test_then_train(apart), whole)
    assert np.mean(whole[500:].argmax(axis=1) == rows.y[500:]) > 0.9


def test_two_hundred_wide_models_fit_in_a_gigabyte():
    schema = replace(Schema.numeric(300_000), sparse=True)
    for learner in (SGD(), MultinomialNaiveBayes()):
        assert 200 * learner.build(schema).size() < 1e9


@LAYOUTS
@pytest.mark.parametrize("loss", ["hinge", "logistic"])
@pytest.mark.parametrize(("rate", "penalty"), [(1000, 0), (1000, 1), (1e-300, 0)])
def test_extreme_settings_and_values_give_probabilities(loss, rate, penalty, is_sparse):
    X, y = softmax_rows(400, 3)
    X[50, 0], X[90, 1], X[130, 2] = 1e200, -1e-200, np.nan
    schema = replace(Schema.numeric(5, 3), sparse=is_sparse)
    rows = Block.of(schema, X, y, np.where(np.arange(400) == 70, 1e12, 1))
    model = SGD(loss=loss, learning_rate=rate, penalty=penalty).build(schema)
    np.testing.assert_allclose(model.test_then_train(rows).sum(axis=1), 1)
    assert np.isfinite(model.describe()[0].values).all()


@LAYOUTS
def test_the_penalty_shrinks_the_weights(is_sparse):
    schema = replace(Schema.numeric(5), sparse=is_sparse)
    sizes = []
    for penalty in (0, 0.5):
        model = SGD(loss="logistic", penalty=penalty).build(schema)
        model.learn(Block.of(schema, *softmax_rows(4000, 2)))
        sizes.append(np.abs(model.describe()[0].values).sum())
    assert sizes[1] < sizes[0] / 2


def test_the_view_names_values_and_keeps_the_largest_weights():
    schema = Schema(
        (Feature("x"), Feature("kind", tuple("pqr")), Feature("on", ("no", "yes"))), ("a", "b")
    )
    (view,) = SGD().build(schema).describe()
    assert view.rows == ("b",)
    assert view.columns == ("x", "on = yes", "kind = p", "kind = q", "kind = r")
    schema, rows = texts(2000, 30_000)
    model = SGD(loss="logistic").build(schema)
    model.learn(rows)
    (view,) = model.describe()
    assert len(view.columns) == 200
    assert np.mean([int(name[1:]) <= 200 for name in view.columns]) > 0.9


@LAYOUTS
@pytest.mark.parametrize("classes", [2, 3])
def test_multinomial_naive_bayes_is_scikit_learns(classes, is_sparse):
    random = np.random.default_rng(0)
    y, w = random.integers(classes, size=300), random.random(300)
    X = random.poisson(random.random((classes, 40))[y]).astype(float)
    schema = replace(Schema.numeric(40, classes), sparse=is_sparse)
    model = MultinomialNaiveBayes(smoothing=0.5).build(schema)
    # Missing and negative values count as none.
    marked = np.where(X == 0, random.choice([0, np.nan, -2], X.shape), X)
    model.learn(Block.of(schema, marked, y, w))
    expected = MultinomialNB(alpha=0.5).fit(X, y, w).predict_proba(X)
    np.testing.assert_allclose(model.predict(Block.of(schema, marked)), expected, atol=1e-8)


@LINEAR
@pytest.mark.parametrize(("name", "moa"), [("electricity.arff", 0.7922), ("weather.csv", 0.678)])
def test_real_streams_are_learned_better_than_by_moas_best_linear_model(learner, name, moa):
    result = Experiment(stream=shared(f"data/streams/{name}"), learners=[learner]).run()
    assert result.learners[0].metrics["accuracy"] > moa


@kernel(reorder=True)
def _exponentials(x, out):
    for i in range(len(x)):
        out[i] = exp(x[i])


def test_the_exponential_is_numpys_and_stays_finite():
    x = np.append(np.linspace(-700, 700, 5001), [-np.inf, np.inf])
    out = np.empty_like(x)
    _exponentials(x, out)
    np.testing.assert_allclose(out, np.exp(x.clip(-700, 700)), rtol=1e-11)
