"""The stream methods, their limits, and real data."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import entropy

from tests.multilabel.rows import easy_label_rows, micro_f1, run
from tests.support import shared
from workbench import (
    MBR,
    MLAW,
    MLKNN,
    SMART,
    ActiveEnsemble,
    Block,
    Experiment,
    Feature,
    File,
    MajorityLabelSet,
    MultiLabelHoeffdingTree,
    MultiLabelPerceptron,
    MultiLabelText,
    MultipleWindows,
    ParameterError,
    Schema,
    parse,
)
from workbench.core import registry

SCHEMA, ROWS = easy_label_rows(4000)
FLIPPED = ROWS.with_targets(np.vstack([ROWS.y[:2500], ROWS.y[2500:, [1, 2, 0, 3, 4]]]))


def documents(rows):
    """Sparse rows without ties between their distances, and those distances."""
    reader = MultiLabelText(features=40, labels=3, cardinality=0.8, words=30).open()
    block = reader.take(rows)
    block.X.data += np.random.default_rng(0).random(block.X.nnz)
    return reader.schema, block, cdist(*[block.X.toarray()] * 2, "cosine")


def test_multiple_windows_equals_a_plain_version():
    schema, rows, distances = documents(1200)
    scores = run(MultipleWindows(k=5, positives=20, negatives=30), schema, rows).scores
    for i, j in np.ndindex(120, 3):
        i, y = 10 * i + 9, rows.y[: 10 * i + 9, j]
        held = np.append(np.flatnonzero(y)[-20:], np.flatnonzero(y == 0)[-30:])
        assert scores[i, j] == pytest.approx(y[held[np.argsort(distances[i, held])[:5]]].mean())


def test_multiple_windows_frees_the_rows_that_no_window_holds():
    model = MultipleWindows(positives=20, negatives=30).build(SCHEMA)
    model.learn(ROWS)
    assert 30 <= model.counters()["rows_stored"] <= 4 * 50


def test_ml_knn_equals_a_plain_version():
    schema, rows, distances = documents(300)
    scores, y, counts = run(MLKNN(k=3, window=80), schema, rows).scores, rows.y, []
    for i in range(300):
        window = np.arange(max(0, i - 80), i)
        counts.append(y[window[np.argsort(distances[i, window])[:3]]].sum(axis=0))
        alike = np.array(counts)[window] == counts[i]
        joint = [
            (1 + side.sum(axis=0)) * (1 + (side & alike).sum(axis=0)) / (4 + side.sum(axis=0))
            for side in (y[window] == 0, y[window] == 1)
        ]
        np.testing.assert_allclose(scores[i], joint[1] / sum(joint) * y[window].any(axis=0))


def test_smart_fades_by_its_half_life_and_predicts_the_usual_number_of_labels():
    rows = ROWS[:900].with_inputs(np.zeros((900, 5)))  # all take the same path
    scores, sets = run(SMART(half_life=10, height=1), SCHEMA, rows)
    expected = np.average(rows.y[:-1], axis=0, weights=0.5 ** (np.arange(899)[::-1] / 10))
    np.testing.assert_allclose(scores[-1], expected, rtol=1e-4)
    np.testing.assert_array_equal(sets.sum(axis=1), np.floor(scores.sum(axis=1) + 0.5))


def test_the_tree_splits_where_the_summed_entropy_falls_most():
    random = np.random.default_rng(0)
    X = random.integers(2, size=(3300, 2))
    # The first feature decides one label; the second tells a little less about each of three.
    y = np.column_stack([X[:, 0], X[:, [1, 1, 1]] ^ (random.random((3300, 3)) < 0.05)])
    schema = Schema((Feature("a", ("0", "1")), Feature("b")), labels=tuple("pqrs"))
    model = MultiLabelHoeffdingTree(leaves=MajorityLabelSet()).build(schema)
    sets = model.decide(Block.of(schema, X, y), True).sets
    assert model.describe()[0].feature.tolist()[:3] == [1, 0, 0]
    np.testing.assert_array_equal(sets[-100:], X[-100:, [0, 1, 1, 1]])


def test_the_trees_nominal_gains_equal_a_count_by_hand():
    random = np.random.default_rng(1)
    X, y = random.choice([0, 0, 1, 2, np.nan], (400, 4)), random.integers(-1, 2, (400, 5))
    y[:, 2], y[X[:, 1] == 2, 3], X[:, 3] = 0, 1, 1
    weights = random.random(400) + 0.5
    schema = Schema(tuple(Feature(name, tuple("xyz")) for name in "abcd"), labels=tuple("pqrst"))
    tree = MultiLabelHoeffdingTree(grace_period=1, split_confidence=1e-300, tie_threshold=0)
    model = tree.build(schema)
    weights[-1] = 1  # so that the last row brings a look for a split
    model.learn(Block.of(schema, X, y, weights))

    def disorder(rows):
        counts = np.array([(weights * rows) @ (y == has) for has in (0, 1)])
        return sum(pair.sum() * entropy(pair, base=2) for pair in counts.T if pair.any())

    gains = [disorder(x >= 0) - sum(disorder(x == value) for value in range(3)) for x in X.T]
    varying = weights @ (y[:, [0, 1, 3, 4]] >= 0).sum(axis=1)
    np.testing.assert_allclose(model.rules.work[0, :4], np.array(gains) / varying, atol=1e-9)


def test_mlaw_trains_at_an_alarm_and_so_recovers_before_mbr():
    model = MLAW().build(SCHEMA)
    sets = model.decide(FLIPPED, True).sets
    assert 2500 < model.take_events()[0].row < 2600
    after, theirs = slice(2600, 3000), run(MBR(), SCHEMA, FLIPPED).sets
    assert micro_f1(FLIPPED.y[after], sets[after]) > micro_f1(FLIPPED.y[after], theirs[after]) + 0.2


def test_member_weights_follow_the_formula():
    model = MLAW(chunk_size=500).build(SCHEMA)
    model.learn(ROWS[:1000])
    chunk = ROWS[500:1000]
    guessing, error = (
        chunk.y.var(axis=0).mean(),
        np.mean((model.members[0].predict(chunk) - chunk.y) ** 2),
    )
    np.testing.assert_allclose(model.weights, [1 / (guessing + error), 1 / guessing], rtol=1e-6)


def test_the_active_ensemble_never_sees_labels_beyond_its_budget():
    learner = ActiveEnsemble(budget=0.1, chunk_size=500)
    model = learner.build(SCHEMA)
    scores = model.test_then_train(ROWS[:1500])
    assert model.counters()["rows_queried"] == 150
    surest = 500 + np.argsort(np.abs(scores[500:1000] - 0.5).mean(axis=1), kind="stable")[50:]
    y = ROWS.y[:1500].copy()
    y[surest] ^= 1
    y[np.flatnonzero(np.arange(500) % 10 < 9)] ^= 1
    np.testing.assert_array_equal(run(learner, SCHEMA, ROWS[:1500].with_targets(y)).scores, scores)


@pytest.mark.parametrize(
    ("loss", "step"), [("is_error", 0.5), ("error_set", 1), ("error_share", 0.5)]
)
def test_the_perceptron_shares_its_step_between_misordered_pairs(loss, step):
    schema = Schema(Schema.numeric(2).features, labels=tuple("abc"), sparse=True)
    model = MultiLabelPerceptron(loss=loss).build(schema)
    model.learn(Block.of(schema, [[3, 4]], [[0, 1, 0]]))
    expected = step * np.outer([-1, 2, -1], [0.6, 0.8])
    np.testing.assert_allclose(model.describe()[0].values, expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("learner", "features", "instead"),
    [
        ("ProbabilisticChain", 10, "RAkPCC"),
        ("CalibratedPairwise", 10, "RankingThreshold"),
        ("BinaryRelevance(base=SMART())", 10, "SGD"),
        ("MultiLabelHoeffdingTree", 300_000, "SMART"),
        ("EaHTps", 300_000, "SMART"),
        ("BinaryRelevance(base=HoeffdingTree())", 300_000, "SGD"),
        ("HoeffdingTree", 10, "BinaryRelevance"),
    ],
)
def test_what_cannot_fit_is_refused_with_an_alternative(learner, features, instead):
    with pytest.raises(ParameterError, match=instead):
        parse(learner).build(MultiLabelText(features=features, labels=100).open().schema)


LEARNERS = [cls for cls in registry.components("learner") if not cls.single_label]


@pytest.mark.parametrize("cls", LEARNERS, ids=lambda cls: cls.__name__)
def test_one_label_works_or_is_refused_and_one_class_is_refused(cls):
    assert "multi-label" in cls().objection(Schema.numeric(3))
    schema, rows = replace(SCHEMA, labels=("a",)), ROWS[:300].with_targets(ROWS.y[:300, :1].copy())
    if not cls().objection(schema):
        assert run(cls(), schema, rows).sets.shape == (300, 1)


@pytest.mark.parametrize(("name", "rows"), [("emotions", None), ("tmc2007-500", 1500)])
def test_every_learner_beats_the_majority_on_real_data(name, rows):
    learners = [cls() for cls in LEARNERS if not cls.__name__.endswith("LabelSet")]
    stream = File(shared(f"data/multi-label/{name}.arff"))
    result = Experiment(stream=stream, learners=[MajorityLabelSet(), *learners], rows=rows).run()
    majority, *others = result.learners
    for other in others:
        assert other.metrics["micro_f1"] > majority.metrics["micro_f1"] + 0.1, other.learner
