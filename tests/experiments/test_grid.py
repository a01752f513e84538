"""Describing a grid, and what decides whether a cell is computed again."""

from pathlib import Path

import numpy as np
import pytest

from workbench import (
    DataError,
    File,
    Grid,
    HoeffdingTree,
    NaiveBayes,
    OzaBag,
    ParameterError,
    Table,
    load_grid,
    save_grid,
)
from workbench.experiments.grid.comparison import entries
from workbench.experiments.grid.plan import Plan

SAMPLES = Path(__file__).parent / "samples"


def test_sweeps_reach_nested_components_and_leave_others_alone():
    grid = Grid(
        streams="Hyperplane",
        learners=["NaiveBayes", "OzaBag"],
        sweeps={
            "HoeffdingTree.grace_period": np.array([50, 100]),
            "OzaBag.base": [NaiveBayes, HoeffdingTree()],
        },
    )
    assert grid.swept_learners() == [
        NaiveBayes(),
        OzaBag(base=NaiveBayes()),
        OzaBag(base=HoeffdingTree(grace_period=50)),
        OzaBag(base=HoeffdingTree(grace_period=100)),
    ]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"sweeps": {"OzaBag.size": [2]}}, "no stream or learner has a OzaBag"),
        ({"sweeps": {"Hyperplane.nois": [0]}}, "no parameter nois"),
        ({"sweeps": {"noise": [0]}}, "with its component"),
        ({"sweeps": {"Hyperplane.noise": [0, 7]}}, "noise must be"),
        ({"sweeps": {"Hyperplane.noise": 0.1}}, "needs a list"),
        ({"sweeps": {"Hyperplane.period": range(1, 10**9)}}, "at most 10,000"),
        ({"seeds": 10**12}, "at most 100,000 cells"),
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": [-1]}, "seeds must be"),
    ],
)
def test_a_bad_grid_is_refused_before_it_runs(values, message):
    with pytest.raises(ParameterError, match=message):
        Grid(streams="Hyperplane", learners="NaiveBayes", **values)


def test_the_sample_of_format_1_opens_and_saves_again(tmp_path):
    grid = load_grid(SAMPLES / "grid-1.toml")
    assert grid.streams[1] == File(str(SAMPLES / "data.csv"))
    assert (len(grid.swept_streams()), grid.seeds, grid.detector) == (3, (1, 2), None)
    save_grid(grid, tmp_path / "grid.toml")
    assert load_grid(tmp_path / "grid.toml") == grid


def test_a_newer_grid_gets_a_clear_message(tmp_path):
    (tmp_path / "grid.toml").write_text("format = 2")
    with pytest.raises(DataError, match=r"format 2.*Upgrade"):
        load_grid(tmp_path / "grid.toml")


def test_a_cell_is_known_by_its_settings_and_its_data_wherever_that_lies(tmp_path):
    def key(folder, text="x,y\n1,0\n", **values):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "data.csv").write_text(text)
        grid = Grid(**{"streams": tmp_path / folder / "data.csv", "learners": "NoChange"} | values)
        return Plan(grid, tmp_path).comparison.cells[-1].key

    usual = key("a")
    assert key("b") == key("a", learners=["NaiveBayes", "NoChange"]) == usual
    others = [key("a", "x,y\n2,0\n3,1\n"), key("a", seeds=[2]), key("a", rows=5)]
    assert len({usual, *others, key("a", detector="DDM"), key("a", evaluator="Holdout")}) == 6


def test_a_table_is_known_by_its_rows(tmp_path):
    def key(value):
        grid = Grid(streams=Table([[1.0], [value]], [0, 1]), learners="NoChange")
        return Plan(grid, tmp_path).comparison.cells[0].key

    assert key(2.0) == key(2.0) != key(3.0)


def test_labels_are_short_and_never_equal():
    labels = [e.label for e in entries([File("a/x.csv"), File("b/x.csv"), OzaBag(base=NaiveBayes)])]
    assert labels == ["x.csv #1", "x.csv #2", "OzaBag(base=NaiveBayes)"]
