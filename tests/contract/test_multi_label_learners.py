"""What every multi-label learner promises, checked over the registry."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from tests.contract import test_learners as common
from tests.multilabel.rows import easy_label_rows, micro_f1, run
from workbench.core import registry
from workbench.core.block import Block
from workbench.core.labels import Decision, decide
from workbench.core.spec import parse

SCHEMA, ROWS = easy_label_rows()
BASELINES = {"MajorityLabelSet", "PersistentLabelSet"}
SMALL_TREE = "MultiLabelHoeffdingTree(leaves=ClassIncremental(buffer=30), tie_threshold=0.2)"
# Settings under which these few rows reach splits, full ensembles, new eras and the like.
BUSY = [
    SMALL_TREE,
    f"EaHTps(base={SMALL_TREE}, size=2)",
    "MLAW(size=3, chunk_size=300)",
    "MBR(size=2, chunk_size=300)",
    "ActiveEnsemble(size=2, chunk_size=300)",
    "SMART(half_life=20, height=6)",
    "ProbabilisticChain(beam=2, order='random')",
    "PrunedSets(buffer=100, p=8, strategy='B', b=0, scores='winner')",
    "LabelPowerset(max_sets=7)",
    "BinaryRelevance(freeze_after=700)",
]


def default(cls):
    if cls.__name__ in ("EaHTps", "MultiLabelOzaBag"):
        return cls(size=2)
    return cls(base="BinaryRelevance") if cls.single_label else cls()


LEARNERS = [default(cls) for cls in registry.components("learner") if cls.multi_label]


@pytest.fixture(params=[*LEARNERS, *map(parse, BUSY)], ids=repr)
def learner(request):
    return request.param


def awkward_rows():
    """A drift half way, missing values and labels, uneven weights, and a label that comes late."""
    random = np.random.default_rng(1)
    X, y = ROWS.X.copy(), ROWS.y.copy()
    y[1300:, :2] ^= 1
    y[:300, 2] = 0
    y[random.random(y.shape) < 0.03] = -1
    X[random.random(X.shape) < 0.05] = np.nan
    X[7] = np.nan
    return Block.of(SCHEMA, X, y, random.choice([0.5, 1, 1, 2], len(y)))


@pytest.mark.parametrize(
    "check",
    [
        common.test_test_then_train_is_predict_then_learn,
        common.test_looking_changes_nothing_and_state_pickles,
        common.test_rows_without_a_label_or_weight_leave_no_trace,
        common.test_predictions_come_from_the_test_inputs,
    ],
    ids=lambda check: check.__name__.removeprefix("test_"),
)
def test_as_for_one_class(check, learner, monkeypatch):
    for name in ("SCHEMA", "ROWS", "awkward_rows"):
        monkeypatch.setattr(common, name, globals()[name])
    check(learner)


@pytest.mark.parametrize("sparse", [False, True], ids=["dense", "sparse"])
def test_block_size_changes_no_score_and_no_set(learner, sparse):
    schema, rows = replace(SCHEMA, sparse=sparse), awkward_rows()
    rows = Block.of(schema, np.where(rows.X < 1, 0, rows.X), rows.y, rows.w)
    whole, model = learner.build(schema, 5), learner.build(schema, 5)
    pieces = [*rows[:12].pieces(1), *rows[12:].pieces(173)]
    scores, sets = Decision.join([decide(model, piece, True) for piece in pieces])
    expected = decide(whole, rows, True)
    np.testing.assert_array_equal(scores, expected.scores)
    np.testing.assert_array_equal(sets, expected.sets)
    assert model.take_events() == whole.take_events()
    assert scores.shape == rows.y.shape and scores.min() >= 0 and scores.max() <= 1


@pytest.mark.parametrize("missing", [0, 0.2])
def test_it_beats_the_majority_despite_missing_and_absent_labels(learner, missing):
    hidden = np.random.default_rng(2).random(ROWS.y.shape) < missing
    rows = ROWS.with_targets(np.where(hidden, np.int8(-1), ROWS.y))
    before = pickle.dumps(rows)
    sets = run(learner, SCHEMA, rows).sets[-500:]
    assert pickle.dumps(rows) == before
    assert not sets[:, -1].any()
    if type(learner).__name__ not in BASELINES:
        assert micro_f1(ROWS.y[-500:], sets) > 0.7
