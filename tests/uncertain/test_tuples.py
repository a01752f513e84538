from dataclasses import replace

import numpy as np
import pytest

from tests.support import easy_rows
from workbench import Experiment, File, Hyperplane, NaiveBayes, NoChange, Uncertain
from workbench.core import registry
from workbench.core.block import Block
from workbench.core.errors import ParameterError, WorkbenchError
from workbench.core.learner import Model
from workbench.core.schema import Schema
from workbench.evaluation.scorer import Horizon
from workbench.evaluation.scorers.uncertain import TupleScorer
from workbench.experiments.run import Run
from workbench.streams.in_memory import stream_of

SCHEMA, ROWS = easy_rows(1500)


class _ReadsItsInputs(Model):
    def predict(self, block):
        return block.X

    test_then_train = predict


def test_possible_rows_lie_around_the_true_one():
    X = ROWS.X * [1, 1000, 0.001, 1, 1]
    X[::10, 0] = np.nan
    tuples = Uncertain(stream_of(SCHEMA, ROWS.with_inputs(X)), size=4, spread=0.2).open().take()
    np.testing.assert_array_equal(tuples.ids, np.arange(1500).repeat(4))
    np.testing.assert_array_equal(tuples.y, ROWS.y.repeat(4))
    np.testing.assert_allclose(tuples.w.reshape(-1, 4).sum(axis=1), 1)
    np.testing.assert_array_equal(np.isnan(tuples.X), np.isnan(X).repeat(4, axis=0))
    noise = tuples.X - X.repeat(4, axis=0)
    assert not noise[:, 3:].any()  # the nominal feature and the constant
    noise = noise[:, :3] / np.nanstd(X[:, :3], axis=0)
    np.testing.assert_allclose(np.nanstd(noise, axis=0), 0.2, rtol=0.06)
    nearest = np.nansum(noise**2, axis=1).reshape(-1, 4).argmin(axis=1)
    assert np.mean(nearest == tuples.w.reshape(-1, 4).argmax(axis=1)) > 0.95


def test_sparse_rows_keep_their_zeros_at_any_block_size():
    schema = replace(SCHEMA, sparse=True)
    rows = Block.of(schema, np.where(ROWS.X < 1, 0, ROWS.X), ROWS.y)[:200]
    stream = Uncertain(stream_of(schema, rows))
    whole, pieces = stream.open().take(), Block.join(list(stream.open().blocks(size=7)))
    np.testing.assert_array_equal(whole.X.toarray(), pieces.X.toarray())
    np.testing.assert_array_equal(whole.w, pieces.w)
    true = rows.X.toarray().repeat(3, axis=0)
    np.testing.assert_array_equal(whole.X.toarray() != true, (true != 0) & (np.arange(5) != 3))


def test_it_refuses_what_is_uncertain_already():
    with pytest.raises(ParameterError, match="uncertain already"):
        Uncertain(Uncertain()).open()


def test_a_tuple_is_scored_by_the_probabilities_of_its_rows():
    outputs = [[0.4, 0.6], [0.45, 0.55], [1, 0], [0.2, 0.8], [0.9, 0.1], [0.1, 0.9], [0.9, 0.1]]
    w, ids = np.array([0.3, 0.3, 0.4, 1, 0.7, 0.3, 1]), np.array([0, 0, 0, 1, 2, 2, 3])
    block = Block(np.array(outputs), np.array([1, 1, 1, 0, 0, 1, -1]), w, ids)
    schema = replace(Schema.numeric(2), uncertain=True)
    scorer = TupleScorer(schema, Horizon(), 1)
    pooled = scorer.test_then_train(_ReadsItsInputs(schema), block)
    np.testing.assert_allclose(pooled[:, 1], [0.6, 0.6, 0.6, 0.8, 0.3, 0.3, 0.1])
    scored, errors = scorer.add(block, pooled)
    assert (scored.tolist(), errors.tolist()) == ([0, 1, 2], [0, 1, 0])
    assert scorer.whole()[0] == pytest.approx(2 / 3)


def test_all_rows_of_a_tuple_are_predicted_before_any_is_learned():
    with Uncertain(stream_of(SCHEMA, ROWS[:60]), spread=1).open() as reader:
        schema, block = reader.schema, reader.take()
    model, expected = NaiveBayes().build(schema), []
    for rows in block.pieces(3):
        expected.append(np.bincount(model.predict(rows).argmax(axis=1), rows.w, 3))
        model.learn(rows)
    pooled = TupleScorer(schema, Horizon(), 1).test_then_train(NaiveBayes().build(schema), block)
    np.testing.assert_allclose(pooled[::3], expected)


def test_the_class_does_not_leak_within_a_tuple():
    plain, uncertain = (
        Experiment(stream=stream, learners=[NoChange()], rows=2000).run().learners[0].metrics
        for stream in (Hyperplane(), Uncertain(Hyperplane(), size=5))
    )
    assert uncertain["accuracy"] == plain["accuracy"] < 0.55


@pytest.mark.parametrize("name", ["NaiveBayes", "SGD", "ELM", "CBWEDELM", "ConceptMemory"])
def test_a_tuple_of_one_certain_row_gives_the_ordinary_result(name):
    stream = Hyperplane(period=3000)
    plain, uncertain = (
        Experiment(stream=rows, learners=[name], rows=8000).run().learners[0]
        for rows in (stream, Uncertain(stream, size=1))
    )
    assert (plain.metrics, plain.events) == (uncertain.metrics, uncertain.events)
    assert plain.alarms == uncertain.alarms


@pytest.mark.parametrize(
    "cls", [c for c in registry.components("learner") if c.single_label], ids=lambda c: c.__name__
)
def test_every_learner_runs_on_tuples_alike_at_any_block_size(cls):
    certain = Experiment(stream=stream_of(SCHEMA, ROWS), learners=[cls()])
    experiment = certain.replace(stream=Uncertain(certain.stream, size=2))
    first, second = (Run(experiment, block_rows=rows).drive() for rows in (211, 1500))
    assert first.error is None
    assert first.learners[0].metrics == second.learners[0].metrics
    assert first.learners[0].details["confusion"].sum() == first.rows == 1500
    expected = certain.run().learners[0].recent["accuracy"]
    assert first.learners[0].recent["accuracy"] > expected - 0.05


def uncertain_file(folder, lines):
    path = folder / "tuples.csv"
    path.write_text("\n".join(["reading,chance,a,b,class", *lines]))
    return File(path, tuple_id="reading", probability="chance")


def test_a_file_of_tuples_gives_the_result_of_the_stream_that_it_holds(tmp_path):
    stream = Uncertain(Hyperplane(features=2))
    rows = stream.open().take(1500)
    columns = (rows.ids, rows.w, *rows.X.T, rows.y)
    lines = [f"r{t},{p},{a},{b},{y}" for t, p, a, b, y in zip(*columns, strict=True)]
    made, read = (
        Experiment(stream=source, learners=["NaiveBayes", "WEDELM"], rows=1500).run()
        for source in (stream, uncertain_file(tmp_path, lines))
    )
    assert read.rows == 1500
    for first, second in zip(made.learners, read.learners, strict=True):
        assert first.metrics == pytest.approx(second.metrics)


@pytest.mark.parametrize(
    ("chances", "cause"), [((0.5, 0.4), "sum to 0.9"), ((1.5, -0.5), "negative")]
)
def test_bad_probabilities_get_an_error_that_names_the_tuple(tmp_path, chances, cause):
    lines = ["ok,1,0.1,0.2,yes", *(f"north-7,{p},0.3,0.4,no" for p in chances), "z,1,0.5,0.6,no"]
    with pytest.raises(WorkbenchError, match=f"north-7.*{cause}"):
        Experiment(stream=uncertain_file(tmp_path, lines), learners=["NaiveBayes"]).run()
