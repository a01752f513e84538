"""Experiments as TOML, as commands and as programs, and results as CSV."""

import csv
import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from workbench import DataError, Experiment, load_experiment, save_experiment
from workbench.cli.app import main
from workbench.experiments.saving.copying import as_command, as_python
from workbench.experiments.saving.tables import write_csv

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def awkward(tmp_path):
    data = shutil.copy(SAMPLES / "data.csv", tmp_path / "it's $HOME; a_b%.csv")
    return Experiment(stream=data, learners=["NaiveBayes", "NoChange"], detector=None, seed=3)


def test_the_sample_of_format_1_opens():
    assert load_experiment(SAMPLES / "experiment-1.toml") == Experiment(
        stream=SAMPLES / "data.csv",
        learners=["NaiveBayes", "NoChange"],
        evaluator="Prequential(window=500)",
        detector=["ADWIN", "DDM"],
        rows=10,
        seed=7,
    )


def test_an_experiment_moves_with_its_data(awkward, tmp_path):
    save_experiment(awkward, tmp_path / "a.toml")
    assert load_experiment(tmp_path / "a.toml") == awkward
    assert str(tmp_path) not in (tmp_path / "a.toml").read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [("format = 2", "Upgrade"), ("stream = ", "as TOML"), ('stream = "Hyperplane"', "learners")],
)
def test_a_bad_file_gets_a_clear_message(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(DataError, match=message):
        load_experiment(tmp_path / "a.toml")


@pytest.mark.skipif(os.name == "nt", reason="the command is quoted for PowerShell there")
def test_copies_run_the_same_experiment(awkward, capsys):
    assert main([*shlex.split(as_command(awkward))[1:], "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["learners"][0]["metrics"] == awkward.run().learners[0].metrics
    program = {}
    exec(as_python(awkward), program)
    assert program["result"].experiment == awkward


def test_csv_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    write_csv(tmp_path / "a.csv", [{"=1+1": "=1+1", "a_b%": -0.5, "<b>x</b>": float("nan")}])
    assert list(csv.reader((tmp_path / "a.csv").read_text().splitlines())) == [
        ["'=1+1", "a_b%", "<b>x</b>"],
        ["'=1+1", "-0.5", ""],
    ]
