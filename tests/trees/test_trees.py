"""The trees against MOA's scores, a plain split search, and concepts with known answers."""

import csv
import pickle

import numpy as np
import pytest
from scipy.stats import entropy, norm

from tests.support import in_blocks, shared
from workbench import (
    EFDT,
    Block,
    DecisionStump,
    Experiment,
    Feature,
    HoeffdingAdaptiveTree,
    HoeffdingOptionTree,
    HoeffdingTree,
    ParameterError,
    Schema,
    parse,
)

TREES = [HoeffdingTree, HoeffdingAdaptiveTree, EFDT, HoeffdingOptionTree]
EAGER = {"grace_period": 20, "split_confidence": 0.1, "tie_threshold": 0.2}


def rows_of(spec, rows):
    with parse(spec, "stream").open() as reader:
        return reader.schema, reader.take(rows)


def trained(learner, schema, X, y, seed=1):
    model = learner.build(schema, seed)
    model.learn(Block.of(schema, X, y))
    return model


def accuracy(outputs, y):
    return np.mean(outputs.argmax(axis=1) == y)


@pytest.mark.parametrize("file", ["electricity.arff", "weather.csv"])
def test_scores_match_moa(file):
    allowed = {  # points below and above
        "NoChange": (0.02, 0.02),
        "MajorityClass": (0.02, 0.02),
        "NaiveBayes": (0.5, 0.5),
        "DecisionStump": (0.5, 0.5),
        "HoeffdingTree": (1, 1),
        **{tree.__name__: (2, 100) for tree in TREES[1:]},
    }
    with shared("reference/moa-scores.tsv").open() as table:
        moa = {
            row["moa_learner"].partition(".")[2]: row
            for row in csv.DictReader(table, delimiter="\t")
            if file.startswith(row["stream"])
        }
    result = Experiment(stream=shared(f"data/streams/{file}"), learners=list(allowed)).run()
    for (name, (below, above)), learner in zip(allowed.items(), result.learners, strict=True):
        keys = ["accuracy", "kappa", "kappa_t", "kappa_m"] if below < 0.1 else ["accuracy"]
        for key in keys:
            assert -below <= 100 * learner.metrics[key] - float(moa[name][key]) <= above, (
                name,
                key,
            )


def plain_splits(x, y, classes, size):
    """Each candidate split of one feature: its threshold, and its branches by classes."""
    if size:
        yield np.nan, np.array([np.bincount(y[x == v], minlength=classes) for v in range(size)])
        return
    parts = [x[y == c] for c in range(classes)]
    for cut in np.linspace(x.min(), x.max(), 12)[1:-1]:
        shares = [
            0 if cut < p.min() else 1 if cut >= p.max() else norm.cdf(cut, p.mean(), p.std(ddof=1))
            for p in parts
        ]
        yield cut, np.array([shares, 1 - np.array(shares)]) * np.bincount(y)


@pytest.mark.parametrize("seed", range(8))
def test_the_chosen_split_has_the_highest_gain(seed):
    random = np.random.default_rng(seed)
    classes, sizes = 2 + seed, [0] * 11 + [3, 4]
    y = random.integers(classes, size=1000)
    X = random.normal(0.3 * random.random((classes, 13))[y] * (1 + seed % 2 * 3))
    X[:, 11:] = np.where(
        random.random((1000, 2)) < 0.2, y[:, None], random.integers(12, size=(1000, 2))
    ) % [3, 4]
    features = (Feature(str(j), tuple("abcd"[:size])) for j, size in enumerate(sizes))
    schema = Schema(tuple(features), tuple(map(str, range(classes))))
    feature, threshold, branches = min(
        (
            (j, cut, branches)
            for j, size in enumerate(sizes)
            for cut, branches in plain_splits(X[:, j], y, classes, size)
            if branches.sum(axis=1).min() > 10
        ),
        key=lambda split: split[2].sum(axis=1) @ entropy(split[2], axis=1),
    )
    (view,) = trained(DecisionStump(), schema, X, y).describe()
    assert view.feature[0] == feature
    np.testing.assert_allclose(view.threshold[0], threshold)
    np.testing.assert_allclose(view.counts[1:], branches, atol=1e-3)


def test_equal_features_split_when_the_bound_falls_below_the_tie_threshold():
    # sqrt(ln(1e7) / 2n) < 0.05 from n = 3,224, and leaves look every 200 rows.
    X = np.random.default_rng(0).random((3400, 1)).repeat(2, axis=1)
    splits = [
        trained(HoeffdingTree(), Schema.numeric(2), X[:n], X[:n, 0] > 0.5).counters()["splits"]
        for n in (3399, 3400)
    ]
    assert splits == [0, 1]


def test_missing_values_take_the_heaviest_branch_and_empty_branches_follow_their_parent():
    schema = Schema((Feature("kind", tuple("abc")),), ("no", "yes"))
    X = (np.arange(400) % 4 > 0)[:, None]
    model = trained(HoeffdingTree(leaves="majority"), schema, X, X[:, 0])
    outputs = model.predict(Block.of(schema, [[0], [1], [np.nan], [2]]))
    np.testing.assert_allclose(outputs[:, 1], [0, 1, 1, 0.75])


def test_adaptive_leaves_keep_up_with_the_better_kind():
    for spec in ("Hyperplane()", "RandomTree(nominal=0)"):
        schema, rows = rows_of(spec, 20_000)
        score = {
            leaves: accuracy(
                HoeffdingTree(leaves=leaves).build(schema).test_then_train(rows), rows.y
            )
            for leaves in ("adaptive", "naive_bayes", "majority")
        }
        assert score["adaptive"] > max(score.values()) - 0.01
        assert score["naive_bayes"] != score["majority"]


@pytest.mark.parametrize(("wanted", "slots"), [(1, 1), (3, 3), (0.6, 6), (1.0, 10), (99, 10)])
def test_a_leaf_sees_a_random_subset_of_the_features(wanted, slots):
    X = np.random.default_rng(0).random((200, 10))
    learner = HoeffdingTree(max_features=wanted)
    models = [trained(learner, Schema.numeric(10), X, X[:, 7] > 0.5, seed) for seed in range(300)]
    found = np.mean([model.describe()[0].feature[0] == 7 for model in models])
    assert found == pytest.approx(slots / 10, abs=0.08)


@pytest.mark.parametrize("value", [0, -1, 1.5, 0.0])
def test_a_bad_subset_is_refused(value):
    with pytest.raises(ParameterError, match="max_features must be a count"):
        HoeffdingTree(max_features=value)


@pytest.mark.parametrize("when_full", ["prune", "reset"])
@pytest.mark.parametrize("limit", [1, 4])
def test_an_adaptive_size_tree_stays_under_its_limit(limit, when_full):
    schema, rows = rows_of("RandomTree()", 20_000)
    model = HoeffdingTree(max_nodes=limit, when_full=when_full, **EAGER).build(schema)
    sizes = []
    for piece in rows.pieces(100):
        model.learn(piece)
        sizes.append(np.sum(model.describe()[0].feature >= 0))
    assert max(sizes) == limit - 1
    assert bool(model.take_events()) == (when_full == "reset")


@pytest.mark.parametrize("tree", TREES)
@pytest.mark.parametrize("megabytes", [0.01, 0.1, 32])
def test_a_busy_tree_keeps_its_budget_and_its_shape_at_any_block_size(tree, megabytes):
    schema, rows = rows_of("RandomTree(classes=3)", 30_000)
    rows.y[:] = (rows.y + rows.ids // 6000) % 3
    rows.X[np.random.default_rng(0).random(rows.X.shape) < 0.02] = np.nan
    whole, pieces = (tree(max_megabytes=megabytes, **EAGER).build(schema) for _ in range(2))
    outputs = whole.test_then_train(rows)
    first = in_blocks(pieces, rows[:17_000], 333)
    pieces = pickle.loads(pickle.dumps(pieces))
    np.testing.assert_array_equal(
        np.concatenate([first, in_blocks(pieces, rows[17_000:], 97)]), outputs
    )
    assert pieces.take_events() == whole.take_events()
    np.testing.assert_allclose(outputs.sum(axis=1), 1)
    assert whole.size() < megabytes * 1e6 + 5_000  # scratch space, and two records at least
    (view,) = whole.describe()
    children = np.bincount(view.parent[1:], minlength=len(view.parent))
    branches = np.where(view.feature < 0, 0, np.maximum(schema.cardinalities[view.feature], 2))
    np.testing.assert_array_equal(children, branches)
    assert (view.parent < np.arange(len(view.parent))).all()
    if tree is not HoeffdingOptionTree:
        assert whole.counters()["splits"] == np.sum(view.feature >= 0)


def test_a_tree_short_of_records_goes_on_learning():
    schema, rows = rows_of("RandomTree()", 200_000)
    free, tight = (HoeffdingTree(max_megabytes=size).build(schema) for size in (32, 0.15))
    scores = [
        accuracy(model.test_then_train(rows)[-20_000:], rows.y[-20_000:]) for model in (free, tight)
    ]
    assert tight.size() < free.size() / 2
    assert scores[1] > scores[0] - 0.03


@pytest.mark.parametrize("megabytes", [0.2, 32])
def test_the_adaptive_tree_recovers_from_a_reversal_even_when_full(megabytes):
    X = np.random.default_rng(0).random((110_000, 3))
    y = (X[:, 0] + X[:, 1] > 1) ^ (np.arange(len(X)) >= 100_000)
    schema = Schema.numeric(3)
    rows = Block.of(schema, X, y)
    adaptive, plain = (tree(max_megabytes=megabytes).build(schema) for tree in TREES[1::-1])
    scores = [accuracy(m.test_then_train(rows)[-5000:], y[-5000:]) for m in (adaptive, plain)]
    assert scores[0] > 0.9 and scores[1] < 0.5
    assert any(100_000 <= event.row < 101_000 for event in adaptive.take_events())


def test_efdt_splits_before_a_hoeffding_tree_and_reports_a_revision():
    X = np.random.default_rng(0).random((12_000, 3))
    X[:, 1] = X[:, 0]
    y, schema = np.r_[X[:1000, 0], X[1000:, 2]] > 0.5, Schema.numeric(3)
    early = [trained(tree(), schema, X[:200], y[:200]) for tree in (EFDT, HoeffdingTree)]
    assert [model.counters()["splits"] for model in early] == [1, 0]
    model = trained(EFDT(), schema, X, y)
    assert model.describe()[0].feature[0] == 2
    assert [event.kind for event in model.take_events()][-1] == "reset"


def most_paths(nodes, at):
    node = nodes[at]
    children = range(node["child"], node["child"] + node["branches"])
    own = max((most_paths(nodes, child) for child in children), default=1)
    return own + (most_paths(nodes, node["other"]) if node["other"] >= 0 else 0)


@pytest.mark.parametrize("paths", [1, 2, 5])
def test_options_fill_their_limit_and_without_them_it_is_a_hoeffding_tree(paths):
    schema, rows = rows_of("RandomRBF(classes=4, speed=0.0001)", 40_000)
    model = HoeffdingOptionTree(max_paths=paths, **EAGER).build(schema)
    outputs = model.test_then_train(rows)
    assert most_paths(model.storage.tree.nodes, 0) == paths
    same = np.allclose(outputs, HoeffdingTree(**EAGER).build(schema).test_then_train(rows))
    assert same == (paths == 1)


@pytest.mark.parametrize("tree", TREES)
@pytest.mark.parametrize(
    "settings",
    [
        {"grace_period": 1, "split_confidence": 1, "tie_threshold": 0},
        {"grace_period": 10**30, "split_confidence": 1e-300, "tie_threshold": 1},
        {"max_megabytes": 100_000, "leaves": "majority"},
    ],
)
@pytest.mark.parametrize(("features", "classes"), [(1, 1), (0, 2), (9, 17)])
def test_extreme_settings_and_shapes_give_probabilities(tree, settings, features, classes):
    random, schema = np.random.default_rng(0), Schema.numeric(features, classes)
    X = random.normal(size=(600, features)) * 10.0 ** random.integers(-200, 200, (600, features))
    rows = Block.of(
        schema, X, random.integers(classes, size=600), random.choice([1e-9, 1, 1e9], 600)
    )
    outputs = tree(**settings).build(schema).test_then_train(rows)
    assert outputs.min() >= 0
    np.testing.assert_allclose(outputs.sum(axis=1), 1)
