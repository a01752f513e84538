"""What ensembles promise beyond the contract: accuracy, threads, bounds, labels and views."""

import numpy as np
import pytest

import workbench as w
from tests.support import easy_rows, in_blocks, shared
from workbench import Block, ParameterError, Schema
from workbench.core.parameters import parameters
from workbench.core.views import TreeView

SCHEMA, ROWS = easy_rows(2400)
ROWS = ROWS.with_targets((ROWS.y + np.arange(2400) // 1200) % 3)
MOA_ON_ELECTRICITY = {
    w.ResetOnDrift: 85.34,
    w.OzaBag: 79.15,
    w.OzaBoost: 82.17,
    w.OzaBagADWIN: 82.10,
    w.OzaBagASHT: 81.51,
    w.LeveragingBag: 86.41,
    w.AdaptiveRandomForest: 87.57,
    w.StreamingRandomPatches: 86.25,
    w.AccuracyWeightedEnsemble: 76.62,
    w.AccuracyUpdatedEnsemble: 78.27,
    w.DynamicWeightedMajority: 79.35,
}
each_ensemble = pytest.mark.parametrize("cls", MOA_ON_ELECTRICITY, ids=lambda cls: cls.__name__)


@pytest.fixture(scope="module")
def electricity():
    with w.File(shared("data/streams/electricity.arff")).open() as reader:
        return reader.schema, reader.take()


@each_ensemble
def test_it_is_within_two_points_of_moa(cls, electricity):
    schema, rows = electricity
    outputs = cls().build(schema).test_then_train(rows)
    assert 100 * np.mean(outputs.argmax(axis=1) == rows.y) > MOA_ON_ELECTRICITY[cls] - 2


@each_ensemble
def test_threads_change_nothing(cls, monkeypatch):
    runs = []
    for threads in "14":
        monkeypatch.setenv("WORKBENCH_THREADS", threads)
        model = cls().build(SCHEMA)
        runs.append((model.test_then_train(ROWS).tobytes(), model.take_events()))
    assert runs[0] == runs[1]


@pytest.mark.parametrize("cls", [*MOA_ON_ELECTRICITY, w.TemporallyAugmented])
def test_every_extreme_setting_works(cls):
    extremes = []
    for p in parameters(cls).values():
        inward = {"ge": 0, "le": 0, "gt": 1e-12, "lt": -1e-12}
        extremes += [{p.name: bound + inward[side]} for side, bound in p.bounds.items()]
        extremes += [{p.name: not p.default}] * (p.form == "bool") + [{p.name: None}] * p.optional
    for setting in extremes:
        model = cls(**setting).build(SCHEMA)
        outputs = model.test_then_train(ROWS[: 40 if setting == {"size": 1000} else 1100])
        np.testing.assert_allclose(outputs.sum(axis=1), 1, err_msg=str(setting))
        assert model.test_then_train(ROWS[:0]).shape == model.predict(ROWS[:0]).shape == (0, 3)
        assert model.describe()


@pytest.mark.parametrize("cls", [w.OzaBag, w.OzaBagADWIN, w.LeveragingBag, w.ResetOnDrift])
def test_over_a_multi_label_base(cls):
    schema = Schema(SCHEMA.features, labels=("a", "b", "c"))
    truth = ROWS.y[:, None] != np.arange(3)
    unknown = np.random.default_rng(0).random(truth.shape) < 0.3
    rows = Block.of(schema, ROWS.X, np.where(unknown, -1, truth))
    learner = cls(base=w.BinaryRelevance(base=w.NaiveBayes()))
    model = learner.build(schema)
    scores = model.test_then_train(rows)
    np.testing.assert_array_equal(scores, in_blocks(learner.build(schema), rows, 101))
    assert np.mean((scores > 0.5)[1000:1200] == truth[1000:1200]) > 0.95
    if cls is not w.OzaBag:
        assert any(e.kind == "reset" and 1200 <= e.row < 1300 for e in model.take_events())
        stale = w.OzaBag(base=learner.base).build(schema).test_then_train(rows)
        assert np.abs(scores - truth)[1300:].mean() < 0.8 * np.abs(stale - truth)[1300:].mean()
    assert "BinaryRelevance" in cls().objection(schema)


@pytest.mark.parametrize("cls", [w.AdaptiveRandomForest, w.OzaBagASHT])
def test_an_ensemble_of_trees_names_what_to_use_for_another_base(cls):
    with pytest.raises(ParameterError, match="For NaiveBayes, use"):
        cls(base="NaiveBayes").build(SCHEMA)


def test_nesting_cannot_multiply_members_without_limit():
    with pytest.raises(ParameterError, match="1,000,000 members"):
        w.OzaBag(size=1000, base=w.ResetOnDrift(base=w.OzaBoost(size=1000))).build(SCHEMA)


def test_size_limits_double():
    with w.RandomRBF().open() as reader:
        eager = w.HoeffdingTree(grace_period=20, split_confidence=0.5)
        model = w.OzaBagASHT(base=eager, size=4, first_size=2).build(reader.schema)
        splits = []
        for block in reader.blocks(5000, 20):
            model.learn(block)
            splits.append([member.model.counters()["splits"] for member in model.members])
    assert np.max(splits, axis=0).tolist() == [1, 3, 7, 15]


def test_a_patch_shows_its_tree_with_its_own_features():
    X = np.random.default_rng(0).random((1000, 5))
    schema = Schema.numeric(5)
    model = w.StreamingRandomPatches(feature_share=0.4).build(schema)
    model.learn(Block.of(schema, X, X[:, 4] > 0.5))
    members, tree = model.describe()
    assert members.values[:, 0].sum() == pytest.approx(1)
    assert isinstance(tree, TreeView) and tree.schema.n_features == 2
    assert tree.schema.features[tree.feature[0]].name == "x5"


def test_patches_stay_shared_out_evenly_through_resets():
    with w.parse("Hyperplane(features=5, concepts=8, period=3000)").open() as reader:
        model = w.StreamingRandomPatches(feature_share=0.8).build(reader.schema)
        model.learn(reader.take(24_000))
    assert model.counters()["resets"] > 10
    held = np.concatenate([member.model.columns for member in model.members])
    assert np.bincount(held).tolist() == [8] * 5
