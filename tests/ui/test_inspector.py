"""The inspector's panels, the time cursor, replay and Drift now."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from tests.ui.driving import PATIENCE, click, inspect, menu, run_to_end, wait_for
from workbench import Experiment, RotatingLine, Steered, parse
from workbench.experiments import recording

TURNING = Experiment(
    stream=RotatingLine(period=4000, width=0, turn=90, noise=0),
    learners=["HoeffdingTree", "ResetOnDrift(detector=ADWIN)", "SGD", "OzaBagADWIN(size=3)"],
    detector=["ADWIN", "DDM"],
    rows=10_000,
)


@pytest.fixture
def result(qtbot, window, monkeypatch):
    monkeypatch.setattr(recording, "_ALLOWANCE", 1e9)  # a busy machine would skip snapshots
    return run_to_end(qtbot, window, TURNING)


def test_a_click_on_a_plot_moves_every_panel_to_that_moment(qtbot, window, result):
    plot = window.live.charts.metrics[1].plot
    where = plot.mapFromScene(plot.view.mapViewToScene(QPointF(3000, 0.5)))
    QTest.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=where)
    assert window.live.session.cursor == pytest.approx(3000, abs=30)
    counts = inspect(qtbot, window, "Confusion").counts
    then = TURNING.replace(rows=round(counts.sum())).run().learners[0]
    assert 2000 < counts.sum() <= window.live.session.cursor
    np.testing.assert_array_equal(counts, then.details["confusion"])
    click(window.live.inspector.follow)
    assert inspect(qtbot, window, "Confusion").counts.sum() == 10_000


def test_keys_step_from_drift_to_drift_and_each_is_explained(qtbot, window, result):
    window.live.session.set_learner(1)
    for title, row in (("Next drift", 4000), ("Next drift", 8000), ("Previous drift", 4000)):
        menu(window, title).trigger()
        assert window.live.session.cursor == row
    panel = inspect(qtbot, window, "Drifts")
    delay = result.learners[1].alarms[0] - 4000
    assert panel.table.cells[panel.table.currentRow()][:3] == ["4,000", "found", str(delay)]
    assert panel.sentence.text().startswith("The concept changed")
    assert [title.partition(":")[0] for title in panel.histograms.charts] == ["Before", "After"]


def test_features_show_when_the_relation_changed(qtbot, window, result):
    heat = inspect(qtbot, window, "Features").heat.strength.max(axis=0)
    assert heat[80] > 0.5 and heat[160] > 0.5 and heat[20:60].max() < 0.3  # 200 columns


def test_the_boundary_shows_the_model_and_the_truth_of_that_moment(qtbot, window, result):
    window.live.session.set_learner(2)
    borders = []
    for row in (3900, 7900):
        window.live.session.set_cursor(row)
        plane = inspect(qtbot, window, "Boundary").plane
        cells = [
            np.clip((plane.points[:, axis] - low) / (high - low), 0, 0.999) * len(plane.regions)
            for axis, (low, high) in enumerate(plane.spans.values())
        ]
        assert np.mean(plane.regions[cells[1].astype(int), cells[0].astype(int)] == plane.y) > 0.9
        borders.append(np.linalg.svd(plane.border - 0.5, full_matrices=False)[2][0])
    assert abs(borders[0] @ borders[1]) < 0.05  # a quarter turn apart


def test_each_kind_of_model_draws_itself(qtbot, window, result):
    for learner, figure in enumerate(("tree", "curves", "bars", "bars")):
        window.live.session.set_learner(learner)
        panel = inspect(qtbot, window, "Model")
        assert getattr(panel, figure).isVisible()
        panel.grab()
    assert len(panel.bars.names) == 3
    window.live.session.set_learner(0)
    grown = len(inspect(qtbot, window, "Model").tree.listed)
    window.live.session.set_cursor(100)
    assert len(inspect(qtbot, window, "Model").tree.listed) == 1 < grown


def test_detectors_show_their_statistics_and_have_a_lane_each(qtbot, window, result):
    panel = inspect(qtbot, window, "Detector")
    assert [entry.text for entry in panel.legends[1].entries] == ["Window length"]
    panel.detector.setCurrentIndex(1)
    inspect(qtbot, window, "Detector")
    assert "Drift level" in [entry.text for entry in panel.legends[0].entries]
    assert window.live.charts.strips[0].lanes[:2] == ["ADWIN", "DDM"]
    assert len(window.live.results.detectors.cells) == 8


def test_inspecting_and_replaying_change_no_result(qtbot, window, result):
    window.live.session.set_cursor(6000)
    menu(window, "Replay from the cursor").trigger()
    qtbot.waitUntil(lambda: window.live.session.result.rows >= 6000, timeout=PATIENCE)
    for title in window.live.inspector.offered:
        inspect(qtbot, window, title)
    again = wait_for(qtbot, window, "finished")
    for run in (result, again):
        assert [x.metrics for x in run.learners] == [x.metrics for x in TURNING.run().learners]


def test_drift_now_goes_into_setup_and_runs_again_the_same(qtbot, window):
    window.show_experiment(TURNING.replace(learners=["NaiveBayes"]))
    window.live.start(pause_at=2000)
    wait_for(qtbot, window, "paused")
    menu(window, "Next concept").trigger()
    by_hand = run_to_end(qtbot, window)
    stream = window.live.setup.experiment().stream
    assert stream == Steered(TURNING.stream, changes=["Change(row=2000)"])
    assert 2000 < by_hand.learners[0].alarms[0] < 2200
    assert run_to_end(qtbot, window).learners[0].metrics == by_hand.learners[0].metrics


@pytest.mark.parametrize(
    ("stream", "learner"),
    [
        ("RandomRBF(features=500, classes=26, concepts=2, period=1000)", "NaiveBayes"),
        ("STAGGER(concepts=2, period=1000)", "HoeffdingTree"),
        ("Uncertain(Hyperplane(period=1000))", "SGD"),
        ("MultiLabelGenerator(period=1000)", "BinaryRelevance"),
        ("MultiLabelText", "BinaryRelevance"),
    ],
)
def test_every_panel_shows_any_kind_of_stream_within_the_window(qtbot, window, stream, learner):
    run_to_end(qtbot, window, Experiment(stream=parse(stream), learners=[learner], rows=2000))
    for title in window.live.inspector.offered:
        panel = inspect(qtbot, window, title)
        panel.grab()
        assert not any(
            "Error" in text.text() for text in panel.findChildren(type(window.banner.message))
        )
    assert (window.width(), window.height()) == (1280, 720)


def factory_file(folder):
    """A time stamp first, long names and large values. The humidity moves at row 3,000."""
    random, rows = np.random.default_rng(1), np.arange(6000)
    pressure, humidity = random.normal(2400, 300, 6000), random.normal(45, 8, 6000)
    table = np.column_stack([rows, pressure, humidity + 15 * (rows >= 3000), pressure > 2400])
    header = "minute,Pressure in the line (kPa),Relative humidity of the hall,class"
    np.savetxt(folder / "factory.csv", table, "%g", ",", header=header, comments="")
    return Experiment(stream=folder / "factory.csv", learners=["HoeffdingTree"], detector=None)


def test_a_split_on_large_values_is_written_out(qtbot, window, tmp_path):
    run_to_end(qtbot, window, factory_file(tmp_path))
    assert re.fullmatch(r"Pressure.* ≤ 2,\d{3}", inspect(qtbot, window, "Model").tree.condition(1))


def test_a_change_that_raised_no_alarm_is_explained_at_the_cursor(qtbot, window, tmp_path):
    run_to_end(qtbot, window, factory_file(tmp_path))
    assert not inspect(qtbot, window, "Drifts").here.isVisible()
    window.live.session.set_cursor(3000)
    click(inspect(qtbot, window, "Drifts").here)
    sentence = inspect(qtbot, window, "Drifts").sentence
    assert sentence.text().startswith("Row 3,000. The inputs changed: Relative humidity")
    window.live.session.set_cursor(1000)
    assert inspect(qtbot, window, "Drifts").explanation is None


def test_a_time_stamp_is_neither_a_change_nor_an_axis(qtbot, window, tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "_ALLOWANCE", 1e9)
    run_to_end(qtbot, window, factory_file(tmp_path))
    assert list(inspect(qtbot, window, "Boundary").plane.spans) == [1, 2]
    minute, _, humidity = inspect(qtbot, window, "Features").heat.strength.max(axis=1)
    assert minute == 0 and humidity == 1


def test_an_ensemble_opens_on_its_members_after_a_tree_was_shown(qtbot, window):
    run_to_end(qtbot, window, TURNING.replace(learners=["HoeffdingTree", "OzaBag(size=2)"]))
    assert inspect(qtbot, window, "Model").tree.isVisible()
    window.live.session.set_learner(1)
    assert inspect(qtbot, window, "Model").bars.isVisible()
