import json
from dataclasses import replace

import numpy as np
import pytest

from workbench import (
    CBF,
    CNN,
    PAA,
    File,
    ParameterError,
    export,
    reduce_stream,
    reduction_study,
    trade_offs,
)
from workbench.cli.app import main


def test_the_study_suits_itself_to_the_stream():
    assert (len(reduction_study("CBF").learners), reduction_study("CBF").rows) == (12, 2000)
    assert len(reduction_study("SEA").learners) == len(reduction_study("LED").learners) == 6
    with pytest.raises(ParameterError, match="multi-label"):
        reduction_study("MultiLabelGenerator")


def test_the_best_trade_offs_are_those_that_nothing_beats():
    result = reduction_study("CBF", rows=20).run()
    figures = [(100, 0.9), (50, 0.9), (50, 0.8), (10, 0.7), (50, 0.9), (200, 0.95), (400, 0.75)]
    learners = [
        replace(learner, metrics={"classifying_distances": cost, "accuracy": accuracy})
        for learner, (cost, accuracy) in zip(result.learners, figures, strict=False)
    ]
    result = replace(result, learners=learners)
    assert {p.learner for p in trade_offs(result, "classifying_distances") if p.best} == {
        1,
        3,
        4,
        5,
    }
    # After PAA the last compares 400 * 12 values: between 10 * 128 and 50 * 128.
    assert {p.learner for p in trade_offs(result) if p.best} == {1, 3, 4, 5, 6}


def test_each_row_s_fate_is_recorded():
    reduced = reduce_stream("CBF(noise=0.1)", "PrototypeKNN(reducers=[ENN, CNN])", rows=300)
    np.testing.assert_array_equal(reduced.rows.X[reduced.fates == -1], reduced.prototypes.X)
    assert set(reduced.fates) == {-1, 0, 1}


def test_the_study_command(capsys):
    assert main(["study", "CBF", "--rows", "60", "--folds", "2", "--json"]) == 0
    learners = json.loads(capsys.readouterr().out)["learners"]
    assert learners[0]["metrics"]["classifying_distances"] == 60 * 30
    assert learners[-1]["metrics"]["reduction_rate"] > 0.3
    assert main(["study", "CBF", "--test", "CBF", "--rows", "60", "--frames", "8"]) == 0
    assert "PAA 8 + ENN + RSP3" in capsys.readouterr().out


@pytest.mark.parametrize("ending", ["csv", "arff", "parquet"])
def test_the_reduce_command_saves_the_prototypes(tmp_path, ending):
    out = tmp_path / f"small.{ending}"
    options = ["--rows", "200", "--filter", "PAA", "--reducer", "CNN", "--out", str(out)]
    assert main(["reduce", "CBF", *options]) == 0
    rows = CBF().open().take(200)
    X, y = CNN().fit_resample(PAA().transform(rows.X), rows.y)
    with File(out).open() as reader:
        saved = reader.take()
    np.testing.assert_array_equal(saved.X, X)
    assert [reader.schema.classes[c] for c in saved.y] == [CBF.classes[c] for c in y]


def test_reducing_never_overwrites_the_data(tmp_path, capsys):
    export(CBF(), path := tmp_path / "data.csv", 20)
    before = path.read_bytes()
    assert main(["reduce", str(path), "--out", str(path)]) == 2
    assert "holds the data" in capsys.readouterr().err
    assert path.read_bytes() == before
