"""Evaluators against plain row-by-row versions."""

import numpy as np
import pytest

import workbench as wb
from workbench.core.learner import Learner, Model
from workbench.streams.in_memory import stream_of

STREAM = wb.Sine(concepts=2, period=400, noise=0.1)
with STREAM.open() as _reader:
    SCHEMA, ROWS = _reader.schema, _reader.take(700)


def run(evaluator, learner="NaiveBayes", stream=STREAM, rows=700):
    experiment = wb.Experiment(stream=stream, learners=[learner], evaluator=evaluator, rows=rows)
    return experiment.run().learners[0]


def row_by_row(is_tested, learned_after):
    """Whether each tested row was predicted rightly."""
    model, right = wb.NaiveBayes().build(SCHEMA), []
    for t in range(len(ROWS)):
        if is_tested(t):
            right.append(model.predict(ROWS[t : t + 1]).argmax() == ROWS.y[t])
        for row in learned_after(t):
            model.learn(ROWS[row : row + 1])
    return np.array(right)


def chunk_ending_at(size):
    return lambda t: range(t + 1 - size, t + 1) if (t + 1) % size == 0 else []


@pytest.mark.parametrize(
    ("evaluator", "is_tested", "learned_after"),
    [
        ("Prequential(window=50)", lambda t: True, lambda t: [t]),
        ("Prequential(window=50, pretrain=120)", lambda t: t >= 120, lambda t: [t]),
        (
            "Holdout(period=80, test_rows=50)",
            lambda t: t % 130 >= 80,
            lambda t: [t][: t % 130 < 80],
        ),
        ("DelayedLabels(window=50, delay=0)", lambda t: True, lambda t: [t]),
        ("DelayedLabels(window=50, delay=75)", lambda t: True, lambda t: [t - 75][: t >= 75]),
        ("InterleavedChunks(window=50, chunk=30)", lambda t: t >= 30, chunk_ending_at(30)),
        ("InterleavedChunks(window=50, chunk=300)", lambda t: t >= 300, chunk_ending_at(300)),
        ("LabelBudget(window=50, budget=1)", lambda t: True, lambda t: [t]),
        ("LabelBudget(window=50, budget=0)", lambda t: True, lambda t: []),
    ],
)
def test_it_scores_as_a_row_by_row_run(evaluator, is_tested, learned_after):
    right, result = row_by_row(is_tested, learned_after), run(evaluator)
    assert result.metrics["accuracy"] == pytest.approx(right.mean())
    assert result.recent["accuracy"] == pytest.approx(right[-50:].mean())


def test_a_fading_curve_is_a_weighted_mean():
    right, curve = row_by_row(lambda t: True, lambda t: [t]), run("Prequential(fading=0.9)").curve
    expected = [np.average(right[:n], weights=0.9 ** np.arange(n)[::-1]) for n in curve["row"]]
    np.testing.assert_allclose(curve["accuracy"], expected)


def test_no_delay_on_uncertain_tuples_is_prequential():
    stream = wb.Uncertain(stream=STREAM)
    late, plain = (run(e, stream=stream) for e in ("DelayedLabels(delay=0)", "Prequential"))
    assert late.metrics == plain.metrics


def spy():
    """A learner that is unsure where x1 is near one half, and a list of what each model learned."""
    lessons = []

    class Notes(Model):
        def predict(self, block):
            return np.column_stack([1 - block.X[:, 0], block.X[:, 0]])

        def test_then_train(self, block):
            self.learned[block.ids[block.learnable]] += block.w[block.learnable]
            return self.predict(block)

    class _Spy(Learner):
        def _build(self, schema, seed):
            model = Notes(schema)
            model.learned = np.zeros(10_000)
            lessons.append(model.learned)
            return model

    return _Spy(), lessons


@pytest.mark.parametrize(("strategy", "unsure"), [("random", 0.12), ("uncertainty", 0.87)])
@pytest.mark.parametrize("batch", [1, 50])
def test_a_budget_is_spent_but_never_overspent(strategy, unsure, batch):
    learner, lessons = spy()
    result = run(wb.LabelBudget(strategy=strategy, batch=batch), learner, rows=10_000)
    learned = lessons[0]
    assert (np.cumsum(learned) <= 0.1 * np.arange(1, 10_001)).all()
    assert result.metrics["labels_used"] == learned.mean() > 0.095
    doubt = np.abs(STREAM.open().take(10_000).X[learned > 0, 0] - 0.5)
    assert np.mean(doubt < 0.06) == pytest.approx(unsure, abs=0.05)
    assert result.details["confusion"].sum() == 10_000


def test_rows_without_a_label_cost_nothing():
    half = stream_of(SCHEMA, ROWS.only_labels_of(ROWS.ids % 2 == 0))
    learner, lessons = spy()
    run(wb.LabelBudget(budget=0.5), learner, half)
    assert 155 <= lessons[0].sum() <= 175


@pytest.mark.parametrize(("method", "copies"), [("cross", 3), ("split", 1), ("bootstrap", None)])
def test_folds_share_out_the_rows(method, copies):
    learner, lessons = spy()
    run(wb.KFoldPrequential(folds=4, method=method), learner, rows=10_000)
    learned = np.array(lessons)
    assert len(learned) == 4
    np.testing.assert_allclose(learned.mean(axis=1), (copies or 4) / 4, atol=0.03)
    if copies:
        assert (learned.sum(axis=0) == copies).all()
    else:
        assert learned.var() == pytest.approx(1, abs=0.05)


def test_folds_report_the_mean_and_deviation_of_their_copies():
    learner, lessons = spy()
    folds = wb.KFoldPrequential(folds=3, method="split")
    run(folds, learner)
    each = [row_by_row(lambda t: True, lambda t, w=w: [t][: int(w[t])]).mean() for w in lessons]
    metrics = run(folds).metrics
    assert metrics["accuracy"] == pytest.approx(np.mean(each))
    assert metrics["accuracy_deviation"] == pytest.approx(np.std(each, ddof=1))
