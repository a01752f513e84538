"""The transforms against plain, row-by-row versions."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from tests.multilabel.rows import easy_label_rows, run
from workbench import (
    SGD,
    BinaryRelevance,
    Block,
    CalibratedPairwise,
    ClassifierChain,
    ClassIncremental,
    Feature,
    LabelPowerset,
    MajorityLabelSet,
    MultiLabelGenerator,
    NaiveBayes,
    PersistentLabelSet,
    ProbabilisticChain,
    PrunedSets,
    RAkPCC,
    Schema,
    Thresholded,
)
from workbench.algorithms.multilabel.label_sets import SetClasses, as_matrix, as_sets
from workbench.algorithms.multilabel.thresholds import matching_threshold

READER = MultiLabelGenerator(labels=4, cardinality=1.6, dependence=1, copies=1).open()
SCHEMA, ROWS = READER.schema, READER.take(150)


def binary(schema, labels=0):
    return Schema(schema.features + (Feature("l", ("0", "1")),) * labels, ("0", "1"))


def chance(link, x, earlier):
    return link.predict(Block.of(link.schema, [[*x, *earlier]]))[0]


def row_by_row(base, predict):
    links = [base.build(binary(SCHEMA, j)) for j in range(4)]
    for x, y in zip(ROWS.X, ROWS.y, strict=True):
        yield predict(links, x)
        for j, link in enumerate(links):
            link.learn(Block.of(link.schema, [[*x, *y[:j]]], [y[j]]))


@pytest.mark.parametrize("base", [NaiveBayes(), SGD()], ids=repr)
def test_binary_relevance_equals_its_separate_learners(base):
    scores = run(BinaryRelevance(base=base), SCHEMA, ROWS).scores
    for j in range(4):
        alone = base.build(binary(SCHEMA)).test_then_train(
            ROWS.with_targets(ROWS.y[:, j].astype(int))
        )
        np.testing.assert_array_equal(scores[:, j], alone[:, 1])


def test_static_relevance_stops_learning():
    frozen = BinaryRelevance().build(SCHEMA)
    frozen.learn(ROWS[:60])
    scores = run(BinaryRelevance(freeze_after=60), SCHEMA, ROWS).scores
    np.testing.assert_array_equal(scores[60:], frozen.predict(ROWS[60:]))


def test_a_chain_learns_from_true_labels_and_predicts_from_predicted_ones():
    def predict(links, x):
        scores = []
        for link in links:
            scores.append(chance(link, x, np.array(scores) > 0.5)[1])
        return scores

    expected = list(row_by_row(NaiveBayes(), predict))
    np.testing.assert_allclose(
        run(ClassifierChain(base=NaiveBayes()), SCHEMA, ROWS).scores, expected
    )


def test_the_probabilistic_chain_equals_brute_force():
    sets = np.array(list(product((0, 1), repeat=4)))

    def predict(links, x):
        return [np.prod([chance(links[j], x, y[:j])[y[j]] for j in range(4)]) for y in sets]

    joint = np.array(list(row_by_row(NaiveBayes(), predict)))
    scores, chosen = run(ProbabilisticChain(base=NaiveBayes()), SCHEMA, ROWS)
    np.testing.assert_allclose(scores, joint @ sets)
    np.testing.assert_allclose(joint[np.arange(150), chosen @ [8, 4, 2, 1]], joint.max(axis=1))
    assert (chosen != (scores > 0.5)).any()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (ProbabilisticChain(beam=1), ClassifierChain()),
        (RAkPCC(k=1), BinaryRelevance(base=NaiveBayes())),
    ],
    ids=repr,
)
def test_special_cases_coincide(one, other):
    np.testing.assert_array_equal(run(one, SCHEMA, ROWS).sets, run(other, SCHEMA, ROWS).sets)


def test_sparse_words_give_the_same_bayes_chain_as_dense_ones():
    random = np.random.default_rng(0)
    sizes = [2] * 300 + [4, 3]
    features = tuple(Feature(str(j), tuple("abcd"[:size])) for j, size in enumerate(sizes))
    X = random.integers(sizes, size=(200, 302)) * (random.random((200, 302)) < 0.6).astype(float)
    y = np.where(random.random((200, 3)) < 0.1, -1, X[:, :3] > 0)
    X[random.random(X.shape) < 0.02] = np.nan
    w, dense = random.choice([0.5, 1, 30], 200), Schema(features, labels=("a", "b", "c"))
    found = [
        run(ClassifierChain(base=NaiveBayes()), schema, Block.of(schema, X, y, w)).scores
        for schema in (dense, replace(dense, sparse=True))
    ]
    np.testing.assert_allclose(*found, rtol=1e-4, atol=1e-12)


def test_a_powerset_predicts_only_sets_that_it_has_seen():
    predicted, true = as_sets(run(LabelPowerset(), SCHEMA, ROWS).sets), as_sets(ROWS.y > 0)
    assert all(one in true[:i] for i, one in enumerate(predicted) if i)


@pytest.mark.parametrize("labels", [3, 64, 159])
def test_sets_round_trip_as_integers(labels):
    present = np.random.default_rng(0).random((20, labels)) < 0.4
    np.testing.assert_array_equal(as_matrix(as_sets(present), labels), present)


@pytest.mark.parametrize(
    ("strategy", "b", "kept"),
    [
        ("A", 1, [0b0110]),
        ("A", 3, [0b0110, 0b0011, 0b0001]),
        ("B", 1, [0b0011, 0b0110]),
        ("B", 2, []),
    ],
)
def test_a_rare_set_teaches_its_frequent_subsets(strategy, b, kept):
    classes = SetClasses(4, 10, strategy, b)
    for one, count in {0b0001: 9, 0b0011: 2, 0b0110: 5, 0b1100: 7, 0b0100: 3}.items():
        classes.counts.add(one, count)
        classes.admit(one)
    assert classes.lesson(0b0111, 0) == [(classes.codes[one], 1.0) for one in kept]


def test_only_the_class_incremental_learner_takes_up_a_late_set():
    schema, rows = easy_label_rows()
    late = rows.y[:, 2] > 0
    rows = Block.join([rows[~late][:300], rows])
    for learner, recall in ((PrunedSets(buffer=200), 0), (ClassIncremental(), 1)):
        sets = run(learner, schema, rows).sets[300:, 2]
        assert sets[late][-300:].mean() == pytest.approx(recall, abs=0.1)


def test_pairwise_votes_are_cut_at_the_virtual_label():
    model = CalibratedPairwise(base=NaiveBayes()).build(SCHEMA)
    model.learn(ROWS[:100])
    votes = np.zeros((50, 5))
    y = np.column_stack([ROWS.y[:100], np.zeros(100)]).astype(int)
    for a, b in zip(*np.triu_indices(5, 1), strict=True):
        judge = NaiveBayes().build(binary(SCHEMA))
        judge.learn(ROWS[:100].with_targets(np.where((y[:, a] != y[:, b]) | (b == 4), y[:, a], -1)))
        first_wins = judge.predict(ROWS[100:].with_targets(np.full(50, -1)))[:, 1] > 0.5
        votes[:, a] += first_wins
        votes[:, b] += ~first_wins
    np.testing.assert_array_equal(model.decide(ROWS[100:]).sets, votes[:, :4] > votes[:, 4:])


@pytest.mark.parametrize(
    ("true", "above"), [(0, 0), (1, 1), (2, 1), (3, 4), (5, 5), (6, 6)], ids=str
)
def test_a_matched_threshold_comes_as_close_as_ties_allow(true, above):
    scores = np.array([0.9, 0.6, 0.6, 0.6, 0.2, 0.0])
    assert np.sum(scores > matching_threshold(scores, np.arange(6) < true, 0.5)) == above


def test_thresholds():
    schema, rows = easy_label_rows(6000)
    rows = rows.with_inputs(
        rows.X + np.random.default_rng(1).normal(size=5 * 6000).reshape(-1, 5) * [4, 4, 4, 0, 0]
    )
    fixed = run(Thresholded(rule="fixed", threshold=0.2), schema, rows)
    np.testing.assert_array_equal(fixed.sets, fixed.scores > 0.2)
    matched = run(Thresholded(), schema, rows).sets[2000:]
    assert matched.mean() == pytest.approx(rows.y.mean(), abs=0.02)
    each = run(Thresholded(rule="per_label"), schema, rows).sets[2000:]
    np.testing.assert_allclose(each.mean(axis=0), rows.y.mean(axis=0), atol=0.04)


def test_baselines():
    schema = Schema(SCHEMA.features[:1], labels=("a", "b"))
    rows = Block.of(schema, np.zeros((5, 1)), [[1, 0], [0, 1], [0, 1], [1, -1], [0, 0]])
    assert as_sets(run(MajorityLabelSet(), schema, rows).sets) == [0, 1, 1, 2, 2]
    assert as_sets(run(PersistentLabelSet(), schema, rows).sets) == [0, 1, 2, 2, 3]
