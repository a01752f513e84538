import json
import zipfile
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest

from tests.support import easy_rows
from workbench import DataError, Experiment, Run, RunError, WorkbenchError, load_result, save_result
from workbench.core.learner import Event
from workbench.experiments.saving.predictions import export_again
from workbench.streams.in_memory import stream_of

SAMPLES = Path(__file__).parent / "samples"
DRIFTING = Experiment(
    stream="Hyperplane(period=3000)",
    learners=["NaiveBayes", "NoChange"],
    detector=["ADWIN", "DDM"],
    rows=8000,
)


def edited(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["result.json"] = change(members["result.json"].decode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.fixture
def saved(tmp_path):
    save_result(DRIFTING.run(), tmp_path / "run.wbrun")
    return tmp_path / "run.wbrun"


def test_a_run_reopens_as_it_was(tmp_path):
    result = Run(DRIFTING, traced=True).drive()
    result.learners[0].events.append(Event(7, "reset", "=1+1"))
    save_result(result, tmp_path / "run.wbrun")
    again = load_result(tmp_path / "run.wbrun")
    assert again.learners[0].alarms and len(again.learners[0].watches[0].trace["row"])
    assert again.to_dict() == result.to_dict()
    np.testing.assert_equal(asdict(replace(again, versions={})), asdict(result))


def test_a_run_saved_under_way_reopens_as_stopped(tmp_path):
    save_result(replace(DRIFTING.run(), status="paused"), tmp_path / "run.wbrun")
    assert load_result(tmp_path / "run.wbrun").status == "stopped"


def test_it_reopens_without_its_plug_in_and_says_why_it_cannot_rerun(saved):
    result = load_result(edited(saved, lambda text: text.replace("NoChange()", "Gone(k=3)")))
    assert repr(result.experiment.learners[1]) == "Gone(k=3)"
    assert result.learners[1].metrics["accuracy"] == DRIFTING.run().learners[1].metrics["accuracy"]
    with pytest.raises(RunError, match="no learner named Gone"):
        result.experiment.run()
    save_result(result, saved)
    assert load_result(saved).to_dict() == result.to_dict()


def test_it_reopens_without_its_data(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("x,y\n" + "1,0\n2,1\n" * 20)
    for stream in (data, stream_of(*easy_rows(40))):
        save_result(Experiment(stream=stream, learners="NoChange").run(), tmp_path / "a.wbrun")
        data.unlink(missing_ok=True)
        assert load_result(tmp_path / "a.wbrun").rows == 40


def test_a_newer_format_gets_a_clear_message(saved):
    edited(saved, lambda text: json.dumps(json.loads(text) | {"format": 2}))
    with pytest.raises(DataError, match=r"format 2.*Upgrade"):
        load_result(saved)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_text(""),
        lambda path: edited(path, lambda text: "[]"),
        lambda path: edited(path, lambda text: text.replace('"seconds":', '"seconds":"x","_":')),
    ],
)
def test_a_damaged_file_gets_a_clear_message(saved, damage):
    damage(saved)
    with pytest.raises(DataError, match="damaged"):
        load_result(saved)


def test_the_sample_of_format_1_opens():
    result = load_result(SAMPLES / "format-1.wbrun")
    learner = result.learners[0]
    assert (result.rows, result.true_drifts[0].start, learner.learner) == (40, 20, "NaiveBayes()")
    assert learner.details["confusion"].trace() / 40 == learner.metrics["accuracy"]
    assert learner.curve["row"].tolist() == list(range(1, 41))


def test_data_frames():
    result = DRIFTING.run()
    summary, curves, events = map(result.to_frame, ("summary", "curves", "events"))
    assert summary.accuracy.tolist() == [x.metrics["accuracy"] for x in result.learners]
    first = curves[curves.learner == "NaiveBayes()"]
    np.testing.assert_equal(first.kappa.to_numpy(), result.learners[0].curve["kappa"])
    assert events[events.event == "true drift"].row.tolist() == [3000, 6000]


def test_saving_an_old_run_again_keeps_the_versions_that_computed_it(saved):
    edited(saved, lambda text: json.dumps(json.loads(text) | {"versions": {"numpy": "0.9"}}))
    save_result(load_result(saved), saved)
    assert load_result(saved).versions == {"numpy": "0.9"}


def stopped_at(experiment, row):
    class Stopper:
        def next_stop(self, bench):
            return row

        def observe(self, bench, resting):
            if bench.rows >= row:
                run.stop()

    run = Run(experiment, observers=[Stopper()], block_rows=37)
    return run.drive()


@pytest.mark.parametrize("stream", ["SEA", "Uncertain(SEA)", "MultiLabelGenerator"])
@pytest.mark.parametrize(
    "evaluator",
    [
        *("Prequential", "Holdout(period=300, test_rows=100)", "DelayedLabels(delay=70)"),
        *("InterleavedChunks(chunk=300)", "KFoldPrequential(folds=2)", "CrossValidation"),
    ],
)
def test_a_run_departs_only_from_one_that_scored_differently(stream, evaluator, tmp_path):
    learner = "MajorityLabelSet" if "Multi" in stream else "NaiveBayes"
    experiment = Experiment(stream=stream, learners=learner, evaluator=evaluator, rows=2500)
    whole, part = experiment.run(), stopped_at(experiment, 1153)
    assert not whole.departs_from(part) and not part.departs_from(whole)
    export_again(part, tmp_path / "same.csv", lambda: False)

    other = replace(stopped_at(experiment.replace(seed=2), 1153), experiment=experiment)
    assert whole.departs_from(other)
    with pytest.raises(WorkbenchError, match="other results"):
        export_again(other, tmp_path / "other.csv", lambda: False)
