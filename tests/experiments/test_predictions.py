from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.support import easy_rows
from workbench import Experiment, Run, Table, WorkbenchError, export_predictions, load_result
from workbench.cli.app import main
from workbench.experiments.saving.predictions import prediction_file
from workbench.streams.in_memory import stream_of

NAMES = ("=1+1", "<b>x</b>", "a_b%")


@pytest.fixture
def experiment():
    schema, block = easy_rows(500)
    stream = stream_of(replace(schema, classes=NAMES), block)
    return Experiment(stream=stream, learners=["NaiveBayes", "NoChange"])


def test_predictions_give_the_reported_accuracy(experiment, tmp_path):
    result = export_predictions(experiment, tmp_path / "p.parquet")
    table = pd.read_parquet(tmp_path / "p.parquet")
    assert set(table.true) == set(NAMES)
    for learner in result.learners:
        own = table[table.learner == learner.learner]
        assert own.row.tolist() == list(range(500))
        assert (own.true == own.predicted).mean() == learner.metrics["accuracy"]


def test_csv_keeps_names_as_text_at_any_block_size(experiment, tmp_path):
    export_predictions(experiment, tmp_path / "a.csv")
    with prediction_file(experiment, tmp_path / "b.csv") as writer:
        Run(experiment, observers=[writer], block_rows=7).drive()
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert set(pd.read_csv(tmp_path / "a.csv").true) == {"'=1+1", "<b>x</b>", "a_b%"}


def test_multi_label_predictions_give_the_reported_loss(tmp_path):
    _, block = easy_rows(200)
    stream = Table(block.X, np.eye(3, dtype=int)[block.y])
    experiment = Experiment(stream=stream, learners="BinaryRelevance(base=NaiveBayes)")
    result = export_predictions(experiment, tmp_path / "p.csv")
    table = pd.read_csv(tmp_path / "p.csv")
    wrong = table.filter(like="true_").to_numpy() != table.filter(like="predicted_").to_numpy()
    assert 0 < wrong.mean() == pytest.approx(result.learners[0].metrics["hamming_loss"])


def test_the_data_file_is_never_overwritten(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("x,y\n1,0\n2,1\n")
    with pytest.raises(WorkbenchError, match="holds the data"):
        export_predictions(Experiment(stream=data, learners="NoChange"), data)


def test_the_command_writes_held_out_rows_only_and_saves_the_run(tmp_path):
    words = [
        "run",
        "--stream",
        "Hyperplane",
        "--learner",
        "NaiveBayes",
        "--rows",
        "10000",
        "--evaluator",
        "Holdout",
    ]
    assert main([*words, "--predictions", f"{tmp_path}/p.csv", "--out", str(tmp_path)]) == 0
    assert pd.read_csv(tmp_path / "p.csv").row.tolist() == [*range(4000, 5000), *range(9000, 10000)]
    assert load_result(tmp_path / "run.wbrun").rows == 10000
