import numpy as np
import pytest

from tests.support import in_blocks
from workbench import DDM, ConceptMemory, Experiment, Hyperplane, NaiveBayes, ResetOnDrift
from workbench.algorithms.recurring.buffer import ConceptBuffer, Record, change_point
from workbench.algorithms.recurring.history import STRIDE, History
from workbench.core.block import Block
from workbench.core.schema import Schema
from workbench.core.spec import parse


def accuracies(stream, learners, rows, seeds):
    runs = [
        Experiment(stream=stream, learners=learners, rows=rows, seed=seed, detector=None).run()
        for seed in range(1, seeds + 1)
    ]
    return np.mean([[one.metrics["accuracy"] for one in run.learners] for run in runs], axis=0)


def arrivals(events):
    return [event for event in events if event.kind != "stored"]


def test_it_halves_the_gap_between_moas_best_and_the_best_possible():
    stream = Hyperplane(concepts=5, period=10_000)
    assert accuracies(stream, [ConceptMemory()], 200_000, 5)[0] >= (0.915 + 0.95) / 2


@pytest.mark.parametrize("stream", ["{}", "Uncertain({})"])
def test_concepts_are_named_stored_and_restored_soon_after_each_change(stream):
    stream = stream.format("Hyperplane(concepts=3, period=8000)")
    result = Experiment(stream=stream, learners=[ConceptMemory()], rows=48_000).run()
    events = result.learners[0].events
    assert [e.kind for e in arrivals(events)] == ["new concept"] * 3 + ["restored"] * 3
    assert [e.detail for e in arrivals(events)] == list("123123")
    assert [e.detail for e in events if e.kind == "stored"] == list("12312")
    assert all(0 <= e.row - 8000 * k < 800 for k, e in enumerate(arrivals(events)))


@pytest.mark.parametrize(
    ("stream", "base"),
    [
        ("STAGGER(concepts=3, period=5000)", "NaiveBayes"),
        ("SEA(concepts=4, period=10000)", "HoeffdingTree"),
        ("RandomTree(concepts=3, period=10000)", "HoeffdingTree"),
        ("Hyperplane(concepts=3, period=10000, width=3000)", "NaiveBayes"),
    ],
)
def test_it_beats_its_base_and_resetting_where_concepts_recur(stream, base):
    learners = [f"ConceptMemory(base={base})", base, f"ResetOnDrift(base={base}, detector=ADWIN)"]
    memory, *others = accuracies(stream, learners, 150_000, 2)
    assert memory > max(others)


@pytest.mark.parametrize("concepts", [1, 10])
def test_it_costs_under_half_a_point_where_nothing_recurs(concepts):
    base = ConceptMemory().base
    learners = [ConceptMemory(), base, ResetOnDrift(base=base, detector="ADWIN")]
    memory, *others = accuracies(Hyperplane(concepts=concepts, period=10_000), learners, 10**5, 3)
    assert memory > max(others) - 0.005


@pytest.mark.parametrize(
    ("stream", "learner"),
    [
        ("Hyperplane(concepts=3, period=2500)", ConceptMemory()),
        ("Uncertain(Hyperplane(concepts=3, period=2500))", ConceptMemory(base="NaiveBayes")),
        ("STAGGER(concepts=3, period=400, noise=0.1)", ConceptMemory(detector=DDM(), capacity=1)),
        ("Hyperplane(period=3000, width=2000)", ConceptMemory(detector=DDM(), trial=20)),
    ],
    ids=str,
)
def test_block_size_changes_nothing_through_many_changes(stream, learner):
    with parse(stream).open() as reader:
        schema, rows = reader.schema, reader.take(12_000)
    whole, pieces = learner.build(schema), learner.build(schema)
    np.testing.assert_array_equal(in_blocks(pieces, rows, 97), whole.test_then_train(rows))
    events = whole.take_events()
    assert pieces.take_events() == events
    assert len(arrivals(events)) > 2


def test_memory_is_bounded_and_the_least_recently_used_goes():
    with Hyperplane(concepts=200, period=4000, features=30).open() as reader:
        model, sizes = ConceptMemory(capacity=3).build(reader.schema), []
        for block in reader.blocks(120_000, 1000):
            model.learn(block)
            sizes.append(model.size())
    assert max(sizes[60:]) < 1.3 * max(sizes[:60])
    assert model.counters()["concepts"] > 20
    assert len(model.describe()[0].rows) == 4

    buffer = ConceptBuffer(reader.schema, 2)
    for name in "abc":
        buffer.begin(name, 0)
        buffer.active.usual = Record(100, 0.1, np.array([0.5, 0.5]))
    buffer.restore(buffer.concepts[0], 0)
    buffer.begin("d", 0)
    assert [concept.model for concept in buffer.concepts] == ["c", "a", "d"]


def test_class_tables_filter_and_errors_choose():
    schema = Schema.numeric(1)
    rows = Block.of(schema, np.zeros((1000, 1)), np.arange(1000) % 2)
    buffer = ConceptBuffer(schema, 9)
    # The error that each makes now, its usual one, and its usual share of class 0.
    for now, usual, share in [(0.0, 0.1, 0.9), (0.05, 0.0, 0.5), (0.11, 0.1, 0.5), (0.2, 0.2, 0.5)]:
        buffer.begin(now, 0)
        buffer.active.usual = Record(1000, usual, np.array([share, 1 - share]))
    concept, _ = buffer.match(rows, lambda now: np.full(1000, now))
    assert concept.model == 0.11


def test_the_change_point_is_where_errors_rise_and_not_where_they_fall():
    errors = np.random.default_rng(0).random(3100) < np.repeat([0.6, 0.05, 0.5], [500, 2500, 100])
    assert abs(change_point(errors.astype(float), 600) - 3000) < 10
    assert change_point(errors.astype(float)) > 2900


def test_the_history_gives_the_model_as_it_was_before_any_row():
    with Hyperplane().open() as reader:
        schema, rows = reader.schema, reader.take(4 * STRIDE)
    model = NaiveBayes().build(schema)
    history = History(model)
    for piece in rows.pieces(STRIDE):
        model.learn(piece)
        history.add(piece, np.zeros((STRIDE, 1)))
        history.mark(model)
    row = history.read()[0].ids[STRIDE + 50]
    expected = NaiveBayes().build(schema)
    expected.learn(rows[:row])
    np.testing.assert_array_equal(history.rewind(STRIDE + 50).predict(rows), expected.predict(rows))
