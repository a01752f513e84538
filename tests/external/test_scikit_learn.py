"""scikit-learn's classifiers as learners, checked against scikit-learn used directly."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import all_estimators

from tests.support import ROOT, easy_rows, in_blocks
from workbench import Block, Experiment, ParameterError, Schema, ScikitLearn, WorkbenchError, parse
from workbench.algorithms.external.estimators import MODULES, WRAPPERS

SCHEMA, ROWS = easy_rows(300, classes=2)
ONE_HOT = np.column_stack([ROWS.X[:, :3], ROWS.X[:, 3:4] == np.arange(3), ROWS.X[:, 4]])
QUICK = {"n_estimators": 3}
SETTINGS = {
    **{name: {key: "GaussianNB"} for name, key in WRAPPERS.items()},
    **{name: {"estimators": ["GaussianNB"]} for name in ("StackingClassifier", "VotingClassifier")},
    **dict.fromkeys(("RandomForestClassifier", "ExtraTreesClassifier", "BaggingClassifier"), QUICK),
    **dict.fromkeys(("GradientBoostingClassifier", "AdaBoostClassifier"), QUICK),
    "HistGradientBoostingClassifier": {"max_iter": 5},
    "LogisticRegressionCV": {"Cs": 2, "cv": 2},
    "MLPClassifier": {"learning_rate_init": 0.05},
    "QuadraticDiscriminantAnalysis": {"reg_param": 0.1},
    "RadiusNeighborsClassifier": {"radius": 3, "outlier_label": "most_frequent"},
    "TunedThresholdClassifierCV": {"estimator": "GaussianNB", "thresholds": 5, "cv": 2},
}
INSTALLED = {name for name, _ in all_estimators("classifier")}


def test_every_single_output_classifier_is_offered():
    assert INSTALLED - MODULES.keys() == {"ClassifierChain", "MultiOutputClassifier"}


@pytest.mark.parametrize(
    "name", sorted(INSTALLED & MODULES.keys() - {"DummyClassifier", "CategoricalNB"})
)
def test_each_classifier_learns(name):
    model = ScikitLearn(name, **SETTINGS.get(name, {})).build(SCHEMA)
    model.learn(ROWS[:160])
    accuracy = np.mean(model.predict(ROWS[160:]).argmax(axis=1) == ROWS.y[160:])
    assert accuracy > 0.7
    assert model.describe()


def test_categorical_naive_bayes_reads_codes():
    result = Experiment(stream="STAGGER", learners=ScikitLearn("CategoricalNB"), rows=500).run()
    assert result.learners[0].metrics["accuracy"] > 0.9


def test_partial_fit_row_by_row_is_scikit_learns_own():
    learner = ScikitLearn("SGDClassifier", loss="modified_huber", random_state=0, every=1)
    outputs = in_blocks(learner.build(SCHEMA), ROWS[:60], 7)
    direct = SGDClassifier(loss="modified_huber", random_state=0)
    for i in range(59):
        direct.partial_fit(ONE_HOT[i : i + 1], ROWS.y[i : i + 1], classes=[0, 1])
        expected = direct.predict_proba(ONE_HOT[i + 1 : i + 2])[0]
        np.testing.assert_allclose(outputs[i + 1], expected, atol=1e-9)


def test_a_refit_uses_exactly_the_window():
    y = np.where(np.random.default_rng(0).random(300) < 0.3, 1 - ROWS.y, ROWS.y)
    direct = DecisionTreeClassifier(max_depth=3, random_state=0)
    outputs = in_blocks(
        ScikitLearn(direct, window=50, every=10).build(SCHEMA), ROWS.with_targets(y), 33
    )
    expected = direct.fit(ONE_HOT[150:200], y[150:200]).predict_proba(ONE_HOT[200:210])
    np.testing.assert_allclose(outputs[200:210], expected, atol=1e-9)


@pytest.mark.parametrize("name", ["LogisticRegression", "MLPClassifier", "KNeighborsClassifier"])
def test_block_size_changes_nothing(name):
    whole, pieces = (in_blocks(ScikitLearn(name).build(SCHEMA), ROWS[:100], n) for n in (100, 1))
    np.testing.assert_array_equal(whole, pieces)


def test_an_object_becomes_a_spec_that_reads_back():
    voters = [("a", DecisionTreeClassifier(max_depth=2)), ("b", SGDClassifier())]
    learner = ScikitLearn(VotingClassifier(voters, weights=np.array([1, 2])))
    assert learner.settings["estimators"][0] == "DecisionTreeClassifier(max_depth=2)"
    assert parse(repr(learner)) == learner


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("ScikitLearn('os.system')", "no classifier named os.system"),
        ("ScikitLearn('SGDClasifier')", "Did you mean SGDClassifier"),
        ("ScikitLearn('SVC', kernal='rbf')", "Did you mean kernel"),
        ("ScikitLearn('SVC', C=-1)", "'C' parameter"),
        ("ScikitLearn('SVC', C=NaiveBayes())", "C must be a finite number"),
        ("ScikitLearn('SVC', fitting='partial_fit')", "has no partial_fit"),
        ("ScikitLearn('BaggingClassifier', estimator='print(1)')", "inner classifier as text"),
        ("ScikitLearn('BaggingClassifier', estimator='exit()')", "no classifier named exit"),
        ("ScikitLearn('CategoricalNB')", "every feature to be nominal"),
        ("ScikitLearn('VotingClassifier')", "Give it estimators="),
    ],
)
def test_bad_settings_are_refused_before_a_run(spec, message):
    with pytest.raises(ParameterError, match=message):
        parse(spec).build(SCHEMA)


def test_a_pipeline_is_refused_with_advice():
    with pytest.raises(ParameterError, match="use Pipeline"):
        ScikitLearn(make_pipeline(SGDClassifier()))


@pytest.mark.parametrize("fitting", ["partial_fit", "window"])
def test_a_classifier_that_cannot_fit_says_why(fitting):
    schema = Schema.numeric(5)
    with pytest.raises(WorkbenchError, match="Negative values"):
        model = ScikitLearn("MultinomialNB", fitting=fitting).build(schema)
        model.learn(Block.join([Block.of(schema, -ROWS.X, ROWS.y)] * 2))


def test_naming_a_classifier_does_not_import_scikit_learn():
    code = "import sys, workbench; workbench.ScikitLearn('SVC'); sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
