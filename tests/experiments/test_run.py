import time
from itertools import count
from unittest.mock import Mock

import numpy as np
import pytest

from tests.support import Breaking
from tests.sweep.cases import small
from workbench import (
    SEA,
    Change,
    Experiment,
    HoeffdingTree,
    Hyperplane,
    NaiveBayes,
    Run,
    RunError,
    Steered,
    load_experiment,
)
from workbench.core import registry
from workbench.core.folders import resource
from workbench.evaluation.curve import MAX_POINTS
from workbench.experiments import recording
from workbench.experiments.incidents import dip, incidents
from workbench.experiments.recording import Recording

EXPERIMENT = Experiment(
    stream=Hyperplane(period=3000), learners=[HoeffdingTree(), "ResetOnDrift"], rows=9000
)


def figures(result):
    return [
        (x.metrics, x.recent, x.watches[0].alarms, x.events, x.curve["kappa"].tobytes())
        for x in result.learners
    ]


def paused_at(run, rows):
    deadline = time.monotonic() + 120
    while (run.result.status, run.result.rows) != ("paused", rows):
        assert time.monotonic() < deadline and not run.result.ended, run.result.status
        time.sleep(0.002)


def test_blocks_threads_pauses_and_recording_change_nothing(monkeypatch):
    expected = figures(EXPERIMENT.run())
    assert figures(Run(EXPERIMENT, block_rows=37).drive()) == expected
    assert figures(Run(EXPERIMENT, observers=[Recording()], traced=True).drive()) == expected
    run = Run(EXPERIMENT, pace=200_000)
    run.step()
    run.start()
    paused_at(run, 1)
    run.step(499)
    paused_at(run, 500)
    run.resume()
    assert run.join(120) and figures(run.result) == expected
    monkeypatch.setenv("WORKBENCH_THREADS", "1")
    assert figures(EXPERIMENT.run()) == expected


def test_a_learner_is_not_affected_by_its_neighbours_but_is_by_the_seed():
    alone = EXPERIMENT.replace(learners=["OzaBag(base=NaiveBayes)"])
    among = alone.replace(learners=["NoChange", *alone.learners])
    assert figures(among.run())[1:] == figures(alone.run()) != figures(alone.replace(seed=2).run())


def test_stop_keeps_the_results_so_far():
    run = Run(EXPERIMENT)
    run.run_to(4000)
    paused_at(run.start(), 4000)
    run.stop()
    assert run.join(120) and run.result.status == "stopped"
    assert run.result.learners[0].metrics == EXPERIMENT.replace(rows=4000).run().learners[0].metrics


def test_a_failing_learner_keeps_its_curve_and_the_others_go_on():
    with pytest.warns(RuntimeWarning, match="ZeroDivisionError"):
        broken, sound = EXPERIMENT.replace(learners=[Breaking(), NaiveBayes()]).run().learners
    assert 0 < broken.curve["row"][-1] <= 5000 and sound.curve["row"][-1] == 9000
    with pytest.raises(RunError, match="ZeroDivisionError") as caught:
        EXPERIMENT.replace(learners=[Breaking()]).run()
    assert caught.value.result.learners[0].metrics["accuracy"] > 0.4


def test_the_opening_example_marks_every_drift_with_at_most_one_false_alarm():
    example = load_experiment(resource("examples", "recurring-drift.toml"))
    scores = [
        [learner.watches[0].score for learner in example.replace(seed=seed).run().learners]
        for seed in range(1, 21)
    ]
    assert all((score.hits, score.misses, score.false_alarms) == (3, 0, 0) for score in scores[0])
    marked = [
        min(s.misses for s in run) == 0 and sum(s.false_alarms for s in run) <= 1 for run in scores
    ]
    assert sum(marked) >= 17


def test_curves_and_snapshots_stay_bounded(monkeypatch):
    monkeypatch.setattr(recording, "MAX_BYTES", 2_000_000)
    kept = Recording()
    long = Experiment(stream=SEA(), learners=[HoeffdingTree()], rows=1_000_000)
    result = Run(long, observers=[kept]).drive()
    assert len(result.learners[0].curve["row"]) <= MAX_POINTS
    assert len(kept.snapshots) > 2 and sum(s.size for s in kept.snapshots) <= 2_000_000
    assert kept.at(None).row == 1_000_000


def test_snapshots_that_time_is_short_for_are_spread_over_the_run(monkeypatch):
    monkeypatch.setattr(recording, "_BUSY_SHARE", 0)
    monkeypatch.setattr(recording, "_IDLE_SHARE", 0)
    readings = count(step=0.004)  # a snapshot takes a tenth of the allowance
    monkeypatch.setattr(recording, "thread_time", lambda: next(readings))
    kept = Recording()
    Run(EXPERIMENT, observers=[kept]).drive()
    rows = [snapshot.row for snapshot in kept.snapshots]
    assert 9 <= len(rows) <= 12 and np.diff([0, *rows, 9000]).max() < 1500


def test_a_snapshot_holds_the_model_as_it_was():
    kept = Recording()
    Run(EXPERIMENT.replace(learners=["MajorityClass"]), observers=[kept]).drive()
    snapshot = kept.at(2010)
    rows = EXPERIMENT.stream.open(EXPERIMENT.seed).take(snapshot.row)
    assert 0 < snapshot.row <= 2010
    np.testing.assert_array_equal(snapshot.models[0].counts, np.bincount(rows.y))
    np.testing.assert_array_equal(snapshot.recent.X, rows.X[-500:])


def test_drift_now_is_recorded_and_replays_exactly():
    run = Run(EXPERIMENT.replace(stream=Hyperplane(period=8000)))
    run.run_to(2000)
    paused_at(run.start(), 2000)
    run.drift_now()
    run.run_to(5000)
    paused_at(run, 5000)
    run.drift_now(noise=0.3)
    run.resume()
    assert run.join(120)
    changes = [Change(row=2000), Change(row=5000, noise=0.3)]
    assert run.result.experiment.stream == Steered(Hyperplane(period=8000), changes=changes)
    assert [drift.start for drift in run.result.true_drifts] == [2000, 5000]
    assert run.result.learners[1].watches[0].score.hits == 2
    assert figures(run.result.experiment.run()) == figures(run.result)


def test_incidents_give_verdicts_and_dips():
    result = Experiment(stream=Hyperplane(), learners=["ResetOnDrift(detector=ADWIN)"]).run()
    learner = result.learners[0]
    first = incidents(result, learner)[0]
    assert (first.row, first.verdict, first.delay) == (25_000, "found", learner.alarms[0] - 25_000)
    rows, accuracy = learner.curve["row"], learner.curve["accuracy"]
    level = accuracy[(rows >= 23_500) & (rows <= 25_000)].mean()
    cost = dip(learner, first, 50_000)
    assert cost.depth == pytest.approx(level - accuracy[(rows > 25_000) & (rows <= 31_000)].min())
    assert accuracy[rows == 25_000 + cost.recovery] >= level - cost.depth / 10


@pytest.mark.parametrize("evaluator", registry.components("evaluator"), ids=lambda c: c.__name__)
def test_stepping_and_recording_change_nothing_under_any_evaluator(evaluator):
    experiment = EXPERIMENT.replace(evaluator=small(evaluator), rows=600)
    watcher = Recording()
    run = Run(experiment, observers=[watcher])
    run.pause()
    run.start()
    while (rows := run.result.rows) < 600:
        run.step(70)
        deadline = time.monotonic() + 120
        while run.result.rows == rows or run.result.status == "running":
            assert time.monotonic() < deadline and not run.result.error
            time.sleep(0.002)
        assert watcher.present.row == run.result.rows >= min(rows + 70, 600)
        assert run.result.rows == min(rows + 70, 600) or not evaluator.ordered
    assert run.join(60) and run.result.status == "finished"
    for stepped, plain in zip(run.result.learners, experiment.run().learners, strict=True):
        assert (stepped.metrics, stepped.alarms) == (plain.metrics, plain.alarms)
    assert all(all(snapshot.models) for snapshot in watcher.snapshots) and watcher.snapshots


def test_learning_a_chunk_does_not_wait_for_the_pace(monkeypatch):
    """At a slow pace, a chunk arrives in many pieces. Each used to cost a row's time to learn."""
    now = [0.0]
    monkeypatch.setattr("workbench.experiments.run.time", Mock(perf_counter=lambda: now[0]))
    run = Run(EXPERIMENT.replace(evaluator="InterleavedChunks(chunk=256)", rows=520), pace=10)
    monkeypatch.setattr(run._wake, "wait", lambda seconds: now.__setitem__(0, now[0] + seconds))
    assert run.drive().rows == 520
    assert now[0] == pytest.approx(52, abs=1)
