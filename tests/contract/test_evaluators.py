"""What every evaluator promises, checked over the registry."""

import numpy as np
import pytest

import workbench as wb
from workbench.core import registry
from workbench.core.parameters import parameters

# Short enough to act within the run, and out of step with every block size.
SETTINGS = {"period": 170, "test_rows": 90, "delay": 110, "chunk": 290, "folds": 3, "window": 200}
EVALUATORS = [
    *(
        cls(**{name: value for name, value in SETTINGS.items() if name in parameters(cls)})
        for cls in registry.components("evaluator")
        if not any(p.required for p in parameters(cls).values())
    ),
    wb.Prequential(fading=0.99, pretrain=100),
    wb.InterleavedChunks(chunk=23),
    wb.LabelBudget(strategy="uncertainty", budget=0.3),
    wb.LabelBudget(strategy="uncertainty", batch=3),
    wb.KFoldPrequential(folds=2, method="bootstrap"),
]
DRIFTING = wb.Sine(concepts=2, period=600)
TASKS = {
    "one class": (DRIFTING, ["NaiveBayes", "ResetOnDrift", "PrototypeKNN"]),
    "multi-label": ("MultiLabelGenerator", ["BinaryRelevance(base=NaiveBayes)"]),
    "uncertain": (wb.Uncertain(stream=DRIFTING), ["NaiveBayes"]),
}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("evaluator", EVALUATORS, ids=repr)
def test_it_objects_or_gives_the_same_result_at_any_block_size(evaluator, task):
    stream, learners = TASKS[task]
    experiment = wb.Experiment(stream=stream, learners=learners, evaluator=evaluator, rows=1000)
    whole, pieces = (wb.Run(experiment, block_rows=rows).drive() for rows in (4096, 19))
    if reason := evaluator.objection(experiment.stream.open().schema):
        assert task != "one class" and whole.error == reason
        return
    assert whole.status == pieces.status == "finished", whole.error
    assert whole.true_drifts == pieces.true_drifts
    for first, second in zip(whole.learners, pieces.learners, strict=True):
        assert first.error is None and next(iter(first.metrics.values())) > 0
        assert (first.metrics, first.recent) == (second.metrics, second.recent)
        assert (first.alarms, first.events) == (second.alarms, second.events)
        for key in first.curve.keys() - {"seconds", "model_bytes"}:
            np.testing.assert_array_equal(first.curve[key], second.curve[key])


@pytest.mark.parametrize("evaluator", EVALUATORS, ids=repr)
def test_no_label_is_seen_before_its_test(evaluator):
    """On classes drawn by a coin, a nearest neighbour beats chance only by having seen the row."""
    coin = wb.SEA(noise=0.5)
    experiment = wb.Experiment(stream=coin, learners=["KNN(k=1)"], evaluator=evaluator, rows=2000)
    assert 0.44 < experiment.run().learners[0].metrics["accuracy"] < 0.56
