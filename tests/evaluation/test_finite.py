from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from tests.support import easy_rows
from workbench import (
    CBF,
    Block,
    CrossValidation,
    Experiment,
    Feature,
    Hyperplane,
    Learner,
    Model,
    PrototypeKNN,
    Run,
    RunError,
    Schema,
    TrainTest,
)
from workbench.streams.in_memory import stream_of

PLAIN = PrototypeKNN(reducers=[])


def run(stream, evaluator, learner=PLAIN, **options):
    return Experiment(stream=stream, learners=[learner], evaluator=evaluator, **options).run()


def spy():
    """A learner that notes the first feature of the rows that each of its models meets."""
    models = []

    class Spy(Model):
        def predict(self, block):
            self.tested += block.X[:, 0].tolist()
            return np.full((len(block), 2), 0.5)

        def test_then_train(self, block):
            self.learned += block.X[:, 0].tolist()

    class _Spy(Learner):
        def _build(self, schema, seed):
            models.append(Spy(schema))
            models[-1].tested, models[-1].learned = [], []
            return models[-1]

    return _Spy(), models


def numbered(rows):
    """Sorted by class: the first fifth is class 1."""
    schema = Schema.numeric(1)
    return stream_of(schema, Block.of(schema, np.arange(rows)[:, None], np.arange(rows) < rows / 5))


def test_each_row_is_tested_once_by_a_model_that_never_saw_it():
    learner, models = spy()
    assert run(numbered(100), CrossValidation(), learner).rows == 100
    assert sorted(row for model in models for row in model.tested) == list(range(100))
    for model in models:
        assert sorted(model.learned + model.tested) == list(range(100))
        assert model.learned != sorted(model.learned)
        assert sum(row < 20 for row in model.tested) == 4


def test_a_split_is_even_by_class_or_takes_the_last_rows():
    learner, models = spy()
    run(numbered(100), TrainTest(), learner)
    run(numbered(100), TrainTest(shuffle=False, test_fraction=0.1), learner)
    assert sorted(models[0].learned + models[0].tested) == list(range(100))
    assert (len(models[0].tested), sum(row < 20 for row in models[0].tested)) == (30, 6)
    assert models[1].learned + models[1].tested == list(range(100))
    assert len(models[1].tested) == 10


def test_uncertain_tuples_stay_whole():
    schema = replace(Schema.numeric(1), uncertain=True)
    ids = np.repeat(np.arange(40), np.arange(40) % 3 + 1)
    rows = Block(ids[:, None] * 1.0, ids % 2, 1 / np.bincount(ids)[ids], ids)
    learner, models = spy()
    assert run(stream_of(schema, rows), CrossValidation(folds=4), learner).rows == 40
    for model in models:
        assert len(set(model.tested)) == 10 and not set(model.tested) & set(model.learned)
        assert len(model.tested + model.learned) == len(ids)


def test_leave_one_out_matches_scikit_learn_and_counts_distances():
    rows = CBF(noise=0.2).open().take(60)
    expected = cross_val_score(KNeighborsClassifier(1), rows.X, rows.y, cv=LeaveOneOut()).mean()
    metrics = run(CBF(noise=0.2), CrossValidation(leave_one_out=True), rows=60).learners[0].metrics
    assert metrics["accuracy"] == pytest.approx(expected)
    assert (metrics["reduction_rate"], metrics["classifying_distances"]) == (0, 60 * 59)


def test_rates_are_averaged_over_folds_and_distances_summed():
    edited = PrototypeKNN(reducers=["ENN"])
    metrics = run(CBF(noise=0.2), CrossValidation(), edited, rows=100).learners[0].metrics
    assert metrics["reducing_distances"] == 5 * 80 * 79 / 2
    kept = 80 * (1 - metrics["reduction_rate"])
    assert metrics["classifying_distances"] == pytest.approx(100 * kept)
    assert metrics["prototypes"] == round(kept) < 80


@pytest.mark.parametrize("sparse", [False, True])
def test_a_test_set_is_matched_by_name(sparse):
    schema, rows = easy_rows(600)
    training, tests = stream_of(schema, rows[:40]), rows[40:]
    features = (*schema.features[:3], Feature("kind", ("r", "q", "p")), schema.features[4])
    other = Schema(features[::-1], schema.classes[::-1], sparse=sparse)
    X = np.column_stack([tests.X[:, :3], 2 - tests.X[:, 3], tests.X[:, 4]])[:, ::-1]
    same, turned = (
        run(training, TrainTest(test=test), "NaiveBayes").learners[0].metrics
        for test in (stream_of(schema, tests), stream_of(other, Block.of(other, X, 2 - tests.y)))
    )
    assert same == turned


def test_a_class_that_only_the_test_set_has_counts_as_wrong():
    schema, wider = Schema.numeric(1), Schema.numeric(1, 3)
    training = stream_of(schema, Block.of(schema, [[0], [1]], [0, 1]))
    test = stream_of(wider, Block.of(wider, [[0], [1], [2], [3]], [0, 1, 2, -1]))
    result = run(training, TrainTest(test=test))
    assert result.learners[0].metrics["accuracy"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("training", "test"),
    [
        ("SEA()", "SEA(noise=0)"),
        ("Filtered(SEA, [Imbalance])", "SEA()"),
        ("SEA()", "DriftStream([Segment(SEA, 300)])"),
        ("DriftStream([Segment(SEA, 100), Segment(SEA(function=2), 200)])",) * 2,
    ],
)
def test_a_generated_test_set_holds_no_training_row(training, test):
    learner, models = spy()
    run(training, TrainTest(test=test), learner, rows=300)
    assert len(models[0].tested) == 300
    assert not set(models[0].tested) & set(models[0].learned)


def test_a_generator_as_test_set_gives_new_rows_of_the_same_concept():
    result = run(Hyperplane(), TrainTest(test=Hyperplane()), rows=1000)
    assert result.rows == 2000
    assert 0.7 < result.learners[0].metrics["accuracy"] < 0.9


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        (Schema.numeric(2), "1 features and the test set 2"),
        (Schema((Feature("x1", ("a", "b")),), ("0", "1")), "x1 is nominal in only one"),
        (Schema((Feature("x1"),), ("no", "yes")), "shares no class"),
    ],
)
def test_a_test_set_that_does_not_fit_is_refused(schema, message):
    test = stream_of(schema, Block.of(schema, np.zeros((1, schema.n_features)), [0]))
    with pytest.raises(RunError, match=message):
        run(numbered(10), TrainTest(test=test))


def test_too_few_rows():
    with pytest.raises(RunError, match="5 folds need as many rows"):
        run(numbered(4), CrossValidation())
    with pytest.raises(RunError, match="two rows at least"):
        run(numbered(1), TrainTest())


def test_a_long_reduction_shows_progress_and_stops():
    running = Run(
        Experiment(stream=CBF(), learners=["PrototypeKNN"], evaluator="TrainTest", rows=40_000)
    )
    result = running.drive(lambda result: result.rows and running.stop())
    assert result.status == "stopped"
    assert 0 < result.rows < 14_000 and result.expected_rows == 40_000


def test_block_size_changes_nothing():
    experiment = Experiment(
        stream=CBF(), learners=["PrototypeKNN", "NaiveBayes"], evaluator="CrossValidation", rows=150
    )
    first, second = (Run(experiment, block_rows=rows).drive().learners for rows in (1, 1000))
    assert [x.metrics for x in first] == [x.metrics for x in second]


def test_scikit_learn_is_fitted_once_on_the_whole_training_set():
    rows = CBF(noise=0.2).open().take(400)
    oracle = KNeighborsClassifier().fit(rows.X[:280], rows.y[:280])
    learner = "ScikitLearn('KNeighborsClassifier', window=50)"
    metrics = run(CBF(noise=0.2), TrainTest(shuffle=False), learner, rows=400).learners[0].metrics
    assert metrics["accuracy"] == pytest.approx(oracle.score(rows.X[280:], rows.y[280:]))
    assert metrics["fits"] == 1


def test_a_pipeline_s_filters_are_fitted_to_the_training_rows_alone():
    rows = CBF(noise=0.2).open().take(400)
    oracle = make_pipeline(PCA(3, svd_solver="full"), KNeighborsClassifier(1))
    oracle.fit(rows.X[:280], rows.y[:280])
    learner = f"Pipeline(filters=[PCA(3)], base={PLAIN})"
    metrics = run(CBF(noise=0.2), TrainTest(shuffle=False), learner, rows=400).learners[0].metrics
    assert metrics["accuracy"] == pytest.approx(oracle.score(rows.X[280:], rows.y[280:]))
    assert metrics["classifying_distances"] == 280 * 120


def test_filters_that_would_treat_the_two_sets_differently_are_refused():
    with pytest.raises(RunError, match=r"Pipeline\(filters=\[Scale\(\)\]"):
        run("Filtered(CBF, [Scale])", TrainTest(test="CBF"), rows=50)
    assert run("Filtered(CBF, [PAA])", TrainTest(test="Filtered(CBF, [PAA])"), rows=50).rows == 100


@pytest.mark.parametrize(
    ("evaluator", "leaking", "harmless"),
    [
        *((name, "Scale", "PAA") for name in ("CrossValidation", "TrainTest", "Holdout")),
        *((name, "BestFeatures", "Scale") for name in ("DelayedLabels", "LabelBudget")),
    ],
)
def test_no_filter_learns_what_the_evaluator_holds_back(evaluator, leaking, harmless):
    with pytest.raises(RunError, match=f"{leaking}.. would learn from .* holds back"):
        run(f"Uncertain(stream=Filtered(CBF, [{leaking}]))", evaluator, rows=50)
    assert run(f"Filtered(CBF, [{harmless}])", evaluator, rows=50).rows == 50
