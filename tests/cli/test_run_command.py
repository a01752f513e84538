import csv
import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT, shared
from workbench import Experiment
from workbench.cli.app import main
from workbench.core import registry


def printed(capsys, *words):
    assert main([*map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_run_prints_what_python_gives(capsys):
    words = ["--stream", "Hyperplane(period=4000)", "--learner", "NaiveBayes", "--rows", 9000]
    found = printed(capsys, "run", *words, "--seed", 7)
    same = Experiment(stream=words[1], learners=["NaiveBayes"], rows=9000, seed=7).run().learners[0]
    assert found["true_drifts"] == [{"start": 4000, "end": 4000}, {"start": 8000, "end": 8000}]
    assert found["learners"][0]["learner"] == "NaiveBayes()"
    assert found["learners"][0]["metrics"] == same.metrics
    assert found["learners"][0]["alarms"] == same.alarms != []


def test_electricity_gives_moas_figures(capsys):
    learners = [f"--learner={name}" for name in ("NoChange", "NaiveBayes", "HoeffdingTree")]
    found = printed(capsys, "run", "--stream", shared("data/streams/electricity.arff"), *learners)
    same, bayes, tree = (learner["metrics"] for learner in found["learners"])
    assert (round(same["accuracy"], 4), round(same["kappa"], 4)) == (0.8533, 0.6997)
    assert bayes["accuracy"] == pytest.approx(0.7363, abs=0.005)
    assert tree["accuracy"] >= 0.7728


def test_out_saves_tables_and_an_experiment_that_runs_again(capsys, tmp_path):
    first = printed(
        capsys, "run", "--stream=SEA", "--learner=NoChange", "--rows=500", "--out", tmp_path
    )
    again = printed(capsys, "run", tmp_path / "experiment.toml")
    assert again["learners"][0]["metrics"] == first["learners"][0]["metrics"]
    with (tmp_path / "summary.csv").open() as summary:
        accuracy = float(next(csv.DictReader(summary))["accuracy"])
    assert accuracy == first["learners"][0]["metrics"]["accuracy"]


def test_list_has_every_component_by_kind(capsys):
    found = printed(capsys, "list")
    assert {"learners", "streams", "detectors", "evaluators", "filters", "reducers"} <= set(found)
    assert sum(map(len, found.values())) == len(registry.components())


def test_explain_names_the_change(capsys):
    assert printed(capsys, "explain", "Hyperplane", "--row", 25_000)["kind"] == "concept"
    assert main(["explain", "Hyperplane", "--row", "9000"]) == 0
    assert capsys.readouterr().out.startswith("Nothing significant changed")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run --stream absent.arff --learner NoChange", "absent.arff"),
        ("run --stream SEA --learner NaiveBays", "NaiveBayes"),
        ("run --stream SEA(noise=2) --learner NoChange", "noise"),
        ("run --stream SEA --learner NoChange --rows 0", "rows"),
        ("run --stream SEA --learner ClassifierChain", "multi-label"),
        ("run --stream SEA", "--learner"),
        ("run absent.toml", "absent.toml"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(capsys, words, cause):
    assert main(words.split()) == 2
    out, err = capsys.readouterr()
    assert out == "" and cause in err and err.count("\n") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_points_to_the_command_line():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {key: value for key, value in os.environ.items() if key not in hidden}
    command = [sys.executable, "-m", "workbench"]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 2 and "workbench run" in done.stderr


@pytest.mark.parametrize(("rows", "said"), [(900, True), (50_000, False)])
def test_a_run_that_tests_no_row_says_why(capsys, rows, said):
    words = ["--stream", "SEA", "--learner", "NaiveBayes", "--evaluator", "Holdout"]
    assert main(["run", *words, "--rows", str(rows)]) == 0
    assert ("No row was scored" in capsys.readouterr().err) == said
