import numpy as np
import pytest

from tests.support import easy_rows, in_blocks, shared
from workbench import CNN, ENN, RSP3, Block, Experiment, File, PrototypeKNN, Schema, TrainTest

PUBLISHED = {
    **{"SyntheticControl": 0.1200, "FaceAll": 0.2864, "TwoPatterns": 0.0932},
    **{"Wafer": 0.0045, "SwedishLeaf": 0.2112, "CBF": 0.1478},
}


@pytest.mark.parametrize(("name", "error"), PUBLISHED.items())
def test_plain_1nn_gives_the_published_error(name, error):
    train, test = (File(shared(f"data/time-series/{name}_{p}.tsv")) for p in ("TRAIN", "TEST"))
    plain = PrototypeKNN(reducers=[])
    result = Experiment(stream=train, learners=[plain], evaluator=TrainTest(test=test)).run()
    assert 1 - result.learners[0].metrics["accuracy"] == pytest.approx(error, abs=5.1e-5)


def test_fitting_reduces_the_whole_set_as_one_whatever_the_budget():
    random, schema = np.random.default_rng(0), Schema.numeric(3)
    X, y = random.normal(size=(700, 3)), random.integers(2, size=700)
    model = PrototypeKNN(block=50, budget=10).build(schema)
    shares = list(model.fit(Block.of(schema, X, y)))
    assert shares == sorted(shares) and 0 < shares[0] < shares[-1] <= 1
    expected = RSP3().fit_resample(*ENN().fit_resample(X, y))[0]
    np.testing.assert_array_equal(model.voters.X, expected)
    assert model.counters()["reduction_rate"] == 1 - len(expected) / 700


def test_on_a_stream_it_keeps_the_newest_prototypes_within_its_budget():
    schema, rows = easy_rows(3000)
    rows = rows.with_targets(np.where(rows.ids < 1500, rows.y, (rows.y + 1) % 3))
    model = PrototypeKNN(reducers=[CNN()], block=100, budget=30).build(schema)
    outputs = in_blocks(model, rows, 70)
    assert model.counters()["prototypes"] == 30
    assert np.mean(outputs[-300:].argmax(axis=1) == rows.y[-300:]) > 0.9


def test_distances_in_classifying_count_each_row_s_voters():
    schema, rows = easy_rows(100)
    model = PrototypeKNN().build(schema)
    model.test_then_train(rows)
    assert model.counters()["classifying_distances"] == sum(range(100))


def test_editing_that_would_leave_nothing_is_passed_over():
    schema = Schema.numeric(1)
    rows = Block.of(schema, [[0], [1]], [0, 1])
    model = PrototypeKNN().build(schema)
    list(model.fit(rows))
    assert model.predict(rows).tolist() == [[1, 0], [0, 1]]


def test_made_prototypes_have_the_commonest_nominal_value():
    schema, rows = easy_rows(300)
    model = PrototypeKNN(reducers=["ChenJozwik(1)"]).build(schema)
    list(model.fit(rows))
    assert model.voters.X[0, 3] == np.bincount(rows.X[:, 3].astype(int)).argmax()
