"""What every single-label learner promises, checked over the registry."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from tests.support import easy_rows, in_blocks
from workbench.core import registry
from workbench.core.block import Block

SCHEMA, ROWS = easy_rows(2600)
BASELINES = {"MajorityClass", "NoChange"}


@pytest.fixture(
    params=[cls for cls in registry.components("learner") if cls.single_label],
    ids=lambda cls: cls.__name__,
)
def learner(request):
    return request.param()


def awkward_rows():
    """A drift half way, missing values, uneven weights, and a class that comes late."""
    random = np.random.default_rng(1)
    X, y = ROWS.X.copy(), ROWS.y.copy()
    y[1300:] = (y[1300:] + 1) % 3
    y[:300] %= 2
    X[random.random(X.shape) < 0.05] = np.nan
    X[7] = np.nan
    return Block.of(SCHEMA, X, y, random.choice([0.5, 1, 1, 2], len(y)))


def test_outputs_are_probabilities_from_the_first_row(learner):
    outputs = learner.build(SCHEMA).test_then_train(awkward_rows())
    assert outputs.shape == (len(ROWS), 3)
    assert outputs.min() >= 0
    np.testing.assert_allclose(outputs.sum(axis=1), 1)


def test_block_size_changes_nothing(learner):
    rows = awkward_rows()
    whole, pieces = learner.build(SCHEMA, 5), learner.build(SCHEMA, 5)
    outputs = [in_blocks(pieces, rows[:40], 1), in_blocks(pieces, rows[40:], 37)]
    np.testing.assert_array_equal(np.concatenate(outputs), whole.test_then_train(rows))
    assert pieces.take_events() == whole.take_events()


def test_test_then_train_is_predict_then_learn(learner):
    rows = awkward_rows()
    expected = learner.build(SCHEMA).test_then_train(rows)
    model, done = learner.build(SCHEMA), 0
    for row in (0, 1, 2, 500, 1000, 1001, 1350, 2599):
        if row > done:
            model.learn(rows[done:row])
        done = row
        np.testing.assert_allclose(model.predict(rows[row : row + 1])[0], expected[row], atol=1e-9)


def test_looking_changes_nothing_and_state_pickles(learner):
    rows = awkward_rows()
    model = learner.build(SCHEMA)
    model.learn(rows[:1250])
    copy = pickle.loads(pickle.dumps(model))
    model.predict(rows[2000:2200])
    pickle.dumps((model.describe(), model.counters(), model.size()))
    np.testing.assert_array_equal(*(m.test_then_train(rows[1250:]) for m in (model, copy)))


def test_rows_without_a_label_or_weight_leave_no_trace(learner):
    rows = awkward_rows()
    idle = [
        rows[np.arange(0, 2600, 13)].unlabelled(),
        rows[np.arange(0, 2600, 26)].with_weights(np.zeros(100)),
    ]
    joined = Block.join([*idle, rows])
    order = np.argsort(joined.ids, kind="stable")
    outputs = learner.build(SCHEMA).test_then_train(joined[order])
    real = order >= len(joined) - len(rows)
    np.testing.assert_array_equal(outputs[real], learner.build(SCHEMA).test_then_train(rows))


def test_predictions_come_from_the_test_inputs(learner):
    model = learner.build(SCHEMA)
    model.learn(ROWS[:1200])
    row, other = ROWS[1200:1201], ROWS[np.flatnonzero(ROWS.y != ROWS.y[1200])[:1]]
    expected = model.predict(other)
    np.testing.assert_allclose(model.test_then_train(row.with_inputs(row.X, other.X)), expected)


def test_sparse_rows_are_learned(learner):
    schema = replace(SCHEMA, sparse=True)
    rows = Block.of(schema, sparse.csr_array(np.where(ROWS.X < 1, 0, ROWS.X)), ROWS.y)
    outputs = in_blocks(learner.build(schema), rows, 700)
    np.testing.assert_allclose(outputs.sum(axis=1), 1)
    if type(learner).__name__ not in BASELINES:
        assert np.mean(outputs[-500:].argmax(axis=1) == ROWS.y[-500:]) > 0.55


def test_it_beats_the_majority_and_leaves_the_rows_alone(learner):
    before = pickle.dumps(ROWS)
    outputs = learner.build(SCHEMA).test_then_train(ROWS)
    assert pickle.dumps(ROWS) == before
    if type(learner).__name__ not in BASELINES:
        assert np.mean(outputs[-500:].argmax(axis=1) == ROWS.y[-500:]) > 0.55


def test_it_learns_a_small_training_set_as_a_whole(learner):
    model = learner.build(SCHEMA)
    assert all(0 <= share <= 1 for share in model.fit(ROWS[:400]))
    if type(learner).__name__ not in BASELINES:
        assert np.mean(model.predict(ROWS[-500:]).argmax(axis=1) == ROWS.y[-500:]) > 0.55
